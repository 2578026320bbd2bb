// On disk, `prompt` and `agent` hooks have a list of their own. The runtime of version 0.1.0, which a home may still
// hold, takes a project's table for damaged if it meets one under `hooks`.
import { isJudged } from '../hook.ts';
import type { TableHook } from './hooks.ts';
import type { Table } from './index.ts';

export type StoredTable = Table & { judgedHooks?: TableHook[] };

export function withJudgedRowsApart(table: Table): StoredTable {
  const judgedHooks = table.hooks?.filter(({ handler }) => isJudged(handler)) ?? [];
  if (judgedHooks.length === 0) return table;
  return { ...table, hooks: table.hooks?.filter(({ handler }) => !isJudged(handler)), judgedHooks };
}

export function withJudgedRowsJoined({ judgedHooks, ...table }: StoredTable): Table {
  return judgedHooks ? { ...table, hooks: [...(table.hooks ?? []), ...judgedHooks] } : table;
}
