// What each unit has written, and the places where it may write.
import { remembering } from '../../base/collections.ts';
import { objectAt, parsedJson } from '../../base/json.ts';
import { PERMISSION_KEYS } from '../../codex/trust.ts';
import { isInHome, type OutputDisk } from '../../model/output.ts';
import { type OutputPath, isReportPath, programsOf, isSafePath, LOCAL_OUTPUTS } from '../../model/layout.ts';
import { fromOutside } from '../../model/packages.ts';
import type { Unit } from '../../model/plan.ts';
import { TOOL_FILES } from '../../model/existing.ts';
import { asText, isStrictJson } from './content.ts';
import { type Claim, joinLocks, type Lock, parseLock } from './lock.ts';

const FORBIDDEN_KEYS = new Set([...PERMISSION_KEYS, 'projects', 'hooks', 'model', 'model_provider', 'model_providers']);

/** What a unit is known to have written: its lock, and the journal of any run that did not finish. */
export interface Ledger extends Unit {
  lock?: Lock;
  /** The claims of `lock` that lie within the places of the scope. */
  claims: Claim[];
  /** The lock file exists but says nothing. */
  isDamaged: boolean;
  /** The lock file is as a merge left it, so the output may be a blend that no hash names. */
  isMerged: boolean;
  /** Absent where git does not keep the output. */
  history?: History;
  /** The paths that unfinished runs were changing. */
  unfinished: OutputPath[];
}

/** What git has on the sides of a merge and in recent commits. It starts git, so ask only about what looks merged. */
export interface History {
  /** What the unit's locks there say of a path. */
  claimsAt(path: OutputPath): Claim[];
  /** `hadNoConflict`: git knows of none in the file, open or just resolved. */
  versionsOf(path: OutputPath): { texts: string[]; hadNoConflict: boolean };
}

/** The Codex side before a run. `ledgers` has one for each unit of the run, and for each that shares output with them. */
export interface Destination<Disk extends OutputDisk = OutputDisk> {
  /** Its paths are from the folder of the run. */
  disk: Disk;
  ledgers: Map<string, Ledger>;
}

/** Tells units apart. User scope is one unit, from whichever project it is seen. */
export function unitKey({ folder, layout }: Unit): string {
  return fromOutside(folder, layout.lock);
}

export function ledgerOf({ ledgers }: Destination, unit: Unit): Ledger {
  const ledger = ledgers.get(unitKey(unit));
  if (!ledger) throw new Error(`${unitKey(unit)} was not read.`);
  return ledger;
}

/** One run's line in the journal, written before anything else: the lock that it will leave, and what it will touch. */
export function journalLine(lock: string | undefined, paths: OutputPath[]): string {
  return `\n${JSON.stringify({ lock, paths })}\n`;
}

/** A run over many projects reads the locks of all for each. */
const readLock = remembering(Infinity, (source) => ({ finished: parseLock(source), isStrict: isStrictJson(source) }));

export function readLedger(unit: Unit, disk: OutputDisk): Ledger {
  const [source, journal] = [unit.layout.lock, unit.layout.journal].map((path) => {
    const onDisk = disk.read(fromOutside(unit.folder, path));
    return onDisk.kind === 'file' ? asText(onDisk.bytes) : undefined;
  });
  const { finished, isStrict } = source === undefined ? {} : readLock(source);
  const runs = (journal ?? '').split('\n').flatMap(parseJournalLine);
  const locks = [finished, ...runs.map((run) => run.lock)].filter((lock) => lock !== undefined);
  const lock = locks.length > 0 ? joinLocks(locks) : undefined;
  if (lock && unit.scope === 'project') lock.found = lock.found.filter(({ path }) => !isInHome(path));
  return {
    ...unit,
    lock,
    claims: (lock?.claims ?? []).filter((claim) => mayClaim(unit, claim)),
    isDamaged: source !== undefined && !finished,
    isMerged: finished !== undefined && !isStrict,
    unfinished: runs.flatMap(({ paths }) => paths).filter((path) => mayTouch(unit, path)),
  };
}

/** A line that was cut short belongs to a run that changed nothing. */
function parseJournalLine(line: string): { lock?: Lock; paths: string[] }[] {
  const run = objectAt(parsedJson(line));
  if (!Array.isArray(run.paths)) return [];
  const paths = run.paths.filter((path) => typeof path === 'string');
  return [{ lock: typeof run.lock === 'string' ? parseLock(run.lock) : undefined, paths }];
}

/** A place where nobody else keeps files. */
export function isReserved({ scope, layout }: Unit, path: OutputPath): boolean {
  if (scope === 'project' && TOOL_FILES.configs.includes(path)) return true;
  if (programsOf(layout).includes(path)) return true;
  if (!path.startsWith(`${layout.own}/`) || path === layout.lock || path === layout.journal) return false;
  return layout.own.startsWith(LOCAL_OUTPUTS) || !path.startsWith(`${LOCAL_OUTPUTS}/`);
}

/** A place that only `--report` can name. */
export function isChosenReport({ scope, layout }: Unit, path: OutputPath): boolean {
  return scope === 'project' && path !== layout.report && isReportPath(path);
}

function isToolList({ scope }: Unit, path: OutputPath): boolean {
  return scope === 'project' && TOOL_FILES.lists.includes(path);
}

function isUsualFile(unit: Unit, path: OutputPath): boolean {
  const { layout } = unit;
  return (
    [...layout.skillRoots, layout.agents].some((folder) => path.startsWith(`${folder}/`)) ||
    [layout.report, layout.rules, layout.options].includes(path) ||
    isReserved(unit, path)
  );
}

/** A lock comes with a clone, so it is believed only about the places where its unit may write. */
export function mayClaim(unit: Unit, claim: Claim): boolean {
  const { layout } = unit;
  const { path } = claim;
  switch (claim.type) {
    case 'file':
      if (!isSafePath(path)) return false;
      if (claim.hash !== undefined) return isUsualFile(unit, path);
      return path === layout.report || isReserved(unit, path) || isChosenReport(unit, path);
    case 'block':
      return path === layout.agentsMd || isToolList(unit, path);
    case 'key':
      return path === layout.config && claim.key.length > 0 && !FORBIDDEN_KEYS.has(claim.key[0] ?? '');
    case 'hookEntry':
      return path === layout.hooks;
  }
}

/** Whether a scope may have changed `path`, and so have left a staged copy or an empty folder near it. */
function mayTouch(unit: Unit, path: OutputPath): boolean {
  const { config, hooks, agentsMd, lock } = unit.layout;
  if ([config, hooks, agentsMd, lock].includes(path) || isToolList(unit, path)) return true;
  return isSafePath(path) && (isUsualFile(unit, path) || isChosenReport(unit, path));
}
