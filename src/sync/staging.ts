// How write.ts puts files in place, so that a failed run leaves none half written.
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  rmSync,
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  openSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, basename, join } from 'node:path';
import { cached } from '../base/collections.ts';
import { removeQuietly } from '../base/disk.ts';
import { shortHash } from '../base/hash.ts';
import type { OutputPath } from '../model/layout.ts';
import { folderAbove, targetIn } from '../model/output.ts';
import type { Change } from '../model/plan.ts';
import type { DestinationDisk } from './output-disk.ts';

/**
 * New content waits beside its place, under a hidden name, until all of it is written.
 * A new folder is staged whole, so it appears with all its files by one rename.
 */
export class Staging {
  readonly #disk: DestinationDisk;
  readonly #made: Set<OutputPath>;
  /** From the real place to the staged copy. */
  readonly #pending = new Map<string, string>();

  /** `made`: the folders that were made after `disk` looked. */
  constructor(disk: DestinationDisk, made: Set<OutputPath>) {
    this.#disk = disk;
    this.#made = made;
  }

  /** `isShared`: the file also holds other people's text, which must survive a power cut. */
  add({ path, action, role, after = '', mode }: Change, isShared: boolean): void {
    const file = this.#reserve(path);
    if (action === 'create' && isShared) makeFolder(dirname(file));
    if (role === 'link') return symlinkSync(targetIn(after.toString()), file);
    // A file that takes the place of our link has nothing to inherit from it.
    if (action === 'create' || this.#disk.isForeign(path)) return writeFileSync(file, after, { flag: 'wx', mode });
    const real = this.#disk.real(path);
    accessSync(real, constants.W_OK);
    writeLike(real, file, after, mode, isShared);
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

  /** What one rename puts in place: the highest new folder above the path, or else the file itself. */
  #topOf(path: OutputPath): string {
    const above = folderAbove(path);
    const isNew = above !== undefined && !this.#disk.isFolder(above) && !this.#made.has(above);
    return isNew ? this.#topOf(above) : this.#disk.real(path);
  }

  /** Where the path's new content waits, with the staged folders above it made. */
  #reserve(path: OutputPath): string {
    const top = this.#topOf(path);
    const staged = cached(this.#pending, top, () => {
      const name = stagedName(top);
      // Whatever has a staged name is removed, never written through: it could be a link.
      rmSync(name, { recursive: true, force: true });
      return name;
    });
    const file = staged + this.#disk.real(path).slice(top.length);
    if (file !== staged) makeFolder(dirname(file));
    return file;
  }
}

/** The name is always the same, so that the next run finds what a killed one left. */
export function stagedName(real: string): string {
  return join(dirname(real), `.cc2codex-${shortHash(basename(real))}.tmp`);
}

/** The option `recursive` would do, but it reports a full disk as ENOENT. */
function makeFolder(folder: string): void {
  if (existsSync(folder)) return;
  makeFolder(dirname(folder));
  mkdirSync(folder);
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
    // A power cut must not lose the person's own text. A file that is wholly ours can be written again.
    if (isShared) fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
