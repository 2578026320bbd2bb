// A guard that the working tree's settings have gained. The model could have written it, so it may not run yet.
import type { Scope } from '../../model/layout.ts';
import { areHooksDisabled, takesEvent } from '../hooks/select.ts';
import { isWayBack } from '../hooks/way-back.ts';
import type { Invocation } from '../open/invocation.ts';
import { actionOf } from '../tools/action.ts';

/** A guard hook that may not run yet cannot judge the call, so the call does not go ahead. */
export function waitingRefusal(invocation: Invocation): string | undefined {
  const event = invocation.payload.hook_event_name;
  const guards = invocation.all.flatMap(({ scope, waitingGuards = [] }) =>
    waitingGuards.filter((hook) => hook.event === event).map((hook) => ({ ...hook, scope })),
  );
  if (guards.length === 0 || areHooksDisabled(invocation) || isWayBack(invocation, true)) return undefined;
  const { calls } = actionOf(invocation);
  const guard = guards.find((hook) =>
    calls.some((call) => takesEvent(invocation, hook, { tool_name: call.name }, call)),
  );
  return (
    guard &&
    `The ${guard.scope} Claude settings have a guard for this call, ${guard.id}, that is new. It may not run until a person has taken it in. ` +
      `Ask the user to look at it and to ${wayToAccept(invocation, guard.scope)}. Do not try another way to do the same.`
  );
}

function wayToAccept({ checkout }: Invocation, scope: Scope): string {
  // A linked worktree runs the main checkout's table, which an `apply` here does not change.
  const isInWorktree = checkout?.root !== checkout?.mainRoot && scope === 'project';
  return isInWorktree ? 'commit it' : 'run `cc2codex apply` in their own terminal';
}
