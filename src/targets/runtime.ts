// What a scope needs so that the runtime works for it: its table, the programs and the hook entries.
import { sortedBy } from '../base/collections.ts';
import { isJsonObject, objectAt } from '../base/json.ts';
import type { ConvertedScope, RenderedScope } from '../model/converted.ts';
import { hasGuard } from '../model/guard.ts';
import { alphabetical } from '../model/item-groups.ts';
import type { Item } from '../model/item.ts';
import type { Layout } from '../model/layout.ts';
import { note } from '../model/notes/index.ts';
import { isConverted } from '../model/outcome.ts';
import type { FileOutput } from '../model/output.ts';
import { TABLE_VERSION, type Table, type TableParts } from '../model/table/table.ts';
import { hookEntries } from './entries.ts';
import { neededPrograms, type ProgramSite } from './programs.ts';
import { itemFiles, locatedItems, sharedParts, type Place } from './files.ts';

/** What the targets that `apply` writes need to know of a run. */
export interface Site extends ProgramSite {
  /** The project's path from the git root: `.` or `apps/web`. */
  fromGitRoot: string;
  /** `--renew-entries` */
  renewsEntries?: boolean;
}

const INDENT = '  ';

/**
 * A scope as `apply` writes it. One that needs the runtime on no event gets no entries, and a table only if
 * `isTableRead`, by another scope's entry or by the MCP launcher.
 */
export function renderScope(converted: ConvertedScope, place: Place, site: Site, isTableRead: boolean): RenderedScope {
  const { layout } = place;
  const { events, existing, follows } = converted;
  const { fromGitRoot, renewsEntries: renews } = site;
  const entries = hookEntries({ layout, fromGitRoot, stored: existing.entries, renews }, converted);
  const table = { ...tableOf(converted), follows: { ...follows, calledOn: entries.calledOn } };
  return {
    ...converted,
    items: withTwoFilesNote(locatedItems(converted, place), converted, layout),
    outputs: [
      ...itemFiles(converted, place),
      ...sharedParts(converted, layout),
      ...neededPrograms(converted, layout, site),
      ...(events.length > 0 || isTableRead ? [tableFile(table, layout)] : []),
      ...entries.outputs,
    ],
    hints: [...converted.hints, ...entries.hints],
  };
}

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

/** Whether the table starts a server, or switches off something of another scope. */
export function startsOrStops({ settings = {}, servers = [], plugins = [] }: TableParts): boolean {
  return (
    servers.some(({ launch, isOff }) => launch ?? isOff) ||
    plugins.some(({ completesProject }) => completesProject) ||
    Object.values(settings.enabledPlugins ?? {}).includes(false)
  );
}

/** Whether the table has a person's settings, which hold for the hooks of other scopes too. */
export function hasPersonalSettings({ settings = {}, pluginOptions = [] }: TableParts): boolean {
  return pluginOptions.length > 0 || Object.keys(settings).some((key) => key !== 'enabledPlugins');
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

/** Our hook entries go into `hooks.json`, and Codex warns when the `config.toml` beside it has hooks too. */
function withTwoFilesNote(items: Item[], { events, existing }: ConvertedScope, layout: Layout): Item[] {
  const hasOwnHooks = Object.values(objectAt(existing.config.hooks)).some(
    (groups) => Array.isArray(groups) && groups.length > 0,
  );
  if (events.length === 0 || !hasOwnHooks) return items;
  const carrier =
    items.find(({ outcome }) => outcome === 'wrapped') ?? items.find(({ outcome }) => isConverted(outcome));
  const warning = note('hook-two-files', layout.config);
  return items.map((item) => (item === carrier ? { ...item, notes: [...item.notes, warning] } : item));
}
