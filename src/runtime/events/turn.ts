// What holds for the rest of a turn: a hook's `continue: false`, and the count of Stop blocks in a row.
import { isJsonObject } from '../../base/json.ts';
import { STOP_CAP_VARIABLE } from '../../model/table/guards.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import { sessionEnvironment } from '../open/environment.ts';
import type { Invocation } from '../open/invocation.ts';

const STOP_CAP = 8;

/**
 * Codex cannot end a turn from a tool event. So `continue: false` there tells the model to stop, refuses each later
 * tool call of the turn and keeps Stop hooks from prolonging it.
 */
export function withHalt({ state, payload }: Invocation, verdict: Verdict): Verdict {
  if (verdict.halt === undefined) return verdict;
  state.write(`halt:${payload.turn_id}`, { reason: verdict.halt, call: payload.tool_use_id });
  return {
    ...verdict,
    contexts: [...verdict.contexts, haltNotice(verdict.halt)],
    messages: [...verdict.messages, verdict.halt],
  };
}

/** Why an earlier call's hook ended this turn. As in Claude, the call that it was asked about still runs. */
export function earlierHalt({ state, payload }: Invocation): string | undefined {
  const halt = state.read(`halt:${payload.turn_id}`);
  if (!isJsonObject(halt) || typeof halt.reason !== 'string') return undefined;
  const isSameCall = halt.call !== undefined && [payload.tool_use_id, payload.parent_tool_use_id].includes(halt.call);
  return isSameCall ? undefined : haltNotice(halt.reason);
}

function haltNotice(reason: string): string {
  return `A hook has ended this turn: ${reason}\nMake no more tool calls, and end your turn now.`;
}

function stopsKey(entry: string, agent: string = 'main'): string {
  return `stops:${entry}:${agent}`;
}

/** A tool call resets the count of Stop blocks in a row. */
export function noteToolCall({ state, entry, payload }: Invocation): void {
  const key = stopsKey(entry, payload.agent_id);
  if (state.read(key)) state.write(key, 0);
}

/** Whether the next tool call has a count to reset. */
export function isCountingStops({ state, entry }: Invocation): boolean {
  return Boolean(state.read(stopsKey(entry)));
}

/** Counts this Stop, and says whether Claude would override a block now. Codex itself would go on for ever. */
export function isPastStopCap(invocation: Invocation): boolean {
  const { state, payload } = invocation;
  const configured = Number.parseInt(sessionEnvironment(invocation)[STOP_CAP_VARIABLE] ?? '', 10);
  const cap = Number.isNaN(configured) ? STOP_CAP : configured;
  if (cap <= 0) return false;

  const key = stopsKey(invocation.entry, invocation.payload.agent_id);
  const isRepeat = payload.stop_hook_active === true;
  const count = isRepeat ? Number(state.read(key) ?? 0) + 1 : 1;
  state.write(key, count);
  // A count that cannot be kept would never reach the cap.
  return count > cap || (isRepeat && state.read(key) !== count);
}
