import { join } from 'node:path';
import { realDisk } from '../../host/source-disk.ts';
import { compareText, sortedBy, unique } from '../../model/collections.ts';
import { UserError } from '../../model/errors.ts';
import { layoutOf } from '../../model/layout.ts';
import { note } from '../../model/notes/index.ts';
import type { Project } from '../../model/places.ts';
import type { TreeFile } from '../../model/setup.ts';
import { refuse, setupOf, unload } from '../source/entries.ts';
import { readJson } from '../source/files.ts';
import { find, shown, type Found } from '../source/origin.ts';
import type { Reading } from '../source/reading.ts';
import { memoryDisk, readTree } from '../source/tree.ts';
import { loadPlugin } from './load.ts';
import { ENTRY_FILE, isCopyName, isNeverCopied, packPlugin } from './pack.ts';

/** Reads the plugins that ship with the project, the freshly named ones from their origin. Returns all their names. */
export function readCopiedPlugins(
  reading: Reading,
  project: Project,
  { plugins, refresh }: { plugins: string[]; refresh: string[] },
): string[] {
  const fresh = new Map<string, TreeFile[]>();
  for (const spec of refresh) {
    const packed = packPlugin(reading.places, spec);
    if (packed) fresh.set(packed.name, packed.files);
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
    const path = join(project.root, layoutOf('project').plugins, name);
    const place: Found = {
      name,
      path,
      real: path,
      type: 'folder',
      scope: 'project',
      origin: { reading, disk: realDisk, scope: 'project' },
    };
    const files = fresh.get(name) ?? filesOfCopy(place);
    if (files) loadCopy(place, files);
    if (fresh.has(name)) requireLoaded(place);
  }
  return names;
}

/** Otherwise the options file would name a copy that is never written. */
function requireLoaded(place: Found): void {
  const { plugins, unloaded } = setupOf(place);
  if (plugins.some(({ folder }) => folder === shown(place))) return;
  const { source, notes } = unloaded.at(-1) ?? {};
  const where = [source?.path.slice(shown(place).length + 1), source?.line].filter(Boolean).join(':');
  const why = [where, notes?.[0]?.detail].filter(Boolean).join(': ');
  throw new UserError(`Claude would not load the plugin ${place.name}. ${why}`, 'Mend it, then name it again.');
}

function filesOfCopy(place: Found): TreeFile[] | undefined {
  const subject = { kind: 'plugin' as const, slug: place.name, label: place.name };
  const folder = find(place.origin, place.path);
  if (folder?.type !== 'folder' || folder.real !== folder.path) {
    const command = `cc2codex apply --plugin ${place.name}`;
    return unload(place, subject, note('plugin-copy-missing', undefined, command), true);
  }
  // We write no links. One that came with a clone could lead to somebody's own files.
  const disk = { ...realDisk, list: (entry: Found) => realDisk.list(entry).filter(({ path, real }) => path === real) };
  const tree = readTree({ ...folder, origin: { ...folder.origin, disk } }, isNeverCopied);
  if ('cause' in tree) return refuse(place, subject, tree);
  if (tree.unreadable.length === 0) return tree.files;
  return refuse(place, subject, { cause: tree.unreadable.join(', ') }, 'source-unreadable');
}

function loadCopy(place: Found, unsorted: TreeFile[]): void {
  const files = sortedBy(unsorted, ({ path }) => path);
  const folder = { ...place, origin: { ...place.origin, disk: memoryDisk(place.path, files) } };
  const entryFile = find(folder.origin, folder.path, ENTRY_FILE);
  const entry = entryFile && readJson(entryFile, { kind: 'plugin', slug: place.name, label: place.name });
  if (entry || !entryFile) loadPlugin({ folder, name: place.name, entry: entry?.value, files });
}
