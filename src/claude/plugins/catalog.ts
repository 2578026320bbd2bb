// Finds where a plugin lies: among those that are installed, or in a marketplace.
import { basename, resolve, isAbsolute, join } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { isJsonObject, listOf, nonEmptyText, objectAt, type Json, type JsonObject, pairsOf } from '../../base/json.ts';
import { foldersUp, isWithin } from '../../base/paths.ts';
import type { SettingsFile } from '../parts/settings.ts';
import { readJson } from '../source/files.ts';
import type { JsonFile } from '../source/json.ts';
import { MANIFEST, MARKETPLACE, mainRootOf } from '../source/locations.ts';
import { find, type Origin, personalOrigin, type SourceFile, type Reading } from '../source/reading.ts';
import { splitKey } from './manifest.ts';

const PLUGIN_MARKS = [MANIFEST, 'commands', 'skills', 'agents', 'hooks/hooks.json', '.mcp.json', 'SKILL.md'];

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
  const value = readJson(find(origin, top, MARKETPLACE), 'plugin')?.value;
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
function directoryIn(record: Json | undefined): string | undefined {
  const { source, path } = objectAt(record, 'source');
  if (source === 'file') return nonEmptyText(path)?.replace(/\.claude-plugin[\\/]marketplace\.json$/, '.');
  return source === 'directory' ? nonEmptyText(path) : undefined;
}

/** The folder that some settings declare for a marketplace, as the strongest of them writes it. */
export function declaredDirectory(settings: { value: JsonObject }[], name: string): string | undefined {
  return settings.map(({ value }) => directoryIn(objectAt(value, 'extraKnownMarketplaces', name))).findLast(Boolean);
}

/** Where a plugin lies, with what its marketplace declares for it. */
interface PluginLocation {
  folder: string;
  marketplaceRecord: JsonObject;
  /** The marketplace's folder. */
  marketplace?: string;
}

/** Which installations count: the user's, also this project's, or for `--plugin` any. */
type Installations = 'user' | 'local' | 'anywhere';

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
    this.#origin = personalOrigin(reading, 'user');
    this.#settings = settings;
    this.#marketplaceAt = marketplaceReader(this.#origin);
    this.file = find(this.#origin, reading.places.claudePlugins, 'installed_plugins.json');
    this.installed = readJson(this.file, 'plugin');
    this.#known =
      readJson(find(this.#origin, reading.places.claudePlugins, 'known_marketplaces.json'), 'plugin')?.value ?? {};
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

  recordOf(key: string, reach: Installations): JsonObject | undefined {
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

  locate(key: string, reach: Installations): PluginLocation | undefined {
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

  #directoryOf(marketplace: string, reach: Installations): string | undefined {
    const { home, project } = this.#origin.reading.places;
    const settings = this.#settings.filter(({ file }) => reach !== 'user' || file.scope === 'user');
    const path = directoryIn(objectAt(this.#known, marketplace)) ?? declaredDirectory(settings, marketplace);
    return path && resolve(project && reach !== 'user' ? project.root : home, path);
  }
}

export type NamedLocation = PluginLocation & { name: string };

/** `spec` is `NAME` or `NAME@MARKETPLACE`. */
export function locateByName(reading: Reading, spec: string): NamedLocation | undefined {
  const catalog = new Catalog(reading, []);
  const keys = spec.includes('@') ? [spec] : catalog.keysNamed(spec);
  if (keys.length > 1) throw new UserError(`Several plugins are named ${spec}.`, `Give one of ${keys.join(', ')}.`);
  const [key] = keys;
  const location = key === undefined ? undefined : catalog.locate(key, 'anywhere');
  return location && { ...location, name: splitKey(spec).name };
}

/** Undefined for what is no folder. It throws for a folder that is no plugin. */
export function locateFolder(origin: Origin, path: string): NamedLocation | undefined {
  const found = find(origin, path);
  if (found?.type !== 'folder') return undefined;
  const folder = found.real;
  const listed = foldersUp(folder)
    .flatMap((marketplace) =>
      (readMarketplace(origin, marketplace)?.plugins ?? []).map((plugin) => ({ ...plugin, marketplace })),
    )
    .find((plugin) => plugin.folder === folder);
  if (!listed && !PLUGIN_MARKS.some((mark) => find(origin, folder, mark))) {
    throw new UserError(
      `${path} holds no plugin.`,
      `Give the folder that has ${MANIFEST}, or commands, skills, agents or hooks.`,
    );
  }
  const manifestName = readJson(find(origin, folder, MANIFEST), 'plugin')?.value.name;
  const name = listed?.name ?? nonEmptyText(manifestName) ?? basename(folder).replace(/\s+/g, '-');
  return { folder, marketplaceRecord: listed?.marketplaceRecord ?? {}, marketplace: listed?.marketplace, name };
}
