// Puts a plan's changes in the order in which they are safe to make, and says what the journals must hold meanwhile.
import { unique } from '../base/collections.ts';
import { foldersAbove } from '../model/disk.ts';
import { ejectedRecordOf } from '../model/ejection.ts';
import { programsOf, type OutputPath } from '../model/layout.ts';
import { fromOutside } from '../model/packages.ts';
import type { Change } from '../model/plan.ts';
import { TOOL_FILES } from '../model/tool-configs.ts';
import type { Destination, Planned, PlannedUnit } from './plan/changes.ts';
import { asText } from './plan/content.ts';
import { journalLine, type Ledger } from './plan/ledger.ts';
import { lockText } from './plan/lock.ts';

/** Its paths are from the folder of the run. */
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

export function transactionOf(
  { ledgers }: Destination,
  { units, changes }: Pick<Planned, 'units' | 'changes'>,
): Transaction {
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
    changes: writes
      .filter(({ path }) => !locks.has(path))
      .map((change) => ({ change, rank: rank(change) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ change }) => change),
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
