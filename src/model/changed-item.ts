import type { Source } from './item.ts';
import type { Scope } from './scope.ts';

/** What a lock remembers of an item, so that a later run can tell what changed. */
export interface ItemRecord {
  id: string;
  /** Its file, if it was converted. */
  source?: string;
  /** Of a guard: whether Codex enforces it at all. */
  guard?: 'on' | 'off';
  /** The codes of the notes by which that guard is weaker in Codex. */
  gaps?: string[];
  /** Of all that it gives Codex but its own files and keys, which have their claims. Absent when that is not known. */
  hash?: string;
}

/** `unenforced`: a new guard that Codex does not enforce. */
export const GUARD_CHANGES = ['removed', 'weakened', 'unenforced', 'changed', 'added'] as const;
export type GuardChange = (typeof GUARD_CHANGES)[number];

/** An item that means something else to Codex than it did. */
export interface ChangedItem {
  id: string;
  scope: Scope;
  change: 'added' | 'changed' | 'removed';
  /** Absent for one that left the Claude setup. */
  source?: Source;
  guard?: GuardChange;
}

/** What a project's setup changes for Codex since a git revision. */
export interface Since {
  revision: string;
  items: ChangedItem[];
}

/** Ids are unique only within a scope. */
export function itemKey({ scope, id }: { scope: Scope; id: string }): string {
  return `${scope} ${id}`;
}
