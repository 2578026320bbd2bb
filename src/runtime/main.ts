// Codex starts this for each hook event: `node runtime.mjs EVENT [PROJECT]`. The home's entry names no project.
import { readFileSync, writeSync } from 'node:fs';
import { messageOf } from '../model/errors.ts';
import type { CodexEvent } from '../model/hook-events.ts';
import type { JsonObject } from '../model/json.ts';
import { verdictOf } from '../semantics/hook-verdict.ts';
import { codexAnswer } from './answer.ts';
import { debug } from './debug.ts';
import { dispatch } from './dispatch.ts';
import { JOB_VARIABLE, runJob, takeJob } from './hooks/background.ts';
import type { CodexPayload } from './invocation.ts';
import { openInvocation, startHere } from './open.ts';

const [event, fromGitRoot] = process.argv.slice(2) as [CodexEvent, string?];

async function answerCodex(): Promise<JsonObject> {
  try {
    const payload = JSON.parse(readFileSync(0, 'utf8')) as CodexPayload;
    const invocation = openInvocation({ ...payload, hook_event_name: event }, startHere(fromGitRoot));
    const answer = codexAnswer(event, await dispatch(invocation));
    debug(invocation, { payload, answer });
    return answer;
  } catch (error) {
    // A tool call is held, since a guard may have been about to refuse it. Every other event lets go.
    const sentence = `cc2codex cannot run the Claude hooks and rules: ${messageOf(error)}`;
    return codexAnswer(event, verdictOf({ messages: [sentence], blocks: event === 'PreToolUse' ? [sentence] : [] }));
  }
}

/** `process.stdout` would load the stream modules, which takes as long as all the rest. */
function print(text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length;) {
    try {
      written += writeSync(1, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    }
  }
}

export async function main(): Promise<void> {
  const jobFile = process.env[JOB_VARIABLE];
  if (jobFile !== undefined) {
    const job = takeJob(jobFile);
    return runJob(openInvocation(job.payload, startHere(fromGitRoot)), job);
  }
  const text = JSON.stringify(await answerCodex());
  if (text !== '{}') print(`${text}\n`);
}
