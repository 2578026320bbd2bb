// The one writer of output.
import { accessSync, appendFileSync, constants, existsSync, mkdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { unique } from '../base/collections.ts';
import { removeQuietly } from '../base/disk.ts';
import { UserError, causeOf } from '../base/errors.ts';
import { foldersAbove, isInHome } from '../model/disk.ts';
import type { OutputPath } from '../model/layout.ts';
import type { Change } from '../model/plan.ts';
import type { Outputs } from './output-disk.ts';
import type { Destination, Planned } from './plan/changes.ts';
import { stagedName, Staging } from './staging.ts';
import { type Transaction, transactionOf } from './transaction.ts';

const WRITE_CAUSES: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the disk is read-only',
};

const WITHOUT_LINKS = 'On Windows, switch on Developer Mode. Or copy the skills, with --no-link-skills.';
const WITHOUT_THE_HOME =
  ' To go on without it: `--scope project`, without --trust, writes nothing in your home, and `--exclude ID` leaves out the items that `cc2codex plan -v` lists for that file.';

/**
 * Carries out every change but the conflicts: journal, stage, rename, the locks last.
 * Whatever can fail for want of room or rights fails before the first rename.
 */
export function writeChanges(destination: Destination<Outputs>, planned: Pick<Planned, 'units' | 'changes'>): void {
  const { disk: outputs } = destination;
  const transaction = transactionOf(destination, planned);
  const { changes, locks, journals, keptFolders } = transaction;
  const prune = (paths: OutputPath[]): void => pruneFolders(outputs, paths, keptFolders);
  const journalFolders = new Set(journals.flatMap(({ path }) => foldersAbove(path)));
  const staging = new Staging(outputs, journalFolders);
  const newJournals = journals.map(({ path }) => path).filter((path) => outputs.read(path).kind === 'absent');
  try {
    prepare(outputs, transaction, staging);
  } catch (error) {
    staging.discard();
    for (const path of newJournals) removeQuietly(outputs.real(path));
    for (const folder of journalFolders) if (!outputs.isFolder(folder)) prune([`${folder}/`]);
    throw failure(error, 'Nothing was written.');
  }

  const carryOut = ({ path, action }: Change): void =>
    writing(path, () => (action === 'delete' ? rmSync(outputs.real(path), { force: true }) : staging.commit(path)));
  try {
    const deleted = changes.filter(({ action }) => action === 'delete').map(({ path }) => path);
    const emptied = new Set([...deleted, ...transaction.unfinished].flatMap(foldersAbove));
    for (const change of changes) {
      if (emptied.has(change.path)) removeEmptyTree(outputs, change.path, emptied);
      carryOut(change);
    }
    // Below a new link lie the source's folders.
    const links = new Set(changes.filter(({ role }) => role === 'link').map(({ path }) => path));
    prune(
      [...deleted, ...transaction.unfinished].filter((path) => !foldersAbove(path).some((above) => links.has(above))),
    );
    locks.forEach(carryOut);
    for (const { path } of journals) writing(path, () => rmSync(outputs.real(path), { force: true }));
    prune(journals.map(({ path }) => path));
  } catch (error) {
    staging.discard();
    throw failure(error, 'Some changes were made; the next run finishes them.');
  }
}

function prepare(outputs: Outputs, transaction: Transaction, staging: Staging): void {
  const { changes, locks, journals, unfinished, shared } = transaction;
  for (const { path, line } of journals) {
    if (outputs.isForeign(path)) throw new UserError(`${path} is a link.`, 'Remove it and run the command again.');
    writing(path, () => {
      mkdirSync(dirname(outputs.real(path)), { recursive: true });
      appendFileSync(outputs.real(path), line, { mode: 0o600 });
    });
  }
  for (const path of new Set([...unfinished, ...unfinished.flatMap(foldersAbove)])) {
    if (!outputs.isForeign(path)) removeQuietly(stagedName(outputs.real(path)));
  }
  for (const change of [...changes, ...locks]) {
    const { path, action } = change;
    writing(path, () =>
      action === 'delete'
        ? accessSync(dirname(outputs.real(path)), constants.W_OK)
        : staging.add(change, shared.has(path)),
    );
  }
  for (const change of changes)
    if (shared.has(change.path)) writing(change.path, () => refuseIfChanged(outputs, change));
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

function writing(path: OutputPath, act: () => void): void {
  try {
    act();
  } catch (error) {
    if (error instanceof UserError) throw error;
    const { code = '', syscall } = error as NodeJS.ErrnoException;
    if (syscall === 'symlink' && ['EPERM', 'ENOTSUP'].includes(code)) {
      throw new UserError(`${path} cannot be written: this disk or account allows no links.`, WITHOUT_LINKS);
    }
    const cause = WRITE_CAUSES[code] ?? causeOf(error);
    throw new UserError(
      `${path} cannot be written: ${cause}.`,
      `Mend that and run the command again.${isInHome(path) ? WITHOUT_THE_HOME : ''}`,
    );
  }
}

function failure(error: unknown, state: string): unknown {
  return error instanceof UserError ? new UserError(`${error.message} ${state}`, error.fix) : error;
}
