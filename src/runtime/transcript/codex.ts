// What Codex's own transcript says, and no hook input holds.
import { existsSync, closeSync, openSync, readSync } from 'node:fs';
import { statOf, forEachLine } from '../../base/disk.ts';
import { isJsonObject, type JsonObject, nonEmptyText, objectAt, parsedObject } from '../../base/json.ts';
import type { CodexPayload } from '../open/invocation.ts';

/** The call has just ended, so its line is near the end. */
const TAIL_BYTES = [1 << 17, 1 << 24];
const PLAN_TAIL_BYTES = 1 << 20;

/** The first line tells how the conversation began, ahead of its long instructions. */
const HEAD_BYTES = 1 << 14;

/** Codex's record of a finished call. It has what the hook input lacks: an exit code, or an MCP tool's own name. */
export function finishedCall(payload: CodexPayload): JsonObject | undefined {
  const { hook_event_name: event, transcript_path: transcript, tool_use_id: callId } = payload;
  if (event !== 'PostToolUse' || !transcript || !callId) return undefined;
  return lastItem(transcript, [`"id":${JSON.stringify(callId)}`], TAIL_BYTES, ({ id }) => id === callId);
}

/** The plan with which this turn ends, in plan mode. */
export function proposedPlan({ transcript_path: transcript, turn_id: turn }: CodexPayload): JsonObject | undefined {
  const clues = ['"type":"Plan"', `"turn_id":${JSON.stringify(turn)}`];
  return transcript ? lastItem(transcript, clues, [PLAN_TAIL_BYTES], ({ type }) => type === 'Plan') : undefined;
}

/** Only a line with all the clues is parsed. A longer tail is read only if the shorter has no such item. */
function lastItem(
  transcript: string,
  clues: string[],
  tails: number[],
  isWanted: (item: JsonObject) => boolean,
): JsonObject | undefined {
  const size = statOf(transcript)?.size ?? 0;
  for (const tail of size > 0 ? tails : []) {
    let found: JsonObject | undefined;
    forEachLine(transcript, Math.max(0, size - tail), (line) => {
      // The tail begins in the middle of a line.
      const record = clues.every((clue) => line.includes(clue)) ? parsedObject(line.toString()) : undefined;
      const item = objectAt(record, 'payload', 'item');
      if (isWanted(item)) found = item;
    });
    if (found || tail >= size) return found;
  }
  return undefined;
}

/** Whether Codex puts its questions to a person in this turn, and not to an automatic reviewer. */
export function isReviewedByPerson(payload: CodexPayload): boolean {
  return (recordsOf(payload, 'turn_context').at(-1)?.approvals_reviewer ?? 'user') === 'user';
}

/** As of now, since a conversation can be resumed with another. Nothing for one that Codex does not save. */
export function modelProvider(payload: CodexPayload): string | undefined {
  const applied = recordsOf(payload, 'event_msg', 'thread_settings_applied').at(-1);
  return nonEmptyText(
    objectAt(applied, 'thread_settings').model_provider_id ?? recordsOf(payload, 'session_meta')[0]?.model_provider,
  );
}

function recordsOf(
  { transcript_path: transcript }: CodexPayload,
  type: string,
  innerType: string = type,
): JsonObject[] {
  if (!transcript || !existsSync(transcript)) return [];
  const records: JsonObject[] = [];
  forEachLine(transcript, 0, (line) => {
    if (!line.includes(`"type":"${innerType}"`)) return;
    const record = JSON.parse(line.toString()) as JsonObject;
    if (record.type === type && isJsonObject(record.payload)) records.push(record.payload);
  });
  return records;
}

/** Whether nobody sits in front of this conversation: `codex exec`, which alone can run without a transcript. */
export function isUnattended({ transcript_path: path }: CodexPayload): boolean {
  if (!path) return true;
  try {
    const file = openSync(path, 'r');
    const head = Buffer.alloc(HEAD_BYTES);
    const text = head.toString('utf8', 0, readSync(file, head));
    closeSync(file);
    return text.split('\n', 1).join().includes('"source":"exec"');
  } catch {
    return false;
  }
}
