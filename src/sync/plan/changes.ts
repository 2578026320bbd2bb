// One plan for all units of a run: what is wanted, against what was last written and what is on disk.
import { isDeepStrictEqual } from 'node:util';
import { groupBy, sortedBy, unique } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import type { ItemRecord, ChangedItem } from '../../model/changed-item.ts';
import { isInHome, foldersAbove, type OnDisk, type OutputDisk } from '../../model/disk.ts';
import { isSafePath, type OutputPath } from '../../model/layout.ts';
import { roleOf, type Role, factsOf, type Output } from '../../model/output.ts';
import { fromOutside, idFromOutside, inPackage } from '../../model/packages.ts';
import type { Plan, Unit, Change, Wanted } from '../../model/plan.ts';
import { changedSinceLock, withItems } from './changed-items.ts';
import { asText } from './content.ts';
import { decide, withLinkAsFile } from './decide.ts';
import { type Ledger, unitKey, mayClaim } from './ledger.ts';
import { nextLock, bookkeeping, refuseNewer } from './lock-changes.ts';
import type { Lock, PreexistingMark, Claim } from './lock.ts';
import type { Behind, Decision, ScopedClaim, Task } from './task.ts';

/** The Codex side before a run. `ledgers` has one for each unit of the run, and for each that shares output with them. */
export interface Destination<Disk extends OutputDisk = OutputDisk> {
  /** Its paths are from the folder of the run. */
  disk: Disk;
  ledgers: Map<string, Ledger>;
}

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

interface DecidedTask {
  task: Task;
  onDisk: OnDisk;
  decision: Decision;
}

/** One change, before it is spelled for the run or for one of its units. */
interface Step {
  task: Task;
  change: Omit<Change, 'path' | 'items'>;
  behind: Behind[];
}

export function ledgerOf({ ledgers }: Destination, unit: Unit): Ledger {
  const ledger = ledgers.get(unitKey(unit));
  if (!ledger) throw new Error(`${unitKey(unit)} was not read.`);
  return ledger;
}

/** The changes are sorted by path, with the locks last. */
export function planChanges<W extends Wanted>(
  destination: Destination,
  wanted: W[],
  { version, force = false }: { version: string; force?: boolean },
): Planned<W> {
  const { disk, ledgers } = destination;
  const own = wanted.map((unit) => ledgerOf(destination, unit));
  refuseNewer(
    wanted,
    own,
    [...ledgers.values()].filter((ledger) => !own.includes(ledger)),
    version,
  );
  const decisions = decisionsOf(destination, wanted, { force, isLockLost: false });
  const steps = sortedBy(decisions.flatMap(stepsOf), ({ task }) => task.place);
  const claims = groupBy(
    decisions.flatMap(({ decision }) => decision.claims),
    ({ by }) => by,
  );
  const found = [
    ...[...ledgers.values()].flatMap(({ folder, lock }) => (lock?.found ?? []).map((mark) => ({ folder, mark }))),
    ...decisions.flatMap(({ task, decision }) =>
      (decision.found ?? []).map((mark) => ({ folder: ledgersAt(task)[0]?.folder, mark })),
    ),
  ];

  const changes = steps.map(({ task, change, behind }): Change => ({
    path: task.place,
    ...change,
    items: unique(behind.flatMap(({ by, item }) => (item === undefined ? [] : idFromOutside(by.folder, item)))),
  }));
  const leftBehind = wanted.filter((unit) => unit.outputs.length === 0 && claims.has(ledgerOf(destination, unit)));
  const units = wanted.map((unit): PlannedUnit<W> => {
    const ledger = ledgerOf(destination, unit);
    const { folder } = unit;
    const ownChanges = changesOf(ledger, steps);
    const marks = [
      ...found.flatMap((one) => (one.folder === folder || isInHome(one.mark.path) ? one.mark : [])),
      ...emptyFolders(destination, unit, ownChanges),
    ];
    const lock = nextLock(
      withPackagesLeft(unit, ledger, leftBehind),
      (claims.get(ledger) ?? []).map(({ claim }) => claim),
      marks,
      version,
    );
    const last = bookkeeping(ledger, unit.isHandedOver ? undefined : lock, disk, force);
    changes.push(...last.map((change) => ({ ...change, path: fromOutside(folder, change.path) })));
    const planned = { ...unit, ledger, lock, changes: [...ownChanges, ...last] };
    return { ...planned, changedItems: changedSinceLock(planned, disk) };
  });
  return { units, ...withItems(units, changes) };
}

/** A package whose edited output has to stay is still remembered, so that the programs that it uses go only with it. */
function withPackagesLeft(unit: Wanted, { lock }: Ledger, leftBehind: Unit[]): Wanted {
  const { folder, scope, records = [] } = unit;
  const isLeft = ({ id, source = '' }: ItemRecord): boolean =>
    id.startsWith('package/') &&
    leftBehind.some((other) => other.scope === scope && other.folder === fromOutside(folder, source)) &&
    !records.some((record) => record.id === id);
  return { ...unit, records: [...records, ...(lock?.items.filter(isLeft) ?? [])] };
}

/** What a unit would claim if all that equals its outputs were taken for its own. */
export function recognisedClaims(destination: Destination, wanted: Wanted): Claim[] {
  const decisions = decisionsOf(destination, [wanted], { force: false, isLockLost: true });
  return decisions.flatMap(({ decision }) => decision.claims.map(({ claim }) => claim));
}

function decisionsOf(
  destination: Destination,
  wanted: Wanted[],
  mode: Pick<Task, 'force' | 'isLockLost'>,
): DecidedTask[] {
  const firstRound = tasksOf(destination, wanted, mode).map((task) =>
    decided(task, withLinkAsFile(task, destination.disk.read(task.place))),
  );
  const unfinished = wanted.flatMap((unit) =>
    ledgerOf(destination, unit).unfinished.map((path) => fromOutside(unit.folder, path)),
  );
  return withProgramsKept(withClearedPaths(withRespelledPaths(withExcludedReleased(firstRound, wanted)), unfinished));
}

/** Gathers, for each place, what the units of this run want and claim, and what the units outside it claim. */
function tasksOf(destination: Destination, wanted: Wanted[], mode: Pick<Task, 'force' | 'isLockLost'>): Task[] {
  const outside = new Set(destination.ledgers.values());
  const marks = [...outside].flatMap(({ folder, lock }) => (lock?.found ?? []).map((mark) => ({ folder, mark })));
  const found = groupBy(marks, ({ folder, mark }) => fromOutside(folder, mark.path));
  const tasks = new Map<OutputPath, Task>();
  for (const unit of wanted) {
    const by = ledgerOf(destination, unit);
    const taskAt = (path: OutputPath): Task => {
      const place = fromOutside(by.folder, path);
      const task = tasks.get(place) ?? {
        ...mode,
        path,
        place,
        wants: [],
        claims: [],
        others: [],
        found: (found.get(place) ?? []).map(({ mark }) => mark),
        isMerged: by.isMerged,
        isHandedOver: unit.isHandedOver,
        versionsInGit: () => by.versionsInGit?.(path) ?? { texts: [], claims: [] },
      };
      tasks.set(place, task);
      return task;
    };
    inPackage(unit.folder, () => refuseMisplaced(unit));
    for (const output of unit.outputs) taskAt(output.path).wants.push({ by, output });
    for (const claim of by.claims) taskAt(claim.path).claims.push({ by, claim });
    outside.delete(by);
  }
  for (const by of outside) {
    for (const claim of by.claims) tasks.get(fromOutside(by.folder, claim.path))?.others.push({ by, claim });
  }
  return [...tasks.values()];
}

/** Output that a lock could not claim would be nobody's in the next run. */
function refuseMisplaced(unit: Wanted): void {
  const isInPlace = (output: Output): boolean => {
    const { type, path } = output;
    if (type !== 'file') return mayClaim(unit, { ...output, hash: '' });
    if (unit.isHandedOver) return isSafePath(path);
    return mayClaim(unit, { type, path, hash: factsOf(output).isAlwaysRegenerated ? undefined : '' });
  };
  const misplaced = unit.outputs.find((output) => !isInPlace(output));
  if (!misplaced) return;
  const fix = misplaced.item && `Rename it, or leave it out with --exclude ${misplaced.item}`;
  throw new UserError(`${misplaced.path} is not a place where cc2codex writes.`, fix);
}

function decided(task: Task, onDisk: OnDisk): DecidedTask {
  return { task, onDisk, decision: decide(task, onDisk) };
}

/** Excluding an item whose output was edited is the way to keep the edit, so all of that output stays, unclaimed. */
function withExcludedReleased(decisions: DecidedTask[], wanted: Wanted[]): DecidedTask[] {
  const keyOf = (unit: Unit, item: string | undefined): string => `${unitKey(unit)} ${item}`;
  const excluded = new Set(wanted.flatMap((unit) => (unit.excluded ?? []).map((id) => keyOf(unit, id))));
  const released = new Set(
    decisions
      .flatMap(({ decision }) => decision.conflicts ?? [])
      .map(({ by, item, canForce }) => (canForce ? keyOf(by, item) : ''))
      .filter((key) => excluded.has(key)),
  );
  if (released.size === 0) return decisions;
  return decisions.flatMap(({ task, onDisk }) => {
    const claims = task.claims.filter(({ by, claim }) => !released.has(keyOf(by, claim.item)));
    return claims.length + task.wants.length > 0 ? [decided({ ...task, claims }, onDisk)] : [];
  });
}

/** A disk that ignores case or accents shows our old file under its new spelling too, and deleting it would take both. */
function withRespelledPaths(decisions: DecidedTask[]): DecidedTask[] {
  const folded = ({ task }: DecidedTask): string => task.place.normalize().toLowerCase();
  const deleted = new Map(
    decisions.filter(({ decision }) => decision.write === 'delete').map((one) => [folded(one), one.onDisk]),
  );
  return decisions.map((one) =>
    one.task.wants.length > 0 && isDeepStrictEqual(deleted.get(folded(one)), one.onDisk)
      ? decided(one.task, { kind: 'absent' })
      : one,
  );
}

/** A file may take the place of a folder that this run empties, and a folder that of a file which it deletes. */
function withClearedPaths(decisions: DecidedTask[], unfinished: OutputPath[]): DecidedTask[] {
  const halfCleared = new Set(unfinished.flatMap(foldersAbove));
  const deleted = new Set(
    decisions.filter(({ decision }) => decision.write === 'delete').map(({ task }) => task.place),
  );
  return decisions.map((one) => {
    const { task, onDisk } = one;
    const inTheWay = filesInTheWay(task, onDisk);
    if (!inTheWay || !inTheWay.every((path) => deleted.has(path))) return one;
    if (inTheWay.length === 0 && !halfCleared.has(task.place)) return one;
    return decided(task, { kind: 'absent' });
  });
}

function filesInTheWay({ place, wants }: Task, onDisk: OnDisk): string[] | undefined {
  if (onDisk.kind === 'folder') return onDisk.files;
  if (onDisk.kind === 'below-file') return [onDisk.file];
  const link = onDisk.kind === 'foreign' && wants.length > 0 ? onDisk.link : undefined;
  return link && link.path !== place ? [link.path] : undefined;
}

/** A hook entry or a server that has to stay would fail without the program and the table behind it. */
function withProgramsKept(decisions: DecidedTask[]): DecidedTask[] {
  const needed = new Set(
    decisions.flatMap(({ task, decision }) =>
      (decision.conflicts ?? []).flatMap(({ by: { folder, layout } }) => {
        if (task.path !== layout.hooks && task.path !== layout.config) return [];
        const programs =
          task.path === layout.hooks ? [layout.runtime, layout.entryScript] : [layout.mcpLauncher, layout.mcpRelay];
        // A package's programs hand over to those of the run's own folder, which have the same paths from there.
        return [...programs, ...[...programs, layout.table].map((path) => fromOutside(folder, path))];
      }),
    ),
  );
  return decisions.map((one) =>
    one.decision.write === 'delete' && needed.has(one.task.place)
      ? { ...one, decision: { claims: one.task.claims } }
      : one,
  );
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

function stepsOf({ task, onDisk, decision }: DecidedTask): Step[] {
  const { write, behind = [], conflicts = [] } = decision;
  if (!write && conflicts.length === 0) return [];
  const role = task.wants[0] ? roleOf(task.wants[0].output) : task.claims[0] && roleOfClaim(task.claims[0]);
  const steps = conflicts.map(({ by, item, ...conflict }): Step => ({
    task,
    change: { scope: by.scope, role, action: 'conflict', conflict },
    behind: [{ by, item }],
  }));
  const scope = ledgersAt(task)[0]?.scope;
  const action = write && writeAction(write, onDisk);
  return action && scope ? [...steps, { task, change: { scope, role, ...action }, behind }] : steps;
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

function changesOf(ledger: Ledger, steps: Step[]): Change[] {
  return steps.flatMap(({ task, change, behind }) => {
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
