// Finds output of ours that its lock has lost track of, after a merge or a deletion.
import { recentVersions } from '../base/git.ts';
import { isGenerated } from '../codex/skills.ts';
import { valueAt } from '../codex/toml.ts';
import type { Existing } from '../model/existing.ts';
import type { Output } from '../model/output.ts';
import { fromOutside } from '../model/packages.ts';
import { nothingWanted } from '../model/plan.ts';
import { sourceItemsOf, type ScopeSetup } from '../model/setup.ts';
import { claimsInCommits, VERSIONS_READ } from './destination.ts';
import { valueHash } from './plan/content.ts';
import { recognisedClaims } from './plan/decide.ts';
import { isReport } from './plan/files.ts';
import type { Destination, Ledger } from './plan/ledger.ts';
import type { Claim } from './plan/lock.ts';

/** Whether a unit's outputs are worth comparing with the disk, for `lostOutput`. */
export function mayHaveLostOutput(destination: Destination, ledger: Ledger, { skills, agents }: Existing): boolean {
  return isAllLost(destination, ledger) || [...skills, ...agents].some(isGenerated);
}

/** The Codex side as a first run would find it, with none of the files that may be ours. */
export function asCleanRun(existing: Existing): Existing {
  return { ...existing, config: {}, skills: [], takenSkillFolders: [], agents: [] };
}

/**
 * The claims to what equals the outputs of a clean run: all of it where the lock is gone but the report or the table is
 * there, and files where a merge kept one side of the lock or all of `.codex/` was deleted.
 */
export function lostOutput(destination: Destination, ledger: Ledger, clean: Output[]): Claim[] {
  const outputs = isAllLost(destination, ledger) ? clean : clean.filter(({ type }) => type === 'file');
  const known = new Set(ledger.claims.map(({ path }) => path));
  return recognisedClaims(destination, { ...nothingWanted(ledger), outputs }).filter(({ path }) => !known.has(path));
}

function isAllLost({ disk }: Destination, { folder, layout, lock }: Ledger): boolean {
  if (lock) return false;
  const report = disk.read(fromOutside(folder, layout.report));
  return (report.kind === 'file' && isReport(report)) || disk.read(fromOutside(folder, layout.table)).kind === 'file';
}

/**
 * After a merge that kept one side of the lock and was committed: the keys that the other side wrote, for items that
 * this lock has never heard of, where they still have the value that was written.
 */
export function keysOfOtherSide(ledger: Ledger, setup: ScopeSetup, { config }: Existing): Claim[] {
  const {
    lock,
    layout,
    places: { project },
  } = ledger;
  if (!lock || !layout.isShared || project?.gitRoot === undefined || Object.keys(config).length === 0) return [];
  const known = new Set(lock.items.map(({ id }) => id));
  if (known.size === 0 || sourceItemsOf(setup).every(({ id }) => known.has(id))) return [];
  const versions = recentVersions(project.root, layout.lock, VERSIONS_READ);
  return claimsInCommits(versions, ledger, project.root).filter((claim) => {
    if (claim.type !== 'key' || known.has(claim.item ?? '')) return false;
    const value = valueAt(config, [...claim.key, ...(claim.part ?? [])]);
    return value !== undefined && valueHash(value) === claim.hash;
  });
}
