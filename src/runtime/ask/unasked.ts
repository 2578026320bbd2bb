// `permissions.denyInsteadOfPrompting`: what no hook or grant has answered is refused, and nobody is asked.
import { shortHash } from '../../base/hash.ts';
import type { Table } from '../../model/table/table.ts';
import type { Invocation } from '../invocation.ts';
import { isReviewedByPerson } from '../transcript/codex.ts';

const REFUSAL =
  'This needs approval, and the Claude setting permissions.denyInsteadOfPrompting refuses it instead of asking. ' +
  'Do not retry it. Tell the user what was blocked, and go on with what needs no approval.';

/** An automatic reviewer still decides, as the classifier of Claude's auto mode does. */
export function neverAsks({ all, payload }: Invocation): boolean {
  return all.some(hasTheSetting) && isReviewedByPerson(payload);
}

/**
 * For an entry that has no yes to give. Codex puts its own question to all entries at once, and one refusal beats
 * another's yes. So each notes that it has none, and the refusal comes from the last of those that might have had one.
 */
export function refusalsInsteadOfQuestion({ all, own, payload, state, isProjectTrusted }: Invocation): string[] {
  if (payload.hook_event_name !== 'PermissionRequest') return [REFUSAL];
  const question = shortHash(JSON.stringify([payload.turn_id, payload.tool_name, payload.tool_input]));
  const keyOf = ({ bundle, scope }: Table): string => `no-yes:${question}:${bundle?.name}:${scope}`;
  for (const table of own) state.write(keyOf(table), true);
  const mayAnswer = (table: Table): boolean =>
    hasTheSetting(table) ||
    ((table.scope !== 'project' || isProjectTrusted) &&
      (table.hooks ?? []).some(({ event }) => event === 'PermissionRequest'));
  return all.filter(mayAnswer).every((table) => own.includes(table) || state.read(keyOf(table))) ? [REFUSAL] : [];
}

function hasTheSetting({ scope, settings }: Table): boolean {
  return scope === 'user' && settings?.denyInsteadOfPrompting === true;
}
