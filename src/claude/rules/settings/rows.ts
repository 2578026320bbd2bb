// Settings files as the rows of a table, and what an administrator's rows do to all others, as measured in Claude Code.
import { uniqueBy } from '../../../base/collections.ts';
import { parsedJson, isJsonObject, type JsonObject } from '../../../base/json.ts';
import { itemId, oneLine } from '../../../model/item-ids.ts';
import type { Exclusions } from '../../../model/options.ts';
import { isRemoteSettings } from '../../../model/places.ts';
import { rowKey, type DeclaredRow } from '../../../model/table/follows.ts';
import { isGuardRule, type TablePermission, type TableSettings } from '../../../model/table/guards.ts';
import type { Table } from '../../../model/table/table.ts';
import { hookLabel, hookSlug, ROOTS, scriptMentions, type ScriptMention } from '../hooks/names.ts';
import { fileMark, idMatcher, separateIds, takenIds } from '../item-ids.ts';
import { parseSettings, type DeclaredSettings, replacesManagedFiles } from './file.ts';
import { runtimeSettings, withStrongerSandbox } from './values.ts';

/** What some settings files ask of the runtime. Allow rules are not among it: a grant never follows its source. */
export interface SettingsRows {
  hooks: DeclaredRow[];
  rules: TablePermission[];
  values: TableSettings;
}

/** `path` is written as an item's source. */
export type SettingsText = { path: string; text: string; isManaged?: boolean };

type NamedHook = DeclaredRow & { source: { path: string }; label: string };

/** Reads settings files, weakest first. `faults` names those that Claude ignores, with the cause. */
export function settingsRows(
  files: SettingsText[],
  { exclude = [], excludedHooks }: Exclusions,
): { rows: SettingsRows; faults: string[] } {
  const read = files.map((file) => ({ ...file, value: settingsObject(file.text) }));
  const remote = read.filter(
    ({ path, value }) => isRemoteSettings(path) && typeof value !== 'string' && replacesManagedFiles(value),
  );
  const faults: string[] = [];
  const sound = (remote.length > 0 ? remote : read).flatMap(({ path, value, isManaged }) => {
    const declared = typeof value === 'string' ? { cause: value } : parseSettings(value, { isManaged });
    if ('cause' in declared) faults.push(`${path} (${declared.cause})`);
    return 'cause' in declared ? [] : { path, ...declared };
  });
  const hooks = uniqueBy(sound.flatMap(namedHooks), rowKey);
  separateIds(hooks, excludedHooks);
  const taken = takenIds(hooks, excludedHooks);
  const isExcluded = idMatcher(exclude.filter((pattern) => !taken.includes(pattern)));
  const rules = sound
    .flatMap((file) => file.rules)
    .filter((rule) => isGuardRule(rule) && !rule.fault && !isExcluded(itemId('permission', rule.slug)))
    .map(({ list, rule }) => ({ list, rule }));
  const settings = sound.flatMap((file) => {
    const name = file.path.replace(/.*[\\/]/, '');
    const mark = /^settings(\.local)?\.json$/.test(name) ? '' : fileMark(name);
    return file.settings.filter(({ key, fault }) => !fault && !isExcluded(itemId('setting', key.join('.') + mark)));
  });
  const rows = {
    hooks: hooks.filter(({ id }) => !isExcluded(id)).map(({ source: _source, label: _label, ...row }) => row),
    rules: uniqueBy(rules, rowKey),
    values: runtimeSettings(settings),
  };
  return { rows, faults };
}

function settingsObject(text: string): JsonObject | string {
  const value = parsedJson(text.trim() || '{}');
  if (value === undefined) return 'it is not valid JSON';
  return isJsonObject(value) ? value : 'it must hold one JSON object';
}

function namedHooks({ path, hooks }: DeclaredSettings & { path: string }): NamedHook[] {
  return hooks.hooks.map(({ event, matcher, handler }) => {
    const mentions = scriptMentions(handler);
    const id = itemId('hook', `${event}/${hookSlug(handler, mentions)}`);
    const scripts = mentions.flatMap(scriptPath);
    return { id, event, matcher, handler, scripts, source: { path }, label: oneLine(hookLabel(handler)) };
  });
}

/** As a table writes it. A path with any other variable is not known here. */
export function scriptPath({ path }: ScriptMention): string[] {
  const bare = path.startsWith(`${ROOTS.project}/`) ? path.slice(ROOTS.project.length + 1) : path;
  return /[$`]/.test(bare) ? [] : [bare];
}

/** Which hooks may run. `isDisabledByOthers` is the other scopes' `disableAllHooks`, which spares managed hooks. */
export function hooksAllowed(managed: TableSettings, isDisabledByOthers: boolean): 'all' | 'managed' | 'none' {
  if (managed.disableAllHooks) return 'none';
  return managed.allowManagedHooksOnly || (managed.disableAllHooks ?? isDisabledByOthers) ? 'managed' : 'all';
}

/** A table as Claude would use it under the managed settings. */
export function underPolicy(table: Table, managed: SettingsRows, isDisabledByOthers: boolean): Table {
  const { values } = managed;
  if (managed.hooks.length === 0 && Object.keys(values).length === 0) return table;
  const keys = new Set([...managed.hooks, ...managed.rules].map(rowKey));
  const isManaged = (row: Parameters<typeof rowKey>[0]): boolean => table.scope === 'user' && keys.has(rowKey(row));
  const isOfManagedPlugin = (plugin: string | undefined): boolean =>
    !isDisabledByOthers &&
    (table.plugins ?? []).some(({ name, key = '' }) => name === plugin && values.enabledPlugins?.[key]);
  const allowed = hooksAllowed(values, isDisabledByOthers);
  const mayRun = (isManagedOne: boolean): boolean => allowed === 'all' || (allowed === 'managed' && isManagedOne);
  const { settings = {} } = table;
  const env = Object.entries(settings.env ?? {}).map(([key, value]) => [key, values.env?.[key] ?? value]);
  return {
    ...table,
    hooks: table.hooks?.filter((hook) => mayRun(isManaged(hook) || isOfManagedPlugin(hook.plugin))),
    waitingGuards: table.waitingGuards?.filter((hook) => mayRun(isManaged(hook))),
    permissions: table.permissions?.filter((rule) => !values.allowManagedPermissionRulesOnly || isManaged(rule)),
    grants: values.allowManagedPermissionRulesOnly ? undefined : table.grants,
    settings: {
      ...settings,
      disableAllHooks: undefined,
      disableSkillShellExecution: values.disableSkillShellExecution ?? settings.disableSkillShellExecution,
      sandbox: withStrongerSandbox(settings.sandbox, values.sandbox),
      env: settings.env && Object.fromEntries(env),
      enabledPlugins: { ...settings.enabledPlugins, ...values.enabledPlugins },
    },
  };
}
