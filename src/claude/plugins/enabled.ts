// Decides which plugins are on, and in which scope: those that `enabledPlugins` names, those among the skills, and
// those that Claude syncs from claude.ai.
import { isAbsolute, resolve } from 'node:path';
import { cached } from '../../base/collections.ts';
import { nonEmptyText, objectAt, type JsonObject, pairsOf, objectsIn } from '../../base/json.ts';
import { CLAUDE_MANIFEST } from '../../model/bundle.ts';
import { type Scope, SCOPES } from '../../model/layout.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { State } from '../parts/servers.ts';
import { type SettingsFile, valuesInFiles } from '../parts/settings.ts';
import { SKILLS_MARKETPLACE, SYNCED_MARKETPLACE, isSwitchedOn } from '../rules/settings/values.ts';
import { readJson, readTree, treeNotes } from '../source/files.ts';
import { type Subject, recordLost, recordUnloaded, recordIgnored, namedSubject } from '../source/items.ts';
import { type Origin, type ProjectOrigin, find, type Reading, type SourceFile } from '../source/reading.ts';
import { type Marketplace, readMarketplace, Catalog, declaredDirectory, splitKey } from './catalog.ts';
import { type PluginSource, loadPlugin } from './load.ts';
import { isCopyName } from './stored-copy.ts';

const SWITCHED_OFF = note('source-turned-off', 'By enabledPlugins.');
const NOT_ENABLED = note('source-turned-off', 'It is installed, but the user settings do not enable it.');
const OFF_BY_DEFAULT = note('source-turned-off', 'Its manifest has "defaultEnabled": false.');
const SYNC_IS_OFF = note('source-turned-off', 'By syncClaudeAiPlugins.');
const BROKEN_LIST = { cause: 'installed_plugins.json is broken' };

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
  const { inProject } = reading;
  const shared = inProject ? readRepositoryPlugins(inProject, settings, copies.project) : [];
  if (!reading.scopes.has('user')) return;

  const catalog = new Catalog(reading, settings);
  const userSwitches = switchesOf(settings, ['user']);
  const users = userSwitches
    .filter(({ name }) => !copies.user.includes(name))
    .filter(installedReader(reading.user, catalog, userSwitches));
  const { installed } = catalog;
  for (const key of catalog.keys()) {
    if (!installed || userSwitches.some((one) => one.key === key) || !catalog.recordOf(key, 'user')) continue;
    recordUnloaded(installed.file, pluginSubject(key, installed.lineOf('plugins', key)), NOT_ENABLED);
  }
  if (!reading.scopes.has('local')) return;
  const merged = switchesOf(settings, SCOPES);
  // What the project switches on may be the dependency that one of the user's plugins lacks.
  const enablesMore = merged.some(({ isOn, file }) => isOn && file.scope !== 'user');
  const isLacking = ({ key }: Switch): boolean =>
    reading.setup.user.unloaded.some(({ label, notes }) => label === key && notes[0]?.code === 'source-not-loaded');
  const handled = new Set([...shared, ...users.filter((one) => !enablesMore || !isLacking(one))].map(({ key }) => key));
  const copied = Object.values(copies).flat();
  merged
    .filter(({ key, name }) => !handled.has(key) && !copied.includes(name))
    .forEach(installedReader(reading.local, catalog, merged));
}

/** Returns the switches of the committed settings whose plugins lie in the repository. */
function readRepositoryPlugins(inProject: ProjectOrigin, all: SettingsFile[], copies: string[]): Switch[] {
  const settings = all.filter(({ file }) => file.scope === 'project');
  const origin = { ...inProject, isCommittedOnly: true };
  const marketplaces = new Map<string, Marketplace | undefined>();
  const readOne = (one: Switch): boolean => {
    const { key, name } = one;
    if (copies.includes(name)) return false;
    const declared = declaredDirectory(settings, one.marketplace);
    const directory = declared === undefined || isAbsolute(declared) ? undefined : declared;
    // Without a declaration, the repository may be that marketplace itself.
    const top = resolve(origin.project.root, directory ?? '.');
    const marketplace = one.isOn ? cached(marketplaces, top, () => readMarketplace(origin, top)) : undefined;
    const isMeant = directory !== undefined || marketplace?.name === one.marketplace;
    const listed = isMeant ? marketplace?.plugins.find((plugin) => plugin.name === name) : undefined;
    const folder = listed?.folder === undefined ? undefined : find(origin, listed.folder);
    const command = isCopyName(name) ? `cc2codex apply --plugin ${name}` : undefined;
    if (folder) loadEnabled({ folder, name, key, marketplaceRecord: listed?.marketplaceRecord, marketplace: top });
    else passOver(one, one.isOn ? note('plugin-not-shipped', undefined, command) : SWITCHED_OFF);
    return folder !== undefined;
  };
  return switchesOf(settings, ['project']).filter(readOne);
}

/** Reads the plugin of one of the switches into the origin's scope, and tells whether Claude finds it. */
function installedReader(origin: Origin, catalog: Catalog, switches: Switch[]): (one: Switch) => boolean {
  const { scope } = origin;
  const isEnabled = (other: string): boolean => switches.some(({ name, isOn }) => isOn && name === other);
  return (one) => {
    const { key, isOn } = one;
    const location = isOn ? catalog.locate(key, scope) : undefined;
    const folder = location && find(origin, location.folder);
    const cache = isOn && catalog.isBroken ? find(origin, catalog.cacheOf(key)) : undefined;
    if (folder) loadEnabled({ ...location, folder, key, ignoresSwitchIn: outranked(one, scope), isEnabled });
    else if (cache) recordLost(cache, pluginSubject(key), BROKEN_LIST, 'source-unreadable');
    else if (one.file.scope === scope) passOver(one, isOn ? note('plugin-not-installed') : SWITCHED_OFF);
    return (folder ?? cache) !== undefined;
  };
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
  const inSynced = (...parts: string[]): SourceFile | undefined =>
    find(reading.user, reading.places.claudePlugins, SYNCED_MARKETPLACE, ...parts);
  const { organizationUuid, accountUuid } = objectAt(user?.value, 'oauthAccount');
  if (typeof organizationUuid !== 'string' || typeof accountUuid !== 'string') {
    const left = inSynced();
    return left && recordIgnored(left, 'plugin', 'No claude.ai account is signed in.');
  }
  const account = `${organizationUuid}_${accountUuid}`;
  const list = inSynced(account, 'manifest.json');
  const isOff = valuesInFiles(settings, 'syncClaudeAiPlugins', ['user']).includes(false);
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
    const placed = scope === 'project' ? folder : { ...folder, scope, origin: reading[scope] };
    if (isOn) return loadEnabled({ name: splitKey(key).name, key, ignoresSwitchIn, folder: placed });
    if (deciding !== SCOPES) recordUnloaded(folder, pluginSubject(key), choice ? SWITCHED_OFF : OFF_BY_DEFAULT);
  }
}

/** One that lies in the repository runs in place. The files of a personal one are copied. */
function loadEnabled(plugin: PluginSource & { key: string }): void {
  const tree = plugin.folder.scope === 'project' ? undefined : readTree(plugin.folder);
  if (tree && 'cause' in tree) recordLost(plugin.folder, pluginSubject(plugin.key), tree);
  else loadPlugin({ ...plugin, files: tree?.files, notes: treeNotes(tree) });
}

/** A project that has no plugin may be one itself. */
export function reportOwnPlugin(origin: ProjectOrigin): void {
  if (origin.reading.setup.project.plugins.length > 0) return;
  const manifest = find(origin, origin.project.root, CLAUDE_MANIFEST);
  if (!manifest) return;
  const why = 'This folder is a plugin, which Claude loads only once it is installed. `--plugin .` converts it.';
  recordIgnored(manifest, 'plugin', why);
}

/** Empty where there is none. One that cannot be read is recorded, and gives nothing. */
function manifestOf({ origin, path, name }: SourceFile): JsonObject | undefined {
  const file = find(origin, path, CLAUDE_MANIFEST);
  return file ? readJson(file, namedSubject('plugin', name))?.value : {};
}

/** Those of marketplaces. The built-in plugins are part of Claude, and the others are found where they lie. */
function switchesOf(settings: SettingsFile[], scopes: readonly Scope[]): Switch[] {
  const others = ['builtin', SKILLS_MARKETPLACE, SYNCED_MARKETPLACE];
  return allSwitchesOf(settings, scopes).filter(({ marketplace }) => !others.includes(marketplace));
}

function allSwitchesOf(settings: SettingsFile[], scopes: readonly Scope[]): Switch[] {
  const switches = new Map<string, Switch>();
  for (const { file, value, lineOf } of settings.filter((candidate) => scopes.includes(candidate.file.scope))) {
    for (const [key, state] of pairsOf(value.enabledPlugins)) {
      const line = lineOf('enabledPlugins', key);
      switches.set(key, { key, ...splitKey(key), isOn: isSwitchedOn(key, state), file, line });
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

function pluginSubject(key: string, line?: number): Subject {
  return { kind: 'plugin', slug: splitKey(key).name, label: key, line };
}
