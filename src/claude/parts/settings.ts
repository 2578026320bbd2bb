// Reads the settings files, each into its settings, hooks and permission rules.
import { applying, unique } from '../../base/collections.ts';
import { textsOf, type Json } from '../../base/json.ts';
import type { SourceItem } from '../../model/item.ts';
import { SCOPES, type Scope } from '../../model/layout.ts';
import { note } from '../../model/notes/index.ts';
import { isDropIn, MANAGED_DROP_INS, MANAGED_SETTINGS, REMOTE_SETTINGS } from '../../model/places.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import { LOCAL_SETTINGS, SHARED_SETTINGS } from '../../model/table/follows.ts';
import { fileMark } from '../rules/item-ids.ts';
import type { DeclaredRule } from '../rules/permissions/rule.ts';
import { replacesManagedFiles, parseSettings, type DeclaredSetting } from '../rules/settings/file.ts';
import { hooksAllowed } from '../rules/settings/rows.ts';
import { runtimeSettings } from '../rules/settings/values.ts';
import { type JsonSource, readJson, readFolder } from '../source/files.ts';
import { addItem, recordIgnored, recordRejected, isRepeated, recordLost, recordUnloaded } from '../source/items.ts';
import { LIMITS } from '../source/limits.ts';
import { repositoryRootOf, findPersonal, type SourceFile, find, type Reading } from '../source/reading.ts';
import { addHooks } from './hooks.ts';

/** A settings file that Claude accepts. */
export interface SettingsFile extends JsonSource {
  /** Without those that Claude drops. */
  settings: DeclaredSetting[];
}

/** The user's, the project's, the local and the managed ones, weakest first. */
export function readSettingsFiles(reading: Reading): SettingsFile[] {
  const { places, user, inProject } = reading;
  const files = [find(user, places.claudeHome, 'settings.json')];
  if (inProject) {
    const { project } = inProject;
    const roots = unique([project.root, repositoryRootOf(project)]);
    files.push(
      find(inProject, project.root, SHARED_SETTINGS),
      ...roots.map((root) => findPersonal(inProject, root, LOCAL_SETTINGS)),
    );
  }
  return [...files.flatMap(readSettings), ...readManagedSettings(reading)];
}

/** The drop-ins follow the main file, by name, and the server's settings come last or stand alone. */
function readManagedSettings({ places, managed }: Reading): SettingsFile[] {
  const main = find(managed, places.managed, MANAGED_SETTINGS);
  const folder = find(managed, places.managed, MANAGED_DROP_INS);
  const dropIns = folder ? readFolder(folder, 'setting') : [];
  const files = applying(main, ...dropIns.filter(({ name }) => isDropIn(name)));
  const remote = readJson(find(managed, places.claudeHome, REMOTE_SETTINGS), 'setting');
  if (!remote || !replacesManagedFiles(remote.value)) return [...files, remote?.file].flatMap(readSettings);
  const why = note('source-shadowed', `Claude uses the server's settings in ${REMOTE_SETTINGS}.`);
  for (const file of files) recordUnloaded(file, 'setting', why);
  return readSettings(remote.file);
}

/** Adds the file's settings, hooks and permission rules. A file that Claude ignores adds one item that says why. */
function readSettings(source: SourceFile | undefined): SettingsFile[] {
  const json = readJson(source, 'setting');
  if (!json) return [];
  const { file, value, lineOf } = json;
  const declared = parseSettings(value, { lineOf, isManaged: file.origin.isManaged });
  if ('cause' in declared) return recordLost(file, 'setting', declared) ?? [];
  addHooks(file, declared.hooks);
  for (const rule of declared.rules) addRule(file, rule);
  return [{ ...json, settings: declared.settings.filter((setting) => addSetting(file, setting)) }];
}

/** The values that the files of some scopes give one key, weakest first. */
export function valuesInFiles(files: SettingsFile[], name: string, scopes: readonly Scope[] = SCOPES): Json[] {
  return files
    .filter(({ file }) => scopes.includes(file.scope))
    .flatMap(({ settings }) => settings.filter(({ key }) => key.join('.') === name).map(({ value }) => value));
}

/** False when the setting is of no use. */
export function addSetting(file: SourceFile, { key, value, line, fault }: DeclaredSetting): boolean {
  const name = key.join('.');
  const isUsual = file.name === (file.scope === 'local' ? 'settings.local.json' : 'settings.json');
  const subject = { kind: 'setting' as const, slug: isUsual ? name : name + fileMark(file.name), label: name, line };
  if (fault) recordRejected(file, subject, fault);
  else if (name === 'claudeMdExcludes' && textsOf(value).some(isCostlyGlob)) {
    const cause = `a pattern has a range, over ${LIMITS.globLength} characters or over ${LIMITS.globWildcards} wildcards`;
    recordUnloaded(file, subject, note('source-over-limit', cause));
  } else if (name === 'mcpServers') {
    recordIgnored(file, subject, 'Claude takes servers from .mcp.json, not from settings.');
  } else {
    addItem(file, 'settings', subject, { key, value });
    return true;
  }
  return false;
}

function addRule(file: SourceFile, { list, rule, slug, line, fault }: DeclaredRule): void {
  const subject = { kind: 'permission' as const, slug, label: rule, line };
  if (fault) recordRejected(file, subject, fault);
  else if (isRepeated(file, [list, rule])) recordUnloaded(file, subject, note('source-repeated'));
  else addItem(file, 'permissions', subject, { list, rule });
}

/** Such a pattern can take the glob library minutes, or all memory. */
function isCostlyGlob(pattern: string): boolean {
  const wildcards = pattern.match(/\*+|\+\(/g)?.length ?? 0;
  return pattern.length > LIMITS.globLength || wildcards > LIMITS.globWildcards || /\{.*\.\./.test(pattern);
}

/** A personal scope without the hooks and rules that the managed settings switch off. */
export function underManagedSettings(setup: ScopeSetup, user: ScopeSetup): ScopeSetup {
  const managed = runtimeSettings(user.settings.filter(({ isManaged }) => isManaged));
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
