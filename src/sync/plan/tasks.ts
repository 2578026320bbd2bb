import { groupBy } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { isSafePath, type OutputPath } from '../../model/layout.ts';
import { factsOf, type Output } from '../../model/output.ts';
import type { Wanted } from '../../model/plan.ts';
import type { Claim } from './claim.ts';
import { mayClaim } from './locations.ts';
import type { ScopeRecord } from './record.ts';
import type { Task, Versions } from './task.ts';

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
