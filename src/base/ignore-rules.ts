// Git's ignore patterns, for what git itself cannot be asked.
import { join } from 'node:path';
import { readFileSync, readdirSync, type Dirent } from 'node:fs';
import ignore, { type Ignore } from 'ignore';

/** Bounds the search of a folder that is no repository, which may be a whole disk. */
const MAX_WALKED_PATHS = 200_000;

/** `prefix` is its folder, from the top and ending in `/`. */
type IgnoreFile = { prefix: string; rules: Ignore };

export function rulesOf(patterns: string): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
}

/** The deepest file that has a say decides. */
export function isIgnored(path: string, ignoreFiles: IgnoreFile[]): boolean {
  const verdicts = ignoreFiles.map(({ prefix, rules }) => rules.test(path.slice(prefix.length)));
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

/** The pattern that matches this path alone. */
export function literalPattern(path: string): string {
  return path.replace(/[\\*?[ ]/g, '\\$&');
}

/** Sorts the files below `top` as git would. `morePatterns` are the texts of ignore files that lie elsewhere. */
export function walkWithoutGit(top: string, morePatterns: string[]): { untracked: string[]; ignored: string[] } {
  const personal = morePatterns.map((patterns) => ({ prefix: '', rules: rulesOf(patterns) }));
  const untracked: string[] = [];
  const ignored: string[] = [];
  const queue: { prefix: string; inherited: IgnoreFile[] }[] = [{ prefix: '', inherited: personal }];
  for (const { prefix, inherited } of queue) {
    if (queue.length + untracked.length > MAX_WALKED_PATHS) break;
    const { children, rules } = childrenAndRules(join(top, prefix));
    const ignoreFiles = rules ? [...inherited, { prefix, rules }] : inherited;
    for (const child of children) {
      if (child.name === '.git') continue;
      const path = prefix + child.name + (child.isDirectory() ? '/' : '');
      if (child.name === 'node_modules' || isIgnored(path, ignoreFiles)) ignored.push(path);
      else if (child.isDirectory()) queue.push({ prefix: path, inherited: ignoreFiles });
      else untracked.push(path);
    }
  }
  return { untracked, ignored };
}

function childrenAndRules(folder: string): { children: Dirent[]; rules?: Ignore } {
  try {
    const children = readdirSync(folder, { withFileTypes: true });
    if (!children.some((child) => child.name === '.gitignore' && child.isFile())) return { children };
    return { children, rules: rulesOf(readFileSync(join(folder, '.gitignore'), 'utf8')) };
  } catch {
    // Nothing in a folder whose rules cannot be read counts as committable.
    return { children: [] };
  }
}
