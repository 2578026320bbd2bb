// One plan for all units of a run: what is wanted, against what was last written and what is on disk.
import { isConverted } from '../../model/outcome.ts';
import { groupBy, sortedBy, unique } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import type { Layout, OutputPath } from '../../model/layout.ts';
import { isInHome, foldersAbove, type OnDisk, type OutputDisk, roleOf, type Role } from '../../model/output.ts';
import { fromOutside, idFromOutside } from '../../model/packages.ts';
import type { ItemRecord, ChangedItem, Plan, Unit, Change, Wanted } from '../../model/plan.ts';
import { isNewer } from '../../model/version.ts';
import { changedSinceLock, withItems } from './items.ts';
import { asText, isStrictJson } from './content.ts';
import { decisionsOf, type DecidedTask, obstacleOf, PRIVATE_MODE } from './decide.ts';
import { type Ledger, type Destination, ledgerOf } from './ledger.ts';
import { type Lock, type PreexistingMark, type Claim, LOCK_FORMAT, lockText, parseLock } from './lock.ts';
import type { Behind, Decision, ScopedClaim, Task } from './task.ts';

/** A unit's part of a plan, as seen from its own folder. */
export type PlannedUnit<W extends Wanted = Wanted> = W & {
  ledger: Ledger;
  /** What it claims afterwards. */
  lock?: Lock;
  /** Those of a file that it shares with other units included. */
  changes: Change[];
  changedItems: ChangedItem[];
};

export interface Planned<W extends Wanted = Wanted> extends Pick<Plan, 'items' | 'changes' | 'changedItems'> {
  units: PlannedUnit<W>[];
}

/** One change, before it is spelled for the run or for one of its units. */
interface DecidedChange {
  task: Task;
  change: Omit<Change, 'path' | 'items'>;
  behind: Behind[];
}

/** The changes are sorted by path, with the locks last. */
export function planChanges<W extends Wanted>(
  destination: Destination,
  wanted: W[],
  { version, force = false }: { version: string; force?: boolean },
): Planned<W> {
  const { disk, ledgers } = destination;
  refuseNewer(destination, wanted, version);
  const decisions = decisionsOf(destination, wanted, { force, isLockLost: false });
  const decided = sortedBy(decisions.flatMap(decidedChanges), ({ task }) => task.place);
  const claimed = decisions.flatMap(({ decision }) => decision.claims);
  const claims = groupBy(claimed, ({ by }) => by);
  const found = [
    ...[...ledgers.values()].flatMap(({ folder, lock }) => (lock?.found ?? []).map((mark) => ({ folder, mark }))),
    ...decisions.flatMap(({ task, decision }) =>
      (decision.found ?? []).map((mark) => ({ folder: ledgersAt(task)[0]?.folder, mark })),
    ),
  ];

  const changes = decided.map(({ task, change, behind }): Change => ({
    path: task.place,
    ...change,
    items: unique(behind.flatMap(({ by, item }) => (item === undefined ? [] : idFromOutside(by.folder, item)))),
  }));
  const leftBehind = wanted.filter((unit) => unit.outputs.length === 0 && claims.has(ledgerOf(destination, unit)));
  const units = wanted.map((unit): PlannedUnit<W> => {
    const ledger = ledgerOf(destination, unit);
    const { folder } = unit;
    const ownChanges = changesOf(ledger, decided);
    const marks = [
      ...found.flatMap((one) => (one.folder === folder || isInHome(one.mark.path) ? one.mark : [])),
      ...emptyFolders(destination, unit, ownChanges),
    ];
    const own = claims.get(ledger)?.map(({ claim }) => claim);
    const lock: Lock | undefined = own && {
      format: LOCK_FORMAT,
      version,
      claims: own,
      items: withPackagesLeft(unit, ledger, leftBehind),
      found: marksOn(unit.layout, own, marks),
      sources: unique(unit.items.filter(({ outcome }) => isConverted(outcome)).map(({ source }) => source.path)).sort(),
      yielded: unit.yielded,
    };
    const last = bookkeeping(ledger, unit.isHandedOver ? undefined : lock, disk, force);
    changes.push(...last.map((change) => ({ ...change, path: fromOutside(folder, change.path) })));
    const planned = { ...unit, ledger, lock, changes: [...ownChanges, ...last] };
    return { ...planned, changedItems: changedSinceLock(planned, disk) };
  });
  return { units, ...withItems(units, changes) };
}

/** A package whose edited output has to stay is still remembered, so that the programs that it uses go only with it. */
function withPackagesLeft({ folder, scope, records = [] }: Wanted, { lock }: Ledger, leftBehind: Unit[]): ItemRecord[] {
  const isLeft = ({ id, source = '' }: ItemRecord): boolean =>
    id.startsWith('package/') &&
    leftBehind.some((other) => other.scope === scope && other.folder === fromOutside(folder, source)) &&
    !records.some((record) => record.id === id);
  return [...records, ...(lock?.items.filter(isLeft) ?? [])];
}

/** A lock keeps no roles, but the layout has one place for each program and for the table. */
function roleOfClaim({ by: { layout }, claim: { type, path } }: ScopedClaim): Role | undefined {
  if (type === 'block' || type === 'key' || type === 'hookEntry') return type;
  if (path === layout.runtime || path === layout.entryScript) return 'runtime';
  if (path === layout.mcpLauncher || path === layout.mcpRelay) return 'mcpProgram';
  return path === layout.table ? 'table' : undefined;
}

function ledgersAt({ wants, claims }: Task): Ledger[] {
  return [...wants, ...claims].map(({ by }) => by);
}

function decidedChanges({ task, onDisk, decision }: DecidedTask): DecidedChange[] {
  const { write, behind = [], conflicts = [] } = decision;
  if (!write && conflicts.length === 0) return [];
  const role = task.wants[0] ? roleOf(task.wants[0].output) : task.claims[0] && roleOfClaim(task.claims[0]);
  const decided = conflicts.map(({ by, item, ...conflict }): DecidedChange => ({
    task,
    change: { scope: by.scope, role, action: 'conflict', conflict },
    behind: [{ by, item }],
  }));
  const scope = ledgersAt(task)[0]?.scope;
  const action = write && writeAction(write, onDisk);
  return action && scope ? [...decided, { task, change: { scope, role, ...action }, behind }] : decided;
}

/** Nothing where the write would change nothing. */
function writeAction(
  write: NonNullable<Decision['write']>,
  onDisk: OnDisk,
): Pick<Change, 'action' | 'before' | 'after' | 'mode'> | undefined {
  const file = onDisk.kind === 'file' ? onDisk : undefined;
  if (write === 'delete') return file && { action: 'delete', before: file.bytes };
  const { content: after, mode = file?.mode } = write;
  if (!file) return { action: 'create', after, mode };
  return mode === file.mode && after === asText(file.bytes)
    ? undefined
    : { action: 'update', before: file.bytes, after, mode };
}

function changesOf(ledger: Ledger, decided: DecidedChange[]): Change[] {
  return decided.flatMap(({ task, change, behind }) => {
    const concerned = change.action === 'conflict' ? behind.map(({ by }) => by) : ledgersAt(task);
    if (!concerned.includes(ledger)) return [];
    const items = unique(behind.flatMap(({ by, item }) => (by === ledger && item) || []));
    return { path: task.path, ...change, items };
  });
}

/** The empty folders that are about to get a unit's output, and that no earlier run of ours can have left. */
function emptyFolders({ disk, ledgers }: Destination, unit: Wanted, changes: Change[]): PreexistingMark[] {
  const created = changes.filter(({ action }) => action === 'create').map(({ path }) => path);
  const paths = unit.outputs.length > 0 ? [...created, unit.layout.lock] : created;
  const placeOf = (path: OutputPath): OutputPath => fromOutside(unit.folder, path);
  const nearest = paths.map((path) => foldersAbove(path).find((folder) => disk.isFolder(placeOf(folder))));
  const empty = unique(nearest)
    .filter((folder) => folder !== undefined)
    .filter((folder) => disk.namesIn(placeOf(folder)).length === 0);
  const isOurs = (place: OutputPath): boolean =>
    [...ledgers.values()].some(
      ({ folder, layout, claims, unfinished }) =>
        isWithin(place, fromOutside(folder, layout.own)) ||
        [...claims.map(({ path }) => path), ...unfinished].some((path) =>
          fromOutside(folder, path).startsWith(`${place}/`),
        ),
    );
  return empty.filter((path) => !isOurs(placeOf(path))).map((path) => ({ type: 'found', path }));
}

/** An older cc2codex would put back an older runtime, also one that a unit outside the run shares. */
function refuseNewer(destination: Destination, wanted: Wanted[], version: string): void {
  const writesHome = wanted.some(({ outputs }) => outputs.some(({ path }) => isInHome(path)));
  const own = wanted.map((unit) => ledgerOf(destination, unit));
  const sharing = [...destination.ledgers.values()].filter(({ scope }) => writesHome && scope !== 'project');
  for (const { folder, lock, layout } of [...own, ...sharing]) {
    if (!lock || (lock.format <= LOCK_FORMAT && !isNewer(lock.version, version))) continue;
    throw new UserError(
      `${fromOutside(folder, layout.lock)} was written by cc2codex ${lock.version.replace(/[^\w.+-]/g, '')}, and this is ${version}.`,
      'Upgrade cc2codex and run it again.',
    );
  }
}

/** A lock keeps the marks that lie on its own paths. */
function marksOn({ lock }: Layout, claims: Claim[], marks: PreexistingMark[]): PreexistingMark[] {
  const paths = marks.length > 0 ? [lock, ...claims.map(({ path }) => path)] : [];
  const covered = new Set([...paths, ...paths.flatMap(foldersAbove)]);
  return marks.filter(({ path }) => covered.has(path));
}

/** The change that leaves `lock`, and the end of the journal of a run that did not finish. */
function bookkeeping(ledger: Ledger, lock: Lock | undefined, disk: OutputDisk, force: boolean): Change[] {
  const { folder, scope, layout } = ledger;
  const change = lockChange(ledger, lock && lockText(lock), disk, force);
  const changes: Change[] = change ? [{ path: layout.lock, scope, items: [], ...change }] : [];
  const hasJournal = disk.read(fromOutside(folder, layout.journal)).kind === 'file';
  return hasJournal ? [...changes, { path: layout.journal, scope, action: 'delete', items: [] }] : changes;
}

function lockChange(
  { folder, layout, isDamaged }: Ledger,
  after: string | undefined,
  disk: OutputDisk,
  force: boolean,
): Omit<Change, 'path' | 'scope' | 'items'> | undefined {
  const onDisk = disk.read(fromOutside(folder, layout.lock));
  if (onDisk.kind !== 'file' && onDisk.kind !== 'absent') {
    if (!after && onDisk.kind !== 'unreadable') return undefined;
    return { action: 'conflict', conflict: { cause: obstacleOf(onDisk), canForce: false } };
  }
  if (isDamaged && !force) {
    const cause = 'It is damaged, so cc2codex cannot tell which files are its own. Restore it from git.';
    return { action: 'conflict', conflict: { cause, canForce: true } };
  }
  if (!after) return writeAction('delete', onDisk);
  if (onDisk.kind === 'file' && saysTheSame(asText(onDisk.bytes), after)) return undefined;
  const isNewAndPrivate = onDisk.kind === 'absent' && !layout.isShared;
  return writeAction({ content: after, mode: isNewAndPrivate ? PRIVATE_MODE : undefined }, onDisk);
}

/** A formatter or a CRLF checkout changes a lock's bytes and not its meaning. */
function saysTheSame(before: string, after: string): boolean {
  if (before === after) return true;
  const lock = isStrictJson(before) ? parseLock(before) : undefined;
  return lock !== undefined && lockText(lock) === after;
}
