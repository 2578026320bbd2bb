// Git's ignore patterns, for what git itself cannot be asked.
import ignore, { type Ignore } from 'ignore';

/** `prefix` is its folder, from the top and ending in `/`. */
export type IgnoreFile = { prefix: string; rules: Ignore };

export function rulesOf(patterns: string): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
}

/** The deepest file that has a say decides. */
export function isIgnored(path: string, ignoreFiles: IgnoreFile[]): boolean {
  const verdicts = ignoreFiles.map(({ prefix, rules }) => rules.test(path.slice(prefix.length)));
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

/**
 * For each pattern, some text that a name must hold to match it, which is far quicker to look for.
 * Where none is certain the clue is empty, and so in every name.
 */
export function cluesIn(patterns: string): string[] {
  return patterns
    .split('\n')
    .filter((line) => /^[^#!]/.test(line) && line.trim() !== '')
    .map((line) => {
      if (/[[\\]/.test(line)) return '';
      const lastName = line.split('/').findLast((part) => part.trim() !== '');
      return /[\w.-]+/.exec(lastName ?? '')?.[0] ?? '';
    });
}
