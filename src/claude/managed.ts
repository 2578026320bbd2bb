// An administrator's files. They are this machine's and no project's, so their items go with the user's.
import { join } from 'node:path';
import type { SourceItem } from '../model/item.ts';
import { isDropIn, MANAGED_DROP_INS, MANAGED_SERVERS, MANAGED_SETTINGS, REMOTE_SETTINGS } from '../model/managed.ts';
import { note } from '../model/notes/index.ts';
import type { ScopeSetup } from '../model/setup.ts';
import { readComponents } from './parts/components.ts';
import { readServerFile } from './parts/servers.ts';
import { readSettings, type SettingsFile } from './parts/settings.ts';
import { hooksAllowed } from './rules/settings/rows.ts';
import { runtimeSettings } from './rules/settings/values.ts';
import { replacesManagedFiles } from './rules/settings/file.ts';
import { readFolder, readJson } from './source/files.ts';
import { subjectByPath } from './source/folders.ts';
import { recordUnloaded, setupOf, sourceItem } from './source/items.ts';
import { find, personalOrigin, type Origin, type SourceFile, type Reading } from './source/reading.ts';

export function managedOrigin(reading: Reading): Origin {
  return { ...personalOrigin(reading, 'user'), isManaged: true };
}

/** Weakest first: the drop-ins follow the main file, by name, and the server's settings come last or stand alone. */
export function readManagedSettings(reading: Reading): SettingsFile[] {
  const origin = managedOrigin(reading);
  const main = find(origin, reading.places.managed, MANAGED_SETTINGS);
  const folder = find(origin, reading.places.managed, MANAGED_DROP_INS);
  const dropIns = folder ? readFolder(folder, subjectByPath('setting', folder)) : [];
  const files = [...(main ? [main] : []), ...dropIns.filter(({ name }) => isDropIn(name))];
  const remoteFile = find(origin, reading.places.claudeHome, REMOTE_SETTINGS);
  const remote = remoteFile && readJson(remoteFile, subjectByPath('setting', remoteFile));
  const isAlone = remote !== undefined && replacesManagedFiles(remote.value);
  const why = note('source-shadowed', `Claude uses the server's settings in ${REMOTE_SETTINGS}.`);
  const read = files.map((file) =>
    isAlone ? recordUnloaded(file, subjectByPath('setting', file), why) : readSettings(file),
  );
  return [...read, remote && readSettings(remoteFile)].filter((file) => file !== undefined);
}

export function readManagedServers(reading: Reading): void {
  const file = find(managedOrigin(reading), reading.places.managed, MANAGED_SERVERS);
  if (!file) return;
  readServerFile(file);
  const subject = { kind: 'setting' as const, slug: MANAGED_SERVERS, label: 'no other MCP servers' };
  setupOf(file).settings.push(sourceItem(file, subject, { key: [MANAGED_SERVERS] as [string], value: true }));
}

/** Returns the plugins that lie among the skills. */
export function readManagedFolder(reading: Reading): SourceFile[] {
  return readComponents(managedOrigin(reading), [join(reading.places.managed, '.claude')]);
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
