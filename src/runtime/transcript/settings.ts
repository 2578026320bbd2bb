// What Codex's transcript says of a conversation's settings, which no hook input holds.
import { existsSync } from 'node:fs';
import { isJsonObject, nonEmptyText, objectAt, type JsonObject } from '../../base/json.ts';
import { forEachLine } from '../../base/disk.ts';
import type { CodexPayload } from '../invocation.ts';

/** Whether Codex puts its questions to a person in this turn, and not to an automatic reviewer. */
export function isReviewedByPerson(payload: CodexPayload): boolean {
  return (turnSettings(payload).approvals_reviewer ?? 'user') === 'user';
}

/** As of now, since a conversation can be resumed with another. Nothing for one that Codex does not save. */
export function modelProvider(payload: CodexPayload): string | undefined {
  const applied = recordsOf(payload, 'event_msg', 'thread_settings_applied').at(-1);
  return nonEmptyText(
    objectAt(applied, 'thread_settings').model_provider_id ?? recordsOf(payload, 'session_meta')[0]?.model_provider,
  );
}

/** Has `approvals_reviewer`, as of the latest turn. */
export function turnSettings(payload: CodexPayload): JsonObject {
  return recordsOf(payload, 'turn_context').at(-1) ?? {};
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
