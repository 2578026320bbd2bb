import { isDeepStrictEqual } from 'node:util';
import { groupBy, sortedBy, unique } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { foldersAbove, type OnDisk, type OutputDisk } from '../../model/disk.ts';
import { isSafePath, type OutputPath } from '../../model/layout.ts';
import { roleOf, type Role, factsOf, type Output } from '../../model/output.ts';
import type { Change, Wanted } from '../../model/plan.ts';
import { asText } from './content.ts';
import { decide, withLinkAsFile } from './decide.ts';
import { mayClaim, type ScopeRecord } from './ledger.ts';
import { bookkeeping, refuseNewer } from './lock-changes.ts';
import type { PreexistingMark, Claim } from './lock.ts';
import type { Decision, ScopedClaim, Task, Versions } from './task.ts';

export interface PlanInput {
  parts: Part[];
  /** The scopes that are not part of this run, and may share files, keys and hook entries with those that are. */
  outside: ScopeRecord[];
  disk: OutputDisk;
  version: string;
  force: boolean;
}

interface DecidedTask {
  task: Task;
  onDisk: OnDisk;
  decision: Decision;
}

/** Wanted x last written x on disk. The changes are sorted by path, with the locks last. */
export function planChanges({ parts, outside, disk, version, force }: PlanInput): Change[] {
  refuseNewer(parts, outside, version);
  const firstRound = tasksOf(parts, outside, force).map((task) =>
    decided(task, withLinkAsFile(task, disk.read(task.path))),
  );
  const decisions = withProgramsKept(
    withClearedPaths(withRespelledPaths(withExcludedReleased(firstRound, parts)), parts),
  );
  const changes = sortedBy(decisions.flatMap(changesOf), ({ path }) => path);

  const records = [...parts.map(({ record }) => record), ...outside];
  const claims = groupBy(
    decisions.flatMap(({ decision }) => decision.claims),
    ({ by }) => by,
  );
  const found = [
    ...records.flatMap(({ lock }) => lock?.found ?? []),
    ...decisions.flatMap(({ decision }) => decision.found ?? []),
    ...emptyFolders(changes, parts, records, disk),
  ];
  const locks = parts.flatMap((part) => {
    const own = (claims.get(part.record) ?? []).map(({ claim }) => claim);
    return bookkeeping(part, { claims: own, found, version, force, disk });
  });
  return [...changes, ...locks];
}

function decided(task: Task, onDisk: OnDisk): DecidedTask {
  return { task, onDisk, decision: decide(task, onDisk) };
}

/** Excluding an item whose output was edited is the way to keep the edit, so all of that output stays, unclaimed. */
function withExcludedReleased(decisions: DecidedTask[], parts: Part[]): DecidedTask[] {
  const excluded = new Set(parts.flatMap(({ wanted }) => (wanted.excluded ?? []).map((id) => `${wanted.scope} ${id}`)));
  const released = new Set(
    decisions
      .flatMap(({ decision }) => decision.conflicts ?? [])
      .map(({ by, item, canForce }) => (canForce ? `${by.scope} ${item}` : ''))
      .filter((id) => excluded.has(id)),
  );
  if (released.size === 0) return decisions;
  return decisions.flatMap(({ task, onDisk }) => {
    const claims = task.claims.filter(({ by, claim }) => !released.has(`${by.scope} ${claim.item}`));
    return claims.length + task.wants.length > 0 ? [decided({ ...task, claims }, onDisk)] : [];
  });
}

/** A disk that ignores case or accents shows our old file under its new spelling too, and deleting it would take both. */
function withRespelledPaths(decisions: DecidedTask[]): DecidedTask[] {
  const folded = ({ task }: DecidedTask): string => task.path.normalize().toLowerCase();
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
function withClearedPaths(decisions: DecidedTask[], parts: Part[]): DecidedTask[] {
  const halfCleared = new Set(parts.flatMap(({ record }) => record.unfinished.flatMap(foldersAbove)));
  const deleted = new Set(decisions.filter(({ decision }) => decision.write === 'delete').map(({ task }) => task.path));
  return decisions.map((one) => {
    const { task, onDisk } = one;
    const inTheWay = filesInTheWay(task, onDisk);
    if (!inTheWay || !inTheWay.every((path) => deleted.has(path))) return one;
    if (inTheWay.length === 0 && !halfCleared.has(task.path)) return one;
    return decided(task, { kind: 'absent' });
  });
}

function filesInTheWay({ path, wants }: Task, onDisk: OnDisk): string[] | undefined {
  if (onDisk.kind === 'folder') return onDisk.files;
  if (onDisk.kind === 'below-file') return [onDisk.file];
  const link = onDisk.kind === 'foreign' && wants.length > 0 ? onDisk.link : undefined;
  return link && link.path !== path ? [link.path] : undefined;
}

/** A hook entry or a server that has to stay would fail without the program and the table behind it. */
function withProgramsKept(decisions: DecidedTask[]): DecidedTask[] {
  const needed = new Set(
    decisions.flatMap(({ task, decision }) =>
      (decision.conflicts ?? []).flatMap(({ by: { layout } }) => {
        if (task.path === layout.hooks) return [layout.runtime, layout.entryScript, layout.table];
        return task.path === layout.config ? [layout.mcpLauncher, layout.mcpRelay, layout.table] : [];
      }),
    ),
  );
  return decisions.map((one) =>
    one.decision.write === 'delete' && needed.has(one.task.path)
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

function changesOf({ task, onDisk, decision }: DecidedTask): Change[] {
  const { path } = task;
  const role = task.wants[0] ? roleOf(task.wants[0].output) : task.claims[0] && roleOfClaim(task.claims[0]);
  const { write, items = [], conflicts = [] } = decision;
  const changes = conflicts.map(({ by, cause, canForce, item }): Change => ({
    path,
    scope: by.scope,
    role,
    action: 'conflict',
    items: item === undefined ? [] : [item],
    conflict: { cause, canForce },
  }));
  const scope = (task.wants[0] ?? task.claims[0])?.by.scope;
  if (!write || !scope) return changes;
  const file = onDisk.kind === 'file' ? onDisk : undefined;
  const ids = unique(items.filter((item) => item !== undefined));
  if (write === 'delete')
    return file ? [...changes, { path, scope, role, items: ids, action: 'delete', before: file.bytes }] : changes;
  const { content: after, mode = file?.mode } = write;
  if (!file) return [...changes, { path, scope, role, items: ids, action: 'create', after, mode }];
  if (mode === file.mode && after === asText(file.bytes)) return changes;
  return [...changes, { path, scope, role, items: ids, action: 'update', before: file.bytes, after, mode }];
}

/** The empty folders that are about to get output, and that no earlier run of ours can have left. */
function emptyFolders(changes: Change[], parts: Part[], records: ScopeRecord[], disk: OutputDisk): PreexistingMark[] {
  const created = changes.filter(({ action }) => action === 'create').map(({ path }) => path);
  const locks = parts.filter(({ wanted }) => wanted.outputs.length > 0).map(({ record }) => record.layout.lock);
  const empty = unique([...created, ...locks].flatMap((path) => disk.emptyFolderAbove(path) ?? []));
  if (empty.length === 0) return [];
  const written = records.flatMap(({ claims, unfinished }) => [...claims.map(({ path }) => path), ...unfinished]);
  const ours = new Set(written.flatMap(foldersAbove));
  return empty
    .filter((folder) => !ours.has(folder) && !records.some(({ layout }) => `${folder}/`.startsWith(`${layout.own}/`)))
    .map((path) => ({ type: 'found', path }));
}

/** One scope of a run. */
export interface Part {
  wanted: Wanted;
  record: ScopeRecord;
  isLockLost: boolean;
}

/** Gathers, for each path, what the scopes of this run want and claim, and what the scopes outside it claim. */
export function tasksOf(parts: Part[], outside: ScopeRecord[], force: boolean): Task[] {
  const records = [...parts.map(({ record }) => record), ...outside];
  const found = groupBy(
    records.flatMap(({ lock }) => lock?.found ?? []),
    ({ path }) => path,
  );
  const tasks = new Map<OutputPath, Task>();
  const taskAt = (path: OutputPath, { record, wanted, isLockLost }: Part): Task => {
    let task = tasks.get(path);
    if (!task) {
      const marks = found.get(path) ?? [];
      const { isMerged } = record;
      const versionsInGit = (): Versions => record.versionsInGit?.(path) ?? { texts: [], claims: [] };
      task = { path, wants: [], claims: [], others: [], found: marks, force, isLockLost, isMerged, versionsInGit };
      task.isHandedOver = wanted.isHandedOver;
      tasks.set(path, task);
    }
    return task;
  };
  for (const part of parts) {
    const by = part.record;
    for (const output of part.wanted.outputs) {
      const isFree = part.wanted.isHandedOver && output.type === 'file' && isSafePath(output.path);
      if (!isFree && !mayClaim(by, sampleClaim(output))) throw misplaced(output);
      taskAt(output.path, part).wants.push({ by, output });
    }
    for (const claim of by.claims) taskAt(claim.path, part).claims.push({ by, claim });
  }
  for (const by of outside) {
    for (const claim of by.claims) tasks.get(claim.path)?.others.push({ by, claim });
  }
  return [...tasks.values()];
}

function sampleClaim(output: Output): Claim {
  if (output.type !== 'file') return { ...output, hash: '' };
  return { type: 'file', path: output.path, hash: factsOf(output).isAlwaysRegenerated ? undefined : '' };
}

function misplaced(output: Output): UserError {
  const fix = output.item && `Rename it, or leave it out with --exclude ${output.item}`;
  return new UserError(`${output.path} is not a place where cc2codex writes.`, fix);
}
