import type { OutputPath } from '../../model/layout.ts';
import type { Output } from '../../model/output.ts';
import type { Claim, PreexistingMark } from './lock.ts';
import type { Ledger, VersionsInGit } from './ledger.ts';

export interface Want<O extends Output = Output> {
  by: Ledger;
  output: O;
}

export interface ScopedClaim<C extends Claim = Claim> {
  by: Ledger;
  claim: C;
}

/** All that bears on one path: what is wanted there, and what was last written. */
export interface Task<O extends Output = Output, C extends Claim = Claim> {
  /** As its units spell it. */
  path: OutputPath;
  /** The same from the folder of the run. */
  place: OutputPath;
  wants: Want<O>[];
  /** By the units of this run. */
  claims: ScopedClaim<C>[];
  /** By units outside this run, which still need it. */
  others: ScopedClaim<C>[];
  found: PreexistingMark[];
  force: boolean;
  /** The lock was not read in full, so what equals the wanted bytes is taken for ours. */
  isLockLost: boolean;
  isMerged: boolean;
  isHandedOver?: boolean;
  /** It starts git, so ask only about what looks merged. */
  versionsInGit: () => VersionsInGit;
}

/** An item, or a unit as a whole, that is behind a write or a conflict. */
export interface Behind {
  by: Ledger;
  item?: string;
}

export interface Conflict extends Behind {
  cause: string;
  canForce: boolean;
}

export interface Decision<Content = string | Uint8Array> {
  /** Absent: leave the file as it is. */
  write?: { content: Content; mode?: number } | 'delete';
  behind?: Behind[];
  /** What the locks say about the path afterwards. */
  claims: ScopedClaim[];
  found?: PreexistingMark[];
  conflicts?: Conflict[];
}

export const EDITED = 'was edited after cc2codex wrote it';

/** Whether the file, or a table or list in it, was there and empty before we wrote to it. */
export function wasFound({ found }: Pick<Task, 'found'>, key: string[] = []): boolean {
  return found.some((mark) => mark.mode === undefined && (mark.key ?? []).join('\0') === key.join('\0'));
}

/** The way to leave a shared file: gone, when we created it and nothing is left in it. */
export function sharedWrite(task: Pick<Task, 'found'>, content: string, whenEmpty: string): Decision<string>['write'] {
  return content.replace(/\s/g, '') === whenEmpty.trim() && !wasFound(task) ? 'delete' : { content };
}
