// What an administrator's settings do to all others, as measured in Claude Code.
import { rowKey } from '../../../model/table/follows.ts';
import type { TableSettings } from '../../../model/table/hooks.ts';
import type { Table } from '../../../model/table/index.ts';
import type { SettingsRows } from './rows.ts';
import { withStrongerSandbox } from './runtime-settings.ts';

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
  const { settings = {} } = table;
  return {
    ...table,
    hooks: table.hooks?.filter(
      (hook) => allowed === 'all' || (allowed === 'managed' && (isManaged(hook) || isOfManagedPlugin(hook.plugin))),
    ),
    waitingGuards: table.waitingGuards?.filter(
      (hook) => allowed === 'all' || (allowed === 'managed' && isManaged(hook)),
    ),
    permissions: table.permissions?.filter((rule) => !values.allowManagedPermissionRulesOnly || isManaged(rule)),
    grants: values.allowManagedPermissionRulesOnly ? undefined : table.grants,
    settings: {
      ...settings,
      disableAllHooks: undefined,
      disableSkillShellExecution: values.disableSkillShellExecution ?? settings.disableSkillShellExecution,
      sandbox: withStrongerSandbox(settings.sandbox, values.sandbox),
      env: overruled(settings.env, values.env),
      enabledPlugins: { ...settings.enabledPlugins, ...values.enabledPlugins },
    },
  };
}

function overruled(own: TableSettings['env'], managed: TableSettings['env']): TableSettings['env'] {
  return own && Object.fromEntries(Object.entries(own).map(([key, value]) => [key, managed?.[key] ?? value]));
}
