import { isAbsolute, join, parse, relative, sep } from 'node:path';
import ignore from 'ignore';
import { groupBy } from '../../model/collections.ts';
import type { Rule } from './rule.ts';

/** The absolute folders that a path rule can start from. */
export interface Anchors {
  /** For `x` and `./x`. */
  cwd: string;
  /** For `/x`: the project for its settings, and Claude's own folder for the user's. */
  source: string;
  /** For `~/x`. */
  home: string;
}

/** Gitignore-style matching of a path that is relative to the patterns' folder and has `/` separators. */
export function matchesPaths(patterns: string[], path: string): boolean {
  return ignore.isPathValid(path) && ignore().add(patterns.map(asFolder)).ignores(path);
}

/** Claude reads `dir/**` as `dir`. So it covers the folder itself, and a single name does so at any depth. */
function asFolder(pattern: string): string {
  return pattern.replace(/(.)\/\*\*$/, '$1');
}

function anchored(specifier: string, { cwd, source, home }: Anchors): { root: string; pattern: string } {
  if (specifier.startsWith('//')) return { root: parse(cwd).root, pattern: specifier.slice(1) };
  if (specifier.startsWith('~/')) return { root: home, pattern: specifier.slice(1) };
  if (specifier.startsWith('/')) return { root: source, pattern: specifier };
  return { root: cwd, pattern: specifier.replace(/^(!?)\.\//, '$1').replace(/^#/, '\\#') };
}

/** The one absolute path that a specifier without wildcards names. */
export function namedPath(specifier: string, anchors: Anchors): string | undefined {
  const { root, pattern } = anchored(specifier, anchors);
  return /[*?[!\\]|^\.\./.test(asFolder(pattern)) ? undefined : join(root, asFolder(pattern));
}

/** The path from `root`, in gitignore's spelling; undefined for `root` itself and for what lies outside it. */
export function pathWithin(root: string, path: string): string | undefined {
  const inner = relative(root, path).split(sep).join('/');
  return inner === '' || inner === '..' || inner.startsWith('../') || isAbsolute(inner) ? undefined : inner;
}

/** Returns a function that finds the deny or ask rule, among those of one scope, that covers an absolute path. */
export function pathMatcher(rules: Rule[], anchors: Anchors): (path: string, isFolder: boolean) => Rule | undefined {
  const placed = rules.map(({ specifier = '' }, index) => {
    const { root, pattern } = anchored(specifier, anchors);
    return { root, pattern: asFolder(pattern), mark: String(index) };
  });
  const byRoot = groupBy(placed, ({ root }) => root);
  return (path, isFolder) => {
    for (const [root, all] of byRoot) {
      const inner = pathWithin(root, path);
      if (inner === undefined) continue;
      const patterns = all.filter(({ pattern }) => couldMatch(pattern, inner));
      if (patterns.length === 0) continue;
      const mark = ignore({ allowRelativePaths: true })
        .add(patterns)
        .test(isFolder ? `${inner}/` : inner).rule?.mark;
      if (mark) return rules[Number(mark)];
    }
    return undefined;
  };
}

/** Compiling a pattern is most of a check's time, and nearly every pattern has a word that the path lacks. */
function couldMatch(pattern: string, path: string): boolean {
  const text = path.toLowerCase();
  return /[[\\]/.test(pattern) || (pattern.toLowerCase().match(/\w+/g) ?? []).every((word) => text.includes(word));
}

/** A hook's `if`. Here `dir/**` is only the top one, and a pattern for a file name also holds outside the project. */
export function meetsPathCondition(specifier: string, path: string, anchors: Anchors): boolean {
  const { root, pattern } = anchored(specifier, anchors);
  const inner = pathWithin(root, path) ?? (/^(\*\*\/|[^/]*$)/.test(pattern) ? pathWithin(parse(path).root, path) : '');
  return (
    Boolean(inner) &&
    ignore({ allowRelativePaths: true })
      .add(pattern)
      .ignores(inner ?? '')
  );
}
