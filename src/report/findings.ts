import { groupBy, sortedBy } from '../model/collections.ts';
import { KINDS, type Item } from '../model/item.ts';
import { definitionOf, type Note, type NoteCode } from '../model/notes/index.ts';
import { SCOPES } from '../model/scope.ts';

/** Why a reader should care about a note, most urgent first. */
export type Urgency = 'guard' | 'invalid' | 'person' | 'difference' | 'information';

export interface Finding {
  item: Item;
  note: Note;
}

export function urgencyOf(code: NoteCode): Urgency {
  const { outcome, concern } = definitionOf(code);
  if (outcome === 'invalid') return 'invalid';
  if (concern) return concern;
  if (outcome === 'manual') return 'person';
  return outcome === 'partial' ? 'difference' : 'information';
}

export function messageOfNote({ code, detail }: Note): string {
  const { message } = definitionOf(code);
  return detail ? `${message} (${detail})` : message;
}

export function sortedItems(items: Item[]): Item[] {
  return sortedBy(items, ({ scope, kind, id }) => `${SCOPES.indexOf(scope)}${KINDS.indexOf(kind)}${id}`);
}

export function findingsOf(items: Item[], ...urgencies: Urgency[]): Finding[] {
  const findings: Finding[] = [];
  for (const item of items) {
    for (const note of item.notes) if (urgencies.includes(urgencyOf(note.code))) findings.push({ item, note });
  }
  return findings;
}

/** A difference that many items share is explained once. */
export function byCode(findings: Finding[]): [NoteCode, Finding[]][] {
  return sortedBy(
    groupBy(findings, ({ note }) => note.code),
    ([code]) => code,
  );
}
