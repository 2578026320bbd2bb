import type { OutputPath } from '../../model/layout.ts';

/** One line of a lock: something that a scope wrote. */
export type Claim = FileClaim | BlockClaim | KeyClaim | HookClaim;

interface Claimed {
  path: OutputPath;
  item?: string;
}

export interface FileClaim extends Claimed {
  type: 'file';
  /** Absent for a file that is always regenerated. */
  hash?: string;
  /** It was there, with the wanted bytes, before we were. It is kept current but never removed. */
  adopted?: true;
  editable?: true;
  link?: true;
}

export interface BlockClaim extends Claimed {
  type: 'block';
  /** Absent in an ignore list, where the block is always written again. */
  hash?: string;
}

/** One value at or below `key`. Each is claimed on its own, so that others can add keys to our tables. */
export interface KeyClaim extends Claimed {
  type: 'key';
  key: string[];
  part?: string[];
  hash: string;
  private?: true;
}

export interface HookClaim extends Claimed {
  type: 'hookEntry';
  event: string;
  name: string;
  hash: string;
}

/** How we found a place, so that removing our output does not remove more. */
export interface PreexistingMark {
  type: 'found';
  /** A folder or a file that was empty; with `key`, the file in which that table or list was. */
  path: OutputPath;
  key?: string[];
  /** Instead: the file's permission bits before we made it private. */
  mode?: number;
}
