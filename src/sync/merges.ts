// A merge can leave a lock that says less than its two sides did. Git still has both.
import { recentVersions, sidesOfMerge, textInCommit, versionsOf } from '../base/git.ts';
import { valueAt } from '../codex/toml.ts';
import type { Existing } from '../model/existing.ts';
import type { OutputPath } from '../model/layout.ts';
import type { Project } from '../model/places.ts';
import { sourceItemsOf, type ScopeSetup } from '../model/setup.ts';
import { valueHash } from './plan/content.ts';
import { mayClaim, type ScopeRecord } from './plan/ledger.ts';
import { type Claim, parseLock } from './plan/lock.ts';
import type { Versions } from './plan/task.ts';

const VERSIONS_READ = 8;

/** While a merge or a rebase is under way, what either side wrote is ours, however the lock was resolved. */
export function withBothSides(record: ScopeRecord, project: Project | undefined): ScopeRecord {
  if (project?.gitRoot === undefined || !record.lock || !record.layout.isShared) return record;
  const sides = sidesOfMerge(project.gitRoot);
  const claims = [...record.claims, ...claimsIn(sides, record, project.root)];
  const versionsInGit = versionReader(record, project.root, sides);
  return { ...record, claims, isMerged: record.isMerged || sides.length > 0, versionsInGit };
}

/** Git is asked about the lock once, and only when some file needs it. */
function versionReader({ layout }: ScopeRecord, root: string, sides: string[]): (path: OutputPath) => Versions {
  let revisions: string[] | undefined;
  let claims: Claim[] | undefined;
  return (path) => {
    revisions ??= [...sides, ...recentVersions(root, layout.lock, VERSIONS_READ)];
    claims ??= versionsOf(root, layout.lock, revisions).texts.flatMap((text) => parseLock(text)?.claims ?? []);
    return { ...versionsOf(root, path, revisions), claims: claims.filter((claim) => claim.path === path) };
  };
}

/**
 * After a merge that kept one side of the lock and was committed: the keys that the other side wrote, for items that
 * this lock has never heard of, where they still have the value that was written.
 */
export function keysOfOtherSide(record: ScopeRecord, project: Project, setup: ScopeSetup, existing: Existing): Claim[] {
  const { lock, layout } = record;
  if (!lock || !layout.isShared || project.gitRoot === undefined || Object.keys(existing.config).length === 0)
    return [];
  const known = new Set(lock.items.map(({ id }) => id));
  if (known.size === 0 || sourceItemsOf(setup).every(({ id }) => known.has(id))) return [];
  const versions = recentVersions(project.root, layout.lock, VERSIONS_READ);
  return claimsIn(versions, record, project.root).filter((claim) => {
    if (claim.type !== 'key' || known.has(claim.item ?? '')) return false;
    const value = valueAt(existing.config, [...claim.key, ...(claim.part ?? [])]);
    return value !== undefined && valueHash(value) === claim.hash;
  });
}

function claimsIn(revisions: string[], record: ScopeRecord, root: string): Claim[] {
  return revisions
    .flatMap((revision) => parseLock(textInCommit(root, revision, record.layout.lock) ?? '')?.claims ?? [])
    .filter((claim) => mayClaim(record, claim));
}
