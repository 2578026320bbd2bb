import type { Item } from '../model/item.ts';
import type { JsonObject } from '../model/json.ts';
import { definitionOf, type Note } from '../model/notes/index.ts';
import type { Plan } from '../model/plan.ts';
import { messageOfNote, sortedItems } from './findings.ts';

const JSON_VERSION = 1;

/** Programs rely on these fields: more may be added, and none removed. */
export function jsonDocument(fields: object): string {
  return `${JSON.stringify({ version: JSON_VERSION, ...fields }, null, 2)}\n`;
}

export function planFields({ items, changes, trust }: Plan): object {
  return {
    items: sortedItems(items).map(itemFields),
    changes: changes.map(({ path, action, scope, items: ids, conflict }) => ({
      path,
      action,
      scope,
      items: ids,
      cause: conflict?.cause,
    })),
    trust,
  };
}

function itemFields({ id, kind, scope, source, plugin, label, outcome, becomes, targets, notes }: Item): JsonObject {
  return {
    id,
    kind,
    scope,
    source: { ...source },
    plugin,
    label,
    outcome,
    becomes,
    targets,
    notes: notes.map(noteFields),
  };
}

export function noteFields(note: Note): JsonObject {
  const { code, snippet } = note;
  const { fix, concern } = definitionOf(code);
  return {
    code,
    message: messageOfNote(note),
    fix: [fix, snippet].filter(Boolean).join('\n') || undefined,
    concern,
  };
}
