import type { OutputPath } from './layout.ts';

/** What stands where an output would go. */
export type OnDisk =
  | { kind: 'absent' }
  | { kind: 'file'; bytes: Uint8Array; mode: number }
  /** `files`: all that it holds, at any depth. */
  | { kind: 'folder'; files: OutputPath[] }
  /** One of the folders above it is the file `file`. */
  | { kind: 'below-file'; file: OutputPath }
  /** A link that we do not write through, or a place where Claude's own files lie. Nothing there is ours. */
  | { kind: 'foreign'; cause: string }
  | { kind: 'unreadable'; cause: string };

/** The output locations as they are before a run. */
export interface OutputDisk {
  read(path: OutputPath): OnDisk;
  /** The nearest folder above `path` that exists, if it is empty. */
  emptyFolderAbove(path: OutputPath): OutputPath | undefined;
}

/** The folders that hold a path, nearest first, short of the project and the home. */
export function foldersAbove(path: OutputPath): OutputPath[] {
  const folders: OutputPath[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) folders.push(path.slice(0, end));
  return folders.at(-1) === '~' ? folders.slice(0, -1) : folders;
}

export function isInHome(path: OutputPath): boolean {
  return path.startsWith('~/');
}
