// Which changes to a settings file count before the next `apply`. The model can write a project's `.claude/` from
// inside Codex's sandbox, and hooks run outside it. So an untrusted change may add a rule, and do nothing else.
import { isGuardHook } from '../../../model/hooks.ts';
import { rowKey, type DeclaredRow } from '../../../model/table/follows.ts';
import type { TablePermission } from '../../../model/table/guards.ts';
import type { SettingsRows } from './rows.ts';

/** One source, in each of its states. */
export interface SettingsVersions {
  /** As `apply` wrote it into the table. */
  applied: SettingsRows;
  /** The last sound version that the model cannot have written. Absent while the table itself is that. */
  trusted?: SettingsRows;
  /** As it is on disk. Absent when it cannot be read. */
  working?: SettingsRows;
  /** The guards of earlier working versions. They outlast their line in the file, or the model could take them back. */
  added?: Added;
  /** The hooks of the working version that HEAD held before a reset, or that an unfinished merge is bringing in. */
  vouched?: DeclaredRow[];
}

export type Added = Pick<SettingsRows, 'hooks' | 'rules'>;

export interface Followed {
  rows: SettingsRows;
  added: Added;
  /** Hooks that do not run until `apply`. */
  waitingHooks: DeclaredRow[];
  /** The other changes that wait, each as a phrase. */
  waitingChanges: string[];
}

interface Limits {
  /** `apply` has dealt with this hook or rule in some other way. */
  isSettled(key: string): boolean;
  canRun(hook: DeclaredRow): boolean;
}

export function followSettings(
  { applied, trusted, working, added, vouched = [] }: SettingsVersions,
  limits: Limits,
): Followed {
  const isApplied = among([...applied.hooks, ...applied.rules]);
  const isOpen = (row: HookOrRule): boolean => isApplied(row) || !limits.isSettled(rowKey(row));
  const isOnDisk = among([...(working?.hooks ?? []), ...(working?.rules ?? [])]);
  const current = trusted ?? applied;
  const currentHooks = unionOfRows(current.hooks, vouched);
  const isCurrent = among([...currentHooks, ...current.rules]);
  // What `apply` took in need not be committed, or stay so.
  const isKept = (row: HookOrRule): boolean => isCurrent(row) || isOnDisk(row);

  const arrived = currentHooks.filter((hook) => !isApplied(hook) && isOpen(hook));
  const hooks = [...applied.hooks.filter(isKept), ...arrived.filter((hook) => limits.canRun(hook))];
  const rules = unionOfRows(current.rules.filter(isOpen), applied.rules.filter(isKept));
  const isUntrusted = (row: HookOrRule): boolean => !isCurrent(row) && !(isApplied(row) && isKept(row)) && isOpen(row);
  const newHooks = unionOfRows(added?.hooks ?? [], working?.hooks ?? []).filter(isUntrusted);
  const newRules = unionOfRows(added?.rules ?? [], working?.rules ?? []).filter(isUntrusted);
  const addedRules = newRules.filter((rule) => !isException(rule));

  const removed = working ? [...hooks, ...rules, ...addedRules].filter((row) => !isOnDisk(row)) : [];
  const changedKeys = Object.keys({ ...current.values, ...working?.values }).filter(
    (key) => working && valueText(working, key) !== valueText(current, key),
  );
  return {
    rows: { hooks, rules: [...rules, ...addedRules], values: current.values },
    added: { hooks: newHooks.filter(isGuardHook), rules: addedRules },
    waitingHooks: [...arrived.filter((hook) => !limits.canRun(hook)), ...newHooks],
    waitingChanges: [
      ...newRules.filter(isException).map((rule) => `the exception ${rule.rule}`),
      ...removed.map((row) => `the removal of ${'rule' in row ? row.rule : row.id}`).sort(),
      ...changedKeys.map((key) => `the setting ${key}`),
    ],
  };
}

type HookOrRule = DeclaredRow | TablePermission;

function among(rows: HookOrRule[]): (row: HookOrRule) => boolean {
  const keys = new Set(rows.map(rowKey));
  return (row) => keys.has(rowKey(row));
}

function unionOfRows<One extends HookOrRule>(first: One[], second: One[]): One[] {
  const isInFirst = among(first);
  return [...first, ...second.filter((row) => !isInFirst(row))];
}

/** As in a `.gitignore`, `Read(!x)` takes a file out of the rules before it. */
function isException({ rule }: TablePermission): boolean {
  return /^[^(]*\(\s*!/.test(rule);
}

function valueText({ values }: SettingsRows, key: string): string | undefined {
  return JSON.stringify(values[key as keyof typeof values]);
}
