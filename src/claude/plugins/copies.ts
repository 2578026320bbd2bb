import { basename, join } from 'node:path';
import { realDisk } from '../../host/source-disk.ts';
import { compareText, sortedBy, unique } from '../../model/collections.ts';
import { UserError } from '../../model/errors.ts';
import { note } from '../../model/notes/index.ts';
import type { Scope } from '../../model/scope.ts';
import type { TreeFile } from '../../model/setup.ts';
import { readJson } from '../source/files.ts';
import { recordLost, recordUnloaded, setupOf } from '../source/items.ts';
import { displayPath, find, type SourceFile } from '../source/origin.ts';
import type { Reading } from '../source/reading.ts';
import { memoryDisk, readTree } from '../source/tree.ts';
import { loadPlugin } from './load.ts';
import { renewed, withOriginal } from './originals.ts';
import { LISTING_FILE, isCopyName, isNeverCopied, packPlugin } from './pack.ts';

/** One scope's copies. */
export interface CopiesWanted {
  /** The names of those that `--plugin` has made. */
  plugins: string[];
  /** Each `NAME` or `DIR` given with `--plugin` in this run. */
  refresh: string[];
}

/** Reads the copies that lie in `folder`, the freshly named ones from their origin. Returns all their names. */
export function readCopiedPlugins(
  reading: Reading,
  { scope, folder }: { scope: Scope; folder: string },
  { plugins, refresh }: CopiesWanted,
): string[] {
  const fresh = new Map<string, TreeFile[]>();
  for (const spec of refresh) {
    const packed = packPlugin(reading, spec);
    if (packed) fresh.set(packed.name, scope === 'project' ? withOriginal(reading, packed) : packed.files);
    else if (!plugins.includes(spec)) {
      throw new UserError(
        `--plugin ${spec} is neither an installed plugin nor a folder.`,
        'Install it in Claude Code, or give the path of its folder. `cc2codex inspect plugins` lists the installed ones.',
      );
    }
  }
  const names = unique([...plugins, ...fresh.keys()]).sort(compareText);
  for (const name of names) {
    if (!isCopyName(name)) {
      throw new UserError(`"${name}" cannot be the name of a copied plugin.`, 'Use letters, digits, ".", "_" and "-".');
    }
    const place = copyAt(reading, scope, join(folder, name));
    const files = fresh.get(name) ?? filesOfCopy(place);
    if (files) loadCopy(place, scope === 'project' && !fresh.has(name) ? renewed(reading, name, files) : files);
    if (fresh.has(name)) requireLoaded(place);
  }
  return names;
}

export function copyAt(reading: Reading, scope: Scope, path: string): SourceFile {
  return {
    name: basename(path),
    path,
    real: path,
    type: 'folder',
    scope,
    origin: { reading, disk: realDisk, scope, isCopy: true },
  };
}

/** Otherwise the options file would name a copy that is never written. */
function requireLoaded(place: SourceFile): void {
  const { plugins, unloaded } = setupOf(place);
  if (plugins.some(({ folder }) => folder === displayPath(place))) return;
  const { source, notes } = unloaded.at(-1) ?? {};
  const where = [source?.path.slice(displayPath(place).length + 1), source?.line].filter(Boolean).join(':');
  const why = [where, notes?.[0]?.detail].filter(Boolean).join(': ');
  throw new UserError(`Claude would not load the plugin ${place.name}. ${why}`, 'Mend it, then name it again.');
}

function filesOfCopy(place: SourceFile): TreeFile[] | undefined {
  const subject = { kind: 'plugin' as const, slug: place.name, label: place.name };
  const folder = find(place.origin, place.path);
  // The home may be reached through a link. A link that came with a clone could lead to somebody's own files.
  const isShared = place.scope === 'project';
  if (folder?.type !== 'folder' || (isShared && folder.real !== folder.path)) {
    const command = `cc2codex apply ${place.scope === 'user' ? '--scope user ' : ''}--plugin ${place.name}`;
    return recordUnloaded(place, subject, note('plugin-copy-missing', undefined, command), true);
  }
  const disk = {
    ...realDisk,
    list: (inner: SourceFile) => realDisk.list(inner).filter(({ path, real }) => !isShared || path === real),
  };
  const tree = readTree({ ...folder, origin: { ...folder.origin, disk } }, (path) =>
    isNeverCopied(path, place.origin.reading),
  );
  if ('cause' in tree) return recordLost(place, subject, tree);
  if (tree.unreadable.length === 0) return tree.files;
  return recordLost(place, subject, { cause: tree.unreadable.join(', ') }, 'source-unreadable');
}

export function loadCopy(place: SourceFile, unsorted: TreeFile[]): void {
  const files = sortedBy(unsorted, ({ path }) => path);
  const folder = { ...place, origin: { ...place.origin, disk: memoryDisk(place.path, files) } };
  const listingFile = find(folder.origin, folder.path, LISTING_FILE);
  const marketplaceRecord =
    listingFile && readJson(listingFile, { kind: 'plugin', slug: place.name, label: place.name });
  if (marketplaceRecord || !listingFile)
    loadPlugin({ folder, name: place.name, marketplaceRecord: marketplaceRecord?.value, files });
}
