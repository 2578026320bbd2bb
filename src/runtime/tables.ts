import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { EJECTED_FILE } from '../model/ejection.ts';
import type { Scope } from '../model/scope.ts';
import { type Table, parseTable, NewerTableError } from '../model/table/table.ts';

export const RESTORE = 'Run `cc2codex apply` to write it again.';

/** Reads one scope's table. Its absence is a fault only when `isExpected` says so. Errors name the file and the fix. */
export function readTable(path: string, scope: Scope, isExpected: () => boolean): Table | undefined {
  if (!existsSync(path)) {
    if (isExpected())
      throw new Error(`${path} is missing. ${isEjected(path) ? 'Restore it from git or a backup.' : RESTORE}`);
    return undefined;
  }
  try {
    return parseTable(readFileSync(path, 'utf8'), scope);
  } catch (error) {
    const message =
      error instanceof NewerTableError
        ? 'is from a newer cc2codex than the runtime. Update cc2codex and run `cc2codex apply`.'
        : `is damaged (${messageOf(error)}). ${fixFor(path)}`;
    throw new Error(`${path} ${message}`, { cause: error });
  }
}

function fixFor(path: string): string {
  return isEjected(path) ? 'Mend it: the README.md beside it shows its rows.' : RESTORE;
}

/** Then no advice may name `apply`, which does nothing there. */
export function isEjected(tablePath: string): boolean {
  return existsSync(join(dirname(tablePath), EJECTED_FILE));
}
