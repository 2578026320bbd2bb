// What Codex's transcript says of a conversation's settings, which no hook input holds.
import { existsSync } from 'node:fs';
import { isJsonObject, type JsonObject } from '../../model/json.ts';
import { forEachLine } from '../files.ts';
import type { CodexPayload } from '../invocation.ts';

/** Has `model_provider`. Empty for a conversation that Codex does not save. */
export function sessionSettings(payload: CodexPayload): JsonObject {
  return recordsOf(payload, 'session_meta')[0] ?? {};
}

/** Has `approvals_reviewer`, as of the latest turn. */
export function turnSettings(payload: CodexPayload): JsonObject {
  return recordsOf(payload, 'turn_context').at(-1) ?? {};
}

function recordsOf({ transcript_path: transcript }: CodexPayload, type: string): JsonObject[] {
  if (!transcript || !existsSync(transcript)) return [];
  const records: JsonObject[] = [];
  forEachLine(transcript, 0, (line) => {
    if (!line.includes(`"type":"${type}"`)) return;
    const record = JSON.parse(line.toString()) as JsonObject;
    if (record.type === type && isJsonObject(record.payload)) records.push(record.payload);
  });
  return records;
}
