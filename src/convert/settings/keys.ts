// Settings with a key of their own in Codex, or that Codex's nearest key must not be set for.
import { isJsonObject } from '../../base/json.ts';
import { variablesIn, isClaudeOnlyVariable, isSignInVariable } from '../../claude/rules/variables.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { ScopeSetup, Setting } from '../../model/setup.ts';
import { earlierScopes, type Context, alongside } from '../converter.ts';
import { isKeptFromConfig, shellEnvNote, isFilteredOut } from '../environment.ts';
import { serverTexts } from '../mcp/connection.ts';
import { noteOnly, type ConvertedSetting, asKey } from './conversion.ts';

import picomatch from 'picomatch';

const STATUS_LINE = '[tui]\nstatus_line = ["model-with-reasoning", "current-dir", "git-branch", "context-remaining"]';

const MCP_TIMEOUTS = ['MCP_TIMEOUT', 'MCP_TOOL_TIMEOUT'];

export function convertStatusLine(): ConvertedSetting {
  return noteOnly('setting-status-line', undefined, STATUS_LINE);
}

export function convertMode({ value }: Setting): ConvertedSetting {
  if (value === 'plan') return noteOnly('setting-mode-stricter', value, 'sandbox_mode = "read-only"');
  if (value === 'dontAsk')
    return noteOnly('setting-mode-stricter', value, 'sandbox_mode = "read-only"\napproval_policy = "never"');
  if (value === 'bypassPermissions' || value === 'auto') return noteOnly('setting-mode-looser', value);
  return noteOnly('setting-mode-ordinary');
}

export function convertDirectories({ value }: Setting): ConvertedSetting {
  const count = Array.isArray(value) ? value.length : 0;
  return noteOnly(count > 0 ? 'setting-directories' : 'setting-no-effect');
}

export function convertSandbox({ value }: Setting): ConvertedSetting {
  if (!isJsonObject(value) || value.enabled === false) return noteOnly('setting-no-effect');
  // Without `enabled`, another scope may switch it on.
  const parts = Object.keys(value).filter((key) => key !== 'enabled');
  return noteOnly('setting-sandbox', parts.length > 0 ? parts.join(', ') : undefined);
}

/** The reader has applied it to its own scope. */
export function convertExcludes({ value }: Setting, _setup: ScopeSetup, context: Context): ConvertedSetting {
  const patterns = (Array.isArray(value) ? value : []).filter((pattern) => typeof pattern === 'string');
  const usable = patterns.filter((pattern) => pattern !== '' && pattern.length < 1000);
  const matches = picomatch(usable, { dot: true });
  const kept = earlierScopes(context)
    .flatMap(({ setup }) => setup.instructions.map(({ source }) => source.path))
    .filter((path) => matches(context.target.forTable(path)));
  return kept.length > 0 ? noteOnly('setting-excludes-shared', kept.join(', ')) : { result: { outcome: 'native' } };
}

export function convertDisabledServers(
  { key, value }: Setting,
  _setup: ScopeSetup,
  context: Context,
): ConvertedSetting {
  const entries = Array.isArray(value) ? value : [];
  const names = entries.map((entry) => (isJsonObject(entry) ? entry.serverName : entry));
  if (key[0] === 'deniedMcpServers' && names.includes(undefined)) return noteOnly('setting-policy');
  if (names.length === 0) return noteOnly('setting-no-effect');

  const rows = earlierScopes(context).flatMap(({ table }) => table.servers ?? []);
  const off = rows.filter(({ name }) => names.includes(name));
  const started = off.filter(({ launch }) => !launch).map(({ name }) => name);
  const notes = started.length > 0 ? [note('setting-server-still-starts', started.join(', '))] : [];
  return { result: { outcome: off.length > 0 ? 'wrapped' : 'native', notes } };
}

export function convertVariable(setting: Setting, setup: ScopeSetup, context: Context): ConvertedSetting {
  const name = setting.key[1];
  if (name === undefined) return noteOnly('setting-no-effect');
  if (MCP_TIMEOUTS.includes(name) && setup.servers.length > 0)
    return { result: { outcome: 'native', into: ['config'], notes: [note('setting-mcp-timeout')] } };
  if (isSignInVariable(name)) return noteOnly('setting-sign-in');
  if (isClaudeOnlyVariable(name)) return noteOnly('setting-claude-only');

  const value = typeof setting.value === 'string' ? setting.value : JSON.stringify(setting.value);
  const key = ['shell_environment_policy', 'set', name];
  const conversion: ConvertedSetting =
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
    const needy = setup.servers.filter((server) => serverTexts(server).flatMap(variablesIn).includes(name));
    const isNative = (id: string): boolean => items.find((item) => item.id === id)?.outcome === 'native';
    return needy.filter(({ id }) => isNative(id)).map((server) => server.name);
  });
}
