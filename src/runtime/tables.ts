import { existsSync, readFileSync } from 'node:fs';
import { messageOf } from '../model/errors.ts';
import { isJsonObject } from '../model/json.ts';
import type { Scope } from '../model/scope.ts';
import { TABLE_VERSION, type Table } from '../model/table/index.ts';

const RESTORE = 'Run `cc2codex apply` to write it again.';
/** The lists of a table, each with the texts that all its rows have. */
const REQUIRED_TEXTS = {
  hooks: ['id', 'event'],
  permissions: ['list', 'rule'],
  plugins: ['name'],
  pluginOptions: ['plugin'],
  agents: ['name'],
  skills: ['name'],
  servers: ['name'],
  instructions: [],
};

/** Reads one scope's table. Its absence is a fault only when `isExpected` says so. Errors name the file and the fix. */
export function readTable(path: string, scope: Scope, isExpected: () => boolean): Table | undefined {
  if (!existsSync(path)) {
    if (isExpected()) throw new Error(`${path} is missing. ${RESTORE}`);
    return undefined;
  }
  let table: unknown;
  try {
    table = JSON.parse(readFileSync(path, 'utf8').replace(/^\uFEFF/, ''));
  } catch (error) {
    throw new Error(`${path} is damaged (${messageOf(error)}). ${RESTORE}`, { cause: error });
  }
  if (isJsonObject(table) && Number(table.version) > TABLE_VERSION) {
    throw new Error(`${path} is from a newer cc2codex than the runtime. Update cc2codex and run \`cc2codex apply\`.`);
  }
  if (!isTable(table, scope)) throw new Error(`${path} is damaged (it is not the ${scope} table). ${RESTORE}`);
  return table;
}

function isTable(table: unknown, scope: Scope): table is Table {
  if (!isJsonObject(table) || table.version !== TABLE_VERSION || table.scope !== scope) return false;
  const hasRows = Object.entries(REQUIRED_TEXTS).every(([list, keys]) => {
    const rows = table[list] === undefined ? [] : table[list];
    return Array.isArray(rows) && rows.every((row) => isJsonObject(row) && keys.every((key) => isText(row[key])));
  });
  return hasRows && ((table.hooks ?? []) as { handler?: unknown }[]).every(({ handler }) => isHandler(handler));
}

function isHandler(handler: unknown): boolean {
  if (!isJsonObject(handler)) return false;
  return handler.type === 'http' ? isText(handler.url) : handler.type === 'command' && isText(handler.command);
}

function isText(value: unknown): boolean {
  return typeof value === 'string';
}
