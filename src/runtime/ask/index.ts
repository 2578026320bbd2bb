// Settles a call that a hook or an ask rule wants a person to approve.
import { unique } from '../../base/collections.ts';
import { isRefused, mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { permissionHooks, rememberYes } from '../events/permission-request.ts';
import { describeHit, hitsOf } from '../guards/rules.ts';
import type { Invocation } from '../invocation.ts';
import type { Action } from '../tools/action.ts';
import { isReviewedByPerson } from '../transcript/codex.ts';
import { askPerson } from './person.ts';
import { shownCall, shownReason } from './wording.ts';

const HOOK_GAVE_NO_REASON = 'A hook wants a person to approve this.';
const NOT_APPROVED = {
  no: 'The user was asked, and said no.',
  unanswered: 'A person must approve this, and nobody did.',
  noRelay:
    "A person must approve this, and Codex cannot ask: cc2codex's ask relay is not running or its hook is not trusted. " +
    '`cc2codex apply --trust` and a restart of Codex mend that, if the Claude settings have an ask rule.',
};

/** Why a person must approve the call, if anybody wants that. */
export function reasonToAsk(
  invocation: Invocation,
  action: Action,
  { ask, updatedInput }: Verdict,
): string | undefined {
  // Another entry's table without the relay leaves the question to Codex's rules file.
  const isOurs = (scope: string): boolean =>
    updatedInput !== undefined ||
    invocation.own.some((table) => table.scope === scope) ||
    invocation.all.some((table) => table.scope === scope && table.hasAskRelay);
  const ruled = hitsOf(invocation, 'ask', action).filter(({ scope }) => isOurs(scope));
  const reasons = [...(ask === undefined ? [] : [ask.trim() || HOOK_GAVE_NO_REASON]), ...ruled.map(describeHit)];
  return reasons.length > 0 ? unique(reasons).join('\n') : undefined;
}

/** Blocks the call unless it is approved: by the person or, as in Claude, by a PermissionRequest hook. */
export async function seekApproval(invocation: Invocation, action: Action, reason: string): Promise<Verdict> {
  const refusal = (cause: string): Verdict =>
    verdictOf({ blocks: [`${reason}\n${cause} Do not work around it: tell the user what you wanted to do.`] });
  const obstacle = whyNobodyIsAsked(invocation);
  if (obstacle) return refusal(`A person must approve this, and ${obstacle}.`);

  const hooks = await permissionHooks(invocation, action);
  if (isRefused(hooks)) return hooks;
  const { payload, entry, startDir } = invocation;
  const question = {
    callId: `${payload.turn_id}:${payload.tool_use_id}`,
    asker: entry,
    reason: shownReason(reason),
    call: shownCall(payload, startDir, action.calls),
  };
  const answer = hooks.isAllowed ? 'yes' : await askPerson(invocation, question);
  if (answer !== 'yes') return mergeVerdicts([hooks, refusal(NOT_APPROVED[answer ?? 'noRelay'])]);
  rememberYes(invocation);
  return hooks;
}

function whyNobodyIsAsked({ payload }: Invocation): string | undefined {
  if (payload.permission_mode === 'bypassPermissions') return 'this session never asks';
  return isReviewedByPerson(payload) ? undefined : 'this session leaves approvals to an automatic reviewer';
}
