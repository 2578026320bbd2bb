// What a run does to a unit's lock and journal.
import { UserError } from '../../base/errors.ts';
import { foldersAbove, isInHome, type OutputDisk } from '../../model/disk.ts';
import { fromOutside } from '../../model/packages.ts';
import type { Change, Wanted } from '../../model/plan.ts';
import { isNewer } from '../../model/version.ts';
import { asText, isStrictJson } from './content.ts';
import { obstacleOf, PRIVATE_MODE } from './decide.ts';
import type { Ledger } from './ledger.ts';
import { type Claim, type Lock, type PreexistingMark, LOCK_FORMAT, lockText, parseLock } from './lock.ts';

/** An older cc2codex would put back an older runtime, also one that a unit outside the run shares. */
export function refuseNewer(wanted: Wanted[], own: Ledger[], outside: Ledger[], version: string): void {
  const writesHome = wanted.some(({ outputs }) => outputs.some(({ path }) => isInHome(path)));
  const sharing = outside.filter(({ scope }) => writesHome && scope !== 'project');
  for (const { folder, lock, layout } of [...own, ...sharing]) {
    if (!lock || (lock.format <= LOCK_FORMAT && !isNewer(lock.version, version))) continue;
    throw new UserError(
      `${fromOutside(folder, layout.lock)} was written by cc2codex ${lock.version.replace(/[^\w.+-]/g, '')}, and this is ${version}.`,
      'Upgrade cc2codex and run it again.',
    );
  }
}

/** Undefined for a unit that claims nothing. Of the marks in `found`, it keeps those that lie on its own paths. */
export function nextLock(wanted: Wanted, claims: Claim[], found: PreexistingMark[], version: string): Lock | undefined {
  if (claims.length === 0) return undefined;
  const { layout, sources, yielded, records: items = [] } = wanted;
  const paths = found.length > 0 ? [layout.lock, ...claims.map(({ path }) => path)] : [];
  const covered = new Set([...paths, ...paths.flatMap(foldersAbove)]);
  return {
    format: LOCK_FORMAT,
    version,
    claims,
    items,
    found: found.filter(({ path }) => covered.has(path)),
    sources,
    yielded,
  };
}

/** The change that leaves `lock`, and the end of the journal of a run that did not finish. */
export function bookkeeping(ledger: Ledger, lock: Lock | undefined, disk: OutputDisk, force: boolean): Change[] {
  const { folder, scope, layout } = ledger;
  const change = lockChange(ledger, lock && lockText(lock), disk, force);
  const changes: Change[] = change ? [{ path: layout.lock, scope, items: [], ...change }] : [];
  const hasJournal = disk.read(fromOutside(folder, layout.journal)).kind === 'file';
  return hasJournal ? [...changes, { path: layout.journal, scope, action: 'delete', items: [] }] : changes;
}

function lockChange(
  { folder, layout, isDamaged }: Ledger,
  after: string | undefined,
  disk: OutputDisk,
  force: boolean,
): Omit<Change, 'path' | 'scope' | 'items'> | undefined {
  const onDisk = disk.read(fromOutside(folder, layout.lock));
  if (onDisk.kind === 'absent') {
    return after ? { action: 'create', after, mode: layout.isShared ? undefined : PRIVATE_MODE } : undefined;
  }
  if (onDisk.kind !== 'file') {
    if (!after && onDisk.kind !== 'unreadable') return undefined;
    return { action: 'conflict', conflict: { cause: obstacleOf(onDisk), canForce: false } };
  }
  if (isDamaged && !force) {
    const cause = 'It is damaged, so cc2codex cannot tell which files are its own. Restore it from git.';
    return { action: 'conflict', conflict: { cause, canForce: true } };
  }
  if (!after) return { action: 'delete', before: onDisk.bytes };
  return saysTheSame(asText(onDisk.bytes), after)
    ? undefined
    : { action: 'update', before: onDisk.bytes, after, mode: onDisk.mode };
}

/** A formatter or a CRLF checkout changes a lock's bytes and not its meaning. */
function saysTheSame(before: string, after: string): boolean {
  if (before === after) return true;
  const lock = isStrictJson(before) ? parseLock(before) : undefined;
  return lock !== undefined && lockText(lock) === after;
}
