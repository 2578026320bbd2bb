// The Claude events that need nothing but their input fields. Each fires on the Codex events that its descriptor in
// model/hook-events.ts names.
import { codexEventsOf, type ClaudeEvent } from '../../model/hooks.ts';
import type { JsonObject } from '../../base/json.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import { fire } from '../hooks/fire.ts';
import { agentName } from '../hooks/owners.ts';
import { hasHooksFor } from '../hooks/select.ts';
import type { Invocation } from '../invocation.ts';
import { contentText } from '../transcript/messages.ts';

/** Each gives the event's own input fields, or nothing when it does not happen this time. */
const INPUT_FIELDS: Partial<Record<ClaudeEvent, (invocation: Invocation) => JsonObject | undefined>> = {
  SubagentStart: (invocation) => ({ agent_type: agentName(invocation) }),
  PreCompact: ({ payload }) => ({ trigger: payload.trigger, custom_instructions: null }),
  PostCompact: ({ payload }) => ({ trigger: payload.trigger, compact_summary: '' }),
  SessionEnd: ({ payload }) => ({ reason: payload.reason ?? 'other' }),
  Interrupt: () => ({}),
  StopFailure: firstFailureOfTurn,
};

/** Claude's names for API errors, by what Codex's message says. */
const API_ERRORS: [RegExp, string][] = [
  [/\b429\b|rate.?limit|usage limit/i, 'rate_limit'],
  [/\b40[13]\b|unauthori[sz]ed/i, 'authentication_failed'],
  [/\b402\b|quota|billing/i, 'billing_error'],
  [/\b4\d\d\b|invalid.request/i, 'invalid_request'],
  [/\b5\d\d\b|overloaded|high demand/i, 'server_error'],
];

function firstFailureOfTurn({ payload, state, entry }: Invocation): JsonObject | undefined {
  if (payload.status !== 'failed' || !state.claim(`failed:${entry}:${payload.turn_id}`)) return undefined;
  const details = contentText(payload.error);
  const error = API_ERRORS.find(([pattern]) => pattern.test(details))?.[1] ?? 'unknown';
  return { error, error_details: details, last_assistant_message: details };
}

export async function firePlainEvents(invocation: Invocation): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const event of Object.keys(INPUT_FIELDS) as ClaudeEvent[]) {
    if (!codexEventsOf(event).includes(invocation.payload.hook_event_name) || !hasHooksFor(invocation, event)) continue;
    const fields = INPUT_FIELDS[event]?.(invocation);
    if (fields) verdicts.push(await fire(invocation, event, fields));
  }
  return verdicts;
}
