// How an item's id is spelled, and how lists of ids are grouped so that branches merge.
import { groupBy, sortedBy, unique } from '../base/collections.ts';
import { hashSuffix } from '../base/hash.ts';
import type { Kind } from './item.ts';
import { maskTokens } from './tokens.ts';

const MAX_LABEL_LENGTH = 400;
const MAX_SLUG_LENGTH = 60;

export function itemId(kind: Kind, slug: string): string {
  return `${kind}/${oneLine(slug)}`;
}

export function ruleId(list: string, rule: string): string {
  return itemId('permission', ruleSlug(list, rule));
}

/** The rule itself where it is short, because rules often differ only in their punctuation. */
export function ruleSlug(list: string, rule: string): string {
  const masked = maskTokens(rule);
  if (masked.length <= MAX_SLUG_LENGTH && !masked.includes('\n')) return `${list}/${masked}`;
  const start = /^[\w-]*(?:\([\w./-]{0,30})?/.exec(masked.slice(0, MAX_SLUG_LENGTH))?.[0] ?? '';
  return `${list}/${start.replace('(', '-')}-${hashSuffix(masked)}`;
}

export function oneLine(text: string): string {
  const line = text.replace(/[\s\0-\x1f\x7f-\x9f]{2,}|[\0-\x1f\x7f-\x9f\u2028\u2029]/g, ' ').trim();
  if (line.length <= MAX_LABEL_LENGTH) return line;
  // Cut between words: half a token would no longer be recognised and masked.
  return `${line.slice(0, Math.max(line.lastIndexOf(' ', MAX_LABEL_LENGTH), 0))} …`.trim();
}

const GROUPS = {
  hook: 'Hooks',
  permission: 'Permission rules',
  instruction: 'Instructions',
  rule: 'Instructions',
  command: 'Commands and skills',
  skill: 'Commands and skills',
  agent: 'Agents',
  mcp: 'MCP servers',
  setting: 'Settings',
  plugin: 'Plugins',
  package: 'Packages',
} as const satisfies Record<Kind, string>;
export type ItemGroup = (typeof GROUPS)[Kind];

/** The headings under which the report and the lock list items, in order. */
export const ITEM_GROUPS = unique(Object.values(GROUPS));

const LETTERS = 'abcdefghijklmnopqrstuvwxyz'.split('');

export function groupOf(id: string): ItemGroup | undefined {
  return (GROUPS as Partial<Record<string, ItemGroup>>)[id.slice(0, id.indexOf('/'))];
}

/** A run of a list, and the word on the line that opens it. */
interface Division<T> {
  divider?: string;
  values: T[];
}

/**
 * Sorts one group's values, with dividers. Git merges what two branches add to a list only if a line stands between
 * the two places, and a divider is such a line: a hook's event, a rule's list, or a letter.
 */
export function divided<T>(group: ItemGroup, values: T[], idOf: (value: T) => string): Division<T>[] {
  const nameOf = (value: T): string => idOf(value).replace(/^[^/]*\//, '');
  if (group === 'Commands and skills' || group === 'Agents') return alphabetical(values, nameOf);
  const sorted = sortedBy(values, idOf);
  if (group !== 'Hooks' && group !== 'Permission rules') return [{ values: sorted }];
  const parts = groupBy(sorted, (value) => /^\w*/.exec(nameOf(value))?.[0]);
  return [...parts].map(([divider, own]) => ({ divider, values: own }));
}

/** Every letter has its divider, with or without values, so that it is there before a branch needs it. */
export function alphabetical<T>(values: T[], nameOf: (value: T) => string): Division<T>[] {
  if (values.length === 0) return [];
  const keyOf = (value: T): string => nameOf(value).toLowerCase();
  const parts = groupBy(sortedBy(values, keyOf), (value) => letterAtOrBefore(keyOf(value)));
  return [undefined, ...LETTERS].map((divider) => ({ divider, values: parts.get(divider) ?? [] }));
}

function letterAtOrBefore(key: string): string | undefined {
  return LETTERS.findLast((letter) => letter <= key);
}
