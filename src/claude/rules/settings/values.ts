// The values of settings that the runtime applies, as measured in Claude Code.
import { sortedBy } from '../../../base/collections.ts';
import { objectAt, pairsOf, textsOf, type Json, type JsonObject } from '../../../base/json.ts';
import type { Scope } from '../../../model/layout.ts';
import type { Setting } from '../../../model/setup.ts';
import {
  MANAGED_FLAGS,
  RUNTIME_FLAGS,
  RUNTIME_LISTS,
  OBEYED_VARIABLES,
  type ClaudeSandbox,
  type TableSettings,
} from '../../../model/table/guards.ts';
import type { TablePlugin } from '../../../model/table/parts.ts';
import { isClaudeOnlyVariable, isSignInVariable } from '../variables.ts';

type KeyAndValue = Pick<Setting, 'key' | 'value'>;

/** What stands in a key for the marketplace of a plugin that lies among the skills, or is synced from claude.ai. */
export const SKILLS_MARKETPLACE = 'skills-dir';
export const SYNCED_MARKETPLACE = 'synced';

/** The part of one scope's settings that the runtime applies. Of two with one key, the later counts. */
export function runtimeSettings(settings: KeyAndValue[]): TableSettings {
  const valueOf = (name: string): Json | undefined => settings.findLast(({ key }) => key.join('.') === name)?.value;
  const env = innerPairs(settings, 'env').flatMap(([name, value]): [string, string][] =>
    isCarriedOver(name) && typeof value !== 'object' ? [[name, String(value)]] : [],
  );
  const plugins = innerPairs(settings, 'enabledPlugins').map(
    ([key, value]) => [key, isSwitchedOn(key, value)] as const,
  );
  // For these two, one file's value counts whatever a stronger one says.
  const isAnywhere = (name: string, wanted: boolean): boolean =>
    settings.some(({ key, value }) => key.join('.') === name && value === wanted);
  const picked: TableSettings = {
    denyInsteadOfPrompting: isAnywhere('permissions.denyInsteadOfPrompting', true) || undefined,
    syncClaudeAiPlugins: isAnywhere('syncClaudeAiPlugins', false) ? false : undefined,
    enabledPlugins: plugins.length > 0 ? Object.fromEntries(plugins) : undefined,
    env: env.length > 0 ? Object.fromEntries(env) : undefined,
    sandbox: settings
      .flatMap(({ key, value }) => (key.join() === 'sandbox' ? sandboxOf(objectAt(value)) : []))
      .reduce(withStrongerSandbox, undefined),
  };
  for (const name of [...RUNTIME_FLAGS, ...MANAGED_FLAGS])
    if (valueOf(name) !== undefined) picked[name] = valueOf(name) === true;
  for (const name of RUNTIME_LISTS) if (valueOf(name) !== undefined) picked[name] = textsOf(valueOf(name));
  const present = Object.entries(picked).filter(([, value]) => value !== undefined);
  return Object.fromEntries(sortedBy(present, ([name]) => name));
}

/** The lists add up, and of the other keys the stronger file's count. Nothing where neither says anything. */
export function withStrongerSandbox(weaker?: ClaudeSandbox, stronger?: ClaudeSandbox): ClaudeSandbox | undefined {
  const excludedCommands = [weaker, stronger].flatMap((one) => one?.excludedCommands ?? []);
  const merged = { ...weaker, ...stronger, ...(excludedCommands.length > 0 && { excludedCommands }) };
  return Object.keys(merged).length > 0 ? merged : undefined;
}

function sandboxOf({ enabled, allowUnsandboxedCommands, excludedCommands }: JsonObject): ClaudeSandbox {
  return {
    ...(typeof enabled === 'boolean' && { enabled }),
    ...(typeof allowUnsandboxedCommands === 'boolean' && { allowUnsandboxedCommands }),
    ...(textsOf(excludedCommands).length > 0 && { excludedCommands: textsOf(excludedCommands) }),
  };
}

/** Claude's own sign-in and tuning variables mean nothing under Codex, but for the Stop cap. */
function isCarriedOver(name: string): boolean {
  return OBEYED_VARIABLES.includes(name) || !(isClaudeOnlyVariable(name) || isSignInVariable(name));
}

/** The keys of an object setting, sorted, whether it was declared whole or key by key. */
function innerPairs(settings: KeyAndValue[], name: string): [string, Json][] {
  const pairs = settings
    .filter(({ key }) => key[0] === name)
    .flatMap(({ key: [, inner], value }): [string, Json][] =>
      inner === undefined ? pairsOf(value) : [[inner, value]],
    );
  return sortedBy(new Map(pairs), ([key]) => key);
}

/** A list of versions is a valid value, and leaves the plugin off. One among the skills is off only by `false`. */
export function isSwitchedOn(key: string, value: Json | undefined): boolean {
  return key.endsWith(`@${SKILLS_MARKETPLACE}`) ? value !== false : value === true;
}

/** Whether a converted plugin is off under the settings of these scopes, weakest first. */
export function isSwitchedOff(
  { name, key, ignoresSwitchIn = [] }: Pick<TablePlugin, 'name' | 'key' | 'ignoresSwitchIn'>,
  scopes: { scope: Scope; settings?: TableSettings }[],
): boolean {
  const stopsSync = scopes.some(
    ({ scope, settings }) => scope !== 'project' && settings?.syncClaudeAiPlugins === false,
  );
  if (stopsSync && key?.endsWith(`@${SYNCED_MARKETPLACE}`)) return true;
  // A copy made with --plugin has no marketplace. Its being in the project outranks the home's settings.
  const deciding = scopes.filter(({ scope }) =>
    key === undefined ? scope === 'local' : !ignoresSwitchIn.includes(scope),
  );
  const entries = deciding.flatMap(({ settings }) => Object.entries(settings?.enabledPlugins ?? {}));
  return entries.findLast(([id]) => (key === undefined ? id.split('@')[0] === name : id === key))?.[1] === false;
}
