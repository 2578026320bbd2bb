// Decides which plugins are on, and in which scope: those that `enabledPlugins` names, those among the skills, and
// those that Claude syncs from claude.ai.
import { isAbsolute, resolve } from 'node:path';
import { nonEmptyText, objectAt, type JsonObject, pairsOf, objectsIn } from '../../base/json.ts';
import { type Scope, SCOPES } from '../../model/layout.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Project } from '../../model/places.ts';
import type { State } from '../parts/servers.ts';
import { type SettingsFile, settingValues } from '../parts/settings.ts';
import { SKILLS_MARKETPLACE, SYNCED_MARKETPLACE, isSwitchedOn } from '../rules/settings/values.ts';
import { readJson } from '../source/files.ts';
import { recordLost, recordUnloaded, recordIgnored, namedSubject } from '../source/items.ts';
import { MANIFEST } from '../source/locations.ts';
import { find, personalOrigin, projectOrigin, type Reading, type SourceFile } from '../source/reading.ts';
import { Catalog, declaredDirectory, marketplaceReader } from './catalog.ts';
import { loadPlugin, loadWithFiles } from './load.ts';
import { splitKey, pluginSubject } from './manifest.ts';
import { isCopyName } from './stored-copy.ts';

const SWITCHED_OFF = note('source-turned-off', 'By enabledPlugins.');

const OFF_BY_DEFAULT = note('source-turned-off', 'Its manifest has "defaultEnabled": false.');

const SYNC_IS_OFF = note('source-turned-off', 'By syncClaudeAiPlugins.');

/** One key of `enabledPlugins`, from the strongest file that has it. */
interface Switch {
  key: string;
  name: string;
  marketplace: string;
  isOn: boolean;
  file: SourceFile;
  line?: number;
}

/** Reads the plugins of `enabledPlugins`, each in the widest scope that has it. `copies` are there already. */
export function readEnabledPlugins(reading: Reading, settings: SettingsFile[], copies: Record<Scope, string[]>): void {
  const { project } = reading.places;
  const isUncopied = ({ name }: Switch): boolean => ![...copies.project, ...copies.local].includes(name);
  const isUsersUncopied = ({ name }: Switch): boolean => !copies.user.includes(name);
  const shared = project
    ? readRepositoryPlugins(reading, project, settings, ({ name }) => !copies.project.includes(name))
    : [];
  if (!reading.scopes.has('user')) return;

  const catalog = new Catalog(reading, settings);
  const userSwitches = switchesOf(settings, ['user']);
  const users = readInstalledPlugins(reading, catalog, 'user', userSwitches, isUsersUncopied);
  for (const key of catalog.keys()) {
    if (!catalog.file || userSwitches.some((one) => one.key === key) || !catalog.recordOf(key, 'user')) continue;
    const why = note('source-turned-off', 'It is installed, but the user settings do not enable it.');
    recordUnloaded(catalog.file, pluginSubject(key, catalog.installed?.lineOf('plugins', key)), why);
  }
  if (!reading.scopes.has('local')) return;
  const merged = switchesOf(settings, ['user', 'project', 'local']);
  // What the project switches on may be the dependency that one of the user's plugins lacks.
  const enablesMore = merged.some(({ isOn, file }) => isOn && file.scope !== 'user');
  const isLacking = ({ key }: Switch): boolean =>
    reading.setup.user.unloaded.some(({ label, notes }) => label === key && notes[0]?.code === 'source-not-loaded');
  const handled = new Set([...shared, ...users.filter((one) => !enablesMore || !isLacking(one))].map(({ key }) => key));
  readInstalledPlugins(
    reading,
    catalog,
    'local',
    merged,
    (one) => !handled.has(one.key) && isUncopied(one) && isUsersUncopied(one),
  );
}

/** Returns the switches of the committed settings whose plugins lie in the repository. */
function readRepositoryPlugins(
  reading: Reading,
  project: Project,
  all: SettingsFile[],
  isWanted: (one: Switch) => boolean,
): Switch[] {
  const settings = all.filter(({ file }) => file.scope === 'project');
  if (settings.length === 0) return [];
  const origin = { ...projectOrigin(reading, project), isCommittedOnly: true };
  const marketplaceAt = marketplaceReader(origin);
  const readOne = (one: Switch): boolean => {
    const { key, name } = one;
    const declared = declaredDirectory(settings, one.marketplace);
    const directory = declared === undefined || isAbsolute(declared) ? undefined : declared;
    // Without a declaration, the repository may be that marketplace itself.
    const marketplace = one.isOn ? marketplaceAt(resolve(project.root, directory ?? '.')) : undefined;
    const isMeant = directory !== undefined || marketplace?.name === one.marketplace;
    const listed = isMeant ? marketplace?.plugins.find((plugin) => plugin.name === name) : undefined;
    const folder = listed?.folder === undefined ? undefined : find(origin, listed.folder);
    const command = isCopyName(name) ? `cc2codex apply --plugin ${name}` : undefined;
    if (folder) loadPlugin({ folder, name, key, marketplaceRecord: listed?.marketplaceRecord });
    else passOver(one, one.isOn ? note('plugin-not-shipped', undefined, command) : SWITCHED_OFF);
    return folder !== undefined;
  };
  return switchesOf(settings, ['project']).filter(isWanted).filter(readOne);
}

/** Returns the switches whose plugins Claude finds. */
function readInstalledPlugins(
  reading: Reading,
  catalog: Catalog,
  scope: 'user' | 'local',
  switches: Switch[],
  isWanted: (one: Switch) => boolean,
): Switch[] {
  const origin = personalOrigin(reading, scope);
  const enabled = new Set(switches.filter(({ isOn }) => isOn).map(({ name }) => name));
  return switches.filter(isWanted).filter((one) => {
    const { key, name, isOn } = one;
    const location = isOn ? catalog.locate(key, scope) : undefined;
    const folder = location && find(origin, location.folder);
    const cache = isOn && catalog.file && !catalog.installed ? find(origin, catalog.cacheOf(key)) : undefined;
    if (folder)
      loadWithFiles({
        folder,
        name,
        key,
        marketplaceRecord: location.marketplaceRecord,
        ignoresSwitchIn: outranked(one, scope),
        isEnabled: (other) => enabled.has(other),
      });
    else if (cache)
      recordLost(cache, pluginSubject(key), { cause: 'installed_plugins.json is broken' }, 'source-unreadable');
    else if (one.file.scope === scope) passOver(one, isOn ? note('plugin-not-installed') : SWITCHED_OFF);
    return (folder ?? cache) !== undefined;
  });
}

export function readSkillFolderPlugins(folders: SourceFile[], settings: SettingsFile[]): void {
  for (const folder of folders) {
    const origin = { ...folder.origin, isCommittedOnly: folder.scope === 'project' };
    const manifest = manifestOf({ ...folder, origin });
    if (manifest) readFound({ ...folder, origin }, { key: `${folder.name}@${SKILLS_MARKETPLACE}`, manifest }, settings);
  }
}

/** Those of the account that is signed in. They come last, since any other plugin of the same name takes their place. */
export function readSyncedPlugins(reading: Reading, { user }: State, settings: SettingsFile[]): void {
  const origin = personalOrigin(reading, 'user');
  const inSynced = (...parts: string[]): SourceFile | undefined =>
    find(origin, reading.places.claudePlugins, SYNCED_MARKETPLACE, ...parts);
  const { organizationUuid, accountUuid } = objectAt(user?.value, 'oauthAccount');
  if (typeof organizationUuid !== 'string' || typeof accountUuid !== 'string') {
    const left = inSynced();
    return left && recordIgnored(left, 'plugin', 'No claude.ai account is signed in.');
  }
  const account = `${organizationUuid}_${accountUuid}`;
  const list = inSynced(account, 'manifest.json');
  const isOff = settingValues(settings, 'syncClaudeAiPlugins', ['user']).includes(false);
  for (const name of syncedFolders(readJson(list, 'plugin')?.value ?? {})) {
    const folder = inSynced(account, name);
    const manifest = folder && manifestOf(folder);
    if (!manifest) continue;
    const key = `${nonEmptyText(manifest.name) ?? name.replace(/~g\d+$/, '')}@${SYNCED_MARKETPLACE}`;
    const isRequired =
      readJson(inSynced(account, `${name}.meta.json`), 'plugin')?.value.installation_preference === 'required';
    if (isOff) recordUnloaded(folder, pluginSubject(key), SYNC_IS_OFF);
    else readFound(folder, { key, manifest, isRequired }, settings);
  }
}

/** In its own scope where that leaves it on, and otherwise in local scope where this project switches it on. */
function readFound(
  folder: SourceFile,
  { key, manifest, isRequired }: { key: string; manifest: JsonObject; isRequired?: boolean },
  settings: SettingsFile[],
): void {
  const { reading } = folder.origin;
  const tries: [Scope, readonly Scope[]][] = [[folder.scope, [folder.scope]]];
  if (reading.scopes.has('local')) tries.push(['local', SCOPES]);
  const isOnByDefault = manifest.defaultEnabled !== false;
  for (const [scope, deciding] of tries) {
    const choice = allSwitchesOf(settings, deciding).find((one) => one.key === key);
    const isOn = isRequired || (choice?.isOn ?? isOnByDefault);
    const ignoresSwitchIn = isRequired ? [...SCOPES] : choice && outranked(choice, scope);
    const plugin = { name: pluginSubject(key).slug, key, ignoresSwitchIn };
    if (isOn) {
      if (scope === 'project') return loadPlugin({ ...plugin, folder });
      return loadWithFiles({ ...plugin, folder: { ...folder, scope, origin: personalOrigin(reading, scope) } });
    }
    if (deciding !== SCOPES) recordUnloaded(folder, pluginSubject(key), choice ? SWITCHED_OFF : OFF_BY_DEFAULT);
  }
}

/** A project that has no plugin may be one itself. */
export function reportOwnPlugin(reading: Reading, project: Project): void {
  if (reading.setup.project.plugins.length > 0) return;
  const manifest = find(projectOrigin(reading, project), project.root, MANIFEST);
  if (!manifest) return;
  const why = 'This folder is a plugin, which Claude loads only once it is installed. `--plugin .` converts it.';
  recordIgnored(manifest, 'plugin', why);
}

/** Empty where there is none. One that cannot be read is recorded, and gives nothing. */
function manifestOf({ origin, path, name }: SourceFile): JsonObject | undefined {
  const file = find(origin, path, MANIFEST);
  return file ? readJson(file, namedSubject('plugin', name))?.value : {};
}

/** Those of marketplaces. The built-in plugins are part of Claude, and the others are found where they lie. */
function switchesOf(settings: SettingsFile[], scopes: Scope[]): Switch[] {
  const others = ['builtin', SKILLS_MARKETPLACE, SYNCED_MARKETPLACE];
  return allSwitchesOf(settings, scopes).filter(({ marketplace }) => !others.includes(marketplace));
}

function allSwitchesOf(settings: SettingsFile[], scopes: readonly Scope[]): Switch[] {
  const switches = new Map<string, Switch>();
  for (const { file, value, lineOf } of settings.filter((candidate) => scopes.includes(candidate.file.scope))) {
    for (const [key, state] of pairsOf(value.enabledPlugins)) {
      switches.set(key, {
        key,
        ...splitKey(key),
        isOn: isSwitchedOn(key, state),
        file,
        line: lineOf('enabledPlugins', key),
      });
    }
  }
  return [...switches.values()];
}

/**
 * The scopes whose `false` this switch overrules, where the runtime could not tell: it may not know the project's
 * settings, and finds the managed ones among the user's. `scope` is where the plugin is converted.
 */
function outranked({ file }: Switch, scope: Scope): Scope[] | undefined {
  if (file.origin.isManaged) return ['project', 'local'];
  return file.scope === 'project' && scope === 'local' ? ['user'] : undefined;
}

function passOver({ key, file, line }: Switch, why: Note): void {
  recordUnloaded(file, pluginSubject(key, line), why);
}

/** The folders in use, by the `manifest.json` of an account's synced plugins. An update gets a folder of its own. */
function syncedFolders({ plugins }: JsonObject): string[] {
  return objectsIn(plugins).flatMap(({ name, generation }) => {
    if (typeof name !== 'string' || !/^(?!\.+$)[^/\\]+$/.test(name)) return [];
    return typeof generation === 'number' && generation > 1 ? `${name}~g${generation}` : name;
  });
}
