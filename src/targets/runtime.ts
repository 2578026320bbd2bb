// What a scope needs so that the runtime works for it: its table and its hook entries.
import { applying, sortedBy, unique } from '../base/collections.ts';
import { isJsonObject, pairsOf } from '../base/json.ts';
import { entryPlace, runtimeEntry } from '../codex/entries.ts';
import { canonicalJson } from '../codex/json.ts';
import type { ConvertedScope, RenderedScope } from '../model/converted.ts';
import { STANDING_EVENTS, type CodexEvent } from '../model/hooks.ts';
import { alphabetical } from '../model/item-ids.ts';
import { withNotes, type Item } from '../model/item.ts';
import type { Layout } from '../model/layout.ts';
import { note } from '../model/notes/index.ts';
import { isConverted } from '../model/outcome.ts';
import type { FileOutput, HookEntryOutput } from '../model/output.ts';
import type { Hint } from '../model/plan.ts';
import { ASK_SERVER } from '../model/protocol.ts';
import { hasGuard, TABLE_VERSION, type Table, type TableParts } from '../model/table/table.ts';
import { itemFiles, locatedItems, sharedParts, type Place } from './files.ts';
import { neededPrograms, type ProgramSite } from './programs.ts';

/** What the targets that `apply` writes need to know of a run. */
export interface Site extends ProgramSite {
  /** The project's path from the git root: `.` or `apps/web`. */
  fromGitRoot: string;
  /** `--renew-entries` */
  renewsEntries?: boolean;
}

const INDENT = '  ';

interface Entries {
  outputs: HookEntryOutput[];
  /** The events on which the runtime is called, if those are not all the standing ones. */
  calledOn?: CodexEvent[];
  hints: Hint[];
}

const KEPT_HINT: Hint = {
  message:
    "The project's hook entries differ from those that this cc2codex writes. They stay, so as to stay trusted, and `check` cannot vouch for what they run.",
  fix: 'To renew them, run `cc2codex apply --renew-entries --trust`. Each teammate must then trust them again.',
  limitsCheck: true,
};

const RENEWED_HINT: Hint = {
  message: 'Renewed hook entries must be trusted again, by you and by each teammate. Until then Codex skips them.',
  fix: 'Each person runs `cc2codex apply --trust`, or accepts the prompt when `codex` starts.',
};

/**
 * A scope as `apply` writes it. One that needs the runtime on no event gets no entries, and a table only if
 * `isTableRead`, by another scope's entry or by the MCP launcher.
 */
export function renderScope(converted: ConvertedScope, place: Place, site: Site, isTableRead: boolean): RenderedScope {
  const { layout } = place;
  const { events, follows } = converted;
  const entries = hookEntries(converted, layout, site);
  const table = { ...tableOf(converted), follows: { ...follows, calledOn: entries.calledOn } };
  return {
    ...converted,
    items: withTwoFilesNote(locatedItems(converted, place), converted, layout),
    outputs: [
      ...itemFiles(converted, place),
      ...sharedParts(converted, layout),
      ...neededPrograms(converted, layout, site),
      ...applying((events.length > 0 || isTableRead) && tableFile(table, layout)),
      ...entries.outputs,
    ],
    hints: [...converted.hints, ...entries.hints],
  };
}

/** Our hook entries go into `hooks.json`, and Codex warns when the `config.toml` beside it has hooks too. */
function withTwoFilesNote(items: Item[], { events, existing }: ConvertedScope, layout: Layout): Item[] {
  const hasOwnHooks = pairsOf(existing.config.hooks).some(([, groups]) => Array.isArray(groups) && groups.length > 0);
  if (events.length === 0 || !hasOwnHooks) return items;
  const carrier =
    items.find(({ outcome }) => outcome === 'wrapped') ?? items.find(({ outcome }) => isConverted(outcome));
  return items.map((item) => withNotes(item, [item === carrier && note('hook-two-files', layout.config)]));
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

/** The same for a person's table, whose settings hold for the hooks of other scopes too. */
export function isReadByOthers(table: TableParts): boolean {
  const { settings = {}, pluginOptions = [] } = table;
  const hasSettings = Object.keys(settings).some((key) => key !== 'enabledPlugins');
  return startsOrStops(table) || hasSettings || pluginOptions.length > 0;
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

/**
 * The entries of a scope that needs the runtime on these events. Each new or changed entry has to be trusted. So the
 * first ones cover every standing event, for the hooks to come, and later one is added only where it is needed. And a
 * project's keep their text, whatever it is, for the teammates' sake. The home's get today's, and their trust follows.
 */
function hookEntries(needs: ConvertedScope, layout: Layout, { fromGitRoot, renewsEntries: renews }: Site): Entries {
  if (needs.events.length === 0) return { outputs: [], calledOn: [], hints: [] };
  const stored = needs.existing.entries ?? { events: [], found: [] };
  const place = entryPlace(layout, fromGitRoot);
  // After a yes, the runtime answers Codex's own question about an MCP tool.
  const needed: CodexEvent[] = needs.hasAskRelay ? [...needs.events, 'PermissionRequest'] : needs.events;
  const entryOn = (event: CodexEvent): HookEntryOutput => runtimeEntry(layout.hooks, event, place);
  const older = (entry: HookEntryOutput): HookEntryOutput | undefined => olderForm(entry, stored.found);

  // The home's entries are shared, so a scope takes on those that it migrates for others.
  const had = STANDING_EVENTS.filter((event) => stored.events.includes(event) || older(entryOn(event)));
  const standing = STANDING_EVENTS.filter(
    (event) => renews || had.length === 0 || had.includes(event) || needed.includes(event),
  );
  const events = unique([...standing, ...needed]);
  const calledOn = standing.length < STANDING_EVENTS.length ? events : undefined;
  const current = applying(needs.hasAskRelay && askRelayEntry(layout), ...events.map(entryOn));
  if (place.kind !== 'project' || !current.some(older)) return { outputs: current, calledOn, hints: [] };
  if (renews) return { outputs: current, calledOn, hints: [RENEWED_HINT] };
  return { outputs: current.map((entry) => older(entry) ?? entry), calledOn, hints: [KEPT_HINT] };
}

/** The entry as it is stored, if that differs. A merge may have left both forms, and then somebody has renewed it. */
function olderForm(entry: HookEntryOutput, found: HookEntryOutput[]): HookEntryOutput | undefined {
  const forms = found.filter(({ event, name }) => event === entry.event && name === entry.name);
  const isCurrent = forms.some(({ group }) => canonicalJson(group) === canonicalJson(entry.group));
  return isCurrent ? undefined : forms[0] && { ...forms[0], isKept: true };
}

/** It tells the relay which thread it serves. */
export function askRelayEntry({ hooks }: Layout): HookEntryOutput {
  const greeting = { type: 'mcp_tool', server: ASK_SERVER, tool: 'hello', timeout: 5 };
  return { type: 'hookEntry', path: hooks, event: 'PreToolUse', name: 'ask relay', group: { hooks: [greeting] } };
}
