// The one `.gitignore` of a plugin's copy. A `!` line there would override the rules of the repository around it, so
// the plugin's rules travel without theirs, and only the files that were copied are let through again, each by name.
import { posix } from 'node:path';
import { unique } from '../../base/collections.ts';
import { literalPattern, rulesOf } from '../../base/ignore-rules.ts';
import { isWithin, relativePath } from '../../base/paths.ts';
import type { Repository } from '../../base/repository.ts';
import { foldersAbove } from '../../model/output.ts';
import { LITTER } from '../source/files.ts';

/** Personal by their names, unless somebody has committed them. */
export const PERSONAL_NAMES = ['.env', '.env.local', 'settings.local.json', 'CLAUDE.local.md'];

/** Where a copy goes that git would commit. */
export interface SharedPlace {
  repository: Repository;
  folder: string;
}

/** The plugin that lies in `folder`, with the ignore files in it and above it. */
interface Ruled {
  folder: string;
  ignoreFiles: { folder: string; text: string }[];
}

export function ignoreFileText({ folder, ignoreFiles }: Ruled, paths: string[], place?: SharedPlace): string {
  const own = ignoreFiles.flatMap((file) => {
    const isAbove = !isWithin(file.folder, folder);
    const holdsThereToo = isAbove && place !== undefined && isWithin(place.folder, file.folder);
    return patternsIn(file.text).flatMap((pattern) => {
      const isAnchored = /\/./.test(pattern.replace(/^\*\*\/(?=[^/]+\/?$)/, ''));
      if (!isAbove) return fromInnerFolder(relativePath(folder, file.folder), pattern, isAnchored);
      if (!isAnchored || pattern.startsWith('**/')) return holdsThereToo ? [] : pattern;
      return fromOuterFolder(relativePath(file.folder, folder), pattern);
    });
  });
  const patterns = unique([...own, ...LITTER, ...PERSONAL_NAMES]);
  const rules = rulesOf(patterns.join('\n'));
  const isIgnoredThere = place?.repository.ignoredIn(place.folder);
  const wanted = [...paths, '.gitignore'].filter((path) => rules.ignores(path) && !isIgnoredThere?.(path));
  const folders = unique(wanted.flatMap(foldersAbove)).filter((one) => rules.ignores(`${one}/`));
  return [
    "# Written by cc2codex: the plugin's own rules, and what tools leave behind.",
    ...patterns,
    ...folders.sort().flatMap((one) => [`!/${literalPattern(one)}/`, `/${literalPattern(one)}/*`]),
    ...wanted.sort().map((path) => `!/${literalPattern(path)}`),
  ].join('\n');
}

function patternsIn(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/);
  return lines.map((line) => line.replace(/(?<!\\) +$/, '')).filter((line) => /^[^#!]/.test(line));
}

/** A pattern of one of the plugin's folders, as its top would write it. */
function fromInnerFolder(folder: string, pattern: string, isAnchored: boolean): string {
  return folder === '.' ? pattern : posix.join('/', literalPattern(folder), isAnchored ? '' : '**', pattern);
}

/** What is left of an anchored pattern after the way down to the plugin. */
function fromOuterFolder(way: string, pattern: string): string[] {
  const parts = pattern.replace(/^\//, '').split('/');
  for (const name of way.split('/')) {
    if (parts[0] === '**') break;
    if (!rulesOf(parts.shift() ?? '').ignores(name)) return [];
  }
  return parts[0] ? [`/${parts.join('/')}`] : [];
}
