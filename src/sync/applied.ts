// After a run has written, it tells the runtime: what waited for `apply` has been taken in, and from which sources.
import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Checkout, findCheckout } from '../base/checkout.ts';
import { jsonAt, writeAtomically } from '../base/disk.ts';
import { messageOf } from '../base/errors.ts';
import { headIfChanged } from '../base/git.ts';
import { foldersUp, isWithin } from '../base/paths.ts';
import { takeStamp, type AppliedRecord } from '../base/stamps.ts';
import { layoutOf, type Scope } from '../model/layout.ts';
import { absolutePathOf, type Places } from '../model/places.ts';
import { appliedRecordPath, followedFolder, keptFolderOf, hookFilesFolder } from '../model/protocol.ts';
import { type Table, guardsKey } from '../model/table/table.ts';

/** Returns a warning when the record cannot be written. The output is whole without it. */
export function noteApplied(places: Places, scope: Scope, sourcePaths: string[]): string | undefined {
  const { project, codexHome } = places;
  if (scope !== 'user' && !project) return undefined;
  const root = project?.root ?? '';
  const checkout = project?.gitRoot === undefined ? undefined : findCheckout(root);
  const path = appliedRecordPath(scope, { root, checkout, codexHome });
  const lock = absolutePathOf(layoutOf(scope, root).lock, places);
  try {
    for (const folder of [followedFolder(scope, root), hookFilesFolder(scope === 'user' ? places.home : root)])
      rmSync(join(codexHome, folder), { recursive: true, force: true });
    // A conversation that is still open would take the missing output for git's doing, and go on with its copy.
    if (scope === 'project' && !existsSync(join(root, layoutOf(scope).table)))
      rmSync(join(codexHome, keptFolderOf(root)), { recursive: true, force: true });
    if (!existsSync(lock)) removeWithEmptyFolders(path, scope === 'project' ? codexHome : dirname(codexHome));
    // Codex's folder is not made for this alone.
    else if (checkout ?? existsSync(codexHome)) {
      const stamps = Object.fromEntries([lock, ...sourcePaths].map((source) => [source, takeStamp(source)]));
      const record: AppliedRecord = { stamps, ahead: checkout && aheadOfHead(places, scope, root, checkout) };
      mkdirSync(dirname(path), { recursive: true });
      writeAtomically(path, JSON.stringify(record));
    }
    return undefined;
  } catch (error) {
    return `Codex may go on saying that the output is stale, since this run could not be noted: ${messageOf(error)}`;
  }
}

function aheadOfHead(places: Places, scope: Scope, root: string, checkout: Checkout): AppliedRecord['ahead'] {
  const table = jsonAt(absolutePathOf(layoutOf(scope, root).table, places)) as Table | undefined;
  const committed = table?.follows?.settings.filter(({ trust }) => trust === 'committed').flatMap(({ paths }) => paths);
  const commit = headIfChanged(
    checkout,
    (committed ?? []).map((path) => absolutePathOf(path, places)),
  );
  return table && commit ? { table: guardsKey(table), commit } : undefined;
}

function removeWithEmptyFolders(path: string, top: string): void {
  if (!existsSync(path)) return;
  rmSync(path);
  for (const folder of foldersUp(dirname(path)).filter((one) => isWithin(dirname(one), top))) {
    if (readdirSync(folder).length === 0) rmdirSync(folder);
  }
}
