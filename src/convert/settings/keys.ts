// Settings with a key of their own in Codex, or that Codex's nearest key must not be set for.
import { isJsonObject } from '../../base/json.ts';
import { note } from '../../model/notes/index.ts';
import type { ScopeSetup, Setting } from '../../model/setup.ts';
import { earlierScopes, type Context } from '../converter.ts';
import { noteOnly, type Conversion } from './conversion.ts';
import picomatch from 'picomatch';

const STATUS_LINE = '[tui]\nstatus_line = ["model-with-reasoning", "current-dir", "git-branch", "context-remaining"]';

export function convertStatusLine(): Conversion {
  return noteOnly('setting-status-line', undefined, STATUS_LINE);
}

export function convertMode({ value }: Setting): Conversion {
  if (value === 'plan') return noteOnly('setting-mode-stricter', value, 'sandbox_mode = "read-only"');
  if (value === 'dontAsk')
    return noteOnly('setting-mode-stricter', value, 'sandbox_mode = "read-only"\napproval_policy = "never"');
  if (value === 'bypassPermissions' || value === 'auto') return noteOnly('setting-mode-looser', value);
  return noteOnly('setting-mode-ordinary');
}

export function convertDirectories({ value }: Setting): Conversion {
  const count = Array.isArray(value) ? value.length : 0;
  return noteOnly(count > 0 ? 'setting-directories' : 'setting-no-effect');
}

export function convertSandbox({ value }: Setting): Conversion {
  if (!isJsonObject(value) || value.enabled === false) return noteOnly('setting-no-effect');
  // Without `enabled`, another scope may switch it on.
  const parts = Object.keys(value).filter((key) => key !== 'enabled');
  return noteOnly('setting-sandbox', parts.length > 0 ? parts.join(', ') : undefined);
}

/** The reader has applied it to its own scope. */
export function convertExcludes({ value }: Setting, _setup: ScopeSetup, context: Context): Conversion {
  const patterns = (Array.isArray(value) ? value : []).filter((pattern) => typeof pattern === 'string');
  const usable = patterns.filter((pattern) => pattern !== '' && pattern.length < 1000);
  const matches = picomatch(usable, { dot: true });
  const kept = earlierScopes(context)
    .flatMap(({ setup }) => setup.instructions.map(({ source }) => source.path))
    .filter((path) => matches(context.target.forTable(path)));
  return kept.length > 0 ? noteOnly('setting-excludes-shared', kept.join(', ')) : { result: { outcome: 'native' } };
}

export function convertDisabledServers({ key, value }: Setting, _setup: ScopeSetup, context: Context): Conversion {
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
