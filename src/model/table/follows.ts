import { shortHash } from '../../base/hash.ts';
import type { CodexEvent, HookHandler } from '../hooks.ts';
import { MANAGED_DROP_INS, MANAGED_SETTINGS, REMOTE_SETTINGS } from '../places.ts';
import type { TableHook, TableSettings } from './guards.ts';

export const SHARED_SETTINGS = '.claude/settings.json';
export const LOCAL_SETTINGS = '.claude/settings.local.json';

/** What the runtime needs to keep a table in step with its sources between two runs of `apply`. */
export interface Follows {
  /** Weakest first. */
  settings: FollowedSettings[];
  exclude?: string[];
  excludedHooks?: Record<string, string>;
  /** The events that have a hook entry, where some of the standing ones have none. */
  calledOn?: CodexEvent[];
  /** The hooks and rules of those settings that `apply` saw and gave no row: each id with its `rowKey`. */
  unconverted?: Record<string, string>;
  /** In a local table: the `rowKey` of each of the project's rows that this person's version of its settings lacks. */
  withdrawn?: string[];
  /** The instruction files that have no row, since Codex gets their text from an `AGENTS.md`. */
  instructions?: string[];
  /** The folders of the plugins that lie in the repository. */
  plugins?: string[];
}

/** Settings files in Claude's format, which count as one. */
export interface FollowedSettings {
  /** Output paths, or absolute. One that ends in `/` stands for the JSON files in that folder. */
  paths: string[];
  /**
   * Whose changes count at once. `always`: every change, since the model cannot write there. `committed`: what git's
   * HEAD holds. `never`: none. A new deny or ask rule counts whoever wrote it.
   */
  trust: 'always' | 'committed' | 'never';
  isManaged?: true;
  /** For a personal table's `committed`: the project's path from the git root, which tells the repository that is meant. */
  fromGitRoot?: string;
  /** The `rowKey` of each of its rows. Without it, it has the rows that no other has, but no plugin's or skill's. */
  rows?: string[];
  /** Its share of the table's settings. Without it, it has them all. */
  values?: TableSettings;
}

export function managedSettings(folder: string, claudeHome: string): FollowedSettings {
  const paths = [`${folder}/${MANAGED_SETTINGS}`, `${folder}/${MANAGED_DROP_INS}/`, `${claudeHome}/${REMOTE_SETTINGS}`];
  return { paths, trust: 'always', isManaged: true, rows: [], values: {} };
}

/** A hook as a settings file declares it, which need not be one that the runtime can run. */
export type DeclaredRow = Omit<TableHook, 'handler'> & { handler: HookHandler };

export function isFromSettings({ plugin, owner }: { plugin?: string; owner?: object }): boolean {
  return plugin === undefined && owner === undefined;
}

/** Tells a hook or rule from every other, by what it does. */
export function rowKey(
  row: Pick<DeclaredRow, 'event' | 'matcher' | 'handler'> | { list: string; rule: string },
): string {
  return shortHash(JSON.stringify('rule' in row ? [row.list, row.rule] : [row.event, row.matcher, row.handler]));
}
