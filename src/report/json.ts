// The `--json` view of a plan.
import type { Item } from '../model/item.ts';
import { definitionOf, type Note } from '../model/notes/index.ts';
import type { Change, Plan } from '../model/plan.ts';
import { fixOf, messageOfNote, sortedItems, pluginVerdicts } from './findings.ts';

const JSON_VERSION = 1;

/** Programs rely on these fields: more may be added, and none removed. */
export function jsonDocument(fields: object): string {
  return `${JSON.stringify({ version: JSON_VERSION, ...fields }, null, 2)}\n`;
}

export function planFields({ items, changes, changedItems, hints, trust }: Plan): object {
  return {
    items: sortedItems(items).map(itemFields),
    changes: changes.map(changeFields),
    changedItems,
    plugins: pluginVerdicts(items).map(({ name, scope, verdict }) => ({ name, scope, verdict })),
    hints,
    trust,
  };
}

export function itemFields(item: Item): object {
  const { id, kind, scope, source, plugin, label, outcome, becomes, targets } = item;
  const notes = item.notes.map((note) => noteFields(note, item));
  return { id, kind, scope, source, plugin, label, outcome, becomes, targets, notes };
}

function changeFields({ path, action, scope, items, conflict }: Change): object {
  return { path, action, scope, items, cause: conflict?.cause };
}

/** Its `fix` ends with the snippet. */
export function noteFields(note: Note, item: Pick<Item, 'isForeign'>): object {
  const { fix, snippet } = fixOf(note, item);
  const wholeFix = [fix, snippet].filter(Boolean).join('\n') || undefined;
  return { code: note.code, message: messageOfNote(note), fix: wholeFix, concern: definitionOf(note.code).concern };
}
