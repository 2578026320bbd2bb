import type { Item, Source } from './item.ts';
import type { OutputPath, Layout, Scope } from './layout.ts';
import type { Output, Role } from './output.ts';
import type { Places } from './places.ts';

/** One scope of one project. A run is a list of these. A unit's paths and ids are as seen from its own folder. */
export interface Unit {
  /** The way to its project from the one that the command line names: `.`, `packages/api` or `../..`. */
  folder: string;
  scope: Scope;
  places: Places;
  layout: Layout;
}

/** All that a unit should have on disk. With no outputs, what it wrote before is removed, and its lock too. */
export interface Wanted extends Unit {
  /** Without their secrets. */
  items: Item[];
  outputs: Output[];
  yielded: Yielded[];
  /** What the lock is to remember of each item. */
  records?: ItemRecord[];
  /** The ids of the items that `--exclude` leaves out. Output of theirs that was edited becomes the user's. */
  excluded?: string[];
  /** The outputs become the user's: a block loses its markers, and the lock goes once all is written. */
  isHandedOver?: boolean;
}

export function nothingWanted(unit: Unit): Wanted {
  return { ...unit, items: [], outputs: [], yielded: [] };
}

/** A user item that gave up its name to a project's. The lock remembers it, so runs in other projects keep the name. */
export interface Yielded {
  id: string;
  project: string;
}

export interface Change {
  path: OutputPath;
  scope: Scope;
  /** Absent for a lock, and for an item's file that goes away. */
  role?: Role;
  action: 'create' | 'update' | 'delete' | 'conflict';
  before?: string | Uint8Array;
  after?: string | Uint8Array;
  /** The permission bits to write. */
  mode?: number;
  /** The ids of the items behind it. */
  items: string[];
  /** For a conflict: the cause, as a plain sentence, and whether `--force` would overwrite it. */
  conflict?: { cause: string; canForce: boolean };
}

/** A project's run also changes the home, where its trust is recorded. */
export function isCommittable({ scope, path }: Change): boolean {
  return scope === 'project' && !/^[~/]/.test(path);
}

/** Whether Codex will use the output once the changes are written. */
export interface Trust {
  /** `needless`: the project's output loads without trust. */
  project: 'trusted' | 'untrusted' | 'needless';
  /** The scopes whose hook entries Codex would skip. */
  untrustedHooks: Scope[];
  /** Codex would skip the home's entries too, but no item needs them yet. */
  isStandbyUntrusted?: true;
  /** What `--trust` records in this run. `folder` is the one that project trust names. */
  granted: {
    project: boolean;
    folder?: string;
    hooks: Scope[];
    /** What those of the entries run whose text came with the project, and not from this cc2codex. */
    keptEntries?: string[];
  };
  /** Why `--trust` does not record project trust: one plain sentence for each thing that is not ours. */
  withheld: string[];
  /** What keeps Codex from running this run's hook entries, trusted or not. */
  obstacles: HookObstacle[];
}

/** A command or a server that trust lets Codex start. */
export interface SwitchedOn {
  scope: Scope;
  id: string;
  what: string;
}

/** Advice that depends on the disk or the person, and so stays out of the report. Markdown. */
export interface Hint {
  message: string;
  fix?: string;
  /** Lines to copy. */
  snippet?: string;
  /** It limits what a passing `check` proves, so that shows it too. */
  limitsCheck?: true;
}

/** One run, as every view shows it: with paths and ids as seen from the project that the command line names. */
export interface Plan {
  scopes: Scope[];
  items: Item[];
  changes: Change[];
  /** The items that differ from what the locks remember, or whose own output must be written again. */
  changedItems: ChangedItem[];
  hints: Hint[];
  trust: Trust;
  /** Each scope's report, where it has one. */
  reports: { scope: Scope; path: OutputPath; text: string }[];
  /** Literal personal values, which no view may show. */
  secrets: string[];
}

/** Why Codex will not run hook entries, trusted or not. */
export interface HookObstacle {
  code: 'codex-too-old' | 'hooks-off' | 'hook-disabled' | 'bare-repository' | 'worktree-hooks';
  /** The scopes whose entries it stops. */
  scopes: Scope[];
  cause: string;
  fix: string;
}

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

/** Ids are unique only within a scope. */
export function itemKey({ scope, id }: { scope: Scope; id: string }): string {
  return `${scope} ${id}`;
}

export function conflictingChanges({ changes }: Pick<Plan, 'changes'>): Change[] {
  return changes.filter(({ action }) => action === 'conflict');
}

export function hasConflicts(plan: Pick<Plan, 'changes'>): boolean {
  return conflictingChanges(plan).length > 0;
}
