import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { foldersAbove } from '../model/disk.ts';
import { type OutputPath, shortHash } from '../model/layout.ts';
import type { Change } from '../model/plan.ts';
import type { Outputs } from './output-disk.ts';

/**
 * New content waits beside its place, under a hidden name, until all of it is written.
 * A new folder is staged whole, so it appears with all its files by one rename.
 */
export class Staging {
  readonly #outputs: Outputs;
  /** From the real place to the staged copy. */
  readonly #pending = new Map<string, string>();
  readonly #folders = new Set<string>();
  readonly #exists: (folder: OutputPath) => boolean;

  constructor(outputs: Outputs, exists: (folder: OutputPath) => boolean) {
    this.#outputs = outputs;
    this.#exists = exists;
  }

  /** `isShared`: the file also holds other people's text, which must survive a power cut. */
  add({ path, action, after = '', mode }: Change, isShared: boolean): void {
    const real = this.#outputs.real(path);
    const top = this.#topOf(path);
    let staged = this.#pending.get(top);
    if (staged === undefined) {
      staged = stagedName(top);
      this.#pending.set(top, staged);
    }
    const file = staged + real.slice(top.length);
    if (file !== staged) this.#makeFolder(dirname(file), staged);
    else if (action === 'create' && isShared) mkdirSync(dirname(file), { recursive: true });
    if (action === 'create') return replacing(file, () => writeFileSync(file, after, { flag: 'wx', mode }));
    accessSync(real, constants.W_OK);
    replacing(file, () => writeLike(real, file, after, mode, isShared));
  }

  commit(path: OutputPath): void {
    const top = this.#topOf(path);
    const staged = this.#pending.get(top);
    if (staged === undefined) return;
    renameSync(staged, top);
    this.#pending.delete(top);
  }

  discard(): void {
    for (const staged of this.#pending.values()) removeQuietly(staged);
  }

  /** The highest folder above `path` that does not exist yet, or else the file itself. */
  #topOf(path: OutputPath): string {
    return this.#outputs.real(foldersAbove(path).findLast((folder) => !this.#exists(folder)) ?? path);
  }

  #makeFolder(folder: string, top: string): void {
    if (this.#folders.has(folder)) return;
    if (folder !== top) this.#makeFolder(dirname(folder), top);
    replacing(folder, () => mkdirSync(folder));
    this.#folders.add(folder);
  }
}

/** The name is always the same, so that the next run finds what a killed one left. */
export function stagedName(real: string): string {
  return join(dirname(real), `.cc2codex-${shortHash(basename(real))}.tmp`);
}

/** Whatever has a staged name is removed, never written through: it could be a link. */
function replacing(staged: string, create: () => void): void {
  try {
    create();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    rmSync(staged, { recursive: true });
    create();
  }
}

/** The copy that will replace `original` gets exactly `mode`, whatever the umask, and the same owner. */
function writeLike(original: string, file: string, content: string | Uint8Array, mode = 0o644, isShared = false): void {
  const descriptor = openSync(file, 'wx', mode & 0o700);
  try {
    writeFileSync(descriptor, content);
    if (process.getuid?.() === 0) {
      const { uid, gid } = statSync(original);
      if (uid !== 0) fchownSync(descriptor, uid, gid);
    }
    fchmodSync(descriptor, mode);
    if (isShared) fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function removeQuietly(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // It is hidden from Codex, and the next write to that place removes it.
  }
}
