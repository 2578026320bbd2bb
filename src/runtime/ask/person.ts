// The runtime's side of the ask relay.
import { basename, dirname } from 'node:path';
import { IS_WINDOWS } from '../../base/disk.ts';
import { ASK_ADDRESS_KEY, type Answer, type Question, SESSIONS_FOLDER } from '../../model/protocol.ts';
import type { Invocation } from '../invocation.ts';
import { openSessionState } from '../state.ts';

/** Codex calls the relay and starts this process at the same moment, so the relay may not be listening yet. */
const ATTEMPTS = 40;
const PAUSE_MS = 50;
/** Less than the day for which Codex waits for a hook entry. */
const THINKING_TIME_MS = 23 * 3_600_000;

/** Waits for the person's answer. Nothing, when no relay listens. */
export async function askPerson(invocation: Invocation, question: Question): Promise<Answer | undefined> {
  const { codexHome, payload } = invocation;
  const thread = openSessionState(`${codexHome}/${SESSIONS_FOLDER}`, payload.agent_id ?? payload.session_id);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const address = thread.read(ASK_ADDRESS_KEY);
    const answer = typeof address === 'string' ? await askAt(address, question).catch(() => undefined) : undefined;
    if (answer) return answer;
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  return undefined;
}

async function askAt(address: string, question: Question): Promise<Answer> {
  const [{ connect }, { text }] = await Promise.all([import('node:net'), import('node:stream/consumers')]);
  const socket = IS_WINDOWS ? connect(address) : inFolder(dirname(address), () => connect(basename(address)));
  socket.setTimeout(THINKING_TIME_MS, () => socket.end());
  socket.write(`${JSON.stringify(question)}\n`);
  const answer = await text(socket);
  return answer === 'yes' || answer === 'no' ? answer : 'unanswered';
}

/** A socket's path may have about 100 bytes, so it is given from its own folder. */
function inFolder<T>(folder: string, act: () => T): T {
  const before = process.cwd();
  process.chdir(folder);
  try {
    return act();
  } finally {
    process.chdir(before);
  }
}
