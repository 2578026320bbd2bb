import { basename, dirname, join, resolve } from 'node:path';
import { findGitRoot } from '../../base/checkout.ts';
import { sortedBy } from '../../base/collections.ts';
import { objectionToContent } from '../../base/copy-gate.ts';
import { UserError } from '../../base/errors.ts';
import { nonEmptyText } from '../../base/json.ts';
import { foldersUp, isWithin, relativePath } from '../../base/paths.ts';
import { Repository } from '../../base/repository.ts';
import { MARKETPLACE_FOLDER } from '../../model/bundle.ts';
import type { KeptOut } from '../../model/kept-out.ts';
import { ORIGINAL_FILE } from '../../model/plugin-original.ts';
import { SCOPES } from '../../model/scope.ts';
import type { TreeFile } from '../../model/setup.ts';
import { contentOf, listingOf, readJson } from '../source/files.ts';
import { readTree, subjectByPath } from '../source/folders.ts';
import { LIMITS } from '../source/limits.ts';
import { find, personalOrigin, type Origin, type SourceFile, startReading, type Reading } from '../source/reading.ts';
import { Catalog, type PluginLocation, readMarketplace } from './catalog.ts';
import { PERSONAL_NAMES, ignoreFileText, type SharedPlace } from './ignore-file.ts';
import { splitKey, MANIFEST, declaredParts } from './manifest.ts';
import { RECORD_FILE, recordIn } from './stored-copy.ts';

/** In a copy: what the marketplace declared for the plugin. */
export const LISTING_FILE = '.claude-plugin/marketplace-entry.json';

const LICENCE = /^(?:licen[cs]e|copying|notice)(?:[.-].*)?$/i;
const PLUGIN_MARKS = [MANIFEST, 'commands', 'skills', 'agents', 'hooks/hooks.json', '.mcp.json', 'SKILL.md'];
/** A copy gets its own. */
const OF_A_COPY = [LISTING_FILE, RECORD_FILE, ORIGINAL_FILE];

export function isCopyName(name: string): boolean {
  return /^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,99}$/u.test(name);
}

export function isNeverCopied(path: string, { generated }: Reading): boolean {
  const isBundle = `/${path}`.endsWith(`/${MARKETPLACE_FOLDER}`);
  return isBundle || [...generated.folders, '.claude/worktrees'].includes(path);
}

export interface Packed {
  name: string;
  /** Where the original lies, with links resolved. */
  folder: string;
  sourcePaths: Set<string>;
  /** What has passed the gate. */
  files: TreeFile[];
  keptOut: KeptOut[];
  /** Those in the plugin and above it, outermost first. */
  ignoreFiles: { folder: string; text: string }[];
  /** The files of something that is kept out, as they are on disk. None when they cannot all be read. */
  read: (keptOut: KeptOut) => TreeFile[];
}

/** Whether the files of the plugin in this folder are to be searched for credentials. */
type IsSearched = (folder: string) => boolean;

/** The copy that `--plugin NAME|DIR` makes. Undefined when there is no such plugin or folder. */
export function packPlugin(outer: Reading, spec: string, isSearched: IsSearched): Packed | undefined {
  // A reading of its own, so that nothing else from the home reaches the project's items.
  const reading = startReading(outer, SCOPES);
  const named = /[\\/]|^\./.test(spec) ? undefined : byName(reading, spec);
  const location = named ?? byFolder(personalOrigin(reading, 'user'), resolve(spec));
  return location && packLocation(outer, location, isSearched);
}

export function packLocation(outer: Reading, location: Named, isSearched: IsSearched): Packed | undefined {
  const reading = startReading(outer, SCOPES);
  const origin = personalOrigin(reading, 'user');
  const folder = find(origin, location.folder);
  if (folder?.type !== 'folder') return undefined;

  const { top, from } = committedView(reading, folder, location.marketplace);
  const tree = readTree(top, (path) => isNeverCopied(path, reading));
  if ('cause' in tree) throw new UserError(`${location.folder} cannot be copied: ${tree.cause}.`);
  if (tree.unreadable.length > 0) {
    throw new UserError(`${location.folder} cannot be copied whole: ${tree.unreadable.join(', ')}.`);
  }
  const inner = tree.files.filter(({ path }) => basename(path) === '.gitignore');
  const own = tree.files.filter((file) => !inner.includes(file) && !OF_A_COPY.includes(file.path));
  const parts = declaredParts(location.marketplaceRecord);
  const extras = Object.keys(parts).length > 0 ? [textFile(LISTING_FILE, JSON.stringify(parts, null, 2))] : [];
  const hasLicence = own.some(({ path }) => LICENCE.test(path));
  if (!hasLicence) extras.push(...licenceAround(origin, folder, location.marketplace));

  const keptOut = tree.personal.flatMap(({ path, objection }): KeptOut[] =>
    objection ? [{ path: relativePath(top.path, path), ...objection }] : [],
  );
  const recorded = new Set(recordIn(tree.files)?.personal);
  const searches = isSearched(folder.real);
  const files = [...own, ...extras].filter(({ path, bytes }) => {
    const absolute = join(top.path, path);
    const isPersonal = recorded.has(path) || (PERSONAL_NAMES.includes(basename(path)) && !from.isTracked(absolute));
    const objection =
      (searches ? objectionToContent(path, bytes) : undefined) ??
      (isPersonal ? { reason: 'personal' as const } : undefined);
    if (objection) keptOut.push({ path, ...objection });
    return !objection;
  });
  return {
    name: location.name,
    folder: folder.real,
    sourcePaths: reading.sourcePaths.project,
    files,
    keptOut: sortedBy(keptOut, ({ path }) => path),
    ignoreFiles: [
      ...from.ignoreFilesOver(dirname(top.path)),
      ...inner.map(({ path, bytes }) => ({
        folder: dirname(join(top.path, path)),
        text: Buffer.from(bytes).toString(),
      })),
    ],
    read: ({ path }) => {
      const found = find(origin, top.path, path);
      return found ? filesAt(found, path) : extras.filter((extra) => extra.path === path);
    },
  };
}

/** `place` is absent for a personal copy. */
export function withIgnoreFile(packed: Packed, place?: SharedPlace): TreeFile[] {
  const paths = [...packed.files.map(({ path }) => path), ...OF_A_COPY.slice(1)];
  return [...packed.files, textFile('.gitignore', ignoreFileText(packed, paths, place))];
}

function filesAt(found: SourceFile, path: string): TreeFile[] {
  const read = found.type === 'folder' ? readTree(found, () => false) : contentOf(found, LIMITS.treeBytes);
  if ('cause' in read) return [];
  return 'files' in read ? read.files.map((file) => ({ ...file, path: `${path}/${file.path}` })) : [{ path, ...read }];
}

type Named = PluginLocation & { name: string };

function byName(reading: Reading, spec: string): Named | undefined {
  const catalog = new Catalog(reading, []);
  const keys = spec.includes('@') ? [spec] : catalog.keysNamed(spec);
  if (keys.length > 1) throw new UserError(`Several plugins are named ${spec}.`, `Give one of ${keys.join(', ')}.`);
  const [key] = keys;
  const location = key === undefined ? undefined : catalog.locate(key, 'anywhere');
  return location && { ...location, name: splitKey(spec).name };
}

export function byFolder(origin: Origin, path: string): Named | undefined {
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
  const manifest = find(origin, folder, MANIFEST);
  const manifestName = manifest && readJson(manifest, subjectByPath('plugin', manifest))?.value.name;
  const name = listed?.name ?? nonEmptyText(manifestName) ?? basename(folder).replace(/\s+/g, '-');
  return { folder, marketplaceRecord: listed?.marketplaceRecord ?? {}, marketplace: listed?.marketplace, name };
}

/** The plugin as its own repository would commit it. */
function committedView(
  reading: Reading,
  { real }: SourceFile,
  marketplace: string | undefined,
): { top: SourceFile; from: Repository } {
  const gitRoot = findGitRoot(real);
  const around = gitRoot === undefined ? undefined : new Repository(gitRoot);
  const own = marketplace !== undefined && isWithin(real, marketplace) ? marketplace : real;
  const from = around?.has(real) ? around : new Repository(own);
  // A home that is a repository holds far more than belongs to the plugin.
  const within = isWithin(reading.places.home, from.top) ? own : from.top;
  const origin: Origin = { reading, disk: from.committedDisk, scope: 'project', repository: from, within };
  return { top: { name: basename(real), path: real, real, type: 'folder', scope: 'project', origin }, from };
}

/** A plugin in a collection often has only the collection's licence. */
function licenceAround(origin: Origin, { real }: SourceFile, marketplace: string | undefined): TreeFile[] {
  const { home, claudePlugins } = origin.reading.places;
  const top = marketplace ?? (isWithin(real, claudePlugins) ? undefined : findGitRoot(real));
  const folder = top === undefined || top === home ? undefined : find(origin, top);
  const listing = folder ? listingOf(folder) : [];
  return ('cause' in listing ? [] : listing).flatMap((file) => {
    const isLicence = LICENCE.test(file.name) && folder && isWithin(file.real, folder.real);
    const content = isLicence ? contentOf(file, LIMITS.textFileBytes) : undefined;
    return content && 'bytes' in content ? [{ path: file.name, ...content }] : [];
  });
}

export function textFile(path: string, text: string): TreeFile {
  return { path, bytes: Buffer.from(`${text}\n`), isExecutable: false };
}
