import { shortHash } from '../model/layout.ts';
import type { Invocation } from './invocation.ts';

const occurrences = new WeakMap<Invocation, string>();
const claims = new Map<string, boolean>();

/** Names this Codex event in the same way in every entry that sees it. */
function occurrenceOf(invocation: Invocation): string {
  const known = occurrences.get(invocation);
  if (known) return known;
  const { payload, state, entry } = invocation;
  const { hook_event_name: event, turn_id: turn, agent_id: agent, tool_use_id: call, tool_name: tool } = payload;
  const subject = event === 'PermissionRequest' ? shortHash(JSON.stringify(payload.tool_input ?? null)) : call;
  const kind = JSON.stringify([event, turn, agent, tool, subject, payload.source]);
  // The same input can come again: Stop in a loop, or a call from a model that reuses ids. Each entry counts the times.
  const count = Number(state.read(`seen:${entry}:${kind}`) ?? 0) + 1;
  state.write(`seen:${entry}:${kind}`, count);
  const name = kind + count;
  occurrences.set(invocation, name);
  return name;
}

/**
 * True in exactly one entry for this Codex event: the first that asks. Neither entry can leave the work to the other,
 * which Codex may be skipping as untrusted.
 */
export function claimForEvent(invocation: Invocation, key: string): boolean {
  const name = `once:${occurrenceOf(invocation)}:${key}`;
  if (!claims.has(name)) claims.set(name, invocation.state.claim(name));
  return claims.get(name) === true;
}
