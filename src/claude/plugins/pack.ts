// Packs a plugin for a copy: the files that pass the gate, and those that stay out.
import { basename, dirname, join, resolve } from 'node:path';
import { findGitRoot, gitRootUnlessHome } from '../../base/checkout.ts';
import { applying, sortedBy } from '../../base/collections.ts';
import { realPathOf } from '../../base/disk.ts';
import { UserError } from '../../base/errors.ts';
import { literalPattern } from '../../base/ignore-rules.ts';
import { isWithin, relativePath } from '../../base/paths.ts';
import { repositoryOf, Repository } from '../../base/repository.ts';
import { ORIGINAL_FILE, type PluginLocation } from '../../model/added-plugins.ts';
import { isClaudeFile } from '../../model/ejection.ts';
import type { KeptOut } from '../../model/kept-out.ts';
import { layoutOf } from '../../model/layout.ts';
import { absolutePathOf, type Places } from '../../model/places.ts';
import type { Plugin, TreeFile } from '../../model/setup.ts';
import { pluginFolderName } from '../../model/table/parts.ts';
import { objectionToContent } from '../source/credentials.ts';
import { copyOf, readTree, childrenOf } from '../source/files.ts';
import { find, type Origin, type SourceFile, Reading } from '../source/reading.ts';
import { Catalog, folderOrigin, locateFolder } from './catalog.ts';
import { PERSONAL_NAMES, ignoreFileText, type SharedPlace } from './ignore-file.ts';
import { declaredParts } from './load.ts';
import {
  RECORD_FILE,
  recordIn,
  textTreeFile,
  isLog,
  LISTING_FILE,
  isNeverCopied,
  jsonTreeFile,
} from './stored-copy.ts';

const LICENCE = /^(?:licen[cs]e|copying|notice)(?:[.-].*)?$/i;
/** A copy gets its own. */
const OF_A_COPY = [LISTING_FILE, RECORD_FILE, ORIGINAL_FILE];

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
export type IsSearched = (folder: string) => boolean;

/** The plugin that `--plugin NAME|DIR` means. Undefined when there is no such plugin or folder. */
export function locatePlugin(places: Places, spec: string): PluginLocation | undefined {
  const { user } = new Reading(places);
  const named = locateInClaude(places, spec);
  const inFolder = named ? undefined : locateFolder(user, resolve(spec));
  return inFolder ? { ...inFolder, origin: folderOrigin(user, inFolder.folder) } : named;
}

/** It has a reading of its own, so that the search adds nothing to the items or the limits of the setup. */
export function locateInClaude(places: Places, spec: string): PluginLocation | undefined {
  return /[\\/]|^\./.test(spec) ? undefined : new Catalog(new Reading(places), []).locateNamed(spec);
}

export function packLocation(places: Places, location: PluginLocation, isSearched: IsSearched): Packed | undefined {
  const reading = new Reading(places);
  const origin = reading.user;
  const folder = find(origin, location.folder);
  if (folder?.type !== 'folder') return undefined;

  const { top, from } = committedView(reading, folder, location.marketplace);
  const tree = readTree(top, isNeverCopied);
  if ('cause' in tree) throw new UserError(`${location.folder} cannot be copied: ${tree.cause}.`);
  if (tree.unreadable.length > 0) {
    throw new UserError(`${location.folder} cannot be copied whole: ${tree.unreadable.join(', ')}.`);
  }
  const inner = tree.files.filter(({ path }) => basename(path) === '.gitignore');
  const own = tree.files.filter((file) => !inner.includes(file) && !OF_A_COPY.includes(file.path));
  const parts = declaredParts(location.marketplaceRecord);
  const extras = Object.keys(parts).length > 0 ? [jsonTreeFile(LISTING_FILE, parts)] : [];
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
      return found ? copiesOf(found, path) : extras.filter((extra) => extra.path === path);
    },
  };
}

/** A stored copy that has no record has not passed the gate yet, and may hold the logs that it wrote there. */
export function packUngated({ name, path: folder }: SourceFile, stored: TreeFile[]): Packed {
  const [ignoreFile] = stored.filter(({ path }) => path === '.gitignore');
  const all = stored.filter(({ path }) => path !== '.gitignore' && path !== RECORD_FILE);
  const keptOut = all.flatMap(({ path, bytes }): KeptOut[] => {
    const objection = isLog(path) ? { reason: 'personal' as const } : objectionToContent(path, bytes);
    return objection ? [{ path, ...objection }] : [];
  });
  // What the plugin wrote there itself is not ours to delete, so it stays, out of git's sight.
  const rules = [
    new TextDecoder().decode(ignoreFile?.bytes),
    ...keptOut.map(({ path }) => (isLog(path) ? '*.log\n/logs/' : `/${literalPattern(path)}`)),
  ];
  return {
    name,
    folder,
    sourcePaths: new Set(),
    files: all.filter(({ path }) => !keptOut.some((one) => one.path === path)),
    keptOut,
    ignoreFiles: [{ folder, text: rules.join('\n') }],
    read: ({ path }) => all.filter((file) => file.path === path),
  };
}

/** `place` is absent for a personal copy. */
export function withIgnoreFile(packed: Packed, place?: SharedPlace): TreeFile[] {
  const paths = [...packed.files.map(({ path }) => path), ...OF_A_COPY.slice(1)];
  return [...packed.files, textTreeFile('.gitignore', ignoreFileText(packed, paths, place))];
}

/**
 * For `eject`: a project's plugin that runs from Claude's folder, with the files for a copy. It stays as it is where
 * the gate keeps a file out or a link would become a file, since the copy might then not work.
 */
export function withOwnCopy(plugin: Plugin, places: Places): Plugin {
  const { project } = places;
  if (plugin.files || !project || !isClaudeFile(plugin.folder)) return plugin;
  const folder = absolutePathOf(plugin.folder, places);
  const packed = packLocation(places, { name: plugin.name, folder, marketplaceRecord: {} }, () => false);
  const hasLink = packed?.files.some(({ path }) => realPathOf(join(folder, path)) !== join(folder, path));
  if (!packed || packed.keptOut.length > 0 || hasLink) return plugin;
  const copy = absolutePathOf(`${layoutOf('project').plugins}/${pluginFolderName(plugin.name)}`, places);
  return { ...plugin, files: withIgnoreFile(packed, { repository: repositoryOf(project), folder: copy }) };
}

function copiesOf(found: SourceFile, path: string): TreeFile[] {
  if (found.type !== 'folder') return applying(copyOf(found, path));
  const tree = readTree(found);
  return 'cause' in tree ? [] : tree.files.map((file) => ({ ...file, path: `${path}/${file.path}` }));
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
  const within = gitRootUnlessHome(from.top, reading.places.home) ?? own;
  const origin: Origin = { reading, disk: from.committedDisk, scope: 'project', repository: from, within };
  return { top: { name: basename(real), path: real, real, type: 'folder', scope: 'project', origin }, from };
}

/** A plugin in a collection often has only the collection's licence. */
function licenceAround(origin: Origin, { real }: SourceFile, marketplace: string | undefined): TreeFile[] {
  const { home, claudePlugins } = origin.reading.places;
  const top = marketplace ?? (isWithin(real, claudePlugins) ? undefined : findGitRoot(real));
  const folder = top === undefined || top === home ? undefined : find(origin, top);
  if (!folder) return [];
  const isLicence = (file: SourceFile): boolean => LICENCE.test(file.name) && isWithin(file.real, folder.real);
  return childrenOf(folder)
    .filter(isLicence)
    .flatMap((file) => copyOf(file, file.name) ?? []);
}
