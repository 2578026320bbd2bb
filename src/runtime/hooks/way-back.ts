// The git commands that pass a guard which cannot judge them, so that it never locks work out.
import { join, resolve } from 'node:path';
import { statOf } from '../../base/disk.ts';
import { textField } from '../../base/json.ts';
import { wordValues } from '../../claude/rules/shell/words.ts';
import type { Invocation } from '../open/invocation.ts';
import { shellRun } from '../tools/shell.ts';

/** Puts back files under `.claude/`, and nothing else. */
const RESTORES_HOOKS =
  /^git (?:restore|checkout)(?: (?:HEAD|--|--staged|--worktree))*(?: (?:[^\s.][^\s]*\/|\.\/)?\.claude(?:\/\S*)?)+$/;
/** Puts back any files. That undoes nobody's work while they are all gone. */
const RESTORES_FILES = /^git (?:restore(?: --)?|checkout(?: HEAD)? --)((?: [\w.][\w./-]*)+)$/;
/** Shows the change, or leaves it behind, and loses no work. */
const LEAVES_THE_CHANGE =
  /^git (?:status(?: -\S+)*|stash(?: (?:push|pop|apply|list|-u|-q))*|(?:checkout|switch)(?: -q)? (?:-|\w[\w./-]*)|(?:merge|rebase|cherry-pick) --abort)$/;

/** A guard that cannot be parsed exits as one that refuses, so the narrowest way back passes even then. */
export function isWayBack({ payload, home }: Invocation, hasFailed: boolean): boolean {
  if (payload.tool_name !== 'Bash') return false;
  const { script } = shellRun(textField(payload.tool_input ?? {}, 'command'), payload.cwd, home);
  const leadsBack = ({ words, outputFiles, assignments }: (typeof script.commands)[number]): boolean => {
    const values = wordValues(words);
    const line = values.join(' ');
    if (outputFiles.length + assignments.length > 0 || words.some(({ isDynamic }) => isDynamic)) return false;
    if (RESTORES_HOOKS.test(line)) return !/(^|[/ ])\.\.([/ ]|$)/.test(line);
    const isGone = (path: string): boolean => !statOf(resolve(payload.cwd, path));
    if (hasFailed && RESTORES_FILES.exec(line)?.[1]?.trim().split(' ').every(isGone)) return true;
    // `git checkout src` would discard the work in that folder.
    return (
      hasFailed &&
      LEAVES_THE_CHANGE.test(line) &&
      !(values[1] === 'checkout' && statOf(join(payload.cwd, values.at(-1) ?? '')))
    );
  };
  return script.isValid && script.commands.length > 0 && script.commands.every(leadsBack);
}
