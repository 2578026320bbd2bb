// The file of one transcript. It only grows, and one process at a time adds to it. How far it has come is saved last,
// so the next process drops whatever a killed one has left beyond that.
import { appendFileSync, mkdirSync, truncateSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { forEachLine, removeQuietly, statOf } from '../../base/disk.ts';
import { shortHash } from '../../base/hash.ts';
import { type JsonObject, contentText } from '../../base/json.ts';
import { leaveTicket } from '../../base/tickets.ts';
import type { Dialect } from '../../claude/rules/shell/dialects.ts';
import type { Invocation } from '../open/invocation.ts';
import { openSessionState, OWNER_ONLY, type SessionState } from '../open/state.ts';
import { usualDialect } from '../tools/shell.ts';
import type { Message } from './messages.ts';

/** A transcript that this process is adding to. */
export interface Transcript {
  invocation: Invocation;
  /** The subagent whose transcript it is. */
  agentId?: string;
  path: string;
  progress: Progress;
  /** When that happened which is being added. */
  time: string;
  unwritten: JsonObject[];
  /** Looked up once for all the commands that are translated. */
  dialect: Dialect;
  /** The file that says that this process is the writer. */
  ticket: string;
}

/** What each line takes from those before it. */
interface Progress extends JsonObject {
  /** Codex's transcript, and the bytes of it that are converted. */
  source?: string;
  read: number;
  /** The bytes and lines of the result. */
  written: number;
  count: number;
  lastUuid?: string;
  /** In a subagent's source, the lines before this one are its parent's. */
  firstOrdinal?: number;
  spawnDepth?: number;
  gitBranch?: string;
  turnId?: string;
  model: string;
  reply: ModelReply;
  /** When the model last asked for a tool. */
  askedAt: number;
  open: OpenCall[];
  /** The ids of the last calls that have their results. */
  settled: string[];
  spawned: { agentId: string; agentPath?: string; toolUseId: string }[];
}

/** One response of the model. Its lines share an id and a usage, so token counters take it once. */
interface ModelReply extends JsonObject {
  id: string;
  stopReason: string;
  usage: JsonObject;
  isOver: boolean;
}

/** A call of Codex's, as its hooks are told of it. */
export interface CodexCall extends JsonObject {
  tool_name: string;
  tool_input: JsonObject;
  cwd: string;
}

/** A call that has no result yet, with the ids of the `tool_use` lines that it has. */
export interface OpenCall extends JsonObject {
  id: string;
  call: CodexCall;
  uses: string[];
}

/** A writer renews its ticket with each batch. A killed one can look alive, as a zombie or by a reused process id. */
const STALE_TICKET_MS = 15_000;
const BATCH_LINES = 64;

export function transcriptPath({ state, payload }: Invocation, agentId?: string): string {
  const plain = (id: string): string => id.replace(/[^\w-]/g, '');
  const below = agentId === undefined ? '' : `/subagents/agent-${plain(agentId)}`;
  // In a folder of its own, since another scope's runtime may be of a release that writes another format.
  return `${state.folder}/transcript/${plain(payload.session_id)}${below}.jsonl`;
}

export function savedProgress(state: SessionState, agentId?: string): Progress | undefined {
  return state.read(progressKey(agentId)) as Progress | undefined;
}

function progressKey(agentId: string = 'main'): string {
  return `transcript:${agentId}`;
}

/** Runs `work` on the transcript, which starts afresh if it was made from something other than `source`. */
export function extendTranscript(
  invocation: Invocation,
  agentId: string | undefined,
  source: string | undefined,
  work: (transcript: Transcript) => void,
): void {
  const { state, payload } = invocation;
  const path = transcriptPath(invocation, agentId);
  oneAtATime(state.path('transcript-writers'), (ticket) => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    appendFileSync(path, '', OWNER_ONLY);
    const size = statOf(path)?.size ?? 0;
    const saved = savedProgress(state, agentId);
    const isCurrent =
      saved &&
      saved.source === source &&
      saved.written <= size &&
      saved.read <= (statOf(source ?? '')?.size ?? Infinity);
    const progress = isCurrent ? saved : freshProgress(source, contentText(payload.model));
    // A kill must not leave the old progress with a new file.
    if (saved && !isCurrent) state.write(progressKey(agentId), progress);
    if (size > progress.written) truncateSync(path, progress.written);
    const time = new Date().toISOString();
    const transcript = { invocation, agentId, path, progress, time, unwritten: [], dialect: usualDialect(), ticket };
    work(transcript);
    writeLines(transcript);
    state.update(progressKey(agentId), progress);
  });
}

function freshProgress(source: string | undefined, model: string): Progress {
  const reply = { id: '', stopReason: 'end_turn', usage: usageOf({}), isOver: true };
  return { source, read: 0, written: 0, count: 0, model, reply, askedAt: 0, open: [], settled: [], spawned: [] };
}

function oneAtATime(folder: string, work: (ticket: string) => void): void {
  const ticket = `${folder}/${process.pid}`;
  mkdirSync(folder, { recursive: true });
  try {
    while (leaveTicket(folder, String(process.pid), STALE_TICKET_MS).length > 0) {
      removeQuietly(ticket);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + Math.random() * 10);
    }
    work(ticket);
  } finally {
    removeQuietly(ticket);
  }
}

/** The model says something. Until Codex has counted its tokens, the last count stands in. */
export function continueReply(transcript: Transcript, stopReason?: 'tool_use'): void {
  const { progress } = transcript;
  const { isOver, usage } = progress.reply;
  const id = `${seedOf(transcript)}${progress.count}`;
  if (isOver) progress.reply = { id, stopReason: 'end_turn', usage, isOver: false };
  if (stopReason) progress.reply.stopReason = stopReason;
}

/** Codex counts cached tokens among the input; Claude counts them apart. */
export function usageOf(counts: JsonObject): JsonObject {
  const count = (kind: string): number => Number(counts[`${kind}_tokens`] ?? 0);
  return {
    input_tokens: count('input') - count('cached_input') - count('cache_write_input'),
    cache_creation_input_tokens: count('cache_write_input'),
    cache_read_input_tokens: count('cached_input'),
    output_tokens: count('output'),
  };
}

function seedOf({ invocation, agentId }: Transcript): string {
  return shortHash(agentId ?? invocation.payload.session_id).slice(0, 12);
}

export function addMessages(transcript: Transcript, messages: Message[]): void {
  const { invocation, agentId, progress, time: timestamp } = transcript;
  const seed = seedOf(transcript);
  for (const { type, content, extra } of messages) {
    // Without Codex's transcript, nothing else tells where a reply ends.
    if (progress.source === undefined && type === 'user') progress.reply.isOver = true;
    if (type === 'assistant' && (progress.source === undefined || progress.reply.id === '')) continueReply(transcript);
    const uuid = `${seed.slice(0, 8)}-${seed.slice(8)}-4000-8000-${(++progress.count).toString(16).padStart(12, '0')}`;
    transcript.unwritten.push({
      parentUuid: progress.lastUuid ?? null,
      isSidechain: agentId !== undefined,
      promptId: type === 'user' ? progress.turnId : undefined,
      agentId,
      type,
      message: content === undefined ? undefined : { role: type, content },
      ...(type === 'assistant' && { reply: progress.reply, model: progress.model }),
      uuid,
      timestamp,
      ...extra,
      userType: 'external',
      cwd: invocation.startDir,
      sessionId: invocation.payload.session_id,
      gitBranch: progress.gitBranch,
    });
    progress.lastUuid = uuid;
  }
}

/** Keeps memory flat. The lines of a reply wait for its count of tokens, which Codex records after them. */
export function writeFullBatch(transcript: Transcript): void {
  const { unwritten, progress } = transcript;
  if (unwritten.length >= (progress.reply.isOver ? BATCH_LINES : 4 * BATCH_LINES)) writeLines(transcript);
}

/** Compact JSON, since scripts search it as text. */
function writeLines(transcript: Transcript): void {
  const lines = transcript.unwritten.splice(0).map(({ reply, model, ...line }) => {
    if (reply === undefined) return line;
    const { id, stopReason, usage } = reply as ModelReply;
    const said = line.message as JsonObject;
    const message = { id: `msg_${id}`, type: 'message', model, ...said, stop_reason: stopReason, usage };
    return { ...line, message, requestId: `req_${id}` };
  });
  appendText(transcript, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
}

function appendText({ path, progress, ticket }: Transcript, text: string): void {
  // It throws if this process was paused for so long that another has taken its place.
  utimesSync(ticket, new Date(), new Date());
  if (text !== '') appendFileSync(path, text);
  progress.written += Buffer.byteLength(text);
}

/**
 * Starts a fork's transcript with that of the conversation it came from, which has what only the hooks saw. That one
 * must be made from no more than `end` bytes of `source`. Returns the bytes that are converted by this.
 */
export function takeOver(transcript: Transcript, sessionId: string, source: string, end: number): number {
  const { invocation, progress } = transcript;
  const state = openSessionState(invocation.codexHome, sessionId);
  const theirs = savedProgress(state);
  const path = transcriptPath({ ...invocation, state, payload: { ...invocation.payload, session_id: sessionId } });
  if (theirs?.source !== source || theirs.read > end || theirs.written > (statOf(path)?.size ?? -1)) return 0;

  const [from, to] = [sessionId, invocation.payload.session_id].map((id) => `"sessionId":${JSON.stringify(id)}`);
  const batch: string[] = [];
  let position = 0;
  forEachLine(path, 0, (line) => {
    position += line.length + 1;
    if (position <= theirs.written) batch.push(`${line.toString().replaceAll(String(from), String(to))}\n`);
    if (batch.length >= BATCH_LINES) appendText(transcript, batch.splice(0).join(''));
  });
  appendText(transcript, batch.join(''));
  Object.assign(progress, theirs, { source: progress.source, read: progress.read, written: progress.written });
  return theirs.read;
}
