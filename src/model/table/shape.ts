// Whether a table that a person or a merge has edited can still be used.
import { isJsonObject } from '../../base/json.ts';
import type { Scope } from '../scope.ts';
import { TABLE_VERSION, type Table } from './index.ts';

/** The lists of a table, each with the texts that all its rows have. */
const REQUIRED_TEXTS = {
  hooks: ['id', 'event'],
  judgedHooks: ['id', 'event'],
  permissions: ['list', 'rule'],
  plugins: ['name'],
  pluginOptions: ['plugin'],
  agents: ['name'],
  skills: ['name'],
  servers: ['name'],
  instructions: [],
};

export function isTable(table: unknown, scope: Scope): table is Table {
  if (!isJsonObject(table) || table.version !== TABLE_VERSION || table.scope !== scope) return false;
  const hasRows = Object.entries(REQUIRED_TEXTS).every(([list, keys]) => {
    const rows = table[list] === undefined ? [] : table[list];
    return Array.isArray(rows) && rows.every((row) => isJsonObject(row) && keys.every((key) => isText(row[key])));
  });
  const hooks = [table.hooks ?? [], table.judgedHooks ?? []].flat() as { handler?: unknown }[];
  return hasRows && hooks.every(({ handler }) => isRunnable(handler));
}

export function isRunnable(handler: unknown): boolean {
  if (!isJsonObject(handler)) return false;
  if (handler.type === 'prompt' || handler.type === 'agent') return isText(handler.prompt);
  return handler.type === 'http' ? isText(handler.url) : handler.type === 'command' && isText(handler.command);
}

function isText(value: unknown): boolean {
  return typeof value === 'string';
}
