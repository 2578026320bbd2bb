import { isJsonObject } from '../../model/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { McpServer, ScopeSetup } from '../../model/setup.ts';
import type { TableServer } from '../../model/table/servers.ts';
import type { Context } from '../converter.ts';
import { headersHelperOf, type ServerKeys } from './connection.ts';
import { launcherConnection, launchOf } from './launcher.ts';
import { timeouts, toolFilters } from './limits.ts';
import { claudeName } from './names.ts';

const KNOWN_KEYS = ['description', 'timeout', 'headersHelper', 'oauth'];
const KNOWN_OAUTH_KEYS = ['clientId', 'callbackPort', 'scopes'];

/** One server, in Codex's config and in the table. */
export interface Definition {
  keys: ServerKeys;
  row: TableServer;
}

/** With no `native` keys, the launcher starts it. `setups` are the scopes whose settings and rules it may take. */
export function define(
  server: McpServer,
  codexName: string,
  { native, setups, context }: { native: ServerKeys | undefined; setups: ScopeSetup[]; context: Context },
): Definition {
  const { keys: filters, prompts } = toolFilters(server, setups);
  return {
    keys: { ...(native ?? launcherConnection(server, codexName, context)), ...timeouts(server, setups), ...filters },
    row: {
      name: claudeName(server),
      codexName,
      ...(prompts.length > 0 && { prompts }),
      ...(!native && { launch: launchOf(server) }),
    },
  };
}

/** Why a server cannot be converted, if so. */
export function obstacleTo(server: McpServer, isNative: boolean): Note | undefined {
  const { transport, rest } = server;
  if (transport.type === 'ws') return note('mcp-websocket');
  if (transport.type === 'sse') {
    const shown = (text: string): string => (server.scope === 'project' ? text : '<as it is now>');
    const headers = Object.entries(transport.headers).flatMap(([name, text]) => ['--header', `${name}:${shown(text)}`]);
    const args = ['-y', 'mcp-remote', shown(transport.url), '--transport', 'sse-only', ...headers];
    return note('mcp-sse', undefined, `${JSON.stringify(server.name)}: ${JSON.stringify({ command: 'npx', args })}`);
  }
  return transport.type === 'http' && !isNative && rest.oauth !== undefined ? note('mcp-oauth-bridged') : undefined;
}

export function notesOn(server: McpServer, { row }: Definition): Note[] {
  const { transport, rest } = server;
  const oauth = isJsonObject(rest.oauth) ? Object.keys(rest.oauth) : [];
  const ignored = [
    ...Object.keys(rest).filter((key) => !KNOWN_KEYS.includes(key)),
    ...oauth.filter((key) => !KNOWN_OAUTH_KEYS.includes(key)).map((key) => `oauth.${key}`),
  ];
  const notes = ignored.length > 0 ? [note('mcp-keys-dropped', ignored.join(', '))] : [];
  if (transport.type === 'stdio') return [note('mcp-environment'), ...notes];
  const hasCredentials = Object.keys(transport.headers).length > 0 || headersHelperOf(server) !== undefined;
  if (hasCredentials && rest.oauth === undefined) return notes;
  if (row.launch) return [note('mcp-bridged'), ...notes];
  return [note('mcp-sign-in', undefined, `codex mcp login ${row.codexName}`), ...notes];
}
