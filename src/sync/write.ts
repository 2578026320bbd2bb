// The one writer of output.
import { accessSync, appendFileSync, constants, existsSync, mkdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, basename, join } from 'node:path';
import { unique } from '../base/collections.ts';
import { removeQuietly } from '../base/disk.ts';
import { attempt, UserError, causeOf } from '../base/errors.ts';
import { dropPackages, hasPackagesFor, PACKAGES_MANIFEST, placePackages } from '../base/npm-packages.ts';
import { isWithin } from '../base/paths.ts';
import { pulse } from '../base/pulse.ts';
import { inPluginCopy } from '../model/added-plugins.ts';
import { ejectedRecordOf } from '../model/ejection.ts';
import { TOOL_FILES } from '../model/existing.ts';
import { type OutputPath, programsOf } from '../model/layout.ts';
import { foldersAbove, isInHome } from '../model/output.ts';
import { fromOutside } from '../model/packages.ts';
import type { Change } from '../model/plan.ts';
import type { DestinationDisk } from './output-disk.ts';
import type { Planned, PlannedUnit } from './plan/changes.ts';
import { asText } from './plan/content.ts';
import { type Destination, journalLine, type Ledger } from './plan/ledger.ts';
import { lockText } from './plan/lock.ts';
import { Staging, stagedName } from './staging.ts';

type ToWrite = Pick<Planned, 'units' | 'changes'>;

/** Its paths are from the folder of the run. */
interface Transaction {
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

const WITHOUT_LINKS = 'On Windows, switch on Developer Mode. Or copy the skills, with --no-link-skills.';
const WITHOUT_THE_HOME =
  ' To go on without it: `--scope project`, without --trust, writes nothing in your home, and `--exclude ID` leaves out the items that `cc2codex plan -v` lists for that file.';

/**
 * Carries out every change but the conflicts: journal, stage, rename, the locks last.
 * Whatever can fail for want of room or rights fails before the first rename.
 */
export function writeChanges(destination: Destination<DestinationDisk>, planned: ToWrite): void {
  const { disk } = destination;
  const transaction = transactionOf(destination, planned);
  const { changes, locks, journals, keptFolders } = transaction;
  const prune = (paths: OutputPath[]): void =>
    removeEmptyFolders(
      disk,
      paths.flatMap(foldersAbove).filter((folder) => !keptFolders.has(folder)),
    );
  const journalFolders = new Set(journals.flatMap(({ path }) => foldersAbove(path)));
  const staging = new Staging(disk, journalFolders);
  const newJournals = journals.map(({ path }) => path).filter((path) => disk.read(path).kind === 'absent');
  try {
    prepare(disk, transaction, staging);
  } catch (error) {
    staging.discard();
    for (const path of newJournals) removeQuietly(disk.real(path));
    for (const folder of journalFolders) if (!disk.isFolder(folder)) prune([`${folder}/`]);
    throw failure(error, 'Nothing was written.');
  }

  const carryOut = ({ path, action }: Change): void =>
    writing(path, () => (action === 'delete' ? rmSync(disk.real(path), { force: true }) : staging.commit(path)));
  try {
    const deleted = changes.filter(({ action }) => action === 'delete').map(({ path }) => path);
    const gone = [...deleted, ...transaction.unfinished];
    const emptied = new Set(gone.flatMap(foldersAbove));
    for (const change of changes) {
      // A file may take the place of a folder of ours.
      if (emptied.has(change.path))
        removeEmptyFolders(
          disk,
          [...emptied].filter((folder) => isWithin(folder, change.path)),
        );
      carryOut(change);
    }
    followWithPackages(disk, changes);
    // Python leaves a cache beside a plugin's module, which would keep its folder.
    for (const path of deleted.filter((one) => one.endsWith('.py') && inPluginCopy(one)))
      removeQuietly(join(dirname(disk.real(path)), '__pycache__'));
    // Below a new link lie the source's folders.
    const links = new Set(changes.filter(({ role }) => role === 'link').map(({ path }) => path));
    prune(gone.filter((path) => !foldersAbove(path).some((above) => links.has(above))));
    locks.forEach(carryOut);
    // The root's last, since it may be all that still names a package.
    for (const { path } of journals.toReversed()) writing(path, () => rmSync(disk.real(path), { force: true }));
    prune(journals.map(({ path }) => path));
  } catch (error) {
    staging.discard();
    throw failure(error, 'Some changes were made; the next run finishes them.');
  }
}

/** A plugin's npm packages go with its copy: to the scope that it moves to, or away. */
function followWithPackages(disk: DestinationDisk, changes: Change[]): void {
  const copies = (wanted: Change['action']): string[] =>
    changes.flatMap(({ path, action }) =>
      action === wanted && basename(path) === PACKAGES_MANIFEST ? dirname(disk.real(path)) : [],
    );
  for (const old of copies('delete')) {
    for (const copy of copies('create')) if (hasPackagesFor(old, copy)) placePackages(old, copy);
    dropPackages(old);
  }
}

/** Puts the changes in the order in which they are safe to make, and says what the journals must hold meanwhile. */
function transactionOf({ ledgers }: Destination, { units, changes }: ToWrite): Transaction {
  const placesOf = (pick: (ledger: Ledger) => (OutputPath | undefined)[]): Set<OutputPath> =>
    new Set(
      [...ledgers.values()].flatMap((ledger) =>
        pick(ledger).flatMap((path) => (path === undefined ? [] : fromOutside(ledger.folder, path))),
      ),
    );
  const shared = placesOf(({ layout }) => [layout.config, layout.hooks, layout.agentsMd, ...TOOL_FILES.lists]);
  const programs = placesOf(({ layout }) => [...programsOf(layout), layout.table]);
  const hooksFiles = placesOf(({ layout }) => [layout.hooks]);
  const options = placesOf(({ layout }) => [layout.options]);
  const locks = placesOf(({ layout }) => [layout.lock]);
  const journals = placesOf(({ layout }) => [layout.journal]);
  // The outermost one last, since it says that its packages are done too.
  const ejectedRecords = [...placesOf(({ layout }) => [ejectedRecordOf(layout)])].reverse();

  // Wherever a run is killed, no entry or server points at a program that is not there, and no option is forgotten.
  const rank = ({ path, action }: Change): number => {
    if (options.has(path)) return action === 'delete' ? 5 + ejectedRecords.length : -1;
    if (ejectedRecords.includes(path)) return 5 + ejectedRecords.indexOf(path);
    if (shared.has(path)) return hooksFiles.has(path) ? 3 : 2;
    if (action !== 'delete') return 1;
    return programs.has(path) ? 4 : 0;
  };
  const writes = changes.filter(({ action, path }) => action !== 'conflict' && !journals.has(path));
  const journaled = units.flatMap((unit) => {
    const line = journalLineOf(unit);
    return line === undefined ? [] : { ...unit.ledger, line };
  });
  return {
    changes: writes.filter(({ path }) => !locks.has(path)).sort((a, b) => rank(a) - rank(b)),
    locks: writes.filter(({ path }) => locks.has(path)),
    journals: journaled.map(({ folder, layout, line }) => ({ path: fromOutside(folder, layout.journal), line })),
    unfinished: unique(
      journaled.flatMap(({ folder, unfinished }) => unfinished.map((path) => fromOutside(folder, path))),
    ),
    shared,
    keptFolders: new Set([
      ...placesOf(({ lock }) => lock?.found.map(({ path }) => path) ?? []),
      ...units.flatMap(({ folder }) => foldersAbove(fromOutside(folder, '.codex'))),
    ]),
  };
}

/** Undefined for a unit that this run leaves as it is. */
function journalLineOf({ layout, ledger, lock, changes, isHandedOver }: PlannedUnit): string | undefined {
  const writes = changes.filter(({ action }) => action !== 'conflict');
  const paths = writes.map(({ path }) => path);
  const change = writes.find(({ path }) => path === layout.lock);
  if (!change && !paths.includes(layout.journal) && !(ledger.lock && paths.length > 0)) return undefined;
  // What is handed over is ours until all of it is written.
  const text = isHandedOver && lock ? lockText(lock) : (change?.after ?? change?.before);
  return journalLine(text && asText(text), paths);
}

function prepare(disk: DestinationDisk, transaction: Transaction, staging: Staging): void {
  const { changes, locks, journals, unfinished, shared } = transaction;
  for (const { path, line } of journals) {
    if (disk.isForeign(path)) throw new UserError(`${path} is a link.`, 'Remove it and run the command again.');
    writing(path, () => {
      mkdirSync(dirname(disk.real(path)), { recursive: true });
      appendFileSync(disk.real(path), line, { mode: 0o600 });
    });
  }
  for (const path of new Set([...unfinished, ...unfinished.flatMap(foldersAbove)])) {
    if (!disk.isForeign(path)) removeQuietly(stagedName(disk.real(path)));
  }
  for (const change of [...changes, ...locks]) {
    const { path, action } = change;
    writing(path, () =>
      action === 'delete'
        ? accessSync(dirname(disk.real(path)), constants.W_OK)
        : staging.add(change, shared.has(path)),
    );
  }
  for (const change of changes) if (shared.has(change.path)) writing(change.path, () => refuseIfChanged(disk, change));
}

/** Codex and editors write the shared files too, and do not wait for us. */
function refuseIfChanged(disk: DestinationDisk, { path, before }: Change): void {
  const now = existsSync(disk.real(path)) ? readFileSync(disk.real(path)) : undefined;
  if (now && before !== undefined ? !now.equals(Buffer.from(before)) : now !== before) {
    throw new UserError(`${path} changed while cc2codex was running.`, 'Run the command again.');
  }
}

function removeEmptyFolders(disk: DestinationDisk, folders: OutputPath[]): void {
  for (const folder of unique(folders).sort((a, b) => b.length - a.length)) {
    // By its own name, so that the folder behind a link stays.
    if (!disk.isForeign(folder)) attempt(() => rmdirSync(disk.absolute(folder)));
  }
}

function writing(path: OutputPath, act: () => void): void {
  pulse();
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
