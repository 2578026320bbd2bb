// A plugin's copy as it is stored in the output: where it lies, the files that describe it, and how it is read.
import { join, basename } from 'node:path';
import { sortedBy } from '../../base/collections.ts';
import { nonEmptyText, type JsonObject, textsOf } from '../../base/json.ts';
import { realDisk, memoryDisk } from '../../base/source-disk.ts';
import { ORIGINAL_FILE } from '../../model/added-plugins.ts';
import { MARKETPLACE_FOLDER } from '../../model/bundle.ts';
import type { Scope } from '../../model/layout.ts';
import { note } from '../../model/notes/index.ts';
import { foldersAbove } from '../../model/output.ts';
import type { Plugin, ScopeSetup, TreeFile } from '../../model/setup.ts';
import { readJson, copyOf, readTree } from '../source/files.ts';
import { setupOf, recordUnloaded, recordLost, namedSubject } from '../source/items.ts';
import { parseJsonObject } from '../source/json.ts';
import { NO_SOURCE_FOLDERS, find, Reading, type SourceFile } from '../source/reading.ts';
import { loadPlugin } from './load.ts';

/** In a copy: what the marketplace declared for the plugin. */
export const LISTING_FILE = '.claude-plugin/marketplace-entry.json';

/** In a copy made with `--plugin`. A project's copy that has one has passed the gate. */
export const RECORD_FILE = '.claude-plugin/copy.json';

/** Paths from the plugin's folder. */
interface CopyRecord {
  /** What a project's copy was given. It tells them from what the plugin writes later, and shows what a clone lacks. */
  files?: string[];
  /** What a project's copy lacks of the original. */
  leftOut?: string[];
  /** What a personal copy has, and no project's may get. */
  personal?: string[];
}

export function isCopyName(name: string): boolean {
  return /^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,99}$/u.test(name);
}

export function isNeverCopied(path: string): boolean {
  const isBundle = `/${path}`.endsWith(`/${MARKETPLACE_FOLDER}`);
  return isBundle || NO_SOURCE_FOLDERS.includes(path);
}

/** What a plugin writes into its own folder as it runs. */
export function isLog(path: string): boolean {
  return /\.log$|^logs(?:\/|$)/.test(path);
}

/** The folder of a scope's copy of one plugin, whether or not it exists. */
export function copyPlace(reading: Reading, scope: Scope, name: string, at?: string): SourceFile {
  const path = at ?? join(reading.copyFolders[scope], name);
  return { name, path, real: path, type: 'folder', scope, origin: { reading, disk: realDisk, scope, isCopy: true } };
}

export function textTreeFile(path: string, text: string): TreeFile {
  return { path, bytes: Buffer.from(`${text}\n`), isExecutable: false };
}

export function jsonTreeFile(path: string, value: CopyRecord | JsonObject): TreeFile {
  return textTreeFile(path, JSON.stringify(value, null, 2));
}

/** Undefined for a file that is missing or is not JSON, as after a merge. */
export function jsonAmong(files: (TreeFile | undefined)[], path: string): JsonObject | undefined {
  const file = files.find((one) => one?.path === path);
  const text = new TextDecoder().decode(file?.bytes).trim();
  const json = text === '' ? undefined : parseJsonObject(text, Infinity);
  return json && 'value' in json ? json.value : undefined;
}

export function recordIn(files: (TreeFile | undefined)[]): Required<CopyRecord> | undefined {
  const record = jsonAmong(files, RECORD_FILE);
  if (!record) return undefined;
  return { files: textsOf(record.files), leftOut: textsOf(record.leftOut), personal: textsOf(record.personal) };
}

export function originalOf(files: TreeFile[]): string | undefined {
  return nonEmptyText(jsonAmong(files, ORIGINAL_FILE)?.folder);
}

/** Records why, when it returns nothing. */
export function filesOfCopy(place: SourceFile): TreeFile[] | undefined {
  const { reading } = place.origin;
  const subject = namedSubject('plugin', place.name);
  const folder = find(place.origin, place.path);
  // The home may be reached through a link. A link that came with a clone could lead to somebody's own files.
  const repository = place.scope === 'project' && reading.inProject?.repository;
  if (folder?.type !== 'folder' || (repository && folder.real !== folder.path)) {
    const command = `cc2codex apply ${place.scope === 'user' ? '--scope user ' : ''}--plugin ${place.name}`;
    return recordUnloaded(place, subject, note('plugin-copy-missing', undefined, command), true);
  }
  const disk = {
    ...(repository ? repository.committedDisk : realDisk),
    list: (inner: SourceFile) => realDisk.list(inner).filter(({ path, real }) => !repository || path === real),
  };
  const record = repository && recordIn([storedFile(place, RECORD_FILE)]);
  const listed = new Set(record ? [RECORD_FILE, ...record.files].flatMap((path) => [path, ...foldersAbove(path)]) : []);
  // What the plugin has written there since, and git ignores, is no part of it.
  const isLater = (path: string): boolean =>
    !!record && !listed.has(path) && (isLog(path) || !repository.has(join(place.path, path)));
  const top = { ...folder, origin: { ...folder.origin, disk } };
  const tree = readTree(top, (path) => isNeverCopied(path) || isLater(path));
  if ('cause' in tree) return recordLost(place, subject, tree);
  if (tree.unreadable.length === 0) return tree.files;
  return recordLost(place, subject, { cause: tree.unreadable.join(', ') }, 'source-unreadable');
}

/** What a personal copy has beyond the project's. */
export function storedPersonalFiles(place: SourceFile): TreeFile[] {
  return (recordIn([storedFile(place, RECORD_FILE)])?.personal ?? []).flatMap((path) => storedFile(place, path) ?? []);
}

function storedFile({ origin, path: folder }: SourceFile, path: string): TreeFile | undefined {
  return copyOf(find(origin, folder, path), path);
}

/** Adds the plugin that these files make, as if they lay at `place` already. Undefined if Claude would not load it. */
export function loadCopy(place: SourceFile, given: TreeFile[]): Plugin | undefined {
  const recorded = new Set(recordIn(given)?.personal);
  const marked = given.map((file) => (recorded.has(file.path) ? { ...file, isPrivate: true } : file));
  const files = sortedBy(marked, ({ path }) => path);
  const folder = { ...place, origin: { ...place.origin, disk: memoryDisk(place.path, files) } };
  const listingFile = find(folder.origin, folder.path, LISTING_FILE);
  const marketplaceRecord = readJson(listingFile, namedSubject('plugin', place.name))?.value;
  if (listingFile && !marketplaceRecord) return undefined;
  const plugin = loadPlugin({ folder, name: place.name, marketplaceRecord, files, original: originalOf(files) });
  // A plugin's skills run from its copy, so their own folders, which git may see, do without its personal files.
  const personal = new Set(files.flatMap(({ bytes, isPrivate }) => (isPrivate ? [bytes] : [])));
  for (const skill of setupOf(place).skills) skill.files = skill.files.filter(({ bytes }) => !personal.has(bytes));
  return plugin;
}

/** The plugin's items in local scope, apart from all else that is read. */
export function loadedApart({ places }: Reading, path: string, files: TreeFile[]): ScopeSetup {
  const reading = new Reading(places, ['local']);
  loadCopy(copyPlace(reading, 'local', basename(path), path), files);
  return reading.setup.local;
}
