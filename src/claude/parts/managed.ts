// An administrator's settings and servers, and what they switch off among the others.
import type { SourceItem } from '../../model/item.ts';
import { isDropIn, MANAGED_DROP_INS, MANAGED_SERVERS, MANAGED_SETTINGS, REMOTE_SETTINGS } from '../../model/places.ts';
import { note } from '../../model/notes/index.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import { replacesManagedFiles } from '../rules/settings/file.ts';
import { hooksAllowed } from '../rules/settings/rows.ts';
import { runtimeSettings } from '../rules/settings/values.ts';
import { readJson } from '../source/files.ts';
import { readFolder } from '../source/folders.ts';
import { recordUnloaded, setupOf, sourceItem } from '../source/items.ts';
import { managedOrigin, find, type Reading } from '../source/reading.ts';
import { readServerFile } from './servers.ts';
import { readSettings, type SettingsFile } from './settings.ts';

/** Weakest first: the drop-ins follow the main file, by name, and the server's settings come last or stand alone. */
export function readManagedSettings(reading: Reading): SettingsFile[] {
  const origin = managedOrigin(reading);
  const main = find(origin, reading.places.managed, MANAGED_SETTINGS);
  const folder = find(origin, reading.places.managed, MANAGED_DROP_INS);
  const dropIns = folder ? readFolder(folder, 'setting') : [];
  const files = [...(main ? [main] : []), ...dropIns.filter(({ name }) => isDropIn(name))];
  const remoteFile = find(origin, reading.places.claudeHome, REMOTE_SETTINGS);
  const remote = readJson(remoteFile, 'setting');
  const isAlone = remote !== undefined && replacesManagedFiles(remote.value);
  const why = note('source-shadowed', `Claude uses the server's settings in ${REMOTE_SETTINGS}.`);
  const read = files.map((file) => (isAlone ? recordUnloaded(file, 'setting', why) : readSettings(file)));
  return [...read, remote && remoteFile && readSettings(remoteFile)].filter((file) => file !== undefined);
}

export function readManagedServers(reading: Reading): void {
  const file = find(managedOrigin(reading), reading.places.managed, MANAGED_SERVERS);
  if (!file) return;
  readServerFile(file);
  const subject = { kind: 'setting' as const, slug: MANAGED_SERVERS, label: 'no other MCP servers' };
  setupOf(file).settings.push(sourceItem(file, subject, { key: [MANAGED_SERVERS] as [string], value: true }));
}

/** A personal scope without the hooks and rules that the managed settings switch off. */
export function underManagedSettings(setup: ScopeSetup, files: SettingsFile[]): ScopeSetup {
  const managed = runtimeSettings(files.flatMap(({ file, settings }) => (file.origin.isManaged ? settings : [])));
  const allowed = hooksAllowed(managed, false);
  const isOfManagedPlugin = ({ plugin }: SourceItem): boolean =>
    setup.plugins.some(({ name, key = '' }) => name === plugin && managed.enabledPlugins?.[key]);
  const hooks = setup.hooks.filter(
    (hook) => allowed === 'all' || (allowed === 'managed' && (hook.isManaged || isOfManagedPlugin(hook))),
  );
  const permissions = setup.permissions.filter((rule) => rule.isManaged || !managed.allowManagedPermissionRulesOnly);
  const kept = new Set<SourceItem>([...hooks, ...permissions]);
  const overruled = [...setup.hooks, ...setup.permissions]
    .filter((item) => !kept.has(item))
    .map((item) => ({ ...item, notes: [note('managed-overrules')], outcome: 'skipped' as const }));
  return { ...setup, hooks, permissions, unloaded: [...setup.unloaded, ...overruled] };
}
