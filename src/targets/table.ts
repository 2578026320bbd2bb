// `table.json`, and whether a scope with no hook entries needs one.
import { sortedBy } from '../base/collections.ts';
import { isJsonObject } from '../base/json.ts';
import type { ConvertedScope } from '../model/converted.ts';
import { alphabetical } from '../model/item-ids.ts';
import type { Layout } from '../model/layout.ts';
import type { FileOutput } from '../model/output.ts';
import { type TableParts, hasGuard, TABLE_VERSION, type Table } from '../model/table/table.ts';

const INDENT = '  ';

export function tableOf({ setup: { scope }, table, hasAskRelay }: ConvertedScope): Table {
  const isFilled = (part: unknown): boolean =>
    Array.isArray(part) ? part.length > 0 : part === true || (isJsonObject(part) && Object.keys(part).length > 0);
  const parts = sortedBy(Object.entries(table), ([name]) => name).filter(([, part]) => isFilled(part));
  return {
    version: TABLE_VERSION,
    scope,
    isUnguarded: hasGuard(table) || table.runsProjectTable ? undefined : true,
    hasAskRelay: hasAskRelay || undefined,
    ...Object.fromEntries(parts),
  };
}

/** One value a line. Agents and skills are files that any branch may add, so their rows stand apart. */
export function tableFile(table: Table, layout: Layout): FileOutput {
  const spread: Record<string, { name: string }[] | undefined> = { agents: table.agents, skills: table.skills };
  const fields = Object.entries(table)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => {
      const rows = spread[key];
      return `${INDENT}${JSON.stringify(key)}: ${rows?.length ? spacedList(rows) : indented(value, 1)}`;
    });
  const content = `{\n${fields.join(',\n')}\n}\n`;
  return { type: 'file', role: 'table', path: layout.table, content, isPrivate: !layout.isShared };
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

/** Whether the table starts a server, or switches off something of another scope. */
export function startsOrStops({ settings = {}, servers = [], plugins = [] }: TableParts): boolean {
  return (
    servers.some(({ launch, isOff }) => launch ?? isOff) ||
    plugins.some(({ completesProject }) => completesProject) ||
    Object.values(settings.enabledPlugins ?? {}).includes(false)
  );
}

/** The same for a person's table, whose settings hold for the hooks of other scopes too. */
export function isReadByOthers(table: TableParts): boolean {
  const { settings = {}, pluginOptions = [] } = table;
  const hasSettings = Object.keys(settings).some((key) => key !== 'enabledPlugins');
  return startsOrStops(table) || hasSettings || pluginOptions.length > 0;
}
