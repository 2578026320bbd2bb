import { UserError } from '../../base/errors.ts';
import { foldersAbove, isInHome, type OutputDisk } from '../../model/disk.ts';
import type { Change } from '../../model/plan.ts';
import { isNewer } from '../../model/version.ts';
import { asText, isStrictJson } from './content.ts';
import { obstacleOf, PRIVATE_MODE } from './decide.ts';
import { type Claim, type PreexistingMark, LOCK_FORMAT, lockText, parseLock } from './lock.ts';
import type { ScopeRecord } from './ledger.ts';
import type { Part } from './changes.ts';

interface AfterRun {
  claims: Claim[];
  /** Of every scope; each lock keeps the marks that lie on its own paths. */
  found: PreexistingMark[];
  version: string;
  force: boolean;
  disk: OutputDisk;
}

/** An older cc2codex would put back an older runtime, also one that another scope shares. */
export function refuseNewer(parts: Part[], outside: ScopeRecord[], version: string): void {
  const writesHome = parts.some(({ wanted }) => wanted.outputs.some(({ path }) => isInHome(path)));
  const sharing = outside.filter(({ scope }) => writesHome && scope !== 'project');
  for (const { lock, layout } of [...parts.map(({ record }) => record), ...sharing]) {
    if (!lock || (lock.format <= LOCK_FORMAT && !isNewer(lock.version, version))) continue;
    throw new UserError(
      `${layout.lock} was written by cc2codex ${lock.version.replace(/[^\w.+-]/g, '')}, and this is ${version}.`,
      'Upgrade cc2codex and run it again.',
    );
  }
}

/** The changes to one scope's lock, and the end of the journal of a run that did not finish. */
export function bookkeeping(part: Part, afterRun: AfterRun): Change[] {
  const { scope, layout } = part.record;
  const change = lockChange(part, afterRun);
  const journal = afterRun.disk.read(layout.journal);
  const changes: Change[] = change ? [{ path: layout.lock, scope, items: [], ...change }] : [];
  if (journal.kind === 'file') changes.push({ path: layout.journal, scope, action: 'delete', items: [] });
  return changes;
}

function lockChange(part: Part, afterRun: AfterRun): Omit<Change, 'path' | 'scope' | 'items'> | undefined {
  const { layout, isDamaged } = part.record;
  const onDisk = afterRun.disk.read(layout.lock);
  const after = afterRun.claims.length > 0 && !part.wanted.isHandedOver ? newLock(part, afterRun) : undefined;
  if (onDisk.kind === 'absent') {
    return after ? { action: 'create', after, mode: layout.isShared ? undefined : PRIVATE_MODE } : undefined;
  }
  if (onDisk.kind !== 'file') {
    if (!after && onDisk.kind !== 'unreadable') return undefined;
    return { action: 'conflict', conflict: { cause: obstacleOf(onDisk), canForce: false } };
  }
  if (isDamaged && !afterRun.force) {
    const cause = 'It is damaged, so cc2codex cannot tell which files are its own. Restore it from git.';
    return { action: 'conflict', conflict: { cause, canForce: true } };
  }
  if (!after) return { action: 'delete', before: onDisk.bytes };
  return saysTheSame(asText(onDisk.bytes), after)
    ? undefined
    : { action: 'update', before: onDisk.bytes, after, mode: onDisk.mode };
}

function newLock({ wanted, record }: Part, { claims, found, version }: AfterRun): string {
  const paths = found.length > 0 ? [record.layout.lock, ...claims.map(({ path }) => path)] : [];
  const covered = new Set([...paths, ...paths.flatMap(foldersAbove)]);
  const { sources, yielded, records: items = [] } = wanted;
  const marks = found.filter(({ path }) => covered.has(path));
  return lockText({ format: LOCK_FORMAT, version, claims, items, found: marks, sources, yielded });
}

/** A formatter or a CRLF checkout changes a lock's bytes and not its meaning. */
function saysTheSame(before: string, after: string): boolean {
  if (before === after) return true;
  const lock = isStrictJson(before) ? parseLock(before) : undefined;
  return lock !== undefined && lockText(lock) === after;
}
