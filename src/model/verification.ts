import type { Item } from './item.ts';

export const CHECKS = ['loaded', 'trusted', 'drill', 'script', 'interpreter', 'starts'] as const;
export type CheckName = (typeof CHECKS)[number];

export type ProblemCode =
  | 'codex-too-old'
  | 'config-invalid'
  | 'output-stale'
  | 'output-ignored'
  | 'project-untrusted'
  | 'hook-untrusted'
  | 'hook-disabled'
  | 'hooks-off'
  | 'bare-repository'
  | 'drill-failed'
  | 'worktree-hooks'
  | 'rules-broken'
  | 'skill-clash'
  | 'instructions-cut'
  | 'not-loaded'
  | 'model-unknown'
  | 'script-missing'
  | 'interpreter-missing'
  | 'server-failed';

export interface Problem {
  code: ProblemCode;
  message: string;
  fix: string;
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
  /** The converted items. */
  items: VerifiedItem[];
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

export function isAllActive({ items, problems }: Verification): boolean {
  return problems.length === 0 && items.every((item) => problemsOf(item).length === 0);
}
