// The transcript that hooks get: a file in Claude's shape, made from Codex's and kept up to date.
import { appendFileSync, closeSync, constants, fstatSync, ftruncateSync, openSync, writeSync } from 'node:fs';
import { unique } from '../../base/collections.ts';
import { forEachLine, statOf } from '../../base/disk.ts';
import { messageOf } from '../../base/errors.ts';
import { shortHash } from '../../base/hash.ts';
import { isJsonObject, type JsonObject, objectAt, parsedObject, textsOf } from '../../base/json.ts';
import { debug } from '../open/environment.ts';
import type { Invocation } from '../open/invocation.ts';
import { OWNER_ONLY } from '../open/state.ts';
import { contentText, type Message, messagesOf } from './messages.ts';

/** How far the conversion has come. */
interface Progress extends JsonObject {
  source: string;
  read: number;
  written: number;
  thread: TranscriptThread;
}

/** What the lines of one transcript share, and what each takes from those before it. */
interface TranscriptThread extends JsonObject {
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

/** A line's type stands near its start, so most lines are passed over without being decoded. */
const TYPE_BYTES = 200;
const BATCH_LENGTH = 1 << 16;
const WANTED_LINE = /"(?:item_completed|token_count|turn_context)"/;

const XML_ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };
const ESCAPING_NOTICE =
  '(This message is XML-escaped. Read each entity as its character, and write the plain characters yourself.)';

const TAGS_KEY = 'escaped-tags';

/** The path of the conversation's transcript in Claude's shape, or of a subagent's, brought up to date. */
export function claudeTranscript(invocation: Invocation, agentId?: string): string {
  const { payload } = invocation;
  const target = targetOf(invocation, agentId);
  // Inside a subagent Codex gives only the subagent's transcript, until it stops.
  const isParentGiven = payload.agent_id === undefined || payload.hook_event_name === 'SubagentStop';
  const source = agentId === undefined ? isParentGiven && payload.transcript_path : payload.agent_transcript_path;
  try {
    if (typeof source === 'string') convertNewLines(invocation, source, target, threadOf(invocation, agentId));
  } catch (error) {
    // Most hooks never open it, and they must still run.
    debug(invocation, { transcript: messageOf(error) });
  }
  return target;
}

/** With `--ephemeral` Codex keeps no transcript, so one is built from the events as they pass. */
export function recordIfEphemeral(invocation: Invocation, messages: () => Message[], what = 'event'): void {
  const { payload, state, own } = invocation;
  if (payload.transcript_path || !own.some(({ hooks }) => hooks)) return;
  if (!invocation.claimForEvent(`transcript:${what}`)) return;
  const target = targetOf(invocation, payload.agent_id);
  const thread = { ...threadOf(invocation, payload.agent_id), count: Number(state.read(`lines:${target}`) ?? 0) };
  try {
    appendFileSync(target, transcriptLines(thread, messages(), new Date().toISOString()), OWNER_ONLY);
    state.write(`lines:${target}`, thread.count);
  } catch (error) {
    debug(invocation, { transcript: messageOf(error) });
  }
}

function targetOf({ state, payload }: Invocation, agentId: string | undefined): string {
  const name = agentId === undefined ? payload.session_id : `agent-${agentId}`;
  return state.path(`${name.replace(/[^\w-]/g, '')}.jsonl`);
}

function threadOf({ payload, startDir }: Invocation, agentId: string | undefined): TranscriptThread {
  const { session_id: sessionId, model } = payload;
  const seed = shortHash(agentId ?? sessionId);
  return { sessionId, agentId, seed, cwd: startDir, model: contentText(model), count: 0 };
}

/**
 * Converts what Codex has appended since the last call. Several processes may be doing so at once, with no lock: the
 * conversion is a pure function of the source, so they all write the same bytes to the same places.
 */
function convertNewLines(invocation: Invocation, source: string, target: string, thread: TranscriptThread): void {
  const { state, all } = invocation;
  const size = statOf(source)?.size;
  if (size === undefined) return;
  const servers = new Map(all.flatMap((table) => table.servers ?? []).map(({ codexName, name }) => [codexName, name]));
  const restoreTags = tagRestorer(invocation);
  const toMessages = (item: JsonObject): Message[] => messagesOf(item, servers, restoreTags);
  const saved = state.read(`cursor:${target}`) as Progress | undefined;
  const file = openSync(target, constants.O_WRONLY | constants.O_CREAT, OWNER_ONLY.mode);
  try {
    const isCurrent = saved?.source === source && saved.read <= size && saved.written <= fstatSync(file).size;
    const progress = isCurrent ? saved : { source, read: 0, written: 0, thread };
    if (saved && !isCurrent) ftruncateSync(file);
    else if (progress.read === size) return;

    let pending = '';
    const flush = (): void => {
      progress.written += writeSync(file, pending, progress.written);
      pending = '';
    };
    progress.read = forEachLine(source, progress.read, (line) => {
      if (!WANTED_LINE.test(line.toString('latin1', 0, TYPE_BYTES))) return;
      pending += convertLine(line.toString(), progress.thread, toMessages);
      if (pending.length > BATCH_LENGTH) flush();
    });
    flush();
    state.write(`cursor:${target}`, progress);
  } finally {
    closeSync(file);
  }
}

function convertLine(line: string, thread: TranscriptThread, toMessages: (item: JsonObject) => Message[]): string {
  // A Codex that was killed leaves half a line.
  const record = parsedObject(line) ?? {};
  const { item, info, model } = objectAt(record.payload);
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

/** Compact JSON in Claude's order of keys, since scripts search it as text. It counts the lines in `thread`. */
function transcriptLines(thread: TranscriptThread, messages: Message[], timestamp: string): string {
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

/**
 * The reasons, with a word to the model if Codex will change them. The tags in them are remembered. Codex hands a Stop
 * hook's reason to the model as XML, so `<promise>` arrives as `&lt;promise&gt;`. A model that copies it so would never
 * end the loop that waits for the plain text.
 */
export function withEscapingExplained({ state }: Invocation, reasons: string[]): string[] {
  const text = reasons.join('\n');
  const tags = text.match(/(?<=<)[A-Za-z][\w-]*(?=\/?>)/g);
  if (tags) state.write(TAGS_KEY, unique([...textsOf(state.read(TAGS_KEY)), ...tags]));
  return /[<>&]/.test(text) ? [...reasons, ESCAPING_NOTICE] : reasons;
}

/** Returns a function that undoes the escaping of those tags, and of what they enclose, in a reply of the model. */
export function tagRestorer({ state }: Invocation): (reply: string) => string {
  const names = textsOf(state.read(TAGS_KEY)).join('|');
  if (names === '') return (reply) => reply;
  const element = new RegExp(`(?:<|&lt;)(${names})/?(?:>|&gt;)(?:[^]*?(?:<|&lt;)/\\1(?:>|&gt;))?`, 'g');
  return (reply) =>
    reply.replace(element, (found) =>
      found.replace(/&(lt|gt|amp|quot|apos);/g, (whole, name: string) => XML_ENTITIES[name] ?? whole),
    );
}
