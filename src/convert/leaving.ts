// Whether an allow rule lets Claude do, unasked, something for which Codex must ask to leave its sandbox.
import { answersQuestion } from '../claude/rules/permissions/allow.ts';
import { matchesCommandText } from '../claude/rules/permissions/commands.ts';
import { type Anchors, samplePaths } from '../claude/rules/permissions/paths.ts';
import { parseRule } from '../claude/rules/permissions/rule.ts';
import { isReadOnly } from '../claude/rules/shell/looking.ts';
import { literalWord } from '../claude/rules/shell/words.ts';
import { LEAVING_COMMANDS, WRITABLE } from '../codex/sandbox.ts';
import type { Scope } from '../model/layout.ts';

/** What stands before the words that the table has. */
const LEAD = /(?<=^git) -C \S+|^python[\d.]* -m /;
const WRITES_IN_HOME = /^(?:mkdir|touch|cp|mv|rm|ln|tee) (?:.* )?"?(?:~|\$\{?HOME\}?)\/[^ ]*(?: \*)?$/;
const ONLY_ASKS = / --(?:version|help)$|^git config (?:--\w+ )*\w+\.\S+$/;

export function coversLeaving(text: string, scope: Scope): boolean {
  const rule = parseRule(text);
  if (!rule || !answersQuestion(rule)) return false;
  const { tool, specifier } = rule;
  if (tool === 'Bash') return coversLeavingCommand(specifier?.replace(LEAD, '') ?? '*');
  return specifier !== undefined && !samplePaths(specifier, sampleAnchors(scope)).every((path) => WRITABLE.test(path));
}

function coversLeavingCommand(specifier: string): boolean {
  if (WRITES_IN_HOME.test(specifier)) return true;
  // A rule may be wider than a row of the table, as `git:*` is, or narrower, as `git push origin *` is.
  const start = specifier.replace(/:?\*.*/s, '').trim();
  const [program = ''] = start.split(/\s/);
  const rows = LEAVING_COMMANDS.filter((command) => command.startsWith(program));
  if (rows.length === 0) return false;
  const isLocal =
    isReadOnly(start.split(' ').map(literalWord)) || ONLY_ASKS.test(specifier.replace(/(?<=--\w+):\*$/, ''));
  return rows.some(
    (command) =>
      matchesCommandText(specifier, `${command} x`) || (!isLocal && matchesCommandText(`${command}:*`, start)),
  );
}

/** Stand-ins, since rules are compared with each other and with the sandbox, and not with real files. */
export function sampleAnchors(scope: Scope): Anchors {
  return { cwd: '/project', source: scope === 'user' ? '/home/.claude' : '/project', home: '/home' };
}
