import { matchesEvent } from '../../claude/rules/hooks/matchers.ts';
import { conditionHolds } from '../guards/rules.ts';
import { areHooksDisabled } from '../hooks/select.ts';
import type { Invocation } from '../invocation.ts';
import { actionOf } from '../tools/action.ts';

/** A guard hook that may not run yet cannot judge the call, so the call does not go ahead. */
export function waitingRefusal(invocation: Invocation): string | undefined {
  const event = invocation.payload.hook_event_name;
  const guards = invocation.all.flatMap(({ scope, waitingGuards = [] }) =>
    waitingGuards.filter((hook) => hook.event === event).map((hook) => ({ ...hook, scope })),
  );
  if (guards.length === 0 || areHooksDisabled(invocation)) return undefined;
  const { calls } = actionOf(invocation);
  const guard = guards.find(({ event: name, matcher, handler }) =>
    calls.some(
      (call) =>
        matchesEvent(name, matcher, { tool_name: call.name }) &&
        (handler.if === undefined || conditionHolds(handler.if, call, invocation)),
    ),
  );
  // A linked worktree runs the main checkout's table, which an `apply` here does not change.
  const isInWorktree = invocation.checkout?.root !== invocation.checkout?.mainRoot && guard?.scope === 'project';
  const step = isInWorktree ? 'commit it' : 'run `cc2codex apply` in their own terminal';
  return (
    guard &&
    `The ${guard.scope} Claude settings have a guard for this call, ${guard.id}, that is new or whose script has changed. It may not run until a person has taken it in. ` +
      `Ask the user to look at it and to ${step}. Do not try another way to do the same.`
  );
}
