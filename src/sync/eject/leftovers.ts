// What the person is told: the lines that still name Claude's files, and which of those files can go.
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { entriesAt } from '../../base/disk.ts';
import { isWithin } from '../../base/paths.ts';
import { unique } from '../../base/collections.ts';
import { NAMES_CLAUDE, pathsNamedIn, type Folders } from './moves.ts';

const LITTER = new Set(['.DS_Store', '.gitkeep', '.gitignore']);

/** `texts`: by absolute path, each file that Codex uses, as `eject` leaves it. */
export function mentionsIn(texts: Map<string, string>): { path: string; line: number; text: string }[] {
  return [...texts].flatMap(([path, text]) =>
    text
      .split('\n')
      .flatMap((line, index) => (NAMES_CLAUDE.test(line) ? [{ path, line: index + 1, text: line.trim() }] : [])),
  );
}

/**
 * `carried`: the absolute paths whose content Codex now has. `kept`: the files among those that must stay all the same.
 * A folder in which all can go stands for its files.
 */
export function sortOut(
  carried: string[],
  kept: string[],
  lines: string[],
  folders: Folders,
): { deletable: string[]; stillNeeded: string[] } {
  const named = unique(lines.flatMap((line) => pathsNamedIn(line, folders))).filter((path) => existsSync(path));
  const isFree = (path: string): boolean =>
    ![...named, ...kept].some((one) => isWithin(one, path) || isWithin(path, one));
  const deletableAt = (path: string): string[] => {
    if (isFree(path) && carried.some((one) => isWithin(path, one))) return [path];
    if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return [];
    if (!carried.some((one) => isWithin(one, path) || isWithin(path, one))) return [];
    const children = entriesAt(path)
      .filter(({ name }) => !LITTER.has(name))
      .map(({ name }) => join(path, name));
    const below = children.flatMap(deletableAt);
    const isWhole = isFree(path) && children.every((child) => below.includes(child));
    return isWhole && !(folders.isHome && path === folders.claude) ? [path] : below;
  };
  const outside = unique(carried).filter((path) => !isWithin(path, folders.claude) && !kept.includes(path));
  return { deletable: [...deletableAt(folders.claude), ...outside], stillNeeded: named };
}
