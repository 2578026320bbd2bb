import type { Transaction } from '../../host/write.ts';
import { groupBy, unique } from '../../model/collections.ts';
import type { Change } from '../../model/plan.ts';
import { type Scope, SCOPES } from '../../model/scope.ts';
import { textOf } from '../../plan/content.ts';
import { journalOf } from '../../plan/locations.ts';
import { journalLine } from '../../plan/record.ts';
import type { Site } from './site.ts';

/** Orders the changes so that, wherever a run is killed, no entry or server points at a program that is not there. */
export function transactionOf(site: Site, all: Change[]): Transaction {
  const writes = all.filter(({ action }) => action !== 'conflict');
  const byScope = groupBy(writes, ({ scope }) => scope);
  const scopes: Scope[] = site.places.project ? [...SCOPES] : ['user'];
  const records = scopes.map(site.recordOf);
  const pathsOf = (pick: (layout: (typeof records)[number]['layout']) => (string | undefined)[]): Set<string> =>
    new Set(records.flatMap(({ layout }) => pick(layout)).filter((path) => path !== undefined));
  const shared = pathsOf(({ config, hooks, agentsMd }) => [config, hooks, agentsMd]);
  const programs = pathsOf(({ runtime, mcpLauncher, table }) => [runtime, mcpLauncher, table]);
  const lockPaths = pathsOf(({ lock }) => [lock]);
  const journalPaths = pathsOf((layout) => [journalOf(layout)]);
  const rank = ({ path, action }: Change): number => {
    if (shared.has(path)) return path.endsWith('hooks.json') ? 3 : 2;
    if (action !== 'delete') return 1;
    return programs.has(path) ? 4 : 0;
  };

  const locks = writes.filter(({ path }) => lockPaths.has(path));
  const journaled = records.filter(({ scope, lock, layout }) => {
    const changes = byScope.get(scope) ?? [];
    const isBookkeeping = ({ path }: Change): boolean => path === layout.lock || path === journalOf(layout);
    return changes.some(isBookkeeping) || (lock !== undefined && changes.length > 0);
  });
  const journals = journaled.map(({ scope, layout }) => {
    const change = locks.find(({ path }) => path === layout.lock);
    const lock = change?.after ?? change?.before;
    const paths = (byScope.get(scope) ?? []).map(({ path }) => path);
    return { path: journalOf(layout), line: journalLine(lock && textOf(lock), paths) };
  });
  const found = [...records, ...site.recordsBeside(scopes)].flatMap(({ lock }) => lock?.found ?? []);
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
