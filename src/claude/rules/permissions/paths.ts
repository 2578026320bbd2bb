// What the specifier of a Read or Edit rule says about a path.
import { posix, win32 } from 'node:path';
import { flavourOf, pathWithin } from '../../../base/paths.ts';
import type { Rule } from './rule.ts';
import ignore, { type Ignore } from 'ignore';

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

/** The root of `//x`, which on Windows is that of whichever drive a path is on. */
const ANY_ROOT = '/';

function rootAndPattern(written: string, { cwd, source, home }: Anchors): { root: string; pattern: string } {
  const isWindows = flavourOf(cwd) === win32;
  // On Windows a backslash separates folders, and a drive is `C:` or, as Claude writes it, `//c`.
  const specifier = isWindows ? written.replaceAll('\\', '/') : written;
  const [, drive, rest] = (isWindows && /^(?:\/{0,2}(?=.:)|\/\/)([a-z]):?(\/.*)$/is.exec(specifier)) || [];
  if (drive !== undefined && rest !== undefined) return { root: `${drive}:\\`, pattern: rest };
  if (specifier.startsWith('//')) return { root: ANY_ROOT, pattern: specifier.slice(1) };
  if (specifier.startsWith('~/')) return { root: home, pattern: specifier.slice(1) };
  if (specifier.startsWith('/')) return { root: source, pattern: specifier };
  return { root: cwd, pattern: specifier.replace(/^(!?)\.\//, '$1').replace(/^#/, '\\#') };
}

/** The one absolute path that a specifier without wildcards names. */
export function namedPath(specifier: string, anchors: Anchors): string | undefined {
  const { root, pattern } = rootAndPattern(specifier, anchors);
  return /[*?[!\\]|^\.\./.test(asFolder(pattern)) ? undefined : flavourOf(anchors.cwd).join(root, asFolder(pattern));
}

/** Absolute paths that stand for all that a specifier covers: what covers each of them covers the specifier. */
export function samplePaths(specifier: string, anchors: Anchors): string[] {
  const { root, pattern } = rootAndPattern(specifier, anchors);
  const name = pattern.replace(/\/$/, '/**');
  const forms = name.includes('/') ? [name] : [name, `*/${name}`];
  const filled = forms.flatMap((form) => ['*', '*/*'].map((folders) => form.replaceAll('**', folders)));
  // No pattern spells these characters, so only a wildcard matches them.
  return filled.map((form) => posix.join(root, form.replaceAll('*', '\u0001\u0002')));
}

/**
 * Absolute globs for the files that a rule covers. Those of Codex's sandbox match files only, and mind the case.
 * `isTopCovered`: the path that the specifier names is seen to.
 */
export function sandboxGlobs(
  specifier: string,
  anchors: Anchors,
  { isTopCovered }: { isTopCovered: boolean },
): string[] {
  const { root, pattern } = rootAndPattern(specifier, anchors);
  const name = asFolder(pattern).replace(/\/$/, '');
  const isAtAnyDepth = !name.includes('/');
  if (/^(!|\.\.\/)/.test(name) || (isTopCovered && !isAtAnyDepth)) return [];
  const anyCase = name.replace(/\[.*?\]|\\.|[a-z{}]/gi, (part) =>
    /^[a-z]$/i.test(part) ? `[${part.toLowerCase()}${part.toUpperCase()}]` : part.replace(/^\\?(.)$/, '[$1]'),
  );
  const start = root
    .split(flavourOf(root).sep)
    .join('/')
    .replace(/[*?[\]{}]/g, '[$&]');
  const glob = posix.join(start, isAtAnyDepth ? `${isTopCovered ? '*/' : ''}**` : '', anyCase);
  return [glob, `${glob}/**`];
}

/** Returns a function that finds the deny or ask rule, among those of one scope, that covers an absolute path. */
export function pathMatcher(rules: Rule[], anchors: Anchors): (path: string, isFolder: boolean) => Rule | undefined {
  const matchers = new Map<string, Ignore>();
  for (const [index, { specifier = '' }] of rules.entries()) {
    const { root, pattern } = rootAndPattern(specifier, anchors);
    const matcher = matchers.get(root) ?? ignore({ allowRelativePaths: true });
    matchers.set(root, matcher.add({ pattern: asFolder(pattern), mark: String(index) }));
  }
  return (path, isFolder) => {
    for (const [root, matcher] of matchers) {
      const inner = pathWithin(root, path);
      const mark = inner && matcher.test(isFolder ? `${inner}/` : inner).rule?.mark;
      if (mark) return rules[Number(mark)];
    }
    return undefined;
  };
}

/** A hook's `if`. Here `dir/**` is only the top one, and a pattern for a file name also holds outside the project. */
export function meetsPathCondition(specifier: string, path: string, anchors: Anchors): boolean {
  const { root, pattern } = rootAndPattern(specifier, anchors);
  const inner = pathWithin(root, path) ?? (/^(\*\*\/|[^/]*$)/.test(pattern) ? pathWithin(ANY_ROOT, path) : '');
  return inner ? ignore({ allowRelativePaths: true }).add(pattern).ignores(inner) : false;
}
