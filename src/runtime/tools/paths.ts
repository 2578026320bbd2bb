import { join, parse, resolve, sep } from 'node:path';
import ignore from 'ignore';
import { expandBraces } from '../../claude/rules/wildcards.ts';
import { namesIn, textAt } from '../../base/disk.ts';

const MAX_FILE_BYTES = 8 * 1024 * 1024;
const MAX_MATCHES = 10_000;

/** A path as a command or a patch spells it, made absolute. On Windows, Git Bash writes `C:\x` as `/c/x`. */
export function absolutePath(folder: string, path: string): string {
  return resolve(folder, sep === '/' ? path : path.replace(/^\/([a-z])(?:\/|$)/i, '$1:/'));
}

/** The absolute paths that a shell word with globs or a brace list stands for. */
export function expandPattern(folder: string, pattern: string): string[] {
  return (expandBraces([pattern], MAX_MATCHES) ?? [pattern]).flatMap((word) => {
    const absolute = absolutePath(folder, word);
    // The folder's own name is no pattern, whatever it holds.
    const start = absolute.startsWith(folder + sep) ? folder : parse(absolute).root;
    let paths = [start];
    for (const segment of absolute.slice(start.length).split(sep)) {
      const fits = /[*?[]/.test(segment) ? globMatcher(segment) : undefined;
      const matchesIn = (path: string): string[] => (fits ? namesIn(path).filter(fits) : [segment]);
      paths = paths.flatMap((path) => matchesIn(path).map((name) => join(path, name))).slice(0, MAX_MATCHES);
    }
    return paths;
  });
}

/** A gitignore pattern for one name is a shell glob, except that it also matches hidden files. */
function globMatcher(glob: string): (name: string) => boolean {
  const matcher = ignore({ ignorecase: sep !== '/', allowRelativePaths: true }).add(`/${glob}`);
  return (name) => (glob.startsWith('.') || !name.startsWith('.')) && matcher.ignores(name);
}

/** The text of a file that a call names, if it is of ordinary size. */
export function touchedText(path: string): string | undefined {
  return textAt(path, MAX_FILE_BYTES);
}
