import { join } from 'node:path';
import { commitOf, filesChangedSince, forkPoint, textInCommit } from '../base/git.ts';
import { textAt } from '../base/disk.ts';
import type { ChangedItem } from '../model/changed-item.ts';
import { UserError } from '../base/errors.ts';
import { layoutOf } from '../model/layout.ts';
import { fromOutside } from '../model/packages.ts';
import type { Plan } from '../model/plan.ts';
import { changedItems, itemStates } from './plan/changed-items.ts';
import { asText } from './plan/content.ts';
import { parseLock } from './plan/lock.ts';
import { changedItemFromOutside } from './plan/packages.ts';

/** A project or one of its packages. */
interface PlannedFolder {
  folder: string;
  plan: Pick<Plan, 'items' | 'changes'>;
}

/** What the committed setup changes for Codex since it parted from a revision, whether or not `apply` has run. */
export function changedSince(revision: string, root: string, projects: PlannedFolder[]): ChangedItem[] {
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
    .map((path) => ({ folder: path.slice(0, -lockInFolder.length), plan: { items: [], changes: [] } }))
    .filter(({ folder }) => !projects.some((project) => project.folder === folder));
  return [...projects, ...gone].flatMap((project) =>
    changedIn(project, root, commit, edited).map((item) => changedItemFromOutside(project.folder, item)),
  );
}

function changedIn({ folder, plan }: PlannedFolder, root: string, commit: string, edited: string[]): ChangedItem[] {
  const layout = layoutOf('project');
  const committed = (path: string): string => textInCommit(root, commit, fromOutside(folder, path)) ?? '';
  const lockChange = plan.changes.find(({ path, action }) => path === layout.lock && action !== 'conflict');
  const lock = lockChange ? asText(lockChange.after ?? '') : textAt(join(root, folder, layout.lock));
  const states = {
    before: itemStates(parseLock(committed(layout.lock)), committed(layout.table)),
    after: itemStates(parseLock(lock ?? '')),
  };
  const items = plan.items.filter(({ scope }) => scope === 'project');
  // Codex runs scripts and reads some instructions in place, so an edit of those changes no output.
  const isEdited = (path: string): boolean =>
    edited.some((one) => `${one}/`.startsWith(`${fromOutside(folder, path)}/`));
  const inPlace = items.filter(({ needs = [] }) => needs.some(isEdited));
  const guards = new Set(inPlace.filter(({ isGuard }) => isGuard).map(({ id }) => id));
  const touched = inPlace.map(({ id }) => id);
  return changedItems('project', states, items, touched).map((item) =>
    guards.has(item.id) ? { ...item, guard: item.guard ?? 'changed' } : item,
  );
}
