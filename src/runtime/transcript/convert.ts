import { closeSync, constants, fstatSync, ftruncateSync, openSync, statSync, writeSync } from 'node:fs';
import { isJsonObject, type JsonObject } from '../../base/json.ts';
import { forEachLine } from '../../base/disk.ts';
import type { Invocation } from '../invocation.ts';
import { OWNER_ONLY } from '../state.ts';
import { tagRestorer } from './escaping.ts';
import { transcriptLines, type Thread } from './lines.ts';
import { messagesOf, contentText, type Message } from './messages.ts';

/** How far the conversion has come. */
interface Cursor extends JsonObject {
  source: string;
  read: number;
  written: number;
  thread: Thread;
}

/** A line's type stands near its start, so most lines are passed over without being decoded. */
const HEAD_BYTES = 200;
const BATCH_LENGTH = 1 << 16;
const WANTED = /"(?:item_completed|token_count|turn_context)"/;

/**
 * Converts what Codex has appended since the last call. Several processes may be doing so at once, with no lock: the
 * conversion is a pure function of the source, so they all write the same bytes to the same places.
 */
export function convertNewLines(invocation: Invocation, source: string, target: string, thread: Thread): void {
  const { state, all } = invocation;
  const servers = new Map(all.flatMap((table) => table.servers ?? []).map(({ codexName, name }) => [codexName, name]));
  const serverName = (codexName: string): string => servers.get(codexName) ?? codexName;
  const restoreTags = tagRestorer(invocation);
  const saved = state.read(`cursor:${target}`) as Cursor | undefined;
  const file = openSync(target, constants.O_WRONLY | constants.O_CREAT, OWNER_ONLY.mode);
  try {
    const { size } = statSync(source);
    const isCurrent = saved?.source === source && saved.read <= size && saved.written <= fstatSync(file).size;
    const cursor = isCurrent ? saved : { source, read: 0, written: 0, thread };
    if (saved && !isCurrent) ftruncateSync(file);
    else if (cursor.read === size) return;

    let pending = '';
    const flush = (): void => {
      cursor.written += writeSync(file, pending, cursor.written);
      pending = '';
    };
    cursor.read = forEachLine(source, cursor.read, (line) => {
      if (!WANTED.test(line.toString('latin1', 0, HEAD_BYTES))) return;
      pending += convertLine(line.toString(), cursor.thread, (item) =>
        messagesOf(
          item.type === 'AgentMessage' ? { ...item, content: restoreTags(contentText(item.content)) } : item,
          serverName,
        ),
      );
      if (pending.length > BATCH_LENGTH) flush();
    });
    flush();
    state.write(`cursor:${target}`, cursor);
  } finally {
    closeSync(file);
  }
}

function convertLine(line: string, thread: Thread, toMessages: (item: JsonObject) => Message[]): string {
  let record: JsonObject;
  try {
    record = JSON.parse(line) as JsonObject;
  } catch {
    // A Codex that was killed leaves half a line.
    return '';
  }
  const { item, info, model } = isJsonObject(record.payload) ? record.payload : ({} as JsonObject);
  if (record.type === 'turn_context') thread.model = contentText(model);
  if (isJsonObject(info) && isJsonObject(info.last_token_usage)) thread.usage = usageOf(info.last_token_usage);
  return isJsonObject(item) ? transcriptLines(thread, toMessages(item), contentText(record.timestamp)) : '';
}

/** Codex counts cached tokens among the input; Claude counts them apart. */
function usageOf({ input_tokens: input, cached_input_tokens: cached, output_tokens: output }: JsonObject): JsonObject {
  return {
    input_tokens: Number(input ?? 0) - Number(cached ?? 0),
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: Number(cached ?? 0),
    output_tokens: Number(output ?? 0),
  };
}
