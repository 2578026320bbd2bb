// Brings one table up to date with its settings files, and says where Codex still does something else.
import { unique, applying, inBrief } from '../../base/collections.ts';
import { isThere } from '../../base/disk.ts';
import type { Json } from '../../base/json.ts';
import { takesVerdict } from '../../claude/rules/hooks/answers.ts';
import { prefixOf } from '../../claude/rules/permissions/commands.ts';
import { parseRule } from '../../claude/rules/permissions/rule.ts';
import { type Followed, followSettings } from '../../claude/rules/settings/follow.ts';
import { hooksAllowed, type SettingsRows } from '../../claude/rules/settings/rows.ts';
import { withStrongerSandbox } from '../../claude/rules/settings/values.ts';
import { isGuardHook, HOOK_EVENTS, codexEventsOf, isJudged } from '../../model/hooks.ts';
import { followedFolder } from '../../model/protocol.ts';
import { isFromSettings, rowKey, type DeclaredRow } from '../../model/table/follows.ts';
import { isGuardRule, type TablePermission, type TableHook, type TableSettings } from '../../model/table/guards.ts';
import { hasAskRule, type Table, isRunnable } from '../../model/table/table.ts';
import type { Invocation } from '../open/invocation.ts';
import { openState } from '../open/state.ts';
import { anchoredAt, type Following } from './scopes.ts';
import { readVersions, type Remembered, type SettingsSource, shownSettings } from './versions.ts';

export interface FollowedTable {
  table: Table;
  /** What the person should hear. */
  news: string[];
  /** The managed settings, which the user's table follows. */
  policy?: SettingsRows;
}

interface FollowedSource extends Followed {
  source: SettingsSource;
  versions: Remembered;
  applied: SettingsRows;
}

const MOST_NAMED = 5;
export const MAY_BE_GIT = 'If a branch, a stash or a merge is the cause, that needs no step.';

/** The table as its settings files now have it. */
export function followTable(invocation: Invocation, following: Following, policy?: SettingsRows): FollowedTable {
  const { table, sources, root, reach } = following;
  const memory = openState(`${invocation.codexHome}/${followedFolder(table.scope, root)}`);
  const limits = {
    isSettled: (key: string) => Object.values(table.follows?.unconverted ?? {}).includes(key),
    canRun: (hook: DeclaredRow) => followsHooks(following) && canRun(hook, following),
  };
  const hooksMayRun = hooksAllowed(policy?.values ?? {}, false) === 'all';
  const results = sources.map((source): FollowedSource => {
    const name = source.paths.join();
    const before = memory.read(name) as Remembered | undefined;
    const versions = readVersions(invocation, source, before);
    const applied = rowsOf(source, following);
    // `apply` writes no table for a scope that only switches plugins on.
    if (!table.follows) applied.values = { ...applied.values, enabledPlugins: versions.working?.values.enabledPlugins };
    const trusted = followsHooks(following)
      ? versions.trusted
      : versions.trusted && { ...applied, rules: versions.trusted.rules };
    const result = followSettings({ ...versions, trusted, applied }, limits);
    if (!table.follows && reach !== 'untabled') result.rows.values = table.settings ?? {};
    const remembered = { ...versions, added: result.added };
    if (JSON.stringify(remembered) !== JSON.stringify(before)) memory.write(name, remembered as unknown as Json);
    // A hook that two scopes declare runs once, so it need not wait for the second.
    const waitingHooks = result.waitingHooks.filter((hook) => hooksMayRun && !isInOtherTable(invocation, table, hook));
    return { ...result, waitingHooks, source, versions, applied };
  });
  const current = tableWith(invocation, following, results);
  return {
    table: following.isPackage ? anchoredAt(root, current) : current,
    news: results.flatMap((result) => settingsNews(invocation, following, result)),
    policy: results.find(({ source }) => source.isManaged)?.rows,
  };
}

function followsHooks({ reach }: Following): boolean {
  return reach === 'whole' || reach === 'untabled';
}

function rowsOf(source: SettingsSource, { table, sources }: Following): SettingsRows {
  const isOwn = (row: TableHook | TablePermission): boolean =>
    (sources.find(({ rows }) => rows?.includes(rowKey(row))) ?? sources.find(({ rows }) => !rows)) === source;
  return {
    hooks: (table.hooks ?? []).filter((hook) => isFromSettings(hook) && isOwn(hook)),
    rules: (table.permissions ?? []).filter((rule) => isGuardRule(rule) && isOwn(rule)),
    values: source.values ?? table.settings ?? {},
  };
}

function tableWith(invocation: Invocation, following: Following, results: FollowedSource[]): Table {
  const { table, sources, reach } = following;
  const applied = new Set<unknown>(results.flatMap(({ applied: { hooks, rules } }) => [...hooks, ...rules]));
  const written = new Set<DeclaredRow>(table.hooks);
  const declared = results.flatMap(({ rows }) => rows.hooks);
  const arrived = declared.filter((hook) => !written.has(hook)).map((hook) => arrivedRow(invocation, hook));
  const waitingGuards = results.flatMap(({ waitingHooks }) => waitingHooks.filter(isGuardHook));
  const rules = results.flatMap(({ rows }) => rows.rules);
  return {
    ...table,
    hooks: [...(table.hooks ?? []).filter((hook) => !applied.has(hook) || declared.includes(hook)), ...arrived],
    permissions: [...rules, ...(table.permissions ?? []).filter((rule) => !applied.has(rule))],
    settings: results
      .map(({ rows }) => rows.values)
      .reduce(withStronger, sources.length > 0 ? {} : (table.settings ?? {})),
    sandboxOnDisk: results
      .map(({ versions }) => versions.working?.values.sandbox)
      .reduce(withStrongerSandbox, undefined),
    // Codex has no copy of a scope's first ask rule, and that scope may have no entry. So every entry asks for it.
    ...(hasAskRule({ permissions: rules }) && !hasAskRule(table) && { hasAskRelay: true }),
    ...(reach === 'whole' && waitingGuards.length > 0 && { waitingGuards }),
  };
}

/** Only a script that is there can go missing. */
function arrivedRow(invocation: Invocation, hook: DeclaredRow): TableHook {
  return { ...hook, scripts: hook.scripts?.filter((path) => isThere(invocation.resolve(path))) } as TableHook;
}

/** Codex must already call the runtime on the hook's events. A hook for an event that Codex lacks is lost either way. */
function canRun(hook: DeclaredRow, { calledOn }: Following): boolean {
  const isCalled = codexEventsOf(hook.event).every((event) => calledOn.includes(event));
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

/** Where Codex does not do what one source says, in sentences. */
function settingsNews(invocation: Invocation, following: Following, facts: FollowedSource): string[] {
  const { table } = following;
  const { source, versions, applied, rows, waitingHooks, waitingChanges } = facts;
  const files = versions.present.length > 0 ? versions.present : source.files.slice(0, 1);
  const place = shortList(files.map((file) => shownSettings(invocation, source, file)));
  const isGone = versions.present.length === 0 && applied.hooks.length + applied.rules.length > 0;
  const faults = isGone ? [`${place} (it is gone)`] : versions.faults;
  const waiting = followsHooks(following) ? [...waitingHooks.map(({ id }) => id).sort(), ...waitingChanges] : [];

  const kept = new Set(rows.rules.map(rowKey));
  const had = new Set(applied.rules.map(rowKey));
  const lingering = applied.rules.filter((rule) => !kept.has(rowKey(rule)) && hasNativeCopy(rule.rule, table.scope));
  const unheld = rows.rules.filter((rule) => !had.has(rowKey(rule)) && /^Web(Search|Fetch)$/.test(rule.rule));
  const hasNewEnv = JSON.stringify(rows.values.env) !== JSON.stringify(applied.values.env);

  return applying(
    faults.length > 0 &&
      `The last good hooks and rules stay in force, since ${shortList(unique(faults))} cannot be used.`,
    faults.length > 0 && source.trust === 'committed' && MAY_BE_GIT,
    waiting.length > 0 && `These changes in ${place} are not in force yet: ${shortList(waiting)}.`,
    lingering.length > 0 &&
      `${shortList(lingering.map(({ rule }) => rule))} is gone from ${place}, but Codex has a copy of its own that still holds.`,
    followsHooks(following) &&
      unheld.length > 0 &&
      `Codex's own web search is still on, although ${place} now limits it.`,
    hasNewEnv && `The new \`env\` in ${place} reaches hooks, but not yet the model's commands.`,
  );
}

/** `apply` also wrote it into Codex's rules file or a server's tool list, which no hook can overrule. */
function hasNativeCopy(text: string, scope: string): boolean {
  const { tool = '', specifier = '' } = parseRule(text) ?? {};
  return tool.startsWith('mcp__') || (scope !== 'local' && tool === 'Bash' && prefixOf(specifier) !== undefined);
}

export function shortList(names: string[]): string {
  return inBrief(names, MOST_NAMED);
}
