// Finds where a plugin lies: among those that are installed, or in a marketplace.
import { basename, resolve, isAbsolute, join } from 'node:path';
import { findGitRoot, gitRootUnlessHome } from '../../base/checkout.ts';
import { applying, cached } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { commitOf } from '../../base/git.ts';
import { isJsonObject, listOf, nonEmptyText, objectAt, type Json, type JsonObject, pairsOf } from '../../base/json.ts';
import { foldersUp, isWithin } from '../../base/paths.ts';
import type { PluginLocation, PluginOrigin } from '../../model/added-plugins.ts';
import { CLAUDE_MANIFEST, CLAUDE_MARKETPLACE } from '../../model/bundle.ts';
import type { Scope } from '../../model/layout.ts';
import type { SettingsFile } from '../parts/settings.ts';
import { type JsonSource, readJson } from '../source/files.ts';
import { mainRootOf, find, type Origin, type Reading } from '../source/reading.ts';

const PLUGIN_MARKS = [CLAUDE_MANIFEST, 'commands', 'skills', 'agents', 'hooks/hooks.json', '.mcp.json', 'SKILL.md'];

/** One plugin of a marketplace. It has a folder only if it lies within the marketplace. */
export type OfferedPlugin = Partial<PluginLocation> & Pick<PluginLocation, 'marketplaceRecord'>;

export interface Marketplace {
  name?: string;
  plugins: OfferedPlugin[];
}

export function readMarketplace(origin: Origin, top: string): Marketplace | undefined {
  const value = readJson(find(origin, top, CLAUDE_MARKETPLACE), 'plugin')?.value;
  if (!value) return undefined;
  const pluginRoot = nonEmptyText(objectAt(value, 'metadata').pluginRoot) ?? '.';
  const offered = (marketplaceRecord: JsonObject): OfferedPlugin => {
    const source = nonEmptyText(marketplaceRecord.source);
    const path = source && resolve(top, source.startsWith('./') ? '.' : pluginRoot, source);
    const folder = path && isWithin(path, top) ? path : undefined;
    return { name: nonEmptyText(marketplaceRecord.name), folder, marketplaceRecord, marketplace: top };
  };
  return { name: nonEmptyText(value.name), plugins: listOf(value.plugins).filter(isJsonObject).map(offered) };
}

/** The `path` of a marketplace that is a folder on disk, from its record in settings or `known_marketplaces.json`. */
function directoryIn(record: Json | undefined): string | undefined {
  const { source, path } = objectAt(record, 'source');
  if (source === 'file') return nonEmptyText(path)?.replace(/\.claude-plugin[\\/]marketplace\.json$/, '.');
  return source === 'directory' ? nonEmptyText(path) : undefined;
}

/** The folder that some settings declare for a marketplace, as the strongest of them writes it. */
export function declaredDirectory(settings: { value: JsonObject }[], name: string): string | undefined {
  return settings
    .map(({ value }) => directoryIn(objectAt(value.extraKnownMarketplaces ?? value.additionalMarketplaces, name)))
    .findLast(Boolean);
}

/** Which installations count: the user's, also this project's, or for `--plugin` any. */
type Installations = Scope | 'anywhere';

/** What one person has installed. The cache is never searched: it keeps plugins that were removed. */
export class Catalog {
  /** `installed_plugins.json`. */
  readonly installed: JsonSource | undefined;
  /** That file is there, and cannot be read. */
  readonly isBroken: boolean;
  readonly #reading: Reading;
  readonly #known: JsonObject;
  readonly #settings: SettingsFile[];
  readonly #marketplaces = new Map<string, Marketplace | undefined>();

  constructor(reading: Reading, settings: SettingsFile[]) {
    const { user, places } = reading;
    this.#reading = reading;
    this.#settings = settings;
    const file = find(user, places.claudePlugins, 'installed_plugins.json');
    this.installed = readJson(file, 'plugin');
    this.isBroken = file !== undefined && !this.installed;
    this.#known = readJson(find(user, places.claudePlugins, 'known_marketplaces.json'), 'plugin')?.value ?? {};
  }

  keys(): string[] {
    return pairsOf(this.installed?.value.plugins).map(([key]) => key);
  }

  /** `spec` is `NAME@MARKETPLACE`, or the name of a plugin that is installed or else came with a known marketplace. */
  locateNamed(spec: string): PluginLocation | undefined {
    if (spec.includes('@')) return this.locate(spec, 'anywhere');
    const installed = this.keys().filter((key) => splitKey(key).name === spec);
    const offered = Object.keys(this.#known).map((marketplace) => `${spec}@${marketplace}`);
    const keys = installed.length > 0 ? installed : offered.filter((key) => this.locate(key, 'anywhere'));
    if (keys.length > 1) throw new UserError(`Several plugins are named ${spec}.`, `Give one of ${keys.join(', ')}.`);
    return keys[0] === undefined ? undefined : this.locate(keys[0], 'anywhere');
  }

  recordOf(key: string, reach: Installations): JsonObject | undefined {
    const { project } = this.#reading.places;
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
    return join(this.#reading.places.claudePlugins, 'cache', marketplace, name);
  }

  locate(key: string, reach: Installations): PluginLocation | undefined {
    const { name, marketplace: marketplaceName } = splitKey(key);
    const directory = this.#directoryOf(marketplaceName, reach);
    const marketplace = directory ?? nonEmptyText(objectAt(this.#known, marketplaceName).installLocation);
    const { user } = this.#reading;
    const offers = marketplace
      ? cached(this.#marketplaces, marketplace, () => readMarketplace(user, marketplace))
      : undefined;
    const listed = offers?.plugins.find((plugin) => plugin.name === name);
    // Claude runs such a plugin from the marketplace's folder, installed or not.
    if (directory && listed?.folder) return { ...listed, name, folder: listed.folder };

    const record = this.recordOf(key, reach);
    if (!record && reach !== 'anywhere') return undefined;
    const inCache = record && join(this.cacheOf(key), nonEmptyText(record.version) ?? 'unknown');
    const candidates = applying(nonEmptyText(record?.installPath), inCache, listed?.folder);
    const folder = candidates.find((path) => isAbsolute(path) && find(user, path));
    const marketplaceRecord = listed?.marketplaceRecord ?? objectAt(record, 'entryDeclarations');
    return folder ? { name, folder: resolve(folder), marketplaceRecord, marketplace } : undefined;
  }

  #directoryOf(marketplace: string, reach: Installations): string | undefined {
    const { home, project } = this.#reading.places;
    const settings = this.#settings.filter(({ file }) => reach !== 'user' || file.scope === 'user');
    const path = directoryIn(objectAt(this.#known, marketplace)) ?? declaredDirectory(settings, marketplace);
    return path && resolve(project && reach !== 'user' ? project.root : home, path);
  }
}

/** Undefined for what is no folder. It throws for a folder that is no plugin. */
export function locateFolder(origin: Origin, path: string): PluginLocation | undefined {
  const found = find(origin, path);
  if (found?.type !== 'folder') return undefined;
  const folder = found.real;
  const listed = foldersUp(folder)
    .flatMap((above) => readMarketplace(origin, above)?.plugins ?? [])
    .find((plugin) => plugin.folder === folder);
  if (!listed && !PLUGIN_MARKS.some((mark) => find(origin, folder, mark))) {
    throw new UserError(
      `${path} holds no plugin.`,
      `Give the folder that has ${CLAUDE_MANIFEST}, or commands, skills, agents or hooks.`,
    );
  }
  const manifestName = readJson(find(origin, folder, CLAUDE_MANIFEST), 'plugin')?.value.name;
  const name = listed?.name ?? nonEmptyText(manifestName) ?? basename(folder).replace(/\s+/g, '-');
  return { marketplaceRecord: {}, ...listed, folder, name };
}

/** What a folder offers: the plugin that it is, and the others that its marketplace lists. It throws if that is nothing. */
export function offeredIn(
  origin: Origin,
  root: string,
): { name?: string; own?: PluginLocation; others: OfferedPlugin[] } {
  const marketplace = readMarketplace(origin, root);
  if (!marketplace && find(origin, root, CLAUDE_MARKETPLACE)) {
    const { source, notes } = origin.reading.setup.user.unloaded.at(-1) ?? {};
    throw new UserError(`${CLAUDE_MARKETPLACE}:${source?.line ?? 1}: ${notes?.[0]?.detail ?? 'it cannot be read'}`);
  }
  const listed = marketplace?.plugins ?? [];
  // A plugin's repository may list that plugin by its URL.
  const isOwnListed = listed.some(({ folder }) => folder === root);
  const own =
    !marketplace || (!isOwnListed && find(origin, root, CLAUDE_MANIFEST)) ? locateFolder(origin, root) : undefined;
  return { name: marketplace?.name, own, others: listed.filter(({ name }) => name !== own?.name) };
}

export function folderOrigin({ reading }: Origin, folder: string): PluginOrigin {
  const gitRoot = gitRootUnlessHome(findGitRoot(folder), reading.places.home);
  return { source: folder, commit: gitRoot && commitOf(gitRoot, 'HEAD') };
}

export function splitKey(key: string): { name: string; marketplace: string } {
  const at = key.lastIndexOf('@');
  return at > 0 ? { name: key.slice(0, at), marketplace: key.slice(at + 1) } : { name: key, marketplace: '' };
}
