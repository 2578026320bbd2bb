import { shortHash } from '../base/hash.ts';
import type { CodexPayload, Invocation, SessionState } from './invocation.ts';

/** Makes `Invocation.claimForEvent` for one start of the runtime. */
export function eventClaims(payload: CodexPayload, entry: string, state: SessionState): Invocation['claimForEvent'] {
  const answers = new Map<string, boolean>();
  let occurrence: string | undefined;
  return (key) => {
    occurrence ??= countOccurrence(payload, entry, state);
    const isOurs = answers.get(key) ?? state.claim(`once:${occurrence}:${key}`);
    answers.set(key, isOurs);
    return isOurs;
  };
}

/** Counts this Codex event, and names it in the same way in every entry that sees it. */
function countOccurrence(payload: CodexPayload, entry: string, state: SessionState): string {
  const { hook_event_name: event, turn_id: turn, agent_id: agent, tool_use_id: call, tool_name: tool } = payload;
  const subject = event === 'PermissionRequest' ? shortHash(JSON.stringify(payload.tool_input ?? null)) : call;
  const kind = JSON.stringify([event, turn, agent, tool, subject, payload.source]);
  // The same input can come again: Stop in a loop, or a call from a model that reuses ids. Each entry counts the times.
  const count = Number(state.read(`seen:${entry}:${kind}`) ?? 0) + 1;
  state.write(`seen:${entry}:${kind}`, count);
  return kind + count;
}
