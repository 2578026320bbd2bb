import type { JsonObject } from '../../base/json.ts';
import type { Message } from './messages.ts';

/** What the lines of one transcript share, and what each takes from those before it. */
export interface Thread extends JsonObject {
  sessionId: string;
  agentId?: string;
  /** The hex digits with which each line's `uuid` starts. */
  seed: string;
  cwd: string;
  model?: string;
  usage?: JsonObject;
  /** The number of lines so far. */
  count: number;
}

/** Compact JSON in Claude's order of keys, since scripts search it as text. It counts the lines in `thread`. */
export function transcriptLines(thread: Thread, messages: Message[], timestamp: string): string {
  const { sessionId, agentId, seed, cwd, model, usage } = thread;
  const uuidOf = (count: number): string =>
    `${seed.slice(0, 8)}-${seed.slice(8, 12)}-4000-8000-${count.toString(16).padStart(12, '0')}`;
  return messages
    .map(({ role, content, extra }) => {
      const count = ++thread.count;
      const message =
        role === 'user' ? { role, content } : { id: `msg_${count}`, type: 'message', role, model, content, usage };
      const parentUuid = count > 1 ? uuidOf(count - 1) : null;
      const line = { parentUuid, isSidechain: agentId !== undefined, agentId, type: role, message, ...extra };
      return `${JSON.stringify({ ...line, uuid: uuidOf(count), timestamp, cwd, sessionId })}\n`;
    })
    .join('');
}
