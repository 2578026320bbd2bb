import { existsSync } from 'node:fs';
import { unique } from '../../base/collections.ts';
import type { Json } from '../../base/json.ts';
import { takesVerdict } from '../../claude/rules/hooks/answers.ts';
import { follow, type Followed } from '../../claude/rules/settings/follow.ts';
import { hooksAllowed, type SettingsRows } from '../../claude/rules/settings/rows.ts';
import { withStrongerSandbox } from '../../claude/rules/settings/values.ts';
import { followedFolder } from '../../model/applied.ts';
import { STANDING_EVENTS } from '../../model/codex-events.ts';
import { isGuardHook, isGuardRule } from '../../model/guard.ts';
import { HOOK_EVENTS, codexEventsOf, isJudged } from '../../model/hooks.ts';
import { isFromSettings, rowKey, type DeclaredRow } from '../../model/table/follows.ts';
import { PROGRAM_FILE, type TablePermission, type TableHook, type TableSettings } from '../../model/table/guards.ts';
import { type Table, isRunnable } from '../../model/table/table.ts';
import type { Invocation } from '../invocation.ts';
import { openState } from '../state.ts';
import { settingsNews } from './news.ts';
import { anchoredAt } from './setups.ts';
import type { Following } from './sources.ts';
import { readVersions, type Remembered, type Source } from './versions.ts';

type FollowedSource = Followed & { source: Source; applied: SettingsRows; working?: SettingsRows };

export interface FollowedTable {
  table: Table;
  /** What the person should hear. */
  news: string[];
  /** The managed settings, which the user's table follows. */
  policy?: SettingsRows;
}

/** The table as its settings files now have it. */
export async function followTable(
  invocation: Invocation,
  following: Following,
  policy?: SettingsRows,
): Promise<FollowedTable> {
  const { table, sources, root, reach } = following;
  const memory = openState(`${invocation.codexHome}/${followedFolder(table.scope, root)}`);
  const limits = {
    isSettled: (key: string) => Object.values(table.follows?.unconverted ?? {}).includes(key),
    canRun: (hook: DeclaredRow) => reach === 'whole' && canRun(hook, table),
  };
  const hooksMayRun = hooksAllowed(policy?.values ?? {}, false) === 'all';
  const results: FollowedSource[] = [];
  const news: string[] = [];
  for (const source of sources) {
    const name = source.paths.join();
    const before = memory.read(name) as Remembered | undefined;
    const versions = await readVersions(invocation, source, before);
    const applied = rowsOf(source, following);
    // `apply` writes no table for a scope that only switches plugins on.
    if (!table.follows) applied.values = { ...applied.values, enabledPlugins: versions.working?.values.enabledPlugins };
    const trusted =
      reach === 'whole' ? versions.trusted : versions.trusted && { ...applied, rules: versions.trusted.rules };
    const result = follow({ ...versions, trusted, applied }, limits);
    if (!table.follows) result.rows.values = table.settings ?? {};
    const remembered = { ...versions, added: result.added };
    if (JSON.stringify(remembered) !== JSON.stringify(before)) memory.write(name, remembered as unknown as Json);
    // A hook that two scopes declare runs once, so it need not wait for the second.
    const waitingHooks = result.waitingHooks.filter((hook) => hooksMayRun && !isInOtherTable(invocation, table, hook));
    results.push({ ...result, waitingHooks, source, applied, working: versions.working });
    news.push(...settingsNews(invocation, following, { source, versions, applied, ...result, waitingHooks }));
  }
  const current = merged(invocation, following, results);
  return {
    table: following.isPackage ? anchoredAt(root, current) : current,
    news,
    policy: results.find(({ source }) => source.isManaged)?.rows,
  };
}

function rowsOf(source: Source, { table, sources }: Following): SettingsRows {
  const isOwn = (row: TableHook | TablePermission): boolean =>
    (sources.find(({ rows }) => rows?.includes(rowKey(row))) ?? sources.find(({ rows }) => !rows)) === source;
  return {
    hooks: (table.hooks ?? []).filter((hook) => isFromSettings(hook) && isOwn(hook)),
    rules: (table.permissions ?? []).filter((rule) => isGuardRule(rule) && isOwn(rule)),
    values: source.values ?? table.settings ?? {},
  };
}

function merged(invocation: Invocation, following: Following, results: FollowedSource[]): Table {
  const { table, sources, reach } = following;
  const applied = new Set<unknown>(results.flatMap(({ applied: { hooks, rules } }) => [...hooks, ...rules]));
  const written = new Set<DeclaredRow>(table.hooks);
  const declared = results.flatMap(({ rows }) => rows.hooks);
  const arrived = declared.filter((hook) => !written.has(hook)).map((hook) => tableRow(invocation, hook));
  const waitingGuards = results.flatMap(({ waitingHooks }) => waitingHooks.filter(isGuardHook));
  const scripts = arrived.flatMap((hook) => hook.scripts ?? []);
  return {
    ...table,
    hooks: [...(table.hooks ?? []).filter((hook) => !applied.has(hook) || declared.includes(hook)), ...arrived],
    permissions: [
      ...results.flatMap(({ rows }) => rows.rules),
      ...(table.permissions ?? []).filter((rule) => !applied.has(rule)),
    ],
    settings: results
      .map(({ rows }) => rows.values)
      .reduce(withStronger, sources.length > 0 ? {} : (table.settings ?? {})),
    sandboxOnDisk: results.map(({ working }) => working?.values.sandbox).reduce(withStrongerSandbox, undefined),
    protectedFiles: unique([
      ...(table.protectedFiles ?? []),
      ...scripts.filter((path) => /^(~\/)?\.claude\//.test(path) && (PROGRAM_FILE.test(path) || !/\.\w+$/.test(path))),
    ]),
    ...(reach === 'whole' && waitingGuards.length > 0 && { waitingGuards }),
  };
}

/** Only a script that is there can go missing. */
function tableRow(invocation: Invocation, hook: DeclaredRow): TableHook {
  return { ...hook, scripts: hook.scripts?.filter((path) => existsSync(invocation.resolve(path))) } as TableHook;
}

/** Codex must already call the runtime on the hook's events. A hook for an event that Codex lacks is lost either way. */
function canRun(hook: DeclaredRow, { hooks = [], follows }: Table): boolean {
  const called = follows?.calledOn ?? [...STANDING_EVENTS, ...hooks.flatMap(({ event }) => codexEventsOf(event))];
  const isCalled = codexEventsOf(hook.event).every((event) => called.includes(event));
  if (isJudged(hook.handler) && !takesVerdict(hook.event)) return false;
  return isCalled && HOOK_EVENTS[hook.event].outcome !== 'manual' && isRunnable(hook.handler);
}

function isInOtherTable({ all }: Invocation, table: Table, hook: DeclaredRow): boolean {
  return all
    .filter((other) => other.scope !== table.scope)
    .some(({ hooks = [] }) => hooks.some((row) => isFromSettings(row) && rowKey(row) === rowKey(hook)));
}

function withStronger(weaker: TableSettings, stronger: TableSettings): TableSettings {
  return {
    ...weaker,
    ...stronger,
    ...(weaker.sandbox && { sandbox: withStrongerSandbox(weaker.sandbox, stronger.sandbox) }),
    ...(weaker.env && { env: { ...weaker.env, ...stronger.env } }),
    ...(weaker.enabledPlugins && { enabledPlugins: { ...weaker.enabledPlugins, ...stronger.enabledPlugins } }),
  };
}
