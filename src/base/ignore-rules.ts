// Git's ignore patterns, for what git itself cannot be asked.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { textAt } from './disk.ts';
import { attempt } from './errors.ts';
import type { GitFiles } from './git.ts';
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
export function walkWithoutGit(top: string, morePatterns: string[]): GitFiles {
  const untracked: string[] = [];
  const ignored: string[] = [];
  const queue = [{ prefix: '', inherited: morePatterns.map((text) => ({ prefix: '', rules: rulesOf(text) })) }];
  for (const { prefix, inherited } of queue) {
    if (queue.length + untracked.length > MAX_WALKED_PATHS) break;
    const children = attempt(() => readdirSync(join(top, prefix), { withFileTypes: true })) ?? [];
    const hasRules = children.some((child) => child.name === '.gitignore' && child.isFile());
    const text = hasRules ? textAt(join(top, prefix, '.gitignore'), Infinity) : '';
    // Nothing in a folder whose rules cannot be read counts as committable.
    if (text === undefined) continue;
    const ignoreFiles = hasRules ? [...inherited, { prefix, rules: rulesOf(text) }] : inherited;
    for (const child of children.filter(({ name }) => name !== '.git')) {
      const path = prefix + child.name + (child.isDirectory() ? '/' : '');
      if (child.name === 'node_modules' || isIgnored(path, ignoreFiles)) ignored.push(path);
      // As to git, a repository within the folder is one path.
      else if (!child.isDirectory() || existsSync(join(top, path, '.git'))) untracked.push(prefix + child.name);
      else queue.push({ prefix: path, inherited: ignoreFiles });
    }
  }
  return { tracked: new Map(), untracked, ignored };
}
