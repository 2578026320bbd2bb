// `table.json`, in which the CLI and the runtime meet: its format, and its one reader.
import { shortHash } from '../../base/hash.ts';
import { isJsonObject, type Json } from '../../base/json.ts';
import { isGuardHook } from '../hooks.ts';
import type { Scope } from '../layout.ts';
import { either, listWith, objectWith, oneOf, firstSchemaError, TEXT, type FieldShapes, type Shape } from '../shape.ts';
import type { ModelMap } from '../tiers.ts';
import { type DeclaredRow, type Follows, isFromSettings, rowKey } from './follows.ts';
import {
  isGuardRule,
  type TableGrant,
  type TableAgent,
  type TablePermission,
  type ClaudeSandbox,
  type TableHook,
  type TableSettings,
} from './guards.ts';
import type { InstructionFile, TableInstruction } from './instructions.ts';
import type { TableBundle, TablePackage, TablePlugin, TablePluginOptions, TableServer, TableSkill } from './parts.ts';

export const TABLE_VERSION = 1;

/** All that the runtime knows of one scope. Users store it, so a change of format needs a new version. */
export interface Table extends TableParts {
  version: typeof TABLE_VERSION;
  scope: Scope;
  /** For `hook.sh`, which holds tool calls when the runtime cannot start, unless the table says this. */
  isUnguarded?: true;
  follows?: Follows;
  /** The scope has the ask relay, and no rule of Codex's own that would ask a second time. */
  hasAskRelay?: true;
}

export interface TableParts {
  hooks?: TableHook[];
  settings?: TableSettings;
  /** The variables of a user table's `env` that were kept out of `config.toml`, and reach the shell through the runtime. */
  shellEnv?: string[];
  plugins?: TablePlugin[];
  pluginOptions?: TablePluginOptions[];
  permissions?: TablePermission[];
  /** Claude's setting, as written. Like allow rules, it serves only the check of inline shell. */
  additionalDirectories?: string[];
  grants?: TableGrant[];
  agents?: TableAgent[];
  /** The Codex models that `--model` gave for Claude's tiers. */
  models?: ModelMap;
  skills?: TableSkill[];
  instructions?: TableInstruction[];
  /** Only where an InstructionsLoaded hook is to hear of them. */
  instructionFiles?: InstructionFile[];
  /** Personal tables only: the project's auto memory, as an absolute path. */
  memory?: { folder: string };
  servers?: TableServer[];
  packages?: TablePackage[];
  /** Local tables only: more instructions, for a linked worktree that has no local output of its own. */
  worktreeInstructions?: TableInstruction[];
  /** Local tables only: Codex does not load the project's entries here, so the home's run its table too. */
  runsProjectTable?: boolean;
  bundle?: TableBundle;
  /** Never stored: the guard hooks that the settings have gained, and that may not run before `apply`. */
  waitingGuards?: DeclaredRow[];
  /** Never stored: the `sandbox` setting as the files have it now, trusted or not. */
  sandboxOnDisk?: ClaudeSandbox;
}

type StoredTable = Table & { judgedHooks?: TableHook[]; protectedFiles?: string[] };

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
  if (isJsonObject(value) && Number(value.version) > TABLE_VERSION)
    throw new NewerTableError('it is from a newer cc2codex');
  if (!isJsonObject(value) || value.version !== TABLE_VERSION || value.scope !== scope)
    throw new Error(`it is not the ${scope} table`);
  const fault = firstSchemaError(value, LISTS);
  if (fault) throw new Error(fault.cause);
  // A stored table may have its `prompt` and `agent` hooks in a list of their own, and their scripts in another.
  const { judgedHooks, protectedFiles: _scripts, ...table } = value as unknown as StoredTable;
  return judgedHooks ? { ...table, hooks: [...(table.hooks ?? []), ...judgedHooks] } : table;
}

/** A guard is whatever can refuse a tool call: a hook, a deny or ask rule, or an agent's limit on tools. */
export function hasGuard({ hooks = [], permissions = [], agents = [] }: TableParts): boolean {
  return (
    hooks.some(isGuardHook) ||
    permissions.some(isGuardRule) ||
    agents.some(({ tools, disallowedTools }) => (tools ?? disallowedTools) !== undefined)
  );
}

export function hasAskRule({ permissions = [] }: TableParts): boolean {
  return permissions.some(({ list }) => list === 'ask');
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
  const followed = ['hooks', 'permissions', 'settings', 'isUnguarded', 'hasAskRelay', 'follows'];
  const unfollowed = (table: Table): string => {
    // The runtime finds a skill by its folder, where the row says no more than that.
    const skills = table.skills?.filter(({ name: _name, file: _file, ...more }) => Object.keys(more).length > 0) ?? [];
    const rest = Object.entries(table).filter(([name]) => ![...followed, 'skills'].includes(name));
    return JSON.stringify([rest, skills, table.hooks?.filter((hook) => !isFromSettings(hook)) ?? []]);
  };
  try {
    const [main, own] = [parseTable(mainText ?? '', 'project'), parseTable(ownText, 'project')];
    return main.follows ? unfollowed(main) === unfollowed(own) : JSON.stringify(main) === JSON.stringify(own);
  } catch {
    return false;
  }
}
