import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
  type Stats,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';

const MAX_FILE_BYTES = 8 * 1024 * 1024;
const MAX_MATCHES = 10_000;
const MAX_LINKS = 40;

/** The model may name any path, so one that cannot be looked at counts as absent. */
function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export function statOf(path: string): Stats | undefined {
  return attempt(() => statSync(path, { throwIfNoEntry: false }));
}

/** Undefined for all but a regular file of ordinary size. */
export function textAt(path: string): string | undefined {
  const stats = statOf(path);
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? attempt(() => readFileSync(path, 'utf8')) : undefined;
}

/** Where a path leads with its links resolved, also when its last parts do not exist yet. */
export function realPathOf(path: string, links: number = 0): string {
  // An exception costs more than a look, and most paths that rules name do not exist.
  const real = existsSync(path) ? attempt(() => realpathSync.native(path)) : undefined;
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const folder = realPathOf(dirname(path), links);
  const isLink = links < MAX_LINKS && attempt(() => lstatSync(path, { throwIfNoEntry: false }))?.isSymbolicLink();
  const target = isLink ? attempt(() => readlinkSync(path)) : undefined;
  return target === undefined ? join(folder, basename(path)) : realPathOf(resolve(folder, target), links + 1);
}

/** The absolute paths that a shell word with globs or a brace list stands for. */
export function expandPattern(folder: string, pattern: string): string[] {
  return expandBraces(pattern).flatMap((word) => {
    let paths = [isAbsolute(word) ? '/' : folder];
    for (const segment of word.split('/')) {
      const glob = /[*?[]/.test(segment) ? attempt(() => segmentPattern(segment)) : undefined;
      const namesIn = (path: string): string[] =>
        glob ? (attempt(() => readdirSync(path)) ?? []).filter((name) => glob.test(name)) : [segment];
      paths = paths.flatMap((path) => namesIn(path).map((name) => join(path, name))).slice(0, MAX_MATCHES);
    }
    return paths;
  });
}

function expandBraces(pattern: string): string[] {
  const words = [pattern];
  const done: string[] = [];
  for (const word of words) {
    const list = words.length < MAX_MATCHES ? /\{([^{},]*(?:,[^{},]*)+)\}/.exec(word) : null;
    if (!list?.[1]) done.push(word);
    else words.push(...list[1].split(',').map((part) => word.replace(list[0], () => part)));
  }
  return done;
}

function segmentPattern(segment: string): RegExp {
  const source = segment.replace(/\[!?[^\]]+\]|\*+|[^\w]/g, (token) => {
    if (token.startsWith('*')) return '.*';
    if (token === '?') return '.';
    return token.length > 1 ? token.replace(/^\[!/, '[^') : `\\${token}`;
  });
  return new RegExp(`^${segment.startsWith('.') ? '' : '(?!\\.)'}${source}$`, 's');
}
