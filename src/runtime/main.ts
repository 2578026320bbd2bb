// Codex's hook entries start this: `node runtime.mjs EVENT [PROJECT [FOLDER]]`. The home's entry names no project,
// and a bundle's gives `--plugin`. FOLDER is the project's own folder of output, if this program lies elsewhere.
import { readFileSync, writeSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { attempt, messageOf } from '../base/errors.ts';
import { objectAt, parsedJson, textField, type Json } from '../base/json.ts';
import { verdictOf } from '../claude/rules/hooks/verdict.ts';
import type { CodexEvent } from '../model/hooks.ts';
import { ENTRY_VARIABLE, READ_INPUT } from '../model/protocol.ts';
import { openFollowed, withFollowing, type FollowedInvocation } from './current/follow.ts';
import { dispatch } from './events/dispatch.ts';
import { withSubagents } from './events/spawn.ts';
import { withHookFiles } from './hook-files/watch.ts';
import { JOB_VARIABLE, runJob } from './hooks/fire.ts';
import { KEEP_EVENT, keepForConversation, replyOf, takeOverBy } from './keeping.ts';
import { sessionMeta } from './open/codex-transcript.ts';
import { debug, takeVariable } from './open/environment.ts';
import type { CodexPayload } from './open/invocation.ts';
import { keepPrograms } from './open/kept.ts';
import { bundleAround, startHere } from './open/open.ts';
import { openSessionState } from './open/state.ts';
import { codexAnswer, exitOf, replyWith, type Reply } from './reply.ts';
import { answerLine, reside, takeResidence, type Request, type Residence } from './resident.ts';
import { findCodex } from './system/codex.ts';

/** The text of hook.sh, which the build puts in. */
declare const ENTRY_SCRIPT: string;

// The hook entry then looks for a newer Node, or says that it needs one.
if (Number.parseInt(process.versions.node, 10) < 20) throw new Error('cc2codex needs Node.js 20 or later.');

const [program, firstEvent, place, ownFolder = dirname(program)] = process.argv.slice(1) as [
  string,
  CodexEvent,
  string?,
  string?,
];
const running = { file: fileURLToPath(import.meta.url), entryScript: ENTRY_SCRIPT };
const isThroughScript = takeVariable(ENTRY_VARIABLE) === 'sh';
const start = {
  ...startHere(place && place !== '--plugin' ? { root: resolve(ownFolder, '../..'), folder: place } : undefined),
  beganIn: (payload: CodexPayload): Json | undefined => sessionMeta(payload).cwd,
};
const project = start.project && { ...start.project, codexHome: start.codexHome };
const bundle = place === '--plugin' ? bundleAround(program) : undefined;
// Codex sets these for a bundle. A script would take them for its own plugin's folders.
if (bundle) ['PLUGIN_ROOT', 'PLUGIN_DATA'].forEach(takeVariable);

function open(payload: CodexPayload, abandoned?: AbortSignal): FollowedInvocation {
  return withHookFiles({ ...openFollowed(payload, start, bundle), abandoned });
}

async function answerCodex({ event, input, abandoned }: Request): Promise<Reply> {
  try {
    const payload = { ...(JSON.parse(input) as CodexPayload), hook_event_name: event };
    const successor = project && (await takeOverBy(project, payload, running));
    if (successor) return await replyOf(successor, project, payload, { isThroughScript, abandoned });
    const invocation = open(payload, abandoned);
    const told = project && keepForConversation(project, invocation, running);
    const verdict = await withFollowing(invocation, () => withSubagents(invocation, dispatch));
    const answer = codexAnswer(event, told?.(verdict) ?? verdict);
    debug(invocation, { payload, answer });
    return replyWith(event, answer, isThroughScript, invocation);
  } catch (error) {
    // A tool call is held, since a guard may have been about to refuse it. Every other event lets go.
    const sentence = `cc2codex cannot run the Claude hooks and rules: ${messageOf(error)}`;
    const verdict = verdictOf(event === 'PreToolUse' ? { blocks: [sentence] } : { messages: [sentence] });
    return replyWith(event, codexAnswer(event, verdict), isThroughScript);
  }
}

/** The process may end right after this, and a write to `process.stdout` need not be done by then. */
function writeWhole(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length;) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    }
  }
}

async function answerAndStay(request: Request, residence: Residence): Promise<void> {
  // Once hook.sh has its answer, nothing leads to Codex any more.
  findCodex(residence.starter);
  const answerFirst = async (): Promise<void> => writeWhole(1, answerLine(await answerCodex(request)));
  if (request.event === 'SessionEnd') return answerFirst();
  const payload = objectAt(parsedJson(request.input));
  // Making the conversation's folder clears old ones away.
  openSessionState(start.codexHome, textField(payload, 'session_id')).path('');
  return reside(residence, running.file, answerCodex, answerFirst);
}

/** Resolves to the exit code. */
async function main(): Promise<number> {
  if (project && process.argv[2] === KEEP_EVENT) {
    keepPrograms(project, running);
    return 0;
  }
  const [jobFile, residence] = [takeVariable(JOB_VARIABLE), takeResidence()];
  if (jobFile !== undefined) return runJob(jobFile, open).then(() => 0);

  const input =
    (Reflect.get(process, READ_INPUT) as string | undefined) ?? attempt(() => readFileSync(0, 'utf8')) ?? '';
  const request = { event: firstEvent, input };
  if (residence) return answerAndStay(request, residence).then(() => 0);
  const { code, said } = exitOf(await answerCodex(request));
  writeWhole(code === 0 ? 1 : 2, said);
  return code;
}

process.exit(await main());
