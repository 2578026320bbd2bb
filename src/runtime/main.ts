// Codex starts this for each hook event: `node runtime.mjs EVENT [PROJECT [FOLDER]]`. The home's entry names no project,
// and a bundle's gives `--plugin`. FOLDER is the project's own folder of output, if this program lies elsewhere.
import { readFileSync, writeSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import { verdictOf } from '../claude/rules/hooks/verdict.ts';
import type { CodexEvent } from '../model/hooks.ts';
import { ENTRY_VARIABLE, READ_INPUT, REFUSAL_CODE } from '../model/protocol.ts';
import { followSources, withFollowing, type FollowedInvocation } from './current/follow.ts';
import { dispatch } from './events/dispatch.ts';
import { withSubagents } from './events/spawn.ts';
import { withHookFiles } from './hook-files/watch.ts';
import { JOB_VARIABLE, runJob } from './hooks/fire.ts';
import { leaveIdleNote, takeIdleNote, type IdleNote } from './idle.ts';
import { KEEP_EVENT, keepForConversation, replyOf, takeOverBy } from './keeping.ts';
import { sessionMeta } from './open/codex-transcript.ts';
import { debug, takeVariable } from './open/environment.ts';
import type { CodexPayload } from './open/invocation.ts';
import { keepPrograms, type RunningProgram } from './open/kept.ts';
import { bundleAround, openWithBundles, startHere } from './open/open.ts';
import { codexAnswer, replyWith, type Reply } from './reply.ts';

const [program, event, place, ownFolder = dirname(program)] = process.argv.slice(1) as [
  string,
  CodexEvent,
  string?,
  string?,
];
const start = {
  ...startHere(place && place !== '--plugin' ? { root: resolve(ownFolder, '../..'), folder: place } : undefined),
  beganIn: (payload: CodexPayload): Json | undefined => sessionMeta(payload).cwd,
};
const project = start.project && { ...start.project, codexHome: start.codexHome };

function open(payload: CodexPayload): FollowedInvocation {
  if (place !== '--plugin') return withHookFiles(followSources(openWithBundles(payload, start)));
  // Codex sets these for the bundle. A script would take them for its own plugin's folders.
  ['PLUGIN_ROOT', 'PLUGIN_DATA'].forEach(takeVariable);
  return withHookFiles(followSources(openWithBundles(payload, start, bundleAround(program))));
}

async function answerCodex(isThroughScript: boolean, note: IdleNote, running: RunningProgram): Promise<Reply> {
  try {
    const input = (Reflect.get(process, READ_INPUT) as string | undefined) ?? readFileSync(0, 'utf8');
    const payload = { ...(JSON.parse(input) as CodexPayload), hook_event_name: event };
    const successor = project && (await takeOverBy(project, payload, running));
    if (successor) return await replyOf(successor, project, payload, isThroughScript);
    const invocation = open(payload);
    const keeping = project && keepForConversation(project, invocation, running);
    const verdict = await withFollowing(invocation, () => withSubagents(invocation, dispatch));
    const answer = codexAnswer(event, keeping?.told(verdict) ?? verdict);
    debug(invocation, { payload, answer });
    const reply = await replyWith(event, answer, isThroughScript, invocation);
    leaveIdleNote(keeping?.staysAwake ? { ...invocation, staysAwake: true } : invocation, note);
    return reply;
  } catch (error) {
    // A tool call is held, since a guard may have been about to refuse it. Every other event lets go.
    const sentence = `cc2codex cannot run the Claude hooks and rules: ${messageOf(error)}`;
    const verdict = verdictOf(event === 'PreToolUse' ? { blocks: [sentence] } : { messages: [sentence] });
    return replyWith(event, codexAnswer(event, verdict), isThroughScript);
  }
}

/** `process.stdout` would load the stream modules, which takes as long as all the rest. */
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

/** Resolves to the exit code. */
export async function main(running: RunningProgram): Promise<number> {
  if (project && process.argv[2] === KEEP_EVENT) {
    keepPrograms(project, running);
    return 0;
  }
  const isThroughScript = takeVariable(ENTRY_VARIABLE) === 'sh';
  const jobFile = takeVariable(JOB_VARIABLE);
  if (jobFile !== undefined) {
    await runJob(jobFile, open);
    return 0;
  }
  const reply = await answerCodex(isThroughScript, takeIdleNote(ownFolder), running);
  if ('stdout' in reply) writeWhole(1, reply.stdout);
  else writeWhole(2, `${reply.refusal}\n`);
  return 'stdout' in reply ? 0 : REFUSAL_CODE;
}
