import { definitionOf, type Note } from './notes/index.ts';
import { OUTCOMES, type Outcome } from './outcome.ts';
import type { Scope } from './layout.ts';

export const KINDS = [
  'hook',
  'plugin',
  'instruction',
  'rule',
  'permission',
  'command',
  'skill',
  'agent',
  'mcp',
  'setting',
  'package',
] as const;
export type Kind = (typeof KINDS)[number];

/** Sorts as text in the order of `KINDS`. */
export function kindOrder(kind: Kind): string {
  return String(KINDS.indexOf(kind)).padStart(2, '0');
}

export interface Source {
  /** Relative to the project, or starting with `~/`; absolute only outside both. */
  path: string;
  line?: number;
}

/** One piece of a Claude setup. Each becomes exactly one `Item`, which adds its outcome. */
export interface SourceItem {
  /** `kind/slug`: readable, unique in its scope, and stable when neighbours are added. */
  id: string;
  kind: Kind;
  scope: Scope;
  source: Source;
  /** The name of the plugin that brings it. */
  plugin?: string;
  /** It is from an administrator's files. Its scope is `user`. */
  isManaged?: boolean;
  /** What it is in Claude, in one line: a hook's command, a rule's text, `/name`. */
  label: string;
  /** What the reader noticed. */
  notes: Note[];
}

/** The files that many items share. */
export type SharedFile = 'hooks' | 'rules' | 'table' | 'config' | 'agentsMd';

export interface Item extends SourceItem {
  outcome: Outcome;
  /** The files that hold it. A converter names only those that are there already, and the target adds its own. */
  targets: string[];
  /** The shared files that take a part of it. */
  into?: SharedFile[];
  /** What a person types or sees in Codex, where that has a new name: `$name`. */
  becomes?: string;
  /** Claude-side files that the converted item still uses, such as a hook's script. */
  needs?: string[];
  /** In Claude Code it can refuse a tool call. */
  isGuard?: boolean;
  /** `--exclude` leaves it out. */
  isExcluded?: boolean;
  /** It belongs to a plugin that is kept somewhere else, so it is not the user's to edit. */
  isForeign?: boolean;
}

export type Result = Pick<Item, 'outcome'> &
  Partial<Pick<Item, 'targets' | 'into' | 'notes' | 'becomes' | 'needs' | 'isExcluded'>>;

/** A source item with its outcome. A note that names an outcome can only lower the claim. */
export function itemOf(sourceItem: SourceItem, result: Result): Item {
  const { id, kind, scope, source, plugin, isManaged, label } = sourceItem;
  const notes = sourceItem.notes.concat(result.notes ?? []);
  let { outcome } = result;
  for (const { code } of notes) {
    const claim = definitionOf(code).outcome;
    if (claim && OUTCOMES.indexOf(claim) > OUTCOMES.indexOf(outcome)) outcome = claim;
  }
  return { id, kind, scope, source, plugin, isManaged, label, targets: [], ...result, outcome, notes };
}

/** A converted item with more notes, which can lower its outcome. It keeps all its other fields. */
export function withNotes(item: Item, notes: Note[]): Item {
  return { ...item, ...itemOf(item, { outcome: item.outcome, targets: item.targets, notes }) };
}
