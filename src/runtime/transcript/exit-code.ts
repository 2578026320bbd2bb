import { statSync } from 'node:fs';
import { isJsonObject, type JsonObject } from '../../model/json.ts';
import { forEachLine } from '../files.ts';

/** The command has just ended, so its line is near the end. */
const TAIL_BYTES = [1 << 17, 1 << 24];

/** Codex's record of a finished command. Its hook input has no exit code, but its transcript has one by then. */
export function finishedCommand(transcript: string, callId: string): JsonObject | undefined {
  const id = `"id":${JSON.stringify(callId)}`;
  const size = statSync(transcript, { throwIfNoEntry: false })?.size ?? 0;
  for (const tail of size > 0 ? TAIL_BYTES : []) {
    let found: JsonObject | undefined;
    forEachLine(transcript, Math.max(0, size - tail), (line) => {
      if (line.includes(id)) found = commandIn(line.toString(), callId) ?? found;
    });
    if (found || tail >= size) return found;
  }
  return undefined;
}

function commandIn(line: string, callId: string): JsonObject | undefined {
  try {
    const item = (JSON.parse(line) as { payload?: JsonObject }).payload?.item;
    return isJsonObject(item) && item.type === 'CommandExecution' && item.id === callId ? item : undefined;
  } catch {
    // The tail begins in the middle of a line.
    return undefined;
  }
}
