import type { OutputPath } from './layout.ts';

/** What stands where an output would go. */
export type OnDisk =
  | { kind: 'absent' }
  | FileOnDisk
  /** `files`: all that it holds, at any depth. */
  | { kind: 'folder'; files: OutputPath[] }
  /** One of the folders above it is the file `file`. */
  | { kind: 'below-file'; file: OutputPath }
  /** A link that we do not write through, or a place where Claude's own files lie. Only the link can be ours. */
  | { kind: 'foreign'; cause: string; link?: Link }
  | { kind: 'unreadable'; cause: string };

export interface FileOnDisk {
  kind: 'file';
  bytes: Uint8Array;
  mode: number;
  /** The disk keeps no permission bits, as on Windows. */
  isModeFixed?: boolean;
}

/** A link at an output path, or above it. */
interface Link {
  path: OutputPath;
  /** As written, with `/`. */
  target: string;
  /** Git checked it out as a file that holds the target. */
  isText: boolean;
}

const LINK_LEAD = 'A link to ';

/** What stands for a link wherever a file has its content: in an output, a hash and a diff. */
export function linkContent(target: string): string {
  return `${LINK_LEAD}${target}\n`;
}

export function targetIn(content: string): string {
  return content.slice(LINK_LEAD.length, -1);
}

/** The output locations as they are before a run. */
export interface OutputDisk {
  read(path: OutputPath): OnDisk;
  isFolder(path: OutputPath): boolean;
  namesIn(folder: OutputPath): string[];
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
