import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Places } from '../model/places.ts';
import { resolved } from './links.ts';
import { realDisk, type Disk, type DiskFile } from './source-disk.ts';

const MAX_TEXT_BYTES = 16 << 20;

/** The text of a regular file, through any link. */
export function textAt(path: string): string | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_TEXT_BYTES ? readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

export function sizeAt(path: string): number {
  try {
    return statSync(path).size;
  } catch {
    return 0;
  }
}

export function entriesAt(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

/** The files below `folder`, as paths from it. Links to folders are followed, each folder once. */
export function filesAt(
  folder: string,
  depth: number,
  skip: (path: string) => boolean,
  disk: Disk = realDisk,
): string[] {
  const seen = new Set<string>();
  const walk = (entry: DiskFile | undefined, prefix: string, left: number): string[] => {
    if (entry?.type !== 'folder' || left < 0 || seen.has(entry.real)) return [];
    seen.add(entry.real);
    return childrenOf(entry, disk).flatMap((child) => {
      const path = prefix + child.name;
      if (skip(path)) return [];
      return child.type === 'folder' ? walk(child, `${path}/`, left - 1) : [path];
    });
  };
  return walk(disk.find(folder), '', depth);
}

function childrenOf(folder: DiskFile, disk: Disk): DiskFile[] {
  try {
    return disk.list(folder);
  } catch {
    return [];
  }
}

/** The real places that Claude reads from, where links lead them among Codex's folders or elsewhere. */
export function claudeFoldersOf({ claudeHome, project, codexHome, home }: Places): string[] {
  const tops = [claudeHome, ...(project ? [join(project.root, '.claude')] : [])];
  const folders = tops.flatMap((top) => [
    top,
    ...['skills', 'commands', 'agents', 'rules'].flatMap((name) => [
      join(top, name),
      ...entriesAt(join(top, name))
        .filter((entry) => entry.isSymbolicLink())
        .map((entry) => join(top, name, entry.name)),
    ]),
  ]);
  // A link to a whole tree does not make Codex's own folder Claude's.
  const trees = [resolved(codexHome), home, project?.root ?? home].map((tree) => join(tree, '/'));
  return folders
    .map((folder) => resolved(folder))
    .filter((real) => !trees.some((tree) => tree.startsWith(join(real, '/'))));
}
