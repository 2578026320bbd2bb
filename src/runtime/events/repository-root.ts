// A committed skill asks git for the repository's root, where Claude gives an absolute path. The runtime fills that path
// in: hooks and rules must see which file is meant, and in a submodule git would name another folder.
import { textField } from '../../base/json.ts';
import { slashed } from '../../base/paths.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import { withSubstitutionFilled } from '../../claude/rules/shell/substitutions.ts';
import { REPOSITORY_ROOT } from '../../model/layout.ts';
import type { Invocation } from '../open/invocation.ts';
import { type Handler, translated } from './translation.ts';

/** For PreToolUse. */
export function withRepositoryRoot(invocation: Invocation, handle: Handler): Promise<Verdict> {
  const { payload, checkout, projectDir } = invocation;
  const made = payload.tool_name === 'Bash' ? textField(payload.tool_input ?? {}, 'command') : '';
  const command = withSubstitutionFilled(made, REPOSITORY_ROOT, slashed(checkout?.root ?? projectDir));
  if (command === made) return handle(invocation);
  const seen = { ...payload.tool_input, command };
  return translated(invocation, handle, { seen, run: (changed) => changed ?? seen });
}
