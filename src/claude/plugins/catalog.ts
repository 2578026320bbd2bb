import { isAbsolute, join, resolve } from 'node:path';
import { isWithin } from '../../host/source-paths.ts';
import { isJsonObject, type Json, type JsonObject } from '../../model/json.ts';
import { mainRootOf } from '../folders.ts';
import type { SettingsFile } from '../settings/index.ts';
import { readJson } from '../source/files.ts';
import type { JsonFile } from '../source/json.ts';
import { find, personalOrigin, type Found, type Origin } from '../source/origin.ts';
import type { Reading } from '../source/reading.ts';
import { listOf, objectAt, pairsOf, textOf } from '../source/shapes.ts';
import { subjectByPath } from '../source/walk.ts';

/** Where a plugin lies, with what its marketplace declares for it. */
export interface PluginLocation {
  folder: string;
  entry: JsonObject;
  /** The marketplace's folder. */
  marketplace?: string;
}

export interface Marketplace {
  folder: string;
  value: JsonObject;
}

export function splitKey(key: string): { name: string; marketplace: string } {
  const at = key.lastIndexOf('@');
  return at > 0 ? { name: key.slice(0, at), marketplace: key.slice(at + 1) } : { name: key, marketplace: '' };
}

export function readMarketplace(origin: Origin, folder: string): Marketplace | undefined {
  const file = find(origin, folder, '.claude-plugin/marketplace.json');
  const json = file && readJson(file, subjectByPath('plugin', file));
  return json && { folder, value: json.value };
}

export function listedPlugins(marketplace: Marketplace | undefined): JsonObject[] {
  return listOf(marketplace?.value.plugins).filter(isJsonObject);
}

/** For an entry whose source is a path within its marketplace. */
export function relativeLocation(marketplace: Marketplace, entry: JsonObject): PluginLocation | undefined {
  if (typeof entry.source !== 'string') return undefined;
  const base = entry.source.startsWith('./') ? '' : textOf(objectAt(marketplace.value, 'metadata').pluginRoot);
  const folder = resolve(marketplace.folder, base ?? '', entry.source);
  return isWithin(folder, marketplace.folder) ? { folder, entry, marketplace: marketplace.folder } : undefined;
}

/** The `path` of a marketplace that is a folder on disk, from its record in settings or `known_marketplaces.json`. */
export function directoryOf(record: Json | undefined): string | undefined {
  const { source, path } = objectAt(record, 'source');
  if (source === 'file') return textOf(path)?.replace(/[\\/]?\.claude-plugin[\\/]marketplace\.json$/, '') || undefined;
  return source === 'directory' ? textOf(path) : undefined;
}

/** What one person has installed. The cache is never searched: it keeps plugins that were removed. */
export class Catalog {
  /** `installed_plugins.json`. */
  readonly file: Found | undefined;
  readonly installed: JsonFile | undefined;
  readonly #origin: Origin;
  readonly #known: JsonObject;
  readonly #settings: SettingsFile[];
  readonly #marketplaces = new Map<string, Marketplace | undefined>();

  constructor(reading: Reading, settings: SettingsFile[]) {
    this.#origin = personalOrigin(reading, 'user');
    this.#settings = settings;
    const read = (file: Found | undefined): JsonFile | undefined =>
      file && readJson(file, subjectByPath('plugin', file));
    this.file = find(this.#origin, reading.places.claudePlugins, 'installed_plugins.json');
    this.installed = read(this.file);
    this.#known = read(find(this.#origin, reading.places.claudePlugins, 'known_marketplaces.json'))?.value ?? {};
  }

  keys(): string[] {
    return pairsOf(this.installed?.value.plugins).map(([key]) => key);
  }

  /** The record that counts: for the user, in this project, or for `--plugin` wherever it was installed. */
  recordOf(key: string, reach: 'user' | 'local' | 'anywhere'): JsonObject | undefined {
    const { project } = this.#origin.reading.places;
    const plugins = objectAt(this.installed?.value, 'plugins');
    // Version 1 has one object with no scope, where version 2 has a list.
    const records = listOf(Object.hasOwn(plugins, key) ? plugins[key] : undefined).filter(isJsonObject);
    const roots = project && reach !== 'user' ? [project.root, project.gitRoot, mainRootOf(project)] : [];
    return (
      records.find(({ projectPath }) => typeof projectPath === 'string' && roots.includes(projectPath)) ??
      records.find(({ projectPath }) => projectPath === undefined) ??
      (reach === 'anywhere' ? records[0] : undefined)
    );
  }

  locate(key: string, reach: 'user' | 'local' | 'anywhere'): PluginLocation | undefined {
    const { name, marketplace: marketplaceName } = splitKey(key);
    const { folder, isDirectory } = this.#placeOf(marketplaceName, reach);
    const marketplace = folder === undefined ? undefined : this.#marketplaceAt(folder);
    const entry = listedPlugins(marketplace).find((candidate) => candidate.name === name);
    const inMarketplace = marketplace && entry && relativeLocation(marketplace, entry);
    // Claude runs such a plugin from the marketplace's folder, installed or not.
    if (inMarketplace && isDirectory) return inMarketplace;
    const record = this.recordOf(key, reach);
    const installPath = textOf(record?.installPath);
    if (installPath === undefined || !isAbsolute(installPath)) return undefined;
    const cache = join(this.#origin.reading.places.claudePlugins, 'cache', marketplaceName, name);
    const candidates = [installPath, join(cache, textOf(record?.version) ?? 'unknown'), inMarketplace?.folder];
    const present = candidates.find((path) => path && find(this.#origin, path)?.type === 'folder');
    return {
      folder: resolve(present ?? installPath),
      entry: entry ?? objectAt(record, 'entryDeclarations'),
      marketplace: folder,
    };
  }

  #placeOf(name: string, reach: string): { folder?: string; isDirectory: boolean } {
    const { home, project } = this.#origin.reading.places;
    const known = objectAt(this.#known, name);
    const declaring = this.#settings.findLast(
      ({ file, value }) =>
        (reach !== 'user' || file.scope === 'user') && directoryOf(objectAt(value, 'extraKnownMarketplaces', name)),
    );
    const directory = directoryOf(known) ?? directoryOf(objectAt(declaring?.value, 'extraKnownMarketplaces', name));
    if (directory === undefined) return { folder: textOf(known.installLocation), isDirectory: false };
    return { folder: resolve((reach !== 'user' && project?.root) || home, directory), isDirectory: true };
  }

  #marketplaceAt(folder: string): Marketplace | undefined {
    if (!this.#marketplaces.has(folder)) this.#marketplaces.set(folder, readMarketplace(this.#origin, folder));
    return this.#marketplaces.get(folder);
  }
}
