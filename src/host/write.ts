import { accessSync, appendFileSync, constants, existsSync, mkdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { unique } from '../model/collections.ts';
import { foldersAbove } from '../model/disk.ts';
import { UserError } from '../model/errors.ts';
import type { OutputPath } from '../model/layout.ts';
import type { Change } from '../model/plan.ts';
import type { Outputs } from './output-disk.ts';
import { causeOf } from './source-disk.ts';
import { removeQuietly, stagedName, Staging } from './staging.ts';

export interface Transaction {
  /** Carried out in this order. */
  changes: Change[];
  /** Carried out last, once emptied folders are gone. */
  locks: Change[];
  /** Each line is added before anything changes, and its journal removed when all is done. */
  journals: { path: OutputPath; line: string }[];
  /** The paths that runs which did not finish were changing. */
  unfinished: OutputPath[];
  /** The files that also hold other people's text. */
  shared: Set<OutputPath>;
  /** Folders that were there before us, and stay even when empty. */
  keptFolders: Set<OutputPath>;
}

const WRITE_CAUSES: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the disk is read-only',
};

/** Journal, stage, rename, the locks last. Whatever can fail for want of room or rights fails before the first rename. */
export async function commit(outputs: Outputs, transaction: Transaction): Promise<void> {
  const { changes, locks, journals, keptFolders } = transaction;
  const prune = (paths: OutputPath[]): void => pruneFolders(outputs, paths, keptFolders);
  const journalFolders = new Set(journals.flatMap(({ path }) => foldersAbove(path)));
  const staging = new Staging(outputs, journalFolders);
  const newJournals = journals.map(({ path }) => path).filter((path) => outputs.read(path).kind === 'absent');
  try {
    await prepare(outputs, transaction, staging);
  } catch (error) {
    await staging.discard();
    for (const path of newJournals) removeQuietly(outputs.real(path));
    for (const folder of journalFolders) if (!outputs.isFolder(folder)) prune([`${folder}/`]);
    throw failure(error, 'Nothing was written.');
  }

  const carryOut = ({ path, action }: Change): void =>
    attempt(path, () => (action === 'delete' ? rmSync(outputs.real(path), { force: true }) : staging.commit(path)));
  try {
    const deleted = changes.filter(({ action }) => action === 'delete').map(({ path }) => path);
    const emptied = new Set([...deleted, ...transaction.unfinished].flatMap(foldersAbove));
    for (const change of changes) {
      if (emptied.has(change.path)) removeEmptyTree(outputs, change.path, emptied);
      carryOut(change);
    }
    prune([...deleted, ...transaction.unfinished]);
    locks.forEach(carryOut);
    for (const { path } of journals) attempt(path, () => rmSync(outputs.real(path), { force: true }));
    prune(journals.map(({ path }) => path));
  } catch (error) {
    await staging.discard();
    throw failure(error, 'Some changes were made; the next run finishes them.');
  }
}

async function prepare(outputs: Outputs, transaction: Transaction, staging: Staging): Promise<void> {
  const { changes, locks, journals, unfinished, shared } = transaction;
  for (const { path, line } of journals) {
    if (outputs.isForeign(path)) throw new UserError(`${path} is a link.`, 'Remove it and run the command again.');
    attempt(path, () => {
      mkdirSync(dirname(outputs.real(path)), { recursive: true });
      appendFileSync(outputs.real(path), line, { mode: 0o600 });
    });
  }
  for (const path of new Set([...unfinished, ...unfinished.flatMap(foldersAbove)])) {
    if (!outputs.isForeign(path)) removeQuietly(stagedName(outputs.real(path)));
  }
  const all = [...changes, ...locks];
  staging.startFolders(all.filter(({ action }) => action !== 'delete').map(({ path }) => path));
  for (const change of all) {
    const { path, action } = change;
    try {
      if (action === 'delete') accessSync(dirname(outputs.real(path)), constants.W_OK);
      else await staging.add(change, shared.has(path));
    } catch (error) {
      throw unwritable(path, error);
    }
  }
  for (const change of changes)
    if (shared.has(change.path)) attempt(change.path, () => refuseIfChanged(outputs, change));
}

/** Codex and editors write the shared files too, and do not wait for us. */
function refuseIfChanged(outputs: Outputs, { path, before }: Change): void {
  const now = existsSync(outputs.real(path)) ? readFileSync(outputs.real(path)) : undefined;
  if (now && before !== undefined ? !now.equals(Buffer.from(before)) : now !== before) {
    throw new UserError(`${path} changed while cc2codex was running.`, 'Run the command again.');
  }
}

/** Makes room for a file where a folder of ours was. */
function removeEmptyTree(outputs: Outputs, top: OutputPath, emptied: Set<OutputPath>): void {
  const inside = [...emptied].filter((folder) => `${folder}/`.startsWith(`${top}/`));
  for (const folder of inside.sort((a, b) => b.length - a.length)) removeIfEmpty(outputs, folder);
}

function pruneFolders(outputs: Outputs, paths: OutputPath[], kept: Set<OutputPath>): void {
  const folders = unique(paths.flatMap(foldersAbove)).filter((folder) => !kept.has(folder));
  for (const folder of folders.sort((a, b) => b.length - a.length)) removeIfEmpty(outputs, folder);
}

function removeIfEmpty(outputs: Outputs, folder: OutputPath): void {
  try {
    // By its own name, so that the folder behind a link stays.
    if (!outputs.isForeign(folder)) rmdirSync(outputs.absolute(folder));
  } catch {
    // It holds something, or is gone already.
  }
}

function attempt(path: OutputPath, act: () => void): void {
  try {
    act();
  } catch (error) {
    throw unwritable(path, error);
  }
}

function unwritable(path: OutputPath, error: unknown): UserError {
  if (error instanceof UserError) return error;
  const cause = WRITE_CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? causeOf(error);
  return new UserError(`${path} cannot be written: ${cause}.`, 'Mend that and run the command again.');
}

function failure(error: unknown, state: string): unknown {
  return error instanceof UserError ? new UserError(`${error.message} ${state}`, error.fix) : error;
}
