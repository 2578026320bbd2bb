import { shortHash } from '../../base/hash.ts';
import { isJsonObject, type Json } from '../../base/json.ts';
import type { Scope } from '../scope.ts';
import { either, listWith, objectWith, oneOf, firstSchemaError, TEXT, type FieldShapes, type Shape } from '../shape.ts';
import { isFromSettings, rowKey } from './follows.ts';
import type { TableHook } from './hooks.ts';
import { TABLE_VERSION, type Table } from './index.ts';

/** The handlers that the runtime can run. */
const RUNNABLE = either(
  objectWith({ type: oneOf('command'), command: TEXT }, ['type', 'command']),
  objectWith({ type: oneOf('http'), url: TEXT }, ['type', 'url']),
  objectWith({ type: oneOf('prompt', 'agent'), prompt: TEXT }, ['type', 'prompt']),
);

const HOOK_ROWS = rowsWith({ id: TEXT, event: TEXT, handler: RUNNABLE });
const NAMED_ROWS = rowsWith({ name: TEXT });

/** What the runtime cannot do without, in a table that a person or a merge has edited. */
const LISTS: FieldShapes = {
  hooks: HOOK_ROWS,
  judgedHooks: HOOK_ROWS,
  permissions: rowsWith({ list: TEXT, rule: TEXT }),
  plugins: NAMED_ROWS,
  pluginOptions: rowsWith({ plugin: TEXT }),
  agents: NAMED_ROWS,
  skills: NAMED_ROWS,
  servers: NAMED_ROWS,
  instructions: rowsWith({}),
};

function rowsWith(fields: FieldShapes): Shape {
  const keys = Object.keys(fields);
  const name = keys.length > 0 ? `a list of rows, each with its ${keys.join(', ')}` : 'a list of rows';
  return { ...listWith(objectWith(fields, keys)), name };
}

export function isRunnable(handler: object): boolean {
  return RUNNABLE.fits(handler as Json);
}

/** No edit mends such a table: it takes a newer runtime. */
export class NewerTableError extends Error {}

/** The one reader of a `table.json`. Its errors give the cause alone, for the caller to name the file and the fix. */
export function parseTable(text: string, scope: Scope): Table {
  const value = JSON.parse(text.replace(/^\uFEFF/, '')) as Json;
  if (isJsonObject(value) && Number(value.version) > TABLE_VERSION) throw new NewerTableError('it is from a newer cc2codex');
  if (!isJsonObject(value) || value.version !== TABLE_VERSION || value.scope !== scope)
    throw new Error(`it is not the ${scope} table`);
  const fault = firstSchemaError(value, LISTS);
  if (fault) throw new Error(fault.cause);
  // A stored table may have its `prompt` and `agent` hooks in a list of their own.
  const { judgedHooks, ...table } = value as unknown as Table & { judgedHooks?: TableHook[] };
  return judgedHooks ? { ...table, hooks: [...(table.hooks ?? []), ...judgedHooks] } : table;
}

/** Changes whenever `apply` writes other hooks or rules. */
export function guardsKey({ hooks = [], permissions = [], follows }: Table): string {
  return shortHash(
    JSON.stringify([[...hooks.filter(isFromSettings), ...permissions].map(rowKey).sort(), follows?.settings]),
  );
}

/**
 * Whether a worktree gets what its own table says, though Codex gives it the main checkout's. The runtime follows the
 * worktree's committed settings, so only the rest must be the same. `mainText` is the text of that table.
 */
export function servesWorktree(mainText: string | undefined, ownText: string): boolean {
  const unfollowed = (table: Table): string => {
    const { hooks = [], permissions: _p, settings: _s, protectedFiles: _f, isUnguarded: _u, follows: _o, ...rest } = table;
    return JSON.stringify([rest, hooks.filter((hook) => !isFromSettings(hook))]);
  };
  try {
    const [main, own] = [parseTable(mainText ?? '', 'project'), parseTable(ownText, 'project')];
    return main.follows ? unfollowed(main) === unfollowed(own) : JSON.stringify(main) === JSON.stringify(own);
  } catch {
    return false;
  }
}
