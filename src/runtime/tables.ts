import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { EJECTED_FILE } from '../model/ejection.ts';
import { messageOf } from '../base/errors.ts';
import { isJsonObject } from '../base/json.ts';
import type { Scope } from '../model/scope.ts';
import { TABLE_VERSION, type Table } from '../model/table/index.ts';
import { withJudgedRowsJoined } from '../model/table/judged-rows.ts';
import { isTable } from '../model/table/shape.ts';

export const RESTORE = 'Run `cc2codex apply` to write it again.';

/** Reads one scope's table. Its absence is a fault only when `isExpected` says so. Errors name the file and the fix. */
export function readTable(path: string, scope: Scope, isExpected: () => boolean): Table | undefined {
  if (!existsSync(path)) {
    if (isExpected())
      throw new Error(`${path} is missing. ${isEjected(path) ? 'Restore it from git or a backup.' : RESTORE}`);
    return undefined;
  }
  let table: unknown;
  try {
    table = JSON.parse(readFileSync(path, 'utf8').replace(/^\uFEFF/, ''));
  } catch (error) {
    throw new Error(`${path} is damaged (${messageOf(error)}). ${fixFor(path)}`, { cause: error });
  }
  if (isJsonObject(table) && Number(table.version) > TABLE_VERSION) {
    throw new Error(`${path} is from a newer cc2codex than the runtime. Update cc2codex and run \`cc2codex apply\`.`);
  }
  if (!isTable(table, scope))
    throw new Error(`${path} is damaged (it is not the ${scope} table, or a row lacks a field). ${fixFor(path)}`);
  return withJudgedRowsJoined(table);
}

function fixFor(path: string): string {
  return isEjected(path) ? 'Mend it: the README.md beside it shows its rows.' : RESTORE;
}

/** Then no advice may name `apply`, which does nothing there. */
export function isEjected(tablePath: string): boolean {
  return existsSync(join(dirname(tablePath), EJECTED_FILE));
}
