import { isGenerated } from '../codex/skills.ts';
import type { Existing } from '../model/existing.ts';
import type { Output } from '../model/output.ts';
import type { Scope } from '../model/scope.ts';
import { asText } from './plan/content.ts';
import { isReport } from './plan/files.ts';
import { planChanges } from './plan/changes.ts';
import { parseLock } from './plan/lock.ts';
import type { OutputState } from './destination.ts';

interface Recovery {
  scope: Scope;
  existing: Existing;
  outputsFor: (existing: Existing) => Output[];
  version: string;
}

/**
 * Claims what equals the output of a clean run, when the lock has lost track of it: all of it where the lock is gone
 * but the report or the table is there, and generated files where a merge kept one side of the lock or
 * all of `.codex/` was deleted.
 */
export function recover(state: OutputState, { scope, existing, outputsFor, version }: Recovery): boolean {
  const { outputs: disk } = state;
  const record = state.recordOf(scope);
  const { lock, layout } = record;
  const hasReportOrTable = (): boolean => {
    const report = disk.read(layout.report);
    return (report.kind === 'file' && isReport(report)) || disk.read(layout.table).kind === 'file';
  };
  const isAllLost = !lock && hasReportOrTable();
  if (!isAllLost && ![...existing.skills, ...existing.agents].some(isGenerated)) return false;

  const clean = outputsFor({ ...existing, config: {}, skills: [], takenSkillFolders: [], agents: [] });
  const outputs = isAllLost ? clean : clean.filter(({ type }) => type === 'file');
  const part = {
    wanted: { scope, outputs, sources: [], yielded: [] },
    record: { ...record, isDamaged: false },
    isLockLost: true,
  };
  const changes = planChanges({ parts: [part], outside: state.recordsBeside([scope]), disk, version, force: false });
  const claims = changes.flatMap(({ path, after }) =>
    path === layout.lock && after !== undefined ? (parseLock(asText(after))?.claims ?? []) : [],
  );
  const known = new Set(record.claims.map(({ path }) => path));
  record.claims = [...record.claims, ...claims.filter(({ path }) => !known.has(path))];
  return true;
}
