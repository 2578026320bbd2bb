import { statSync } from 'node:fs';
import { isJsonObject, type JsonObject } from '../../base/json.ts';
import { forEachLine } from '../../base/disk.ts';
import type { CodexPayload } from '../invocation.ts';

/** The call has just ended, so its line is near the end. */
const TAIL_BYTES = [1 << 17, 1 << 24];
const PLAN_TAIL_BYTES = 1 << 20;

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
  const size = statSync(transcript, { throwIfNoEntry: false })?.size ?? 0;
  for (const tail of size > 0 ? tails : []) {
    let found: JsonObject | undefined;
    forEachLine(transcript, Math.max(0, size - tail), (line) => {
      const item = clues.every((clue) => line.includes(clue)) ? itemIn(line.toString()) : undefined;
      if (item && isWanted(item)) found = item;
    });
    if (found || tail >= size) return found;
  }
  return undefined;
}

function itemIn(line: string): JsonObject | undefined {
  try {
    const item = (JSON.parse(line) as { payload?: JsonObject }).payload?.item;
    return isJsonObject(item) ? item : undefined;
  } catch {
    // The tail begins in the middle of a line.
    return undefined;
  }
}
