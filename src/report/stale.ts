import { unique } from '../model/collections.ts';
import type { Source } from '../model/item.ts';
import { isJsonObject } from '../model/json.ts';
import type { Change, Plan } from '../model/plan.ts';
import { textOf } from './diff.ts';
import { itemIdOfLine } from './markdown.ts';

/** An item whose output is out of date. It has no source when it was removed from the Claude setup. */
export interface StaleItem {
  id: string;
  source?: Source;
}

export function staleItems({ changes, items, reports }: Plan): StaleItem[] {
  const sources = new Map(items.map(({ scope, id, source }) => [`${scope} ${id}`, source]));
  const keys = changes.flatMap((change) => {
    const isReport = reports.some(({ path }) => path === change.path);
    return (isReport ? changedRows(change) : idsBehind(change)).map((id) => `${change.scope} ${id}`);
  });
  return unique(keys)
    .sort()
    .map((key) => ({ id: key.slice(key.indexOf(' ') + 1), source: sources.get(key) }));
}

function changedRows(change: Change): string[] {
  return differing(change, (text) => text.split(/\r?\n/)).flatMap((line) => itemIdOfLine(line) ?? []);
}

/** Many items share the table, so its entries are compared one by one. */
function idsBehind(change: Change): string[] {
  if (!change.path.endsWith('/table.json')) return change.items;
  return differing(change, tableEntries).flatMap((entry) => {
    const value: unknown = JSON.parse(entry);
    return isJsonObject(value) && typeof value.id === 'string' ? value.id : [];
  });
}

function tableEntries(text: string): string[] {
  try {
    return Object.values(JSON.parse(text) as object)
      .flat()
      .map((entry) => JSON.stringify(entry));
  } catch {
    return [];
  }
}

function differing({ before, after }: Change, split: (text: string) => string[]): string[] {
  const [old, wanted] = [new Set(split(textOf(before))), new Set(split(textOf(after)))];
  return [...old, ...wanted].filter((part) => old.has(part) !== wanted.has(part));
}
