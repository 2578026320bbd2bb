// What Codex's own transcript says, and no hook input holds.
import { statOf, forEachLine } from '../../base/disk.ts';
import { type JsonObject, nonEmptyText, objectAt, parsedJson } from '../../base/json.ts';
import type { Invocation, CodexPayload } from './invocation.ts';

/** What is looked for has mostly just happened, so each of these is read only when the one before lacks it. */
const TAIL_BYTES = [1 << 14, 1 << 18, 1 << 24];
const PLAN_TAIL_BYTES = 1 << 20;

/** Codex's record of a finished call. It has what the hook input lacks: an exit code, or an MCP tool's own name. */
export function finishedCall({ payload, past }: Invocation): JsonObject | undefined {
  if (past) return past.item;
  const { hook_event_name: event, tool_use_id: callId } = payload;
  if (event !== 'PostToolUse' || !callId) return undefined;
  return firstFound(TAIL_BYTES, (bytes) =>
    recordedItems(payload, [`"id":${JSON.stringify(callId)}`], bytes).findLast(({ id }) => id === callId),
  );
}

/** In code mode the model's own call is a script, which may make several. */
export function isInScript(payload: CodexPayload): boolean {
  return payload.tool_use_id?.startsWith('exec-') === true;
}

/** The model's latest call of this event's kind: a script, or a call of a tool. */
export function lastModelCall(payload: CodexPayload): JsonObject {
  return lastRecord(payload, 'response_item', isInScript(payload) ? 'custom_tool_call' : 'function_call') ?? {};
}

/** The plan with which this turn ends, in plan mode. */
export function proposedPlan(payload: CodexPayload): JsonObject | undefined {
  const clues = ['"type":"Plan"', `"turn_id":${JSON.stringify(payload.turn_id)}`];
  return recordedItems(payload, clues, PLAN_TAIL_BYTES).findLast(({ type }) => type === 'Plan');
}

/** Whether the model has called this tool in the conversation. */
export function hasCalled(payload: CodexPayload, tool: string): boolean {
  return linesWith(payload, [`"name":"${tool}"`], Infinity).some((line) => objectAt(line.payload).name === tool);
}

/** Whether Codex puts its questions to a person in this turn, and not to an automatic reviewer. */
export function isReviewedByPerson(payload: CodexPayload): boolean {
  return (lastRecord(payload, 'turn_context')?.approvals_reviewer ?? 'user') === 'user';
}

/** The last record of a kind, such as the `turn_context` of the current turn. */
export function lastRecord(payload: CodexPayload, type: string, innerType: string = type): JsonObject | undefined {
  return firstFound([...TAIL_BYTES, Infinity], (bytes) => recordsOf(payload, type, innerType, bytes).at(-1));
}

/** How the thread began. A fork repeats its parent's record after its own. */
export function sessionMeta(payload: CodexPayload): JsonObject {
  return recordsOf(payload, 'session_meta', 'session_meta', Infinity)[0] ?? {};
}

/** As of now, since a conversation can be resumed with another. Nothing for one that Codex does not save. */
export function modelProvider(payload: CodexPayload): string | undefined {
  const applied = lastRecord(payload, 'event_msg', 'thread_settings_applied');
  return nonEmptyText(objectAt(applied, 'thread_settings').model_provider_id ?? sessionMeta(payload).model_provider);
}

function firstFound(tails: number[], find: (bytes: number) => JsonObject | undefined): JsonObject | undefined {
  return tails.reduce<JsonObject | undefined>((found, bytes) => found ?? find(bytes), undefined);
}

function recordedItems(payload: CodexPayload, clues: string[], tailBytes: number): JsonObject[] {
  return linesWith(payload, clues, tailBytes).map((line) => objectAt(line, 'payload', 'item'));
}

function recordsOf(payload: CodexPayload, type: string, innerType: string, tailBytes: number): JsonObject[] {
  const lines = linesWith(payload, [`"type":"${innerType}"`], tailBytes);
  return lines.filter((line) => line.type === type).map((line) => objectAt(line.payload));
}

/** Only a line with all the clues is parsed. A tail begins in the middle of one, and a killed Codex leaves half of one. */
function linesWith({ transcript_path: path }: CodexPayload, clues: string[], tailBytes: number): JsonObject[] {
  const size = path ? statOf(path)?.size : 0;
  if (!path || !size) return [];
  const lines: JsonObject[] = [];
  forEachLine(path, Math.max(0, size - tailBytes), (line) => {
    if (clues.every((clue) => line.includes(clue))) lines.push(objectAt(parsedJson(line.toString())));
  });
  return lines;
}
