// Who was at work when: the model's calls and the hooks' runs. No program can set a file's change time, so that tells
// whose change it is. Each span is a file of its own, which all entries and conversations share without a lock.
import { basename } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { remembering } from '../../base/collections.ts';
import { forEachLine, namesIn, removeQuietly, stampOf, statOf } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { shortHash } from '../../base/hash.ts';
import { contentText, textField, objectAt, parsedJson } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import { COMMAND_MS, hookFilesFolder } from '../../model/protocol.ts';
import type { Invocation } from '../open/invocation.ts';
import { latestIn, openState, updateFile, type SessionState } from '../open/state.ts';
import { inClaudeFolder } from './places.ts';

export interface Span {
  /** The name of its file. */
  name: string;
  /** `confined` is a hook that runs inside the sandbox. */
  kind: 'command' | 'patch' | 'hook' | 'confined';
  from: number;
  to?: number;
  /** A hook's process group, which lasts as long as what the hook left running. */
  group?: number;
  /** `offset` is where the transcript ended as the call began. */
  call?: { session: string; agent?: string; id: string; transcript?: string; offset: number };
  /** The files and folders that the call has leave to change. */
  agreed?: string[];
  /** The command was running as its turn ended. In the next turn the model can type into it, which no hook sees. */
  mayGoOn?: boolean;
}

/** `either`: a hook ran beside one of the model's calls. */
export type Author = 'person' | 'agreed' | 'hook' | 'confined' | 'either' | 'model';

/** The system's clock for files lags behind the one that programs read. */
export const CLOCK_LAG_MS = 20;
/** That clock's longest step. */
const CLOCK_TICK_MS = 10;
/** Another entry may be about to read a span that this one is done with. */
const SPARE_MS = 2000;
const KEPT_SPANS = 128;
const DAY_MS = 86_400_000;
const ENDS_ALL_CALLS = ['Interrupt', 'SessionEnd'];

/** Waits until a change can no longer get a file time from before this one, and so count for the span that ended then. */
export async function afterClockTick(time: number): Promise<void> {
  const left = Math.min(time - Date.now(), 0) + CLOCK_TICK_MS;
  if (left > 0) await pause(left + 1);
}

function spanStore({ codexHome }: Invocation, root: string): SessionState {
  return openState(`${codexHome}/${hookFilesFolder(root)}/spans`);
}

function keepSpan(invocation: Invocation, root: string, span: Span): void {
  updateFile(spanStore(invocation, root).path(span.name), span);
}

/** A span's file only grows, so its stamp tells each change. */
const storedSpan = remembering(KEPT_SPANS, latestIn, (file) => `${stampOf([file])} ${file}`);

/** The spans of one `.claude`, each with its end if that has come by `now`. */
export function spansAt(invocation: Invocation, root: string, now: number): Span[] {
  const { folder } = spanStore(invocation, root);
  const stored = namesIn(folder).flatMap((name) => {
    const span = storedSpan(`${folder}/${name}`) as Span | undefined;
    return span?.name === name ? [span] : [];
  });
  return stored.map((span) => {
    const ending = span.to === undefined ? endingOf(invocation, span, now) : undefined;
    if (ending) keepSpan(invocation, root, { ...span, ...ending });
    return { ...span, ...ending };
  });
}

/** Codex sends no PostToolUse for a call that is refused, a patch that fails, or a command that nobody polls. */
function endingOf({ payload }: Invocation, span: Span, now: number): Pick<Span, 'to' | 'mayGoOn'> | undefined {
  const { call, kind, from, group } = span;
  if (!call)
    return isGroupRunning(group) && now < from + COMMAND_MS ? undefined : { to: Math.min(now, from + COMMAND_MS) };
  const recorded = recordedEnd(call);
  if (recorded !== undefined) return { to: recorded };
  const { hook_event_name: event, tool_use_id: id, parent_tool_use_id: parent } = payload;
  // A Codex that was killed ends nothing.
  if (payload.session_id !== call.session) {
    const lastSign = Math.max(from, statOf(call.transcript ?? '')?.mtimeMs ?? 0);
    return now < lastSign + COMMAND_MS ? undefined : { to: kind === 'patch' ? from : lastSign + COMMAND_MS };
  }
  if (event === 'PostToolUse' && (call.id === id || call.id === parent)) return { to: now };
  const endsTurn = ENDS_ALL_CALLS.includes(event) || (event.endsWith('Stop') && payload.agent_id === call.agent);
  if (!endsTurn) return undefined;
  return kind === 'patch' ? { to: from } : { to: now, mayGoOn: event !== 'SessionEnd' && !!call.transcript };
}

function isGroupRunning(group: number | undefined): boolean {
  return group !== undefined && attempt(() => process.kill(-group, 0)) === true;
}

/** When the call ended, by Codex's transcript. */
function recordedEnd({ id, transcript, offset }: NonNullable<Span['call']>): number | undefined {
  let end: number | undefined;
  const visit = (line: Buffer): void => {
    if (end !== undefined || !line.includes(JSON.stringify(id))) return;
    const record = objectAt(parsedJson(line.toString()));
    const { type, item, call_id: callId, output } = objectAt(record.payload);
    const isAnswer = callId === id && output !== undefined && !/^Process running with/m.test(contentText(output));
    if (isAnswer || (type === 'item_completed' && objectAt(item).id === id))
      end = Date.parse(textField(record, 'timestamp')) || undefined;
  };
  if (transcript) attempt(() => forEachLine(transcript, offset, visit));
  return end;
}

export function beginCall(invocation: Invocation, root: string, agreed: string[]): void {
  const { session_id: session, agent_id: agent, tool_use_id: id = '', tool_name: tool } = invocation.payload;
  const transcript = invocation.payload.transcript_path ?? undefined;
  keepSpan(invocation, root, {
    name: `call-${shortHash(JSON.stringify([session, agent, id]))}`,
    kind: tool === 'apply_patch' ? 'patch' : 'command',
    from: Date.now(),
    call: { session, agent, id, transcript, offset: statOf(transcript ?? '')?.size ?? 0 },
    agreed,
  });
}

/** Notes a hook that has just started, and returns what notes its exit. */
export function beginHook(
  invocation: Invocation,
  roots: string[],
  run: Pick<Span, 'kind' | 'from' | 'group'>,
): () => void {
  const span = { ...run, name: `hook-${run.from}-${run.group}` };
  for (const root of roots) keepSpan(invocation, root, span);
  return () => {
    if (!isGroupRunning(span.group)) for (const root of roots) keepSpan(invocation, root, { ...span, to: Date.now() });
  };
}

/** Drops the spans that ended well before `settledAt`, and takes up this conversation's commands as its turn begins. */
export function renewSpans(invocation: Invocation, root: string, spans: Span[], settledAt: number): void {
  const { hook_event_name: event, session_id: session, agent_id: agent } = invocation.payload;
  for (const span of spans) {
    const { to = Infinity, mayGoOn, agreed, call } = span;
    const keptMs = mayGoOn ? DAY_MS : agreed?.length ? COMMAND_MS : SPARE_MS;
    if (mayGoOn && event === 'UserPromptSubmit' && agent === undefined && call?.session === session)
      keepSpan(invocation, root, { ...span, from: Date.now(), to: undefined, mayGoOn: false, agreed: [] });
    else if (to + keptMs < settledAt) removeQuietly(`${spanStore(invocation, root).folder}/${basename(span.name)}`);
  }
}

/** Who made a change at some time from `first` to `last`. */
export function authorOf(spans: Span[], path: string, first: number, last: number = first): Author {
  // A patch that has not been seen to end has most likely failed.
  const during = (lag: number): Span[] =>
    spans.filter(
      ({ kind, from, to }) => from - lag <= last && Math.floor(first) <= (to ?? (kind === 'patch' ? 0 : Infinity)),
    );
  const exact = during(0);
  const active = exact.length > 0 ? exact : during(CLOCK_LAG_MS);
  const has = (...kinds: Span['kind'][]): boolean => active.some(({ kind }) => kinds.includes(kind));
  if (active.some(({ agreed }) => agreed?.some((one) => isWithin(path, one)))) return 'agreed';
  if (has('command', 'patch')) return has('hook') && first === last ? 'either' : 'model';
  if (has('confined')) return 'confined';
  return has('hook') ? 'hook' : 'person';
}

/** Whether the file is as a call left it that a person said yes to. */
export function wasAgreed(invocation: Invocation, file: string): boolean {
  const [root, changedAt] = [inClaudeFolder(file)?.root, statOf(file)?.ctimeMs];
  if (root === undefined || changedAt === undefined) return false;
  return authorOf(spansAt(invocation, root, Date.now()), file, changedAt) === 'agreed';
}
