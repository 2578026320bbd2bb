import { applying } from '../base/collections.ts';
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

export function pluralOf(kind: Kind): string {
  return kind === 'mcp' ? kind : `${kind}s`;
}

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
type SharedFile = 'hooks' | 'rules' | 'table' | 'config' | 'agentsMd';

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

/** Notes, of which some are written as `condition && note`. */
export type Notes = (Note | false | undefined | '')[];

export interface Result extends Partial<Pick<Item, 'targets' | 'into' | 'becomes' | 'needs' | 'isExcluded'>> {
  outcome: Outcome;
  notes?: Notes;
}

/** A source item with its outcome. */
export function itemOf({ id, kind, scope, source, plugin, isManaged, label, notes }: SourceItem, result: Result): Item {
  const item = { id, kind, scope, source, plugin, isManaged, label, targets: [], ...result, notes };
  return withNotes(item, result.notes ?? []);
}

/** A note that names an outcome can only lower the claim. */
export function withNotes(item: Item, more: Notes): Item {
  const notes = applying(...item.notes, ...more);
  const claims = [item.outcome, ...notes.map(({ code }) => definitionOf(code).outcome)];
  const outcome = OUTCOMES.findLast((one) => claims.includes(one)) ?? item.outcome;
  return outcome === item.outcome && notes.length === item.notes.length ? item : { ...item, notes, outcome };
}
