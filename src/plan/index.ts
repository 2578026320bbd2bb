import { collect, groupBy, sortedBy, unique } from '../model/collections.ts';
import { foldersAbove, type OnDisk, type OutputDisk } from '../model/disk.ts';
import type { Change } from '../model/plan.ts';
import type { Found } from './claim.ts';
import { textOf } from './content.ts';
import { decide } from './decide.ts';
import { bookkeeping, refuseNewer } from './lock-changes.ts';
import type { ScopeRecord } from './record.ts';
import type { Decision, Task } from './task.ts';
import { type Part, tasksOf } from './tasks.ts';

export interface PlanInput {
  parts: Part[];
  /** The scopes that are not part of this run, and may share files, keys and hook entries with those that are. */
  outside: ScopeRecord[];
  disk: OutputDisk;
  version: string;
  force: boolean;
}

interface Step {
  task: Task;
  onDisk: OnDisk;
  decision: Decision;
}

/** Wanted x last written x on disk. The changes are sorted by path, with the locks last. */
export function planChanges({ parts, outside, disk, version, force }: PlanInput): Change[] {
  refuseNewer(parts, outside, version);
  const firstSteps = tasksOf(parts, outside, force).map((task) => stepOf(task, disk.read(task.path)));
  const steps = withProgramsKept(withClearedPaths(withExcludedReleased(firstSteps, parts), parts));
  const changes = sortedBy(collect(steps, changesOf), ({ path }) => path);

  const records = [...parts.map(({ record }) => record), ...outside];
  const claims = groupBy(
    collect(steps, ({ decision }) => decision.claims),
    ({ by }) => by,
  );
  const found = [
    ...records.flatMap(({ lock }) => lock?.found ?? []),
    ...collect(steps, ({ decision }) => decision.found),
    ...emptyFolders(changes, parts, records, disk),
  ];
  const locks = parts.flatMap((part) => {
    const own = (claims.get(part.record) ?? []).map(({ claim }) => claim);
    return bookkeeping(part, { claims: own, found, version, force, disk });
  });
  return [...changes, ...locks];
}

function stepOf(task: Task, onDisk: OnDisk): Step {
  return { task, onDisk, decision: decide(task, onDisk) };
}

/** Excluding an item whose output was edited is the way to keep the edit, so all of that output stays, unclaimed. */
function withExcludedReleased(steps: Step[], parts: Part[]): Step[] {
  const excluded = new Set(parts.flatMap(({ wanted }) => (wanted.excluded ?? []).map((id) => `${wanted.scope} ${id}`)));
  const released = new Set(
    collect(steps, ({ decision }) => decision.conflicts)
      .map(({ by, item, canForce }) => (canForce ? `${by.scope} ${item}` : ''))
      .filter((id) => excluded.has(id)),
  );
  if (released.size === 0) return steps;
  return steps.flatMap(({ task, onDisk }) => {
    const claims = task.claims.filter(({ by, claim }) => !released.has(`${by.scope} ${claim.item}`));
    return claims.length + task.wants.length > 0 ? [stepOf({ ...task, claims }, onDisk)] : [];
  });
}

/** A file may take the place of a folder that this run empties, and a folder that of a file which it deletes. */
function withClearedPaths(steps: Step[], parts: Part[]): Step[] {
  const halfCleared = new Set(parts.flatMap(({ record }) => record.unfinished.flatMap(foldersAbove)));
  const deleted = new Set(steps.filter(({ decision }) => decision.write === 'delete').map(({ task }) => task.path));
  return steps.map((step) => {
    const { task, onDisk } = step;
    const inTheWay = onDisk.kind === 'folder' ? onDisk.files : onDisk.kind === 'below-file' && [onDisk.file];
    if (!inTheWay || !inTheWay.every((path) => deleted.has(path))) return step;
    if (inTheWay.length === 0 && !halfCleared.has(task.path)) return step;
    return stepOf(task, { kind: 'absent' });
  });
}

/** An entry or a server that has to stay would fail without the program and the table behind it. */
function withProgramsKept(steps: Step[]): Step[] {
  const needed = new Set(
    collect(steps, ({ task, decision }) =>
      decision.conflicts?.flatMap(({ by: { layout } }) => {
        if (task.path === layout.hooks) return [layout.runtime, layout.table];
        return task.path === layout.config ? [layout.mcpLauncher, layout.table] : [];
      }),
    ),
  );
  return steps.map((step) =>
    step.decision.write === 'delete' && needed.has(step.task.path)
      ? { ...step, decision: { claims: step.task.claims } }
      : step,
  );
}

function changesOf({ task, onDisk, decision }: Step): Change[] {
  const { path } = task;
  const { write, items = [], conflicts = [] } = decision;
  const changes = conflicts.map(({ by, cause, canForce, item }): Change => ({
    path,
    scope: by.scope,
    action: 'conflict',
    items: item === undefined ? [] : [item],
    conflict: { cause, canForce },
  }));
  const scope = (task.wants[0] ?? task.claims[0])?.by.scope;
  if (!write || !scope) return changes;
  const file = onDisk.kind === 'file' ? onDisk : undefined;
  const ids = unique(items.filter((item) => item !== undefined));
  if (write === 'delete')
    return file ? [...changes, { path, scope, items: ids, action: 'delete', before: file.bytes }] : changes;
  const { content: after, mode = file?.mode } = write;
  if (!file) return [...changes, { path, scope, items: ids, action: 'create', after, mode }];
  if (mode === file.mode && after === textOf(file.bytes)) return changes;
  return [...changes, { path, scope, items: ids, action: 'update', before: file.bytes, after, mode }];
}

/** The empty folders that are about to get output, and that no earlier run of ours can have left. */
function emptyFolders(changes: Change[], parts: Part[], records: ScopeRecord[], disk: OutputDisk): Found[] {
  const created = changes.filter(({ action }) => action === 'create').map(({ path }) => path);
  const locks = parts.filter(({ wanted }) => wanted.outputs.length > 0).map(({ record }) => record.layout.lock);
  const empty = unique(collect([...created, ...locks], (path) => disk.emptyFolderAbove(path)));
  if (empty.length === 0) return [];
  const written = records.flatMap(({ claims, unfinished }) => [...claims.map(({ path }) => path), ...unfinished]);
  const ours = new Set(written.flatMap(foldersAbove));
  return empty
    .filter((folder) => !ours.has(folder) && !folder.includes('.codex/cc2codex'))
    .map((path) => ({ type: 'found', path }));
}
