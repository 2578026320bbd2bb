import { variablesIn, isClaudeOnlyVariable, isSignInVariable } from '../../claude/rules/variables.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { ScopeSetup, Setting } from '../../model/setup.ts';
import { type Context, alongside, earlierScopes } from '../converter.ts';
import { isKeptFromConfig, shellEnvNote } from '../hooks/shell-env.ts';
import { textsOf } from '../mcp/connection.ts';
import { asKey, noteOnly, type Conversion } from './conversion.ts';
import { isFilteredOut } from './env-filter.ts';

const MCP_TIMEOUTS = ['MCP_TIMEOUT', 'MCP_TOOL_TIMEOUT'];

/** The variables of `env` that are meant for the user's own programs. */
export function settingsEnvNames(setups: ScopeSetup[]): Set<string> {
  const names = setups.flatMap(({ settings }) => settings.flatMap(({ key }) => (key[0] === 'env' ? key.slice(1) : [])));
  return new Set(names.filter((name) => !isClaudeOnlyVariable(name) && !isSignInVariable(name)));
}

export function convertVariable(setting: Setting, setup: ScopeSetup, context: Context): Conversion {
  const name = setting.key[1];
  if (name === undefined) return noteOnly('setting-no-effect');
  if (MCP_TIMEOUTS.includes(name) && setup.servers.length > 0)
    return { result: { outcome: 'native', into: ['config'], notes: [note('setting-mcp-timeout')] } };
  if (isSignInVariable(name)) return noteOnly('setting-sign-in');
  if (isClaudeOnlyVariable(name)) return noteOnly('setting-claude-only');

  const value = typeof setting.value === 'string' ? setting.value : JSON.stringify(setting.value);
  const key = ['shell_environment_policy', 'set', name];
  const conversion: Conversion =
    !context.target.hasOwnConfig || isKeptFromConfig(name, value, context)
      ? { result: { outcome: 'wrapped', into: ['table'], notes: [shellNote(name, context)] } }
      : asKey(setting, context, { key, value, isPrivate: !context.target.isShared });
  const unfed = serversWithout(name, context);
  const carrier = conversion.result.outcome === 'wrapped' ? 'BASH_ENV' : name;
  const { project } = alongside(context);
  const isFiltered = isFilteredOut(carrier, [context.existing.config, project?.existing.config ?? {}]);
  const notes = [
    ...(conversion.result.notes ?? []),
    ...(isFiltered ? [note('setting-env-filtered', carrier)] : []),
    ...(unfed.length > 0 ? [note('setting-token-for-server', unfed.join(', '))] : []),
  ];
  return { ...conversion, result: { ...conversion.result, notes } };
}

/** Codex has no config for one person in one project, so the runtime writes a file that bash reads. */
function shellNote(name: string, context: Context): Note {
  if (name.startsWith('CLAUDE_') || !/^[A-Za-z_]\w*$/.test(name)) return note('setting-env-not-in-shell');
  return note('setting-env-through-bash', undefined, shellEnvNote(context).snippet);
}

/** The other scopes' servers for which Codex reads this variable from its own environment. */
function serversWithout(name: string, context: Context): string[] {
  return earlierScopes(context).flatMap(({ setup, items }) => {
    const needy = setup.servers.filter((server) => textsOf(server).flatMap(variablesIn).includes(name));
    const isNative = (id: string): boolean => items.find((item) => item.id === id)?.outcome === 'native';
    return needy.filter(({ id }) => isNative(id)).map((server) => server.name);
  });
}
