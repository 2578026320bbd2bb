import { statSync } from 'node:fs';
import { isJsonObject, type JsonObject } from '../../model/json.ts';
import { forEachLine } from '../files.ts';
import type { CodexPayload } from '../invocation.ts';

/** The call has just ended, so its line is near the end. */
const TAIL_BYTES = [1 << 17, 1 << 24];

/** Codex's record of a finished call. It has what the hook input lacks: an exit code, or an MCP tool's own name. */
export function finishedCall(payload: CodexPayload): JsonObject | undefined {
  const { hook_event_name: event, transcript_path: transcript, tool_use_id: callId } = payload;
  if (event !== 'PostToolUse' || !transcript || !callId) return undefined;
  const id = `"id":${JSON.stringify(callId)}`;
  const size = statSync(transcript, { throwIfNoEntry: false })?.size ?? 0;
  for (const tail of size > 0 ? TAIL_BYTES : []) {
    let found: JsonObject | undefined;
    forEachLine(transcript, Math.max(0, size - tail), (line) => {
      if (line.includes(id)) found = itemIn(line.toString(), callId) ?? found;
    });
    if (found || tail >= size) return found;
  }
  return undefined;
}

function itemIn(line: string, callId: string): JsonObject | undefined {
  try {
    const item = (JSON.parse(line) as { payload?: JsonObject }).payload?.item;
    return isJsonObject(item) && item.id === callId ? item : undefined;
  } catch {
    // The tail begins in the middle of a line.
    return undefined;
  }
}
