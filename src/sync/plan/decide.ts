// Decides what happens at each place that a unit wants or claims.
import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../base/collections.ts';
import { UserError, messageOf } from '../../base/errors.ts';
import { isSafePath, type OutputPath } from '../../model/layout.ts';
import {
  type FileOnDisk,
  foldersAbove,
  isInHome,
  type OnDisk,
  linkContent,
  factsOf,
  type Output,
  roleOf,
} from '../../model/output.ts';
import { fromOutside, inPackage } from '../../model/packages.ts';
import type { Unit, Wanted } from '../../model/plan.ts';
import { decideBlock } from './block.ts';
import { asText, isHashOf } from './content.ts';
import { decideFile } from './files.ts';
import { decideHookEntries } from './hook-entries.ts';
import { decideKeys } from './keys.ts';
import { type Destination, ledgerOf, mayClaim, unitKey } from './ledger.ts';
import type { Claim } from './lock.ts';
import { inConflict, type Decision, type Task } from './task.ts';

export const PRIVATE_MODE = 0o600;
export const NOT_TEXT = 'It is not UTF-8 text.';

export interface DecidedTask {
  task: Task;
  onDisk: OnDisk;
  decision: Decision;
}

export function decisionsOf(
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
  return withProgramsKept(withWayCleared(withExcludedReleased(firstRound, wanted), unfinished));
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
        path,
        place,
        wants: [],
        claims: [],
        others: [],
        found: (found.get(place) ?? []).map(({ mark }) => mark),
        isMerged: by.isMerged,
        isHandedOver: unit.isHandedOver,
        history: by.history,
        ...mode,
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

/** Decides again, as for an empty place, where all that stands in the way is deleted by this run. */
function withWayCleared(decisions: DecidedTask[], unfinished: OutputPath[]): DecidedTask[] {
  const folded = ({ place }: Task): string => place.normalize().toLowerCase();
  const going = decisions.filter(({ decision }) => decision.write === 'delete');
  const deleted = new Set(going.map(({ task }) => task.place));
  const inAnySpelling = new Map(going.map(({ task, onDisk }) => [folded(task), onDisk]));
  const halfCleared = new Set(unfinished.flatMap(foldersAbove));
  const isCleared = ({ task, onDisk }: DecidedTask): boolean => {
    // A disk that ignores case or accents shows our old file under its new spelling too, and deleting it would take both.
    if (task.wants.length > 0 && isDeepStrictEqual(inAnySpelling.get(folded(task)), onDisk)) return true;
    // A file may take the place of a folder that this run empties, and a folder that of a file which it deletes.
    const inTheWay = filesInTheWay(task, onDisk);
    if (!inTheWay) return false;
    return inTheWay.length > 0 ? inTheWay.every((path) => deleted.has(path)) : halfCleared.has(task.place);
  };
  return decisions.map((one) => (isCleared(one) ? decided(one.task, { kind: 'absent' }) : one));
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

/** What happens to one path, given what is wanted, what was last written and what is there. */
function decide(task: Task, onDisk: OnDisk): Decision {
  if (onDisk.kind !== 'absent' && onDisk.kind !== 'file') {
    const isDisowned = task.wants.length === 0 && onDisk.kind !== 'unreadable';
    return isDisowned ? { claims: [] } : inConflict(task, obstacleOf(onDisk), false);
  }
  const file = onDisk.kind === 'file' ? onDisk : undefined;
  if (isOf(task, 'file')) return decideFile(task, file);
  if (file && !isUtf8(file.bytes)) return inConflict(task, NOT_TEXT, false);
  const text = file && asText(file.bytes);
  try {
    if (isOf(task, 'block')) return decideBlock(task, text);
    if (isOf(task, 'hookEntry')) return decideHookEntries(task, text);
    return withPrivacy(task, file, decideKeys(task as Task<'key'>, text));
  } catch (error) {
    return inConflict(task, `It cannot be edited: ${messageOf(error)}.`, false);
  }
}

/** The layout gives each shared file one type of output, and `mayClaim` holds outputs and locks to that. */
function isOf<T extends Output['type']>(task: Task, type: T): task is Task<T> {
  return (task.wants[0]?.output.type ?? task.claims[0]?.claim.type) === type;
}

export function obstacleOf(onDisk: Exclude<OnDisk, { kind: 'absent' | 'file' }>): string {
  if (onDisk.kind === 'folder') return 'It is a folder, where a file is needed.';
  return onDisk.kind === 'below-file' ? `${onDisk.file} is a file, where a folder is needed.` : onDisk.cause;
}

/** A config with a literal personal value is private for as long as it holds one. */
function withPrivacy(task: Task, file: FileOnDisk | undefined, decision: Decision<string>): Decision {
  const { path } = task;
  const { write } = decision;
  if (write === 'delete' || !isInHome(path) || file?.isModeFixed) return decision;
  if (!file) return write ? { ...decision, write: { ...write, mode: PRIVATE_MODE } } : decision;
  const isPrivate = ({ claim }: { claim: Claim }): boolean => claim.type === 'key' && claim.private === true;
  const content = write?.content ?? asText(file.bytes);
  if ([...decision.claims, ...task.others].some(isPrivate)) {
    if ((file.mode & 0o077) === 0) return decision;
    const found = [...(decision.found ?? []), { type: 'found' as const, path, mode: file.mode }];
    return { ...decision, write: { content, mode: file.mode & 0o700 }, found };
  }
  const mode = task.found.find((mark) => mark.mode !== undefined)?.mode;
  const isRestored = mode !== undefined && task.claims.some(isPrivate);
  return isRestored ? { ...decision, write: { content, mode } } : decision;
}

const LINK_MODE = 0o644;

/** A link that we wrote, or one where we want a link, is compared, replaced and removed like a file. Others stay foreign. */
function withLinkAsFile({ place, wants, claims, others }: Task, onDisk: OnDisk): OnDisk {
  if (onDisk.kind !== 'foreign' || onDisk.link?.path !== place) return onDisk;
  const content = linkContent(onDisk.link.target);
  const bytes = Buffer.from(content);
  const wanted = wants[0]?.output;
  // Git would commit whatever replaces the text as the link's target.
  if (onDisk.link.isText && wanted && !(wanted.type === 'file' && wanted.content === content)) return onDisk;
  const isOurs = [...claims, ...others].some(
    ({ claim }) => claim.type === 'file' && claim.link && isHashOf(claim.hash, bytes),
  );
  return isOurs || (wanted && roleOf(wanted) === 'link') ? { kind: 'file', bytes, mode: LINK_MODE } : onDisk;
}
