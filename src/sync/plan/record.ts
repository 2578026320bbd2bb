import { isInHome, type OutputDisk } from '../../model/disk.ts';
import { isJsonObject } from '../../base/json.ts';
import type { OutputPath } from '../../model/layout.ts';
import type { Claim } from './claim.ts';
import { asText, isStrictJson } from './content.ts';
import { joinLocks, type Lock, parseLock } from './lock.ts';
import { mayClaim, mayTouch, type ScopeLayout } from './locations.ts';
import type { Versions } from './task.ts';

/** What one scope is known to have written: its lock, and the journal of any run that did not finish. */
export interface ScopeRecord extends ScopeLayout {
  lock?: Lock;
  /** The claims of `lock` that lie within the places of the scope. */
  claims: Claim[];
  /** The lock file exists but says nothing. */
  isDamaged: boolean;
  /** The lock file is as a merge left it, so the output may be a blend that no hash names. */
  isMerged: boolean;
  /** Absent where git does not keep the output. */
  versionsInGit?: (path: OutputPath) => Versions;
  /** The paths that unfinished runs were changing. */
  unfinished: OutputPath[];
}

/** One run's line in the journal, written before anything else: the lock that it will leave, and what it will touch. */
export function journalLine(lock: string | undefined, paths: OutputPath[]): string {
  return `\n${JSON.stringify({ lock, paths })}\n`;
}

export function readRecord(owner: ScopeLayout, disk: OutputDisk): ScopeRecord {
  const [source, journal] = [owner.layout.lock, owner.layout.journal].map((path) => {
    const onDisk = disk.read(path);
    return onDisk.kind === 'file' ? asText(onDisk.bytes) : undefined;
  });
  const finished = source === undefined ? undefined : parseLock(source);
  const runs = (journal ?? '').split('\n').flatMap(parseJournalLine);
  const locks = [finished, ...runs.map((run) => run.lock)].filter((lock) => lock !== undefined);
  const lock = locks.length > 0 ? joinLocks(locks) : undefined;
  if (lock && owner.scope === 'project') lock.found = lock.found.filter(({ path }) => !isInHome(path));
  return {
    ...owner,
    lock,
    claims: (lock?.claims ?? []).filter((claim) => mayClaim(owner, claim)),
    isDamaged: source !== undefined && !finished,
    isMerged: source !== undefined && finished !== undefined && !isStrictJson(source),
    unfinished: runs.flatMap(({ paths }) => paths).filter((path) => mayTouch(owner, path)),
  };
}

/** Another project's local scope, whose paths in that project mean nothing here. */
export function homePartOf(record: ScopeRecord): ScopeRecord {
  const found = record.lock?.found.filter(({ path }) => isInHome(path)) ?? [];
  return {
    ...record,
    lock: record.lock && { ...record.lock, found },
    claims: record.claims.filter(({ path }) => isInHome(path)),
  };
}

/** A line that was cut short belongs to a run that changed nothing. */
function parseJournalLine(line: string): { lock?: Lock; paths: string[] }[] {
  const run: unknown = line && isStrictJson(line) ? JSON.parse(line) : undefined;
  if (!isJsonObject(run) || !Array.isArray(run.paths)) return [];
  const paths = run.paths.filter((path) => typeof path === 'string');
  return [{ lock: typeof run.lock === 'string' ? parseLock(run.lock) : undefined, paths }];
}
