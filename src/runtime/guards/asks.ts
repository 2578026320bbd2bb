import { ASK_PREFIX } from '../../model/table/guards.ts';
import { prefixOf } from '../../semantics/permissions/index.ts';
import type { Invocation } from '../invocation.ts';
import { askingForm } from '../tools/shell.ts';
import { textField } from '../tools/twins.ts';
import type { Action } from './action.ts';
import { promptPrefixes, serverPrompts, willPrompt } from './prompts.ts';
import { describeHit, hitsOf, type Hit } from './rules.ts';

const MAX_QUOTED_COMMAND = 500;

/** A hook cannot make Codex ask. So an action that an ask rule covers goes on only where Codex will ask by itself. */
export function askRefusal(invocation: Invocation, action: Action): string | undefined {
  const hits = hitsOf(invocation, 'ask', action);
  const [hit] = hits;
  if (!hit) return undefined;
  const { tool_name: tool, tool_input: input = {}, permission_mode: mode } = invocation.payload;
  if (mode === 'bypassPermissions') return cannotAsk(hit, 'this session never asks');
  if (tool !== 'Bash' && tool !== 'apply_patch') {
    const prompts = hits.some(({ rule }) => serverPrompts(invocation, rule));
    return prompts ? undefined : cannotAsk(hit, 'it has no prompt for this tool');
  }

  const prefixes = [
    ...promptPrefixes(invocation, 'user'),
    ...(invocation.isProjectTrusted ? promptPrefixes(invocation, 'project') : []),
  ];
  if (tool === 'Bash' && willPrompt(textField(input, 'command'), prefixes)) return undefined;
  if (willPrompt(ASK_PREFIX.join(' '), prefixes)) return `${describeHit(hit)} ${plainForm(hit, action, prefixes)}`;
  return cannotAsk(hit, whyNoRules(hit, invocation));
}

function cannotAsk(hit: Hit, cause: string): string {
  return `${describeHit(hit)} A person must approve it, and Codex cannot ask: ${cause}. Tell the user what you wanted to do.`;
}

function whyNoRules({ scope }: Hit, { isProjectTrusted }: Invocation): string {
  if (scope === 'local') return 'a local rule has no rules file';
  if (scope === 'project' && !isProjectTrusted) return 'the project is not trusted';
  return 'cc2codex.rules is missing or was changed (`cc2codex apply --force` restores it)';
}

function plainForm({ rule }: Hit, { shell }: Action, prefixes: string[][]): string {
  const command = shell?.source ?? '<a shell command that makes this change>';
  const form = askingForm(command.length > MAX_QUOTED_COMMAND ? '<the command>' : command);
  const start = rule.tool === 'Bash' ? prefixOf(rule.specifier ?? '')?.join(' ') : undefined;
  const simpler =
    start !== undefined && willPrompt(start, prefixes)
      ? `either starting with \`${start}\`, with no variable, redirect, glob or substitution in the line, or `
      : '';
  return `Run it in plain form, ${simpler}as:\n${form}\nCodex will then ask a person to approve it`;
}
