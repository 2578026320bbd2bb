import { unique } from '../model/collections.ts';
import { isGuardEvent } from '../model/hook-events.ts';
import type { Source } from '../model/item.ts';
import { isJsonObject, type Json, type JsonObject } from '../model/json.ts';
import type { Change, Plan } from '../model/plan.ts';
import type { Scope } from '../model/scope.ts';
import { textOf } from './diff.ts';
import { itemIdOfLine } from './markdown.ts';
import { masker } from './mask.ts';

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

/** The guards that Codex has now and that the plan takes away, for whatever reason their source no longer gives them. */
export function removedGuards({ changes, secrets }: Plan): { id: string; scope: Scope }[] {
  const mask = masker(secrets);
  return changes.filter(isTable).flatMap(({ before, after, scope }) => {
    if (before === undefined) return [];
    // A hook's id can change while the hook does not, and the other way round.
    const kept = new Set(guardsIn(textOf(after)).flatMap(({ id, content }) => [id, content]));
    const removed = guardsIn(textOf(before)).filter(({ id, content }) => !kept.has(id) && !kept.has(content));
    return removed.map(({ id }) => ({ id: mask(id), scope }));
  });
}

/** Formatters pad the columns of a Markdown table, and the report's are never padded. */
export function wasFormatted({ changes, reports }: Plan): boolean {
  return changes.some(
    ({ path, before }) => reports.some((report) => report.path === path) && /^\| -{4}/m.test(textOf(before)),
  );
}

function guardsIn(table: string): { id: string; content: string }[] {
  return tableEntries(table).flatMap(({ id, ...entry }) => {
    const { event, list, rule } = entry;
    const isRule = typeof rule === 'string' && (list === 'deny' || list === 'ask');
    const name = isRule ? `permission/${list}/${rule}` : isGuardEvent(event) && id;
    return typeof name === 'string' ? { id: name, content: JSON.stringify(entry) } : [];
  });
}

function isTable({ path, action }: Change): boolean {
  return action !== 'conflict' && /\/cc2codex\/(?:projects\/[^/]+\/)?table\.json$/.test(path);
}

function changedRows(change: Change): string[] {
  const unpadded = (text: string): string[] => text.replace(/ {2,}/g, ' ').split(/\r?\n/);
  return differing(change, unpadded).flatMap((line) => itemIdOfLine(line) ?? []);
}

/** Many items share the table, so its entries are compared one by one. */
function idsBehind(change: Change): string[] {
  if (!isTable(change)) return change.items;
  return differing(change, (text) => tableEntries(text).map((entry) => JSON.stringify(entry))).flatMap((entry) => {
    const value: unknown = JSON.parse(entry);
    return isJsonObject(value) && typeof value.id === 'string' ? value.id : [];
  });
}

function tableEntries(text: string): JsonObject[] {
  try {
    return Object.values(JSON.parse(text) as Record<string, Json>)
      .flat()
      .filter(isJsonObject);
  } catch {
    return [];
  }
}

function differing({ before, after }: Change, split: (text: string) => string[]): string[] {
  const [old, wanted] = [new Set(split(textOf(before))), new Set(split(textOf(after)))];
  return [...old, ...wanted].filter((part) => old.has(part) !== wanted.has(part));
}
