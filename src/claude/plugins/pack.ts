import { basename, resolve } from 'node:path';
import { linkTarget } from '../../host/links.ts';
import { findGitRoot } from '../../host/places.ts';
import { realDisk } from '../../host/source-disk.ts';
import { ancestorsOf, isWithin, relativePath } from '../../host/source-paths.ts';
import { Repository } from '../../host/source-repository.ts';
import { MARKETPLACE_FOLDER } from '../../model/bundle.ts';
import { UserError } from '../../model/errors.ts';
import { nonEmptyText } from '../../model/json.ts';
import { SCOPES } from '../../model/scope.ts';
import type { TreeFile } from '../../model/setup.ts';
import { contentOf, listingOf, readJson } from '../source/files.ts';
import { LIMITS } from '../source/limits.ts';
import { find, personalOrigin, type Origin, type SourceFile } from '../source/origin.ts';
import { startReading, type Reading } from '../source/reading.ts';
import { LITTER, readTree } from '../source/tree.ts';
import { subjectByPath } from '../source/walk.ts';
import { Catalog, type PluginLocation } from './catalog.ts';
import { MANIFEST, declaredParts } from './manifest.ts';
import { readMarketplace } from './marketplace.ts';
import { splitKey } from './switches.ts';

/** In a copy: what the marketplace declared for the plugin. */
export const LISTING_FILE = '.claude-plugin/marketplace-entry.json';

const LICENCE = /^(?:licen[cs]e|copying|notice)(?:[.-].*)?$/i;
const PERSONAL_NAMES = ['.env', '.env.local', 'settings.local.json', 'CLAUDE.local.md'];
const PLUGIN_MARKS = [MANIFEST, 'commands', 'skills', 'agents', 'hooks/hooks.json', '.mcp.json', 'SKILL.md'];
/** A project that ignores `dist` or `bin` must still commit the plugin's. */
const GITIGNORE = ['# Written by cc2codex: commit the whole plugin.', '!*', ...LITTER, ...PERSONAL_NAMES];

export function isCopyName(name: string): boolean {
  return /^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,99}$/u.test(name);
}

export function isNeverCopied(path: string, { generated }: Reading): boolean {
  const isBundle = `/${path}`.endsWith(`/${MARKETPLACE_FOLDER}`);
  return (
    isBundle || PERSONAL_NAMES.includes(basename(path)) || [...generated.folders, '.claude/worktrees'].includes(path)
  );
}

export interface Packed {
  name: string;
  /** Where the original lies, with links resolved. */
  folder: string;
  fingerprints: Map<string, string>;
  files: TreeFile[];
  /** The links that it lacks, since its repository does not hold their targets. */
  lostLinks: string[];
}

/** The copy that `--plugin NAME|DIR` makes. Undefined when there is no such plugin or folder. */
export function packPlugin(outer: Reading, spec: string): Packed | undefined {
  // A reading of its own, so that nothing else from the home reaches the project's items.
  const reading = startReading(outer, SCOPES);
  const named = /[\\/]|^\./.test(spec) ? undefined : byName(reading, spec);
  const location = named ?? byFolder(personalOrigin(reading, 'user'), resolve(spec));
  return location && packLocation(outer, location);
}

export function packLocation(outer: Reading, location: Named): Packed | undefined {
  const reading = startReading(outer, SCOPES);
  const origin = personalOrigin(reading, 'user');
  const folder = find(origin, location.folder);
  if (folder?.type !== 'folder') return undefined;

  const top = committedView(reading, folder, location.marketplace);
  const tree = readTree(
    top,
    (path) => isNeverCopied(path, reading) || basename(path) === '.gitignore' || path === LISTING_FILE,
  );
  if ('cause' in tree) throw new UserError(`${location.folder} cannot be copied: ${tree.cause}.`);
  if (tree.unreadable.length > 0) {
    throw new UserError(`${location.folder} cannot be copied whole: ${tree.unreadable.join(', ')}.`);
  }
  const parts = declaredParts(location.marketplaceRecord);
  const extras = Object.keys(parts).length > 0 ? [textFile(LISTING_FILE, JSON.stringify(parts, null, 2))] : [];
  const hasLicence = tree.files.some(({ path }) => LICENCE.test(path));
  if (!hasLicence) extras.push(...licenceAround(origin, folder, location.marketplace));
  return {
    name: location.name,
    folder: folder.real,
    fingerprints: reading.fingerprints.project,
    files: [...tree.files, ...extras, textFile('.gitignore', GITIGNORE.join('\n'))],
    lostLinks: tree.personal
      .filter(({ path }) => linkTarget(path) !== undefined && top.origin.repository?.has(path))
      .map(({ path }) => relativePath(top.path, path)),
  };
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
  const listed = ancestorsOf(folder)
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

/** The plugin without what its own repository ignores, and without links that lead out of that. */
function committedView(reading: Reading, { real }: SourceFile, marketplace: string | undefined): SourceFile {
  const gitRoot = findGitRoot(real);
  const around = gitRoot === undefined ? undefined : new Repository(gitRoot);
  const top = marketplace !== undefined && isWithin(real, marketplace) ? marketplace : real;
  const repository = around?.has(real) ? around : new Repository(top);
  const origin: Origin = { reading, disk: realDisk, scope: 'project', repository };
  return { name: basename(real), path: real, real, type: 'folder', scope: 'project', origin };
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
