import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Places } from '../model/places.ts';
import { resolved } from './output-disk.ts';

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
export function filesAt(folder: string, depth: number, skip: (path: string) => boolean): string[] {
  const seen = new Set([resolved(folder)]);
  const walk = (prefix: string, left: number): string[] =>
    entriesAt(join(folder, prefix)).flatMap((entry) => {
      const path = prefix + entry.name;
      if (skip(path)) return [];
      if (entry.isSymbolicLink()) {
        const real = resolved(join(folder, path));
        if (!existsSync(`${real}/.`)) return [path];
        if (seen.has(real)) return [];
        seen.add(real);
      } else if (!entry.isDirectory()) return [path];
      return left > 0 ? walk(`${path}/`, left - 1) : [];
    });
  return walk('', depth);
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
