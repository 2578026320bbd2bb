import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  mkdir,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { type OutputPath, shortHash } from '../model/layout.ts';
import type { Change } from '../model/plan.ts';
import type { Outputs } from './output-disk.ts';

const makeFolder = promisify(mkdir);

/** Where the new content of one path waits. */
interface Place {
  /** The highest folder above the real place that does not exist yet, or else that place itself. */
  top: string;
  file: string;
  /** Settles when the new folder that holds `file` is made. */
  folderMade?: Promise<unknown>;
}

/**
 * New content waits beside its place, under a hidden name, until all of it is written.
 * A new folder is staged whole, so it appears with all its files by one rename.
 */
export class Staging {
  readonly #outputs: Outputs;
  readonly #made: Set<OutputPath>;
  /** From the real place to the staged copy. */
  readonly #pending = new Map<string, string>();
  readonly #places = new Map<OutputPath, Place>();
  readonly #folders = new Map<string, Promise<unknown>>();

  /** `made`: the folders that were made after `outputs` looked. */
  constructor(outputs: Outputs, made: Set<OutputPath>) {
    this.#outputs = outputs;
    this.#made = made;
  }

  /** A folder takes as long to make as a file, so another thread makes them all while `add` writes the files. */
  startFolders(paths: OutputPath[]): void {
    onOneDiskThread(() => paths.forEach((path) => this.#placeOf(path)));
  }

  /** `isShared`: the file also holds other people's text, which must survive a power cut. */
  async add({ path, action, after = '', mode }: Change, isShared: boolean): Promise<void> {
    const { file, folderMade } = this.#placeOf(path);
    if (folderMade) await folderMade;
    else if (action === 'create' && isShared) mkdirSync(dirname(file), { recursive: true });
    if (action === 'create') return replacing(file, () => writeFileSync(file, after, { flag: 'wx', mode }));
    const real = this.#outputs.real(path);
    accessSync(real, constants.W_OK);
    replacing(file, () => writeLike(real, file, after, mode, isShared));
  }

  commit(path: OutputPath): void {
    const { top } = this.#placeOf(path);
    const staged = this.#pending.get(top);
    if (staged === undefined) return;
    renameSync(staged, top);
    this.#pending.delete(top);
  }

  async discard(): Promise<void> {
    await Promise.allSettled(this.#folders.values());
    for (const staged of this.#pending.values()) removeQuietly(staged);
  }

  #placeOf(path: OutputPath): Place {
    let place = this.#places.get(path);
    if (!place) this.#places.set(path, (place = this.#reserve(path)));
    return place;
  }

  #reserve(path: OutputPath): Place {
    const top = this.#outputs.real(this.#outputs.topOfNew(path, this.#made));
    let staged = this.#pending.get(top);
    if (staged === undefined) this.#pending.set(top, (staged = stagedName(top)));
    const below = this.#outputs.real(path).slice(top.length);
    if (below === '') return { top, file: staged };
    const file = staged + below;
    return { top, file, folderMade: this.#startFolder(dirname(file), staged) };
  }

  #startFolder(folder: string, top: string): Promise<unknown> {
    let made = this.#folders.get(folder);
    if (made) return made;
    made =
      folder === top
        ? makeFolder(top).catch((error: unknown) => replaceAfter(error, top, () => mkdirSync(top)))
        : this.#startFolder(dirname(folder), top).then(() => makeFolder(folder).catch(unlessThere));
    // `add` reports the failure, when it comes to the first file there.
    made.catch(() => {});
    this.#folders.set(folder, made);
    return made;
  }
}

/** Node's usual four would wait for each other's lock on the folder, and take the processor from the main thread. */
function onOneDiskThread(startRequests: () => void): void {
  if (process.env.UV_THREADPOOL_SIZE !== undefined) return startRequests();
  // The first request reads the variable. The programs that we start must not inherit it.
  process.env.UV_THREADPOOL_SIZE = '1';
  try {
    startRequests();
  } finally {
    delete process.env.UV_THREADPOOL_SIZE;
  }
}

/** The name is always the same, so that the next run finds what a killed one left. */
export function stagedName(real: string): string {
  return join(dirname(real), `.cc2codex-${shortHash(basename(real))}.tmp`);
}

function replacing(staged: string, create: () => void): void {
  try {
    create();
  } catch (error) {
    replaceAfter(error, staged, create);
  }
}

/** Whatever has a staged name is removed, never written through: it could be a link. */
function replaceAfter(error: unknown, staged: string, create: () => void): void {
  if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  rmSync(staged, { recursive: true });
  create();
}

/**
 * Where the disk ignores case, `Agents` and `agents` are one folder, and the second must not replace the first.
 * The option `recursive` would do, but it reports a full disk as ENOENT.
 */
function unlessThere(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EEXIST') throw error;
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
