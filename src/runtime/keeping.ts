// What each start of a project's entry does for the copy that open/kept.ts describes.
import { join } from 'node:path';
import { applying, unique } from '../base/collections.ts';
import { isRefusedOrHalted, mergeVerdicts, verdictOf, type Verdict } from '../claude/rules/hooks/verdict.ts';
import { layoutOf } from '../model/layout.ts';
import { DRILL_MODEL, ENTRY_VARIABLE, REFUSAL_CODE } from '../model/protocol.ts';
import { lendEntries } from './lending.ts';
import type { CodexPayload, Invocation } from './open/invocation.ts';
import {
  isCopy,
  keepForWorktree,
  keepOutput,
  keepPrograms,
  keptPrograms,
  tidyKept,
  type KeptProject,
  type RunningProgram,
} from './open/kept.ts';
import { noteEntryRoot } from './open/origin.ts';
import { openSessionState } from './open/state.ts';
import type { Reply } from './reply.ts';
import { runProcess } from './system/process.ts';

/** In place of an event: the runtime is only to keep itself. One that keeps no copies finds no payload, and does nothing. */
export const KEEP_EVENT = 'Keep';

const KEEP_MS = 30_000;

/** Comes before any hook, which might be the one to call git. Returns what adds the person's news about the output. */
export function keepForConversation(
  project: KeptProject,
  invocation: Invocation,
  running: RunningProgram,
): (verdict: Verdict) => Verdict {
  const { payload, state, projectDir } = invocation;
  if (payload.model === DRILL_MODEL) return (verdict) => verdict;
  noteEntryRoot(payload, state, project);
  keepOutput(project);
  keepPrograms(project, running);
  if (payload.hook_event_name === 'SessionStart' || payload.hook_event_name === 'UserPromptSubmit') {
    if (projectDir !== project.root) keepForWorktree(project, projectDir);
    tidyKept(project, unique([project.root, projectDir]));
  }
  const warning = lendEntries(project, payload);
  // Codex drops the messages of a refusal, so the notice waits for the next event.
  return (verdict) =>
    isRefusedOrHalted(verdict)
      ? verdict
      : mergeVerdicts([verdictOf({ messages: applying(goneNotice(project, invocation), warning) }), verdict]);
}

function goneNotice({ root }: KeptProject, { isOutputGone, payload, state }: Invocation): string | undefined {
  const isShown = ['UserPromptSubmit', 'PreToolUse'].includes(payload.hook_event_name) && !payload.agent_id;
  if (!isOutputGone || !isShown || !state.claim('output-gone')) return undefined;
  const path = join(root, layoutOf('project').table);
  return `cc2codex: ${path} is gone or damaged, so this conversation goes on with its last good hooks and rules.`;
}

/**
 * When the checkout's programs have changed, as after a pull, the copy starts them once. If they run, they put
 * themselves in its place, and this resolves to the runtime that is to answer. If not, the copy goes on.
 */
export async function takeOverBy(
  project: KeptProject,
  payload: CodexPayload,
  running: RunningProgram,
): Promise<string | undefined> {
  if (!isCopy(running)) return undefined;
  const before = keptPrograms(project);
  if (!before.change) return undefined;
  const isDrill = payload.model === DRILL_MODEL;
  if (!isDrill && !openSessionState(project.codexHome, payload.session_id).claim(`programs:${before.change}`))
    return undefined;
  const args = [join(project.root, layoutOf('project').runtime), KEEP_EVENT, project.folder];
  await runProcess({ file: process.execPath, args, cwd: process.cwd(), env: process.env, timeoutMs: KEEP_MS });
  const { file } = keptPrograms(project);
  return file === before.file ? undefined : file;
}

/** The answer of another runtime to this event. */
export async function replyOf(
  runtime: string,
  { root, folder }: KeptProject,
  payload: CodexPayload,
  { isThroughScript, abandoned }: { isThroughScript: boolean; abandoned?: AbortSignal },
): Promise<Reply> {
  const args = [runtime, payload.hook_event_name, folder, join(root, layoutOf('project').own)];
  const { code, stdout, stderr } = await runProcess({
    file: process.execPath,
    args,
    cwd: process.cwd(),
    input: JSON.stringify(payload),
    env: { ...process.env, ...(isThroughScript && { [ENTRY_VARIABLE]: 'sh' }) },
    timeoutMs: Infinity,
    abandoned,
  });
  if (code === 0) return { stdout };
  if (code === REFUSAL_CODE) return { refusal: stderr.trimEnd() };
  throw new Error(`${runtime} gave no answer.`);
}
