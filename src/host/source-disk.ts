import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readSync,
  readdirSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { basename, dirname } from 'node:path';
import { compareText } from '../model/collections.ts';
import { childPath } from './source-paths.ts';

export interface DiskEntry {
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
  find(path: string): DiskEntry | undefined;
  /** Sorted by name. */
  list(folder: DiskEntry): DiskEntry[];
  /** Undefined when the file is larger than `maxBytes`. */
  read(file: DiskEntry, maxBytes: number): FileContent | undefined;
  /** Quicker for a small file, and undefined for any other. The next call overwrites the bytes. */
  peek?(file: DiskEntry): Buffer | undefined;
}

/** Without O_NONBLOCK, a pipe that took the file's place would hang the run. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK;
const PEEKED = Buffer.allocUnsafe(64 * 1024);

const CAUSES: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  ELOOP: 'its links form a loop',
  ENAMETOOLONG: 'its path is too long',
  ENOENT: 'it is gone, or its name is not UTF-8',
};

/** Node's own message holds an absolute path, which must not reach a committed report. */
export function causeOf(error: unknown): string {
  const code = codeOf(error);
  return CAUSES[code] ?? `the system reports ${code}`;
}

export const realDisk: Disk = {
  find(path) {
    try {
      if (!lstatSync(path, { throwIfNoEntry: false })) return undefined;
      return follow(basename(path), path, childPath(realpathSync.native(dirname(path)), basename(path)));
    } catch (error) {
      if (!['EACCES', 'EPERM', 'EIO'].includes(codeOf(error))) return undefined;
      return { name: basename(path), path, real: path, type: 'unusable', cause: causeOf(error) };
    }
  },

  list(folder) {
    return readdirSync(folder.real, { withFileTypes: true })
      .sort((a, b) => compareText(a.name, b.name))
      .map((entry): DiskEntry => {
        const { name } = entry;
        const path = childPath(folder.path, name);
        const real = folder.real === folder.path ? path : childPath(folder.real, name);
        if (entry.isFile()) return { name, path, real, type: 'file' };
        return entry.isDirectory() ? { name, path, real, type: 'folder' } : follow(name, path, real);
      });
  },

  read(file, maxBytes) {
    const descriptor = openSync(file.real, READ_FLAGS);
    try {
      const { size, mode } = fstatSync(descriptor);
      if (size > maxBytes) return undefined;
      const bytes = Buffer.allocUnsafe(size);
      let length = 0;
      while (length < size) {
        const count = readSync(descriptor, bytes, length, size - length, length);
        if (count === 0) break;
        length += count;
      }
      return { bytes: bytes.subarray(0, length), isExecutable: (mode & 0o100) !== 0 };
    } finally {
      closeSync(descriptor);
    }
  },

  peek(file) {
    const descriptor = openSync(file.real, READ_FLAGS);
    try {
      const length = readSync(descriptor, PEEKED, 0, PEEKED.length, 0);
      return length < PEEKED.length ? PEEKED.subarray(0, length) : undefined;
    } finally {
      closeSync(descriptor);
    }
  },
};

function follow(name: string, path: string, location: string): DiskEntry {
  try {
    const real = realpathSync.native(location);
    const stats = statSync(real);
    if (stats.isFile() || stats.isDirectory()) return { name, path, real, type: stats.isFile() ? 'file' : 'folder' };
    return { name, path, real, type: 'unusable', cause: 'it is a pipe, socket or device' };
  } catch (error) {
    return ['ENOENT', 'ENOTDIR'].includes(codeOf(error))
      ? { name, path, real: location, type: 'dangling', cause: 'it links to something that does not exist' }
      : { name, path, real: location, type: 'unusable', cause: causeOf(error) };
  }
}

function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : 'an unknown error';
}
