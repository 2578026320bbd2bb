// What `verify` finds: the checks of each item, and the problems with their fixes.
import type { Item } from './item.ts';
import { UPGRADE_CODEX } from './version.ts';

export const CHECKS = ['loaded', 'trusted', 'drill', 'script', 'interpreter', 'starts'] as const;
type CheckName = (typeof CHECKS)[number];

const TRUST_OR = 'Run `cc2codex apply --trust`, or';

const PROBLEM_FIXES = {
  'codex-too-old': UPGRADE_CODEX,
  'config-invalid': 'Mend that file; until then Codex does not start here.',
  'output-stale': 'Run `cc2codex apply`.',
  'output-ignored': 'Take it out of the ignore file that `git check-ignore -v` names, and commit it.',
  'project-untrusted': `${TRUST_OR} start \`codex\` here and trust the folder.`,
  'hook-untrusted': `${TRUST_OR} review the hooks with \`/hooks\` in Codex.`,
  'hook-disabled': 'Switch it on with `/hooks` in Codex.',
  'hooks-off': 'Switch the hooks feature on.',
  'bare-repository': 'Run `cc2codex apply --private --trust`.',
  'drill-failed':
    'See that `node` is Node.js 20 or later, and that your shell prints nothing when it starts. `cc2codex apply --renew-entries --trust` makes older entries proof against both.',
  'worktree-hooks': 'Run `cc2codex apply --trust` in the main checkout, on a branch that has these hooks.',
  'rules-broken': 'Mend or remove that file.',
  'skill-clash': 'Rename or remove one of them, then run `cc2codex apply`.',
  'instructions-cut': 'Raise `project_doc_max_bytes` in `.codex/config.toml`, or shorten the file.',
  'not-loaded': 'Mend the cause and run `cc2codex verify` again.',
  'model-unknown': 'Give one that `codex debug models` lists, with `cc2codex apply --model TIER=NAME`.',
  'script-missing': 'Restore the file, reinstall its plugin, or mend your own hook. Then run `cc2codex apply`.',
  'interpreter-missing': 'Install it, or put it on the PATH that Codex starts with.',
  'server-failed': 'Start the server by hand to see why, and set the variables that it needs.',
};

type ProblemCode = keyof typeof PROBLEM_FIXES;

export interface Problem {
  code: ProblemCode;
  message: string;
  fix: string;
}

export function problem(code: ProblemCode, message: string, fix: string = PROBLEM_FIXES[code]): Problem {
  return { code, message, fix };
}

/** One question asked about an item. It passed unless there is a problem. */
export interface Check {
  name: CheckName;
  problem?: Problem;
}

export interface VerifiedItem extends Pick<Item, 'id' | 'kind' | 'scope' | 'source' | 'outcome'> {
  /** Only those that apply to the item. */
  checks: Check[];
}

/** What the installed Codex makes of the output. */
export interface Verification {
  codexVersion: string;
  /** The converted items that Codex was asked about. */
  items: VerifiedItem[];
  /** The other converted items. Codex has nothing of theirs that it could list, so they do not count as active. */
  unchecked: VerifiedItem[];
  /** The problems that concern the output as a whole. */
  problems: Problem[];
  /** What could not be checked, and why. */
  remarks: string[];
  /** How many `manual` and `invalid` items have no output to ask about. */
  unconverted: number;
}

export function problemsOf({ checks }: VerifiedItem): Problem[] {
  return checks.flatMap(({ problem }) => problem ?? []);
}

export function isChecked({ checks }: VerifiedItem): boolean {
  return checks.some(({ name, problem }) => name === 'loaded' || problem !== undefined);
}

export function isActive(item: VerifiedItem): boolean {
  return problemsOf(item).length === 0;
}

export function isAllActive({ items, problems }: Verification): boolean {
  return problems.length === 0 && items.every(isActive);
}
