// After a run has written, it tells the runtime: what waited for `apply` has been taken in, and from which sources.
import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { textAt } from '../base/disk.ts';
import { messageOf } from '../base/errors.ts';
import { gitFolderOf, headIfChanged } from '../base/git.ts';
import { foldersUp, isWithin, relativePath } from '../base/paths.ts';
import {
  appliedRecordInHome,
  appliedRecordName,
  followedFolder,
  type AppliedRecord,
  type Fingerprints,
} from '../model/applied.ts';
import { layoutOf } from '../model/layout.ts';
import type { Output } from '../model/output.ts';
import type { Places, Project } from '../model/places.ts';
import type { Scope } from '../model/scope.ts';
import { parseTable, guardsKey } from '../model/table/table.ts';

export interface AppliedScope {
  scope: Scope;
  outputs: Output[];
  fingerprints: Fingerprints;
}

/** Returns a warning when the record cannot be written. The output is whole without it. */
export function noteApplied(places: Places, scopes: AppliedScope[]): string | undefined {
  const { project } = places;
  try {
    forgetFollowed(
      places,
      scopes.map(({ scope }) => scope),
    );
    const path = project && recordPath(places, project);
    if (!path || scopes.every(({ scope }) => scope === 'user')) return undefined;
    const record: AppliedRecord = { sources: {}, outputs: [], aheadOf: {}, ...recordAt(path) };
    for (const applied of scopes) update(record, applied, project);
    if (record.outputs.length === 0 && Object.keys(record.aheadOf).length === 0) removeWithEmptyFolders(path, places);
    else {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, `${JSON.stringify(record, null, 2)}\n`);
    }
    return undefined;
  } catch (error) {
    return `Codex may go on saying that the output is stale, since this run could not be noted: ${messageOf(error)}`;
  }
}

/** Outside git it needs Codex's folder, which is not made for this alone. */
function recordPath({ codexHome }: Places, { root, gitRoot, fromGitRoot }: Project): string | undefined {
  if (!gitRoot) return existsSync(codexHome) ? join(codexHome, appliedRecordInHome(root)) : undefined;
  const folder = gitFolderOf(root);
  return folder && join(folder, appliedRecordName(fromGitRoot));
}

function recordAt(path: string): Partial<AppliedRecord> {
  try {
    return JSON.parse(textAt(path) ?? '{}') as AppliedRecord;
  } catch {
    return {};
  }
}

function removeWithEmptyFolders(path: string, { codexHome }: Places): void {
  if (!existsSync(path)) return;
  rmSync(path);
  for (const folder of foldersUp(dirname(path)).filter((one) => isWithin(dirname(one), codexHome))) {
    if (readdirSync(folder).length === 0) rmdirSync(folder);
  }
}

function forgetFollowed({ codexHome, project }: Places, scopes: Scope[]): void {
  for (const scope of scopes) {
    rmSync(join(codexHome, followedFolder(scope, project?.root ?? '')), { recursive: true, force: true });
  }
}

function update(record: AppliedRecord, { scope, outputs, fingerprints }: AppliedScope, project: Project): void {
  if (scope === 'user') return;
  const written = outputs.find(({ path }) => path === layoutOf(scope, project.root).table);
  const table = written?.type === 'file' ? parseTable(String(written.content), scope) : undefined;
  const committed = table?.follows?.settings.filter(({ trust }) => trust === 'committed').flatMap(({ paths }) => paths);
  const commit = committed?.length && project.gitRoot ? headIfChanged(project.root, committed) : undefined;
  if (table && commit) record.aheadOf[scope] = { table: guardsKey(table), commit };
  else delete record.aheadOf[scope];
  if (scope !== 'project') return;
  record.sources = Object.fromEntries(
    Object.entries(fingerprints).map(([path, one]) => [relativePath(project.root, path), one]),
  );
  // Codex's own files are shared with the person, who may edit them at any time.
  const files = outputs.flatMap(({ type, path }) => (type === 'file' || type === 'block' ? path : []));
  record.outputs = outputs.length > 0 ? [layoutOf(scope).lock, ...files] : [];
}
