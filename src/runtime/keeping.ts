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

/** In place of an event: the runtime is only to keep itself. One that keeps no copies finds no payload, and does nothing. */
export const KEEP_EVENT = 'Keep';

const KEEP_MS = 30_000;

interface Keeping {
  /** Adds what the person must hear about the output. */
  told: (verdict: Verdict) => Verdict;
  /** No event may count as idle. */
  staysAwake: boolean;
}

/** Comes before any hook, which might be the one to call git. */
export function keepForConversation(project: KeptProject, invocation: Invocation, running: RunningProgram): Keeping {
  const { payload, state, projectDir } = invocation;
  if (payload.model === DRILL_MODEL) return { told: (verdict) => verdict, staysAwake: false };
  noteEntryRoot(payload, state, project);
  keepOutput(project);
  keepPrograms(project, running);
  if (payload.hook_event_name === 'SessionStart' || payload.hook_event_name === 'UserPromptSubmit') {
    if (projectDir !== project.root) keepForWorktree(project, projectDir);
    tidyKept(project, unique([project.root, projectDir]));
  }
  const { isDue, warning } = lendEntries(project, payload);
  // Codex drops the messages of a refusal, so the notice waits for the next event.
  const told = (verdict: Verdict): Verdict =>
    isRefusedOrHalted(verdict)
      ? verdict
      : mergeVerdicts([verdictOf({ messages: applying(goneNotice(project, invocation), warning) }), verdict]);
  return { told, staysAwake: isDue };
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
  const { spawnSync } = await import('node:child_process');
  const args = [join(project.root, layoutOf('project').runtime), KEEP_EVENT, project.folder];
  spawnSync(process.execPath, args, { stdio: 'ignore', timeout: KEEP_MS, windowsHide: true });
  const { file } = keptPrograms(project);
  return file === before.file ? undefined : file;
}

/** The answer of another runtime to this event. */
export async function replyOf(
  runtime: string,
  { root, folder }: KeptProject,
  payload: CodexPayload,
  isThroughScript: boolean,
): Promise<Reply> {
  const { spawnSync } = await import('node:child_process');
  const args = [runtime, payload.hook_event_name, folder, join(root, layoutOf('project').own)];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    input: JSON.stringify(payload),
    env: { ...process.env, ...(isThroughScript && { [ENTRY_VARIABLE]: 'sh' }) },
    encoding: 'utf8',
    maxBuffer: Infinity,
    windowsHide: true,
  });
  if (status === 0) return { stdout };
  if (status === REFUSAL_CODE) return { refusal: stderr.trimEnd() };
  throw new Error(`${runtime} gave no answer.`);
}
