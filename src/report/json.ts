// The `--json` view of a plan.
import type { Item } from '../model/item.ts';
import type { JsonObject } from '../base/json.ts';
import { definitionOf, type Note } from '../model/notes/index.ts';
import type { Plan } from '../model/plan.ts';
import { fixOf, messageOfNote, snippetOf, sortedItems } from './findings.ts';
import { pluginVerdicts } from './verdict.ts';

const JSON_VERSION = 1;

/** Programs rely on these fields: more may be added, and none removed. */
export function jsonDocument(fields: object): string {
  return `${JSON.stringify({ version: JSON_VERSION, ...fields }, null, 2)}\n`;
}

export function planFields({ items, changes, changedItems, hints, trust }: Plan): object {
  return {
    items: sortedItems(items).map(itemFields),
    changes: changes.map(({ path, action, scope, items: ids, conflict }) => ({
      path,
      action,
      scope,
      items: ids,
      cause: conflict?.cause,
    })),
    changedItems,
    plugins: pluginVerdicts(items).map(({ name, scope, verdict }) => ({ name, scope, verdict })),
    hints,
    trust,
  };
}

function itemFields(item: Item): JsonObject {
  const { id, kind, scope, source, plugin, label, outcome, becomes, targets, notes } = item;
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
    notes: notes.map((note) => noteFields(note, item)),
  };
}

export function noteFields(note: Note, item: Pick<Item, 'isForeign'>): JsonObject {
  const { code } = note;
  const { concern } = definitionOf(code);
  return {
    code,
    message: messageOfNote(note),
    fix: [fixOf(code, item), snippetOf({ item, note })].filter(Boolean).join('\n') || undefined,
    concern,
  };
}
