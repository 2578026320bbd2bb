import { definitionOf, type Note } from './notes/index.ts';
import { OUTCOMES, type Outcome } from './outcome.ts';
import type { Scope } from './scope.ts';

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
] as const;
export type Kind = (typeof KINDS)[number];

export interface Source {
  /** Relative to the project, or starting with `~/`; absolute only outside both. */
  path: string;
  line?: number;
}

/** One piece of a Claude setup. Each becomes exactly one Item. */
export interface Entry {
  /** `kind/slug`: readable, unique in its scope, and stable when neighbours are added. */
  id: string;
  kind: Kind;
  scope: Scope;
  source: Source;
  /** The name of the plugin that brings it. */
  plugin?: string;
  /** What it is in Claude, in one line: a hook's command, a rule's text, `/name`. */
  label: string;
  /** What the reader noticed. */
  notes: Note[];
}

export interface Item extends Entry {
  outcome: Outcome;
  targets: string[];
  /** What a person types or sees in Codex, where that has a new name: `$name`. */
  becomes?: string;
  /** Claude-side files that the converted item still uses, such as a hook's script. */
  needs?: string[];
}

export type Result = Pick<Item, 'outcome'> & Partial<Pick<Item, 'targets' | 'notes' | 'becomes' | 'needs'>>;

/** The entry's one item. A note that names an outcome can only lower the claim. */
export function itemOf(entry: Entry, result: Result): Item {
  const { id, kind, scope, source, plugin, label } = entry;
  const notes = entry.notes.concat(result.notes ?? []);
  let { outcome } = result;
  for (const { code } of notes) {
    const claim = definitionOf(code).outcome;
    if (claim && OUTCOMES.indexOf(claim) > OUTCOMES.indexOf(outcome)) outcome = claim;
  }
  return { id, kind, scope, source, plugin, label, targets: [], ...result, outcome, notes };
}
