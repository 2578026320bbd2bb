// Codex starts this for each hook event: `node runtime.mjs EVENT [PROJECT]`. The home's entry names no project,
// and a bundle's gives `--plugin`.
import { readFileSync, writeSync } from 'node:fs';
import { messageOf } from '../base/errors.ts';
import { verdictOf } from '../claude/rules/hooks/verdict.ts';
import type { CodexEvent } from '../model/hooks.ts';
import { ENTRY_VARIABLE, REFUSAL_CODE } from '../model/protocol.ts';
import { followSources, withFollowing, type FollowedInvocation } from './current/follow.ts';
import { withBundledAgents } from './events/bundled-agents.ts';
import { dispatch } from './events/dispatch.ts';
import { JOB_VARIABLE, runJob } from './hooks/fire.ts';
import { leaveIdleNote, takeIdleNote, type IdleNote } from './idle.ts';
import { debug, takeVariable } from './open/environment.ts';
import type { CodexPayload } from './open/invocation.ts';
import { bundleAround, openWithBundles, startHere } from './open/open.ts';
import { codexAnswer, replyWith, type Reply } from './reply.ts';

const [program, event, place] = process.argv.slice(1) as [string, CodexEvent, string?];

function open(payload: CodexPayload): FollowedInvocation {
  if (place !== '--plugin') return followSources(openWithBundles(payload, startHere(place)));
  // Codex sets these for the bundle. A script would take them for its own plugin's folders.
  ['PLUGIN_ROOT', 'PLUGIN_DATA'].forEach(takeVariable);
  return followSources(openWithBundles(payload, startHere(), bundleAround(program)));
}

async function answerCodex(isThroughScript: boolean, note: IdleNote): Promise<Reply> {
  try {
    const payload = JSON.parse(readFileSync(0, 'utf8')) as CodexPayload;
    const invocation = open({ ...payload, hook_event_name: event });
    const answer = codexAnswer(event, await withFollowing(invocation, () => withBundledAgents(invocation, dispatch)));
    debug(invocation, { payload, answer });
    const reply = await replyWith(event, answer, isThroughScript, invocation);
    leaveIdleNote(invocation, note);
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
export async function main(): Promise<number> {
  const isThroughScript = takeVariable(ENTRY_VARIABLE) === 'sh';
  const jobFile = takeVariable(JOB_VARIABLE);
  if (jobFile !== undefined) {
    await runJob(jobFile, open);
    return 0;
  }
  const reply = await answerCodex(isThroughScript, takeIdleNote());
  if ('stdout' in reply) writeWhole(1, reply.stdout);
  else writeWhole(2, `${reply.refusal}\n`);
  return 'stdout' in reply ? 0 : REFUSAL_CODE;
}
