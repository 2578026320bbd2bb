import { ASK_PREFIX } from '../../model/table/guards.ts';
import { prefixOf } from '../../semantics/permissions/index.ts';
import type { Invocation } from '../invocation.ts';
import { askingForm } from '../tools/shell.ts';
import { textField } from '../tools/twins.ts';
import type { Action } from './action.ts';
import { promptPrefixes, serverPrompts, willPrompt } from './prompts.ts';
import { describeHit, hitsOf } from './rules.ts';

const MAX_QUOTED_COMMAND = 500;

/** A hook cannot make Codex ask. So an action that an ask rule covers goes on only where Codex will ask by itself. */
export function askRefusal(invocation: Invocation, action: Action): string | undefined {
  const hits = hitsOf(invocation, 'ask', action);
  const [hit] = hits;
  if (!hit) return undefined;
  const { tool_name: tool, tool_input: input = {}, permission_mode: mode } = invocation.payload;
  const refuse = (wayOut: string): string => `${describeHit(hit)} It needs a person's approval${wayOut}`;
  const leftToThem = 'Tell the user what you wanted to do, and leave it to them.';
  if (mode === 'bypassPermissions') return refuse(`, and this session never asks for any. ${leftToThem}`);

  if (tool !== 'Bash' && tool !== 'apply_patch') {
    if (hits.some(({ rule }) => serverPrompts(invocation, rule))) return undefined;
    return refuse(`, which Codex cannot ask for here. ${leftToThem}`);
  }

  const prefixes = [
    ...promptPrefixes(invocation, 'user'),
    ...(invocation.isProjectTrusted ? promptPrefixes(invocation, 'project') : []),
  ];
  if (tool === 'Bash' && willPrompt(textField(input, 'command'), prefixes)) return undefined;
  if (!willPrompt(ASK_PREFIX.join(' '), prefixes)) {
    const cause =
      hit.scope === 'local'
        ? 'a local rule has no Codex rules file'
        : 'cc2codex.rules is missing or was changed (`cc2codex apply --force` restores it)';
    return refuse(`, which Codex cannot ask for: ${cause}. ${leftToThem}`);
  }

  const source = action.shell?.source ?? '<a command that makes this change>';
  const form = askingForm(source.length > MAX_QUOTED_COMMAND ? '<the command>' : source);
  const words = prefixOf(hit.rule.specifier ?? '')?.join(' ');
  if (hit.rule.tool !== 'Bash' || words === undefined || !willPrompt(words, prefixes))
    return refuse(`. Run it in plain form, as this shell command, and Codex will ask: ${form}`);
  return refuse(
    `. Run it in plain form, starting with \`${words}\` and with no variable, redirect, glob or substitution in the line, and Codex will ask. It also asks for: ${form}`,
  );
}
