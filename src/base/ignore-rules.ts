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

/** The pattern that matches this path alone. */
export function literalPattern(path: string): string {
  return path.replace(/[\\*?[ ]/g, '\\$&');
}
