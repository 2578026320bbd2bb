import { isJsonObject } from '../../base/json.ts';
import { PERMISSION_KEYS } from '../../codex/trust.ts';
import { isInHome, type OutputDisk } from '../../model/disk.ts';
import {
  type OutputPath,
  isReportPath,
  programsOf,
  isSafePath,
  type Layout,
  LOCAL_OUTPUTS,
} from '../../model/layout.ts';
import type { Scope } from '../../model/scope.ts';
import { TOOL_FILES } from '../../model/tool-configs.ts';
import { asText, isStrictJson } from './content.ts';
import { type Claim, joinLocks, type Lock, parseLock } from './lock.ts';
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

/** One scope and the places where it may write. A lock comes with a clone, so it is believed only about these. */
export interface ScopeLayout {
  scope: Scope;
  layout: Layout;
}

const FORBIDDEN_KEYS = new Set([...PERMISSION_KEYS, 'projects', 'hooks', 'model', 'model_provider', 'model_providers']);

/** A place where nobody else keeps files. */
export function isReserved({ scope, layout }: ScopeLayout, path: OutputPath): boolean {
  if (scope === 'project' && TOOL_FILES.configs.includes(path)) return true;
  if (programsOf(layout).includes(path)) return true;
  if (!path.startsWith(`${layout.own}/`) || path === layout.lock || path === layout.journal) return false;
  return layout.own.startsWith(LOCAL_OUTPUTS) || !path.startsWith(`${LOCAL_OUTPUTS}/`);
}

/** A place that only `--report` can name. */
export function isChosenReport({ scope, layout }: ScopeLayout, path: OutputPath): boolean {
  return scope === 'project' && path !== layout.report && isReportPath(path);
}

function isToolList({ scope }: ScopeLayout, path: OutputPath): boolean {
  return scope === 'project' && TOOL_FILES.lists.includes(path);
}

function isUsualFile(owner: ScopeLayout, path: OutputPath): boolean {
  const { layout } = owner;
  return (
    [...layout.skillRoots, layout.agents].some((folder) => path.startsWith(`${folder}/`)) ||
    [layout.report, layout.rules, layout.options].includes(path) ||
    isReserved(owner, path)
  );
}

export function mayClaim(owner: ScopeLayout, claim: Claim): boolean {
  const { layout } = owner;
  const { path } = claim;
  switch (claim.type) {
    case 'file':
      if (!isSafePath(path)) return false;
      if (claim.hash !== undefined) return isUsualFile(owner, path);
      return path === layout.report || isReserved(owner, path) || isChosenReport(owner, path);
    case 'block':
      return path === layout.agentsMd || isToolList(owner, path);
    case 'key':
      return path === layout.config && claim.key.length > 0 && !FORBIDDEN_KEYS.has(claim.key[0] ?? '');
    case 'hookEntry':
      return path === layout.hooks;
  }
}

/** Whether a scope may have changed `path`, and so have left a staged copy or an empty folder near it. */
export function mayTouch(owner: ScopeLayout, path: OutputPath): boolean {
  const { config, hooks, agentsMd, lock } = owner.layout;
  if ([config, hooks, agentsMd, lock].includes(path) || isToolList(owner, path)) return true;
  return isSafePath(path) && (isUsualFile(owner, path) || isChosenReport(owner, path));
}
