// The disk as the reader of a setup sees it: it tells why something cannot be read, and can stand in for another.
import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readFileSync,
  readdirSync,
  readSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { cached, groupBy, compareText } from './collections.ts';
import { MAX_LINKS, textAt, realPathOf } from './disk.ts';
import { attempt, causeOf, codeOf } from './errors.ts';
import { isWithin, foldersUp } from './paths.ts';
import { pulse } from './pulse.ts';

/** A file, a folder or whatever else stands at a path. */
export interface DiskFile {
  name: string;
  path: string;
  /** With links resolved. For a link that leads nowhere, where the link itself lies. */
  real: string;
  type: 'file' | 'folder' | 'dangling' | 'unusable';
  /** Why it is neither file nor folder. */
  cause?: string;
}

export interface FileContent {
  bytes: Uint8Array;
  isExecutable: boolean;
}

/** Read-only access to sources. `list` and `read` throw what the system reports. */
export interface Disk {
  find(path: string): DiskFile | undefined;
  /** Sorted by name. */
  list(folder: DiskFile): DiskFile[];
  /** Undefined when the file is larger than `maxBytes`. */
  read(file: DiskFile, maxBytes: number): FileContent | undefined;
}

/** Without O_NONBLOCK, a pipe that took the file's place would hang the run. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK;

const DANGLING = 'it links to something that does not exist';

export const realDisk: Disk = {
  find(path) {
    try {
      if (!lstatSync(path, { throwIfNoEntry: false })) return undefined;
      return followLink(basename(path), path, join(realpathSync.native(dirname(path)), basename(path)));
    } catch (error) {
      if (!['EACCES', 'EPERM', 'EIO'].includes(codeOf(error))) return undefined;
      return { name: basename(path), path, real: path, type: 'unusable', cause: causeOf(error) };
    }
  },

  list(folder) {
    return readdirSync(folder.real, { withFileTypes: true })
      .sort((a, b) => compareText(a.name, b.name))
      .map((child): DiskFile => {
        const { name } = child;
        const path = join(folder.path, name);
        const real = join(folder.real, name);
        if (child.isFile()) return { name, path, real, type: 'file' };
        return child.isDirectory() ? { name, path, real, type: 'folder' } : followLink(name, path, real);
      });
  },

  read(file, maxBytes) {
    pulse();
    const descriptor = openSync(file.real, READ_FLAGS);
    try {
      const { size, mode } = fstatSync(descriptor);
      if (size > maxBytes) return undefined;
      return { bytes: bytesOf(descriptor, size), isExecutable: (mode & 0o100) !== 0 };
    } finally {
      closeSync(descriptor);
    }
  },
};

/** `readFileSync` would ask for the size again. It is left the files that come in parts, or that do not know theirs. */
function bytesOf(descriptor: number, size: number): Buffer {
  const bytes = Buffer.allocUnsafe(size);
  return size > 0 && readSync(descriptor, bytes, 0, size, 0) === size ? bytes : readFileSync(descriptor);
}

function followLink(name: string, path: string, location: string): DiskFile {
  try {
    const real = realpathSync.native(location);
    const stats = statSync(real);
    if (stats.isFile() || stats.isDirectory()) return { name, path, real, type: stats.isFile() ? 'file' : 'folder' };
    return { name, path, real, type: 'unusable', cause: 'it is a pipe, socket or device' };
  } catch (error) {
    return ['ENOENT', 'ENOTDIR'].includes(codeOf(error))
      ? { name, path, real: location, type: 'dangling', cause: DANGLING }
      : { name, path, real: location, type: 'unusable', cause: causeOf(error) };
  }
}

/**
 * Where a system has no links (`core.symlinks=false`), git checks each out as a file that holds its target. Following
 * those gives the output that every other clone gives.
 */
export class TextLinks {
  /** From each link's absolute path to its target's. */
  readonly #targets = new Map<string, string>();

  /** `links`: the absolute paths that git's index holds as links. */
  constructor(links: string[]) {
    for (const link of links) {
      const text = lstatSync(link, { throwIfNoEntry: false })?.isFile() ? textAt(link) : undefined;
      // One that was replaced by a real file has lines.
      if (text && !/[\0\n]/.test(text)) this.#targets.set(link, resolve(dirname(link), text));
    }
  }

  get paths(): string[] {
    return [...this.#targets.keys()];
  }

  has(path: string): boolean {
    return this.#targets.has(path);
  }

  /** Like `realPathOf`, through these links too. */
  resolve(path: string, links: number = 0): string {
    if (this.#targets.size === 0 || dirname(path) === path) return realPathOf(path);
    const location = realPathOf(join(this.resolve(dirname(path), links), basename(path)));
    const target = links < MAX_LINKS ? this.#targets.get(location) : undefined;
    return target === undefined ? location : this.resolve(target, links + 1);
  }

  /** The disk as it would be with real links. */
  get disk(): Disk {
    if (this.#targets.size === 0) return realDisk;
    return {
      ...realDisk,
      find: (path) => this.#follow(path, join(this.resolve(dirname(path)), basename(path))),
      list: (folder) => realDisk.list(folder).flatMap((found) => this.#follow(found.path, found.real) ?? found),
    };
  }

  #follow(path: string, location: string): DiskFile | undefined {
    const name = basename(path);
    const real = this.resolve(location);
    const found = this.has(real) ? undefined : realDisk.find(real);
    if (found) return { ...found, name, path };
    return realDisk.find(location) && { name, path, real: location, type: 'dangling', cause: DANGLING };
  }
}

/** Lists and reads what lies in `folder` only once. */
export function rememberingDisk(folder: string): Disk {
  const top = realPathOf(folder);
  const listings = new Map<string, DiskFile[]>();
  const contents = new Map<string, FileContent>();
  return {
    ...realDisk,
    list: (one) =>
      isWithin(one.real, top) ? cached(listings, one.path, () => realDisk.list(one)) : realDisk.list(one),
    read(file, maxBytes) {
      const known = contents.get(file.real);
      if (known) return known.bytes.length <= maxBytes ? known : undefined;
      const content = realDisk.read(file, maxBytes);
      if (content && isWithin(file.real, top)) contents.set(file.real, content);
      return content;
    },
  };
}

/** Shows files as if they lay in `root`, so that a plugin reads the same before and after it is copied there. */
export function memoryDisk(root: string, files: (FileContent & { path: string })[]): Disk {
  const contents = new Map(files.map((file) => [join(root, file.path), file]));
  const paths = new Set([root, ...[...contents.keys()].flatMap((path) => foldersUp(path, root))]);
  const children = groupBy([...paths].sort(), dirname);
  const fileAt = (path: string): DiskFile => {
    const type = contents.has(path) ? 'file' : 'folder';
    return { name: basename(path), path, real: path, type };
  };
  return {
    find: (path) => (paths.has(path) ? fileAt(path) : undefined),
    list: (folder) => children.get(folder.path)?.map(fileAt) ?? [],
    read(file, maxBytes) {
      const { bytes, isExecutable = false } = contents.get(file.path) ?? {};
      return bytes && bytes.length <= maxBytes ? { bytes, isExecutable } : undefined;
    },
  };
}

/** The files below `folder`, as paths from it. Links to folders are followed, each folder once. */
export function filesAt(
  folder: string,
  depth: number,
  skip: (path: string) => boolean,
  disk: Disk = realDisk,
): string[] {
  const seen = new Set<string>();
  const walk = (entry: DiskFile | undefined, prefix: string, left: number): string[] => {
    if (entry?.type !== 'folder' || left < 0 || seen.has(entry.real)) return [];
    seen.add(entry.real);
    return (attempt(() => disk.list(entry)) ?? []).flatMap((child) => {
      const path = prefix + child.name;
      if (skip(path)) return [];
      return child.type === 'folder' ? walk(child, `${path}/`, left - 1) : [path];
    });
  };
  return walk(disk.find(folder), '', depth);
}
