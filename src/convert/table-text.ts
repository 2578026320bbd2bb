import { alphabetical } from '../model/item-groups.ts';
import type { Table } from '../model/table/table.ts';

const INDENT = '  ';

/** `table.json`, one value a line. Agents and skills are files that any branch may add, so their rows stand apart. */
export function tableText(table: Table): string {
  const spread: Record<string, { name: string }[] | undefined> = { agents: table.agents, skills: table.skills };
  const fields = Object.entries(table)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => {
      const rows = spread[key];
      return `${INDENT}${JSON.stringify(key)}: ${rows?.length ? spacedList(rows) : indented(value, 1)}`;
    });
  return `{\n${fields.join(',\n')}\n}\n`;
}

/**
 * A blank line for each letter lets git merge rows that two branches add. None follows the last row, which has no
 * comma: two new last rows must conflict, or the merge would not be JSON.
 */
function spacedList(rows: { name: string }[]): string {
  const lines = alphabetical(rows, ({ name }) => name).flatMap(({ divider, values }) => [
    ...(divider ? [''] : []),
    ...values.map((row) => `${INDENT.repeat(2)}${indented(row, 2)},`),
  ]);
  return `[\n${lines.join('\n').trimEnd().slice(0, -1)}\n${INDENT}]`;
}

function indented(value: unknown, depth: number): string {
  return JSON.stringify(value, null, INDENT).replaceAll('\n', `\n${INDENT.repeat(depth)}`);
}
