// A lenient view of the disk. Users and the model may name any path, so what cannot be looked at counts as absent.
import {
  closeSync,
  type Dirent,
  existsSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import { compareText } from './collections.ts';
import { attempt } from './errors.ts';
import { parsedJson, type Json, type JsonObject } from './json.ts';
import { noteLook } from './looks.ts';
import { pulse } from './pulse.ts';

export const IS_WINDOWS = process.platform === 'win32';
export const MAX_LINKS = 40;
const MAX_TEXT_BYTES = 16 << 20;
const CHUNK_BYTES = 1 << 20;

export function isThere(path: string): boolean {
  const answer = existsSync(path);
  noteLook(existsSync, path, () => answer);
  return answer;
}

export function statOf(path: string): Stats | undefined {
  const stats = plainStat(path);
  noteLook(stampAt, path, () => stampOfStats(stats));
  return stats;
}

function plainStat(path: string): Stats | undefined {
  return attempt(() => statSync(path, { throwIfNoEntry: false }));
}

function stampAt(path: string): string {
  return stampOfStats(plainStat(path));
}

/** Changes with every write. No program can set the change time back, as it can the modification time. */
export function stampOf(paths: string[]): string {
  return paths.map((path) => stampOfStats(statOf(path))).join(' ');
}

export function stampOfStats(stats: Stats | undefined): string {
  return stats ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : '-';
}

/** Nothing for a file that is missing, unreadable or too large, or for a pipe in its place. */
export function textAt(path: string, maxBytes: number = MAX_TEXT_BYTES): string | undefined {
  pulse();
  const stats = statOf(path);
  return stats?.isFile() && stats.size <= maxBytes ? attempt(() => readFileSync(path, 'utf8')) : undefined;
}

export function jsonAt(path: string): Json | undefined {
  return parsedJson(textAt(path, Infinity));
}

/** Empty for a broken file, which Codex names itself if it loads it. */
export function tomlAt(path: string): JsonObject {
  return (
    attempt(() => parse(textAt(path)?.replace(/^\uFEFF/, '') ?? '', { integersAsBigInt: 'asNeeded' }) as JsonObject) ??
    {}
  );
}

/**
 * Calls `visit` with each finished line from byte `start` on, and returns the offset after the last one. The line's
 * bytes are valid during that call only.
 */
export function forEachLine(path: string, start: number, visit: (line: Buffer) => void): number {
  const file = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let finished = start;
    let pending: Buffer[] = [];
    for (let position = start; ;) {
      const chunk = buffer.subarray(0, readSync(file, buffer, 0, CHUNK_BYTES, position));
      if (chunk.length === 0) return finished;
      let from = 0;
      for (let end = chunk.indexOf(10); end !== -1; end = chunk.indexOf(10, from)) {
        const rest = chunk.subarray(from, end);
        visit(pending.length > 0 ? Buffer.concat([...pending, rest]) : rest);
        pending = [];
        from = end + 1;
        finished = position + from;
      }
      pending.push(Buffer.from(chunk.subarray(from)));
      position += chunk.length;
    }
  } finally {
    closeSync(file);
  }
}

export function entriesAt(folder: string): Dirent[] {
  noteLook(stampAt, folder);
  return attempt(() => readdirSync(folder, { withFileTypes: true }))?.sort((a, b) => compareText(a.name, b.name)) ?? [];
}

export function namesIn(folder: string): string[] {
  noteLook(stampAt, folder);
  return attempt(() => readdirSync(folder))?.sort() ?? [];
}

/** As written. Undefined for what is no link. */
export function linkTarget(path: string): string | undefined {
  return attempt(() => (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined));
}

/** Where a path leads with its links resolved, also when its last parts or a link's target do not exist yet. */
export function realPathOf(path: string): string {
  const real = withLinksResolved(path);
  noteLook(withLinksResolved, path, () => real);
  return real;
}

function withLinksResolved(path: string): string {
  const follow = (step: string, links: number): string => {
    // An error costs more than a look.
    const real = existsSync(step) ? attempt(() => realpathSync.native(step)) : undefined;
    if (real !== undefined || dirname(step) === step) return real ?? step;
    const folder = follow(dirname(step), links);
    const location = join(folder, basename(step));
    const target = links < MAX_LINKS ? linkTarget(location) : undefined;
    return target === undefined ? location : follow(resolve(folder, target), links + 1);
  };
  return follow(path, 0);
}

/** Replaces a file whole, so that no reader sees half of it. Only its owner may read it. Throws what the system reports. */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  const staged = `${path}.${process.pid}-${Date.now()}`;
  try {
    writeFileSync(staged, content, { mode: 0o600, flag: 'wx' });
    renameSync(staged, path);
  } catch (error) {
    removeQuietly(staged);
    throw error;
  }
}

/** Gives `work` a path beside `path` that is this process's alone, and clears away what it leaves there. */
export function inStaging<T>(path: string, work: (staging: string) => T): T {
  const staging = `${path}.${process.pid}`;
  try {
    return work(staging);
  } finally {
    removeQuietly(staging);
  }
}

/** For our own temporary files, where a failure harms nothing. */
export function removeQuietly(path: string): void {
  attempt(() => rmSync(path, { recursive: true, force: true }));
}
