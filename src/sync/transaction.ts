import { groupBy, unique } from '../base/collections.ts';
import { foldersAbove } from '../model/disk.ts';
import { ejectedRecordOf } from '../model/ejection.ts';
import { programsOf, type OutputPath } from '../model/layout.ts';
import { fromOutside } from '../model/packages.ts';
import type { Change } from '../model/plan.ts';
import { type Scope, SCOPES } from '../model/scope.ts';
import { TOOL_FILES } from '../model/tool-configs.ts';
import { asText } from './plan/content.ts';
import { changeFromOutside, inTurn } from './plan/packages.ts';
import { journalLine } from './plan/ledger.ts';
import type { OutputState } from './destination.ts';
import type { Transaction } from './write.ts';

/** Orders the changes so that, wherever a run is killed, no entry or server points at a program that is not there. */
export function transactionOf(state: OutputState, all: Change[]): Transaction {
  const writes = all.filter(({ action }) => action !== 'conflict');
  const byScope = groupBy(writes, ({ scope }) => scope);
  const scopes: Scope[] = state.places.project ? [...SCOPES] : ['user'];
  const records = scopes.map(state.recordOf);
  const pathsOf = (pick: (layout: (typeof records)[number]['layout']) => (string | undefined)[]): Set<string> =>
    new Set(records.flatMap(({ layout }) => pick(layout)).filter((path) => path !== undefined));
  const shared = pathsOf(({ config, hooks, agentsMd }) => [config, hooks, agentsMd, ...TOOL_FILES.lists]);
  const programs = pathsOf((layout) => [...programsOf(layout), layout.table]);
  const hooksFiles = pathsOf(({ hooks }) => [hooks]);
  const ejectedRecords = pathsOf((layout) => [ejectedRecordOf(layout)]);
  const lockPaths = pathsOf(({ lock }) => [lock]);
  const journalPaths = pathsOf(({ journal }) => [journal]);
  const rank = ({ path, action, role }: Change): number => {
    // Options that move to another scope must be there before their old file goes.
    if (role === 'options' && action !== 'delete') return -1;
    if (ejectedRecords.has(path)) return 5;
    if (shared.has(path)) return hooksFiles.has(path) ? 3 : 2;
    if (action !== 'delete') return 1;
    return programs.has(path) ? 4 : 0;
  };

  const locks = writes.filter(({ path }) => lockPaths.has(path));
  const journaled = records.filter(({ scope, lock, layout }) => {
    const changes = byScope.get(scope) ?? [];
    const isBookkeeping = ({ path }: Change): boolean => path === layout.lock || path === layout.journal;
    return changes.some(isBookkeeping) || (lock !== undefined && changes.length > 0);
  });
  const journals = journaled.map(({ scope, layout }) => {
    const change = locks.find(({ path }) => path === layout.lock);
    const lock = change?.after ?? change?.before;
    const paths = (byScope.get(scope) ?? []).map(({ path }) => path);
    return { path: layout.journal, line: journalLine(lock && asText(lock), paths) };
  });
  const found = [...records, ...state.recordsBeside(scopes)].flatMap(({ lock }) => lock?.found ?? []);
  return {
    changes: writes
      .filter(({ path }) => !lockPaths.has(path) && !journalPaths.has(path))
      .sort((a, b) => rank(a) - rank(b)),
    locks,
    journals,
    unfinished: unique(journaled.flatMap(({ unfinished }) => unfinished)),
    shared,
    keptFolders: new Set(found.map(({ path }) => path)),
  };
}

export interface PackageTransaction {
  /** From the project that is written first. */
  folder: string;
  transaction: Transaction;
}

export function withPackages(first: Transaction, packages: PackageTransaction[]): Transaction {
  return packages.reduce((all, { folder, transaction: one }): Transaction => {
    const at = (path: OutputPath): OutputPath => fromOutside(folder, path);
    const moved = (changes: Change[]): Change[] => changes.map((change) => changeFromOutside(folder, change));
    return {
      changes: inTurn([...all.changes, ...moved(one.changes)]),
      locks: [...all.locks, ...moved(one.locks)],
      journals: [...all.journals, ...one.journals.map(({ path, line }) => ({ path: at(path), line }))],
      unfinished: [...all.unfinished, ...one.unfinished.map(at)],
      shared: new Set([...all.shared, ...[...one.shared].map(at)]),
      keptFolders: new Set([...all.keptFolders, ...[...one.keptFolders].map(at), ...foldersAbove(`${folder}/`)]),
    };
  }, first);
}
