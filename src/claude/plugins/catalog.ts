import { resolve, isAbsolute, join } from 'node:path';
import { isJsonObject, listOf, nonEmptyText, objectAt, type Json, type JsonObject, pairsOf } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import type { SettingsFile } from '../parts/settings.ts';
import { readJson } from '../source/files.ts';
import { subjectByPath } from '../source/folders.ts';
import type { JsonFile } from '../source/json.ts';
import { mainRootOf } from '../source/project-folders.ts';
import { find, type Origin, personalOrigin, type SourceFile, type Reading } from '../source/reading.ts';
import { splitKey } from './manifest.ts';

export const MARKETPLACE = '.claude-plugin/marketplace.json';

interface Marketplace {
  name?: string;
  plugins: OfferedPlugin[];
}

/** One plugin of a marketplace. */
export interface OfferedPlugin {
  name?: string;
  marketplaceRecord: JsonObject;
  /** Where it lies, if within the marketplace. */
  folder?: string;
}

export function readMarketplace(origin: Origin, top: string): Marketplace | undefined {
  const file = find(origin, top, MARKETPLACE);
  const value = file && readJson(file, subjectByPath('plugin', file))?.value;
  if (!value) return undefined;
  const pluginRoot = nonEmptyText(objectAt(value, 'metadata').pluginRoot) ?? '.';
  const folderOf = (source: string | undefined): string | undefined => {
    const folder = source && resolve(top, source.startsWith('./') ? '.' : pluginRoot, source);
    return folder && isWithin(folder, top) ? folder : undefined;
  };
  const plugins = listOf(value.plugins)
    .filter(isJsonObject)
    .map((marketplaceRecord) => ({
      name: nonEmptyText(marketplaceRecord.name),
      marketplaceRecord,
      folder: folderOf(nonEmptyText(marketplaceRecord.source)),
    }));
  return { name: nonEmptyText(value.name), plugins };
}

/** Like `readMarketplace`, but it reads each once. */
export function marketplaceReader(origin: Origin): (top: string) => Marketplace | undefined {
  const known = new Map<string, Marketplace | undefined>();
  return (top) => {
    if (!known.has(top)) known.set(top, readMarketplace(origin, top));
    return known.get(top);
  };
}

/** The `path` of a marketplace that is a folder on disk, from its record in settings or `known_marketplaces.json`. */
export function directoryOf(record: Json | undefined): string | undefined {
  const { source, path } = objectAt(record, 'source');
  if (source === 'file') return nonEmptyText(path)?.replace(/\.claude-plugin[\\/]marketplace\.json$/, '.');
  return source === 'directory' ? nonEmptyText(path) : undefined;
}

/** The folder that some settings declare for a marketplace, as the strongest of them writes it. */
export function declaredDirectory(settings: { value: JsonObject }[], name: string): string | undefined {
  return settings.map(({ value }) => directoryOf(objectAt(value, 'extraKnownMarketplaces', name))).findLast(Boolean);
}

/** Where a plugin lies, with what its marketplace declares for it. */
export interface PluginLocation {
  folder: string;
  marketplaceRecord: JsonObject;
  /** The marketplace's folder. */
  marketplace?: string;
}

/** Which installations count: the user's, also this project's, or for `--plugin` any. */
type Reach = 'user' | 'local' | 'anywhere';

/** What one person has installed. The cache is never searched: it keeps plugins that were removed. */
export class Catalog {
  /** `installed_plugins.json`. */
  readonly file: SourceFile | undefined;
  /** Its content, if it can be read. */
  readonly installed: JsonFile | undefined;
  readonly #origin: Origin;
  readonly #known: JsonObject;
  readonly #settings: SettingsFile[];
  readonly #marketplaceAt: ReturnType<typeof marketplaceReader>;

  constructor(reading: Reading, settings: SettingsFile[]) {
    const read = (file: SourceFile | undefined): JsonFile | undefined =>
      file && readJson(file, subjectByPath('plugin', file));
    this.#origin = personalOrigin(reading, 'user');
    this.#settings = settings;
    this.#marketplaceAt = marketplaceReader(this.#origin);
    this.file = find(this.#origin, reading.places.claudePlugins, 'installed_plugins.json');
    this.installed = read(this.file);
    this.#known = read(find(this.#origin, reading.places.claudePlugins, 'known_marketplaces.json'))?.value ?? {};
  }

  keys(): string[] {
    return pairsOf(this.installed?.value.plugins).map(([key]) => key);
  }

  /** The installed plugins of that name, or else those whose files came with a known marketplace. */
  keysNamed(name: string): string[] {
    const installed = this.keys().filter((key) => splitKey(key).name === name);
    const offered = Object.keys(this.#known).map((marketplace) => `${name}@${marketplace}`);
    return installed.length > 0 ? installed : offered.filter((key) => this.locate(key, 'anywhere'));
  }

  recordOf(key: string, reach: Reach): JsonObject | undefined {
    const { project } = this.#origin.reading.places;
    // Version 1 has one object with no scope, where version 2 has a list.
    const records = listOf(objectAt(this.installed?.value, 'plugins')[key]).filter(isJsonObject);
    const roots = project && reach !== 'user' ? [project.root, project.gitRoot, mainRootOf(project)] : [];
    return (
      records.find(({ projectPath }) => typeof projectPath === 'string' && roots.includes(projectPath)) ??
      records.find(({ projectPath }) => projectPath === undefined) ??
      (reach === 'anywhere' ? records[0] : undefined)
    );
  }

  /** The folder that holds a plugin's versions. */
  cacheOf(key: string): string {
    const { name, marketplace } = splitKey(key);
    return join(this.#origin.reading.places.claudePlugins, 'cache', marketplace, name);
  }

  locate(key: string, reach: Reach): PluginLocation | undefined {
    const { name, marketplace: marketplaceName } = splitKey(key);
    const directory = this.#directoryOf(marketplaceName, reach);
    const marketplace = directory ?? nonEmptyText(objectAt(this.#known, marketplaceName).installLocation);
    const plugins = marketplace === undefined ? [] : (this.#marketplaceAt(marketplace)?.plugins ?? []);
    const listed = plugins.find((plugin) => plugin.name === name);
    // Claude runs such a plugin from the marketplace's folder, installed or not.
    if (directory && listed?.folder)
      return { folder: listed.folder, marketplaceRecord: listed.marketplaceRecord, marketplace };

    const record = this.recordOf(key, reach);
    if (!record && reach !== 'anywhere') return undefined;
    const cached = join(this.cacheOf(key), nonEmptyText(record?.version) ?? 'unknown');
    const folder = [nonEmptyText(record?.installPath), record && cached, listed?.folder].find(
      (path) => path && isAbsolute(path) && find(this.#origin, path),
    );
    if (folder === undefined) return undefined;
    return {
      folder: resolve(folder),
      marketplaceRecord: listed?.marketplaceRecord ?? objectAt(record, 'entryDeclarations'),
      marketplace,
    };
  }

  #directoryOf(marketplace: string, reach: Reach): string | undefined {
    const { home, project } = this.#origin.reading.places;
    const settings = this.#settings.filter(({ file }) => reach !== 'user' || file.scope === 'user');
    const path = directoryOf(objectAt(this.#known, marketplace)) ?? declaredDirectory(settings, marketplace);
    return path && resolve(project && reach !== 'user' ? project.root : home, path);
  }
}
