// `check --since`: compares what the locks would say now with what they said in a commit.
import { join } from 'node:path';
import { textAt } from '../base/disk.ts';
import { UserError } from '../base/errors.ts';
import { commitOf, filesChangedSince, forkPoint, textInCommit } from '../base/git.ts';
import { isWithin } from '../base/paths.ts';
import { layoutOf } from '../model/layout.ts';
import { itemFromOutside, fromOutside } from '../model/packages.ts';
import type { ChangedItem } from '../model/plan.ts';
import { changedItems, itemStates } from './plan/items.ts';
import type { PlannedUnit } from './plan/changes.ts';
import { parseLock } from './plan/lock.ts';

type Compared = Pick<PlannedUnit, 'folder' | 'items' | 'lock'>;

/**
 * What the committed setup changes for Codex since it parted from a revision, whether or not `apply` has run.
 * `units` are those of project scope.
 */
export function changedSince(revision: string, root: string, units: Compared[]): ChangedItem[] {
  const named = commitOf(root, revision);
  if (named === undefined) {
    throw new UserError(`Git knows no commit ${revision} here.`, 'Fetch it, or give --since another one.');
  }
  const commit = forkPoint(root, named) ?? named;
  const edited = filesChangedSince(root, commit);
  // A package that is gone is known by the lock that went with it.
  const lockInFolder = `/${layoutOf('project').lock}`;
  const gone = edited
    .filter((path) => path.endsWith(lockInFolder) && textAt(join(root, path)) === undefined)
    .map((path) => ({ folder: path.slice(0, -lockInFolder.length), items: [] }))
    .filter(({ folder }) => !units.some((unit) => unit.folder === folder));
  return [...units, ...gone].flatMap((unit) =>
    changedIn(unit, root, commit, edited).map((item) => itemFromOutside(unit.folder, item)),
  );
}

function changedIn({ folder, items, lock }: Compared, root: string, commit: string, edited: string[]): ChangedItem[] {
  const layout = layoutOf('project');
  const committed = (path: string): string => textInCommit(root, commit, fromOutside(folder, path)) ?? '';
  const before = itemStates(parseLock(committed(layout.lock)), committed(layout.table));
  // Codex runs scripts and reads some instructions in place, so an edit of those changes no output.
  const isEdited = (path: string): boolean => edited.some((one) => isWithin(one, fromOutside(folder, path)));
  const inPlace = items.filter(({ needs = [] }) => needs.some(isEdited));
  const guards = new Set(inPlace.filter(({ isGuard }) => isGuard).map(({ id }) => id));
  const touched = inPlace.map(({ id }) => id);
  return changedItems('project', before, itemStates(lock), items, touched).map((item) =>
    guards.has(item.id) ? { ...item, guard: item.guard ?? 'changed' } : item,
  );
}
