import { isAbsolute, resolve } from 'node:path';
import { note, type Note } from '../../model/notes/index.ts';
import type { Project } from '../../model/places.ts';
import type { Scope } from '../../model/scope.ts';
import type { SettingsFile } from '../settings/index.ts';
import { refuse, unload, type Subject } from '../source/entries.ts';
import { find, personalOrigin, projectOrigin, type Found } from '../source/origin.ts';
import type { Reading } from '../source/reading.ts';
import { objectAt, pairsOf } from '../source/shapes.ts';
import { readTree } from '../source/tree.ts';
import { Catalog, directoryOf, listedPlugins, readMarketplace, relativeLocation, splitKey } from './catalog.ts';
import type { Marketplace } from './catalog.ts';
import { loadPlugin, type PluginSource } from './load.ts';

/** One key of `enabledPlugins`, from the strongest file that has it. */
interface Switch {
  key: string;
  isOn: boolean;
  file: Found;
  line?: number;
}

export function readEnabledPlugins(reading: Reading, settings: SettingsFile[], copies: string[]): void {
  const { project } = reading.places;
  const handled = new Set<string>();
  if (project && reading.scopes.has('project')) readShared(reading, project, settings, copies, handled);
  if (!reading.scopes.has('user')) return;

  const catalog = new Catalog(reading, settings);
  const userSwitches = switchesOf(settings, ['user']);
  for (const one of userSwitches) if (readPersonal(reading, catalog, one, 'user')) handled.add(one.key);
  const mentioned = new Set(userSwitches.map(({ key }) => key));
  for (const key of catalog.keys()) {
    if (!catalog.file || mentioned.has(key) || !catalog.recordOf(key, 'user')) continue;
    const why = note('source-turned-off', 'It is installed, but the user settings do not enable it.');
    unload(catalog.file, subjectOf(key, catalog.installed?.lineOf('plugins', key)), why);
  }
  if (!reading.scopes.has('local')) return;
  for (const one of switchesOf(settings, ['user', 'project', 'local'])) {
    const isNews = one.file.scope === 'local' || (one.isOn && one.file.scope === 'project');
    if (isNews && !handled.has(one.key) && !copies.includes(splitKey(one.key).name)) {
      readPersonal(reading, catalog, one, 'local');
    }
  }
}

/** A folder among the skills that has a manifest is a plugin, on unless its own scope turns it off. */
export function readSkillFolderPlugins(folders: Found[], settings: SettingsFile[]): void {
  for (const folder of folders) {
    const key = `${folder.name}@skills-dir`;
    const isOff = settings.some(
      ({ file, value }) => file.scope === folder.scope && objectAt(value, 'enabledPlugins')[key] === false,
    );
    if (isOff) unload(folder, subjectOf(key), note('source-turned-off', 'By enabledPlugins.'));
    else if (folder.scope !== 'project') {
      loadWithFiles({
        folder: { ...folder, origin: personalOrigin(folder.origin.reading, folder.scope) },
        name: folder.name,
        key,
      });
    } else
      loadPlugin({
        folder: { ...folder, origin: { ...folder.origin, isCommittedOnly: true } },
        name: folder.name,
        key,
      });
  }
}

/** The plugins that committed settings enable. Adds to `handled` those that lie in the repository. */
function readShared(
  reading: Reading,
  project: Project,
  settings: SettingsFile[],
  copies: string[],
  handled: Set<string>,
): void {
  const switches = switchesOf(settings, ['project']).filter(({ key }) => !copies.includes(splitKey(key).name));
  const origin = { ...projectOrigin(reading, project), isCommittedOnly: true };
  const marketplaces = new Map<string, Marketplace | undefined>();
  const marketplaceNamed = (name: string): Marketplace | undefined => {
    const declared = settings
      .filter(({ file }) => file.scope === 'project')
      .map(({ value }) => directoryOf(objectAt(value, 'extraKnownMarketplaces', name)))
      .findLast((path) => path !== undefined && !isAbsolute(path));
    const folder = resolve(project.root, declared ?? '.');
    if (!marketplaces.has(folder)) marketplaces.set(folder, readMarketplace(origin, folder));
    const marketplace = marketplaces.get(folder);
    return declared !== undefined || marketplace?.value.name === name ? marketplace : undefined;
  };

  for (const one of switches) {
    const { name, marketplace: marketplaceName } = splitKey(one.key);
    if (!one.isOn) {
      skip(one, note('source-turned-off', 'By enabledPlugins.'));
      continue;
    }
    const marketplace = marketplaceNamed(marketplaceName);
    const entry = listedPlugins(marketplace).find((candidate) => candidate.name === name);
    const location = marketplace && entry && relativeLocation(marketplace, entry);
    const folder = location && find(origin, location.folder);
    if (folder?.type === 'folder') {
      loadPlugin({ folder, name, key: one.key, entry });
      handled.add(one.key);
    } else
      skip(
        one,
        note('plugin-not-shipped', undefined, /^[\w.-]+$/.test(name) ? `cc2codex apply --plugin ${name}` : undefined),
      );
  }
}

/** True when Claude finds the plugin. */
function readPersonal(reading: Reading, catalog: Catalog, one: Switch, scope: 'user' | 'local'): boolean {
  const location = one.isOn ? catalog.locate(one.key, scope) : undefined;
  const folder = location && find(personalOrigin(reading, scope), location.folder);
  if (folder) loadWithFiles({ folder, name: splitKey(one.key).name, key: one.key, entry: location.entry });
  else if (one.file.scope === scope) {
    skip(one, one.isOn ? note('plugin-not-installed') : note('source-turned-off', 'By enabledPlugins.'));
  }
  return folder !== undefined;
}

function loadWithFiles(source: PluginSource): void {
  const tree = readTree(source.folder, (path) => path === '.codex' || path === '.claude/worktrees');
  if ('cause' in tree) refuse(source.folder, subjectOf(source.key ?? source.name), tree);
  else loadPlugin({ ...source, files: tree.files });
}

function switchesOf(settings: SettingsFile[], scopes: Scope[]): Switch[] {
  const switches = new Map<string, Switch>();
  for (const { file, value, lineOf } of settings.filter((candidate) => scopes.includes(candidate.file.scope))) {
    for (const [key, state] of pairsOf(value.enabledPlugins)) {
      // Built-in plugins are part of Claude, and those among the skills are found there.
      if (/@(?:builtin|skills-dir)$/.test(key)) continue;
      switches.set(key, {
        key,
        isOn: state === true || Array.isArray(state),
        file,
        line: lineOf('enabledPlugins', key),
      });
    }
  }
  return [...switches.values()];
}

function skip({ key, file, line }: Switch, why: Note): void {
  unload(file, subjectOf(key, line), why);
}

function subjectOf(key: string, line?: number): Subject {
  return { kind: 'plugin', slug: splitKey(key).name, label: key, line };
}
