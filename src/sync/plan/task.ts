// One place of the output as the plan judges it, and what the plan decides there.
import type { OutputPath } from '../../model/layout.ts';
import type { Output } from '../../model/output.ts';
import type { Claim, PreexistingMark } from './lock.ts';
import type { Ledger, History } from './ledger.ts';

type OutputType = Output['type'];

export interface Want<T extends OutputType = OutputType> {
  by: Ledger;
  output: Output & { type: T };
}

export interface ScopedClaim<T extends OutputType = OutputType> {
  by: Ledger;
  claim: Claim<T>;
}

/** All that bears on one path: what is wanted there, and what was last written. */
export interface Task<T extends OutputType = OutputType> {
  /** As its units spell it. */
  path: OutputPath;
  /** The same from the folder of the run. */
  place: OutputPath;
  wants: Want<T>[];
  /** By the units of this run. */
  claims: ScopedClaim<T>[];
  /** By units outside this run, which still need it. */
  others: ScopedClaim<T>[];
  found: PreexistingMark[];
  force: boolean;
  /** The lock was not read in full, so what equals the wanted bytes is taken for ours. */
  isLockLost: boolean;
  isMerged: boolean;
  isHandedOver?: boolean;
  history?: History;
}

/** An item, or a unit as a whole, that is behind a write or a conflict. */
export interface Behind {
  by: Ledger;
  item?: string;
}

interface Conflict extends Behind {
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

/** Who wants the place, or else who wrote there. */
export function firstBehind({ wants: [want], claims: [held] }: Pick<Task, 'wants' | 'claims'>): Behind[] {
  const by = (want ?? held)?.by;
  return by ? [{ by, item: (want?.output ?? held?.claim)?.item }] : [];
}

/** The place stays as it is, and so do the claims to it. */
export function inConflict(task: Pick<Task, 'wants' | 'claims'>, cause: string, canForce: boolean): Decision<never> {
  return { claims: task.claims, conflicts: firstBehind(task).map((behind) => ({ ...behind, cause, canForce })) };
}

/** Whether the file, or a table or list in it, was there and empty before we wrote to it. */
export function wasFound({ found }: Pick<Task, 'found'>, key: string[] = []): boolean {
  return found.some((mark) => mark.mode === undefined && (mark.key ?? []).join('\0') === key.join('\0'));
}

/** The way to leave a shared file: gone, when we created it and nothing is left in it. */
export function sharedWrite(task: Pick<Task, 'found'>, content: string, whenEmpty: string): Decision<string>['write'] {
  return content.replace(/\s/g, '') === whenEmpty.trim() && !wasFound(task) ? 'delete' : { content };
}
