import { compareText, groupBy, sortedBy } from '../base/collections.ts';
import type { Kind } from './item.ts';

/** The headings under which the report and the lock list items, in order. */
export const ITEM_GROUPS = [
  'Hooks',
  'Permission rules',
  'Instructions',
  'Commands and skills',
  'Agents',
  'MCP servers',
  'Settings',
  'Plugins',
  'Packages',
] as const;
export type ItemGroup = (typeof ITEM_GROUPS)[number];

const GROUPS: Record<Kind, ItemGroup> = {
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
};
const LETTERS = 'abcdefghijklmnopqrstuvwxyz'.split('');

export function groupOf(id: string): ItemGroup | undefined {
  return (GROUPS as Partial<Record<string, ItemGroup>>)[id.slice(0, id.indexOf('/'))];
}

/** A run of a list, and the word on the line that opens it. */
export interface Division<T> {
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
  const parts = groupBy(sortedBy(values, keyOf), (value) =>
    LETTERS.findLast((letter) => compareText(letter, keyOf(value)) <= 0),
  );
  return [undefined, ...LETTERS].map((divider) => ({ divider, values: parts.get(divider) ?? [] }));
}
