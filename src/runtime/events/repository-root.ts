// A committed skill asks git for the repository's root, where Claude gives an absolute path. In a submodule, or outside
// the repository, git would name another folder, so there the runtime fills the path in.
import { findGitRoot } from '../../base/checkout.ts';
import { realPathOf } from '../../base/disk.ts';
import { textField } from '../../base/json.ts';
import { slashed } from '../../base/paths.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import { quoteForShell } from '../../claude/rules/shell/words.ts';
import { REPOSITORY_ROOT } from '../../model/layout.ts';
import type { Invocation } from '../open/invocation.ts';
import { resolveSpelt, shellRun } from '../tools/shell.ts';
import { type Handler, translated } from './translation.ts';

/** For PreToolUse. */
export function withRepositoryRoot(invocation: Invocation, handle: Handler): Promise<Verdict> {
  const { payload, checkout, projectDir, home } = invocation;
  const command = payload.tool_name === 'Bash' ? textField(payload.tool_input ?? {}, 'command') : '';
  // In a here-document it may be text for a file.
  if (!command.includes(REPOSITORY_ROOT) || command.includes('<<')) return handle(invocation);
  const root = checkout?.root ?? projectDir;
  const isElsewhere = ({ folder }: { folder: string }): boolean => {
    const real = realPathOf(resolveSpelt(payload.cwd, folder));
    return /[$`]/.test(folder) || (findGitRoot(real) ?? real) !== root;
  };
  if (!shellRun(command, payload.cwd, home).script.commands.some(isElsewhere)) return handle(invocation);

  const path = slashed(root);
  // A substitution reads the same inside double quotes and outside them.
  const spelt = /^[\w/.:+-]+$/.test(path) ? path : `$(echo ${quoteForShell(path)})`;
  const seen = { ...payload.tool_input, command: command.replaceAll(REPOSITORY_ROOT, () => spelt) };
  return translated(invocation, handle, { seen, run: (changed) => changed ?? seen });
}
