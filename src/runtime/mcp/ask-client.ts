// The runtime's side of the ask relay: it puts a question, or says that none will come.
import { connect, type Socket } from 'node:net';
import { basename, dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';
import { IS_WINDOWS } from '../../base/disk.ts';
import { nonEmptyText } from '../../base/json.ts';
import { isRefused, isRefusedOrHalted, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import {
  ASK_ADDRESS_KEY,
  ASK_FAREWELL,
  ASK_FAREWELL_KEY,
  isOneTurn,
  type Answer,
  type Question,
} from '../../model/protocol.ts';
import type { Invocation } from '../open/invocation.ts';
import { openSessionState } from '../open/state.ts';
import { codexOptions } from '../system/codex.ts';
import { fromFolder } from '../system/process.ts';
import { isUnattended } from '../transcript/turn.ts';

/** An entry may greet the relay on this very event, so that it is not listening yet. */
const ATTEMPTS = 40;
const PAUSE_MS = 50;
/** Less than the day for which Codex waits for a hook entry. */
const THINKING_TIME_MS = 23 * 3_600_000;

/** Waits for the person's answer. Nothing, when no relay listens. */
export async function askPerson(invocation: Invocation, question: Question): Promise<Answer | undefined> {
  const { payload, abandoned } = invocation;
  const askIn = async (thread?: string): Promise<Answer | undefined> => {
    const address = addressOf(invocation, ASK_ADDRESS_KEY, thread);
    const answer = address === undefined ? undefined : await send(address, question, abandoned).catch(() => undefined);
    abandoned?.throwIfAborted();
    return answer;
  };
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const answer = await askIn();
    if (answer) return answer;
    await pause(PAUSE_MS);
  }
  // A subagent that Codex has loaded again has a new relay, which nothing has greeted.
  return payload.agent_id === undefined ? undefined : askIn(payload.session_id);
}

/**
 * At its exit `codex exec` waits two seconds for each stdio server that still runs, and up to half a second for one that
 * has just ended. Nobody can be asked there, so the relay goes as early as it can.
 */
export async function dismissRelay(invocation: Invocation, verdict: Verdict): Promise<void> {
  const { payload, state } = invocation;
  const event = payload.hook_event_name;
  const isOver = event.endsWith('Stop')
    ? !isRefused(verdict)
    : event === 'UserPromptSubmit' && isRefusedOrHalted(verdict);
  // After a call, every entry that greets the relay has done so.
  if (!isOver && event !== 'PostToolUse') return;
  // With neither Codex's options nor a transcript, it is not sure that nobody is there.
  const options = codexOptions();
  const address = (options ? isOneTurn(options) : payload.transcript_path)
    ? addressOf(invocation, ASK_FAREWELL_KEY)
    : undefined;
  if (address && isUnattended(invocation) && state.claim(`dismissed:${address}`))
    await send(address, ASK_FAREWELL).catch(() => undefined);
}

function addressOf({ codexHome, payload }: Invocation, key: string, thread?: string): string | undefined {
  const state = openSessionState(codexHome, thread ?? payload.agent_id ?? payload.session_id);
  return nonEmptyText(state.read(key));
}

async function send(address: string, message: Question | typeof ASK_FAREWELL, signal?: AbortSignal): Promise<Answer> {
  const at = (path: string): Socket => connect({ path, signal });
  const socket = IS_WINDOWS ? at(address) : fromFolder(dirname(address), () => at(basename(address)));
  socket.setTimeout(THINKING_TIME_MS, () => socket.end());
  socket.write(`${JSON.stringify(message)}\n`);
  const answer = await text(socket);
  return answer === 'yes' || answer === 'no' ? answer : 'unanswered';
}
