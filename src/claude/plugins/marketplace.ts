import { resolve } from 'node:path';
import { isWithin } from '../../base/paths.ts';
import { isJsonObject, listOf, nonEmptyText, objectAt, type Json, type JsonObject } from '../../base/json.ts';
import { readJson } from '../source/files.ts';
import { find, type Origin } from '../source/origin.ts';
import { subjectByPath } from '../source/walk.ts';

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
