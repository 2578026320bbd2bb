import { isJsonObject } from '../../base/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { McpServer, ScopeSetup } from '../../model/setup.ts';
import type { RemoteLaunch, TableServer } from '../../model/table/parts.ts';
import type { TargetTraits } from '../../model/target.ts';
import type { Context } from '../converter.ts';
import { maySignIn, type ServerKeys, forwardedVariables } from './connection.ts';
import { launchOf, launcherKeys } from './launcher.ts';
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
  const filters = toolFilters(server, setups);
  return {
    keys: {
      ...(native ?? launcherKeys(codexName, forwardedVariables(server), context)),
      ...timeouts(server, setups),
      ...filters,
    },
    row: {
      name: claudeName(server),
      codexName,
      ...(!native && { launch: launchOf(server) }),
    },
  };
}

/** Why a server cannot be converted, if so. */
export function obstacleTo(server: McpServer, isNative: boolean, target: TargetTraits): Note | undefined {
  const { transport, rest } = server;
  if (transport.type === 'ws') return note('mcp-websocket');
  if (transport.type === 'stdio' || isNative || rest.oauth === undefined) return undefined;
  return transport.type === 'sse'
    ? note('mcp-sse', undefined, bridgeFor(server, transport, target))
    : note('mcp-oauth-bridged');
}

/** The server's definition with `mcp-remote`, a bridge that can sign in. Personal values are not shown. */
function bridgeFor({ name }: McpServer, { url, headers }: RemoteLaunch, target: TargetTraits): string {
  const shown = (text: string): string => (target.isShared && !target.isEverywhere ? text : '<as it is now>');
  const headerArgs = Object.entries(headers).flatMap(([header, text]) => ['--header', `${header}:${shown(text)}`]);
  const args = ['-y', 'mcp-remote', shown(url), '--transport', 'sse-only', ...headerArgs];
  return `${JSON.stringify(name)}: ${JSON.stringify({ command: 'npx', args })}`;
}

export function notesOn(server: McpServer, { row }: Definition, target: TargetTraits): Note[] {
  const { transport, rest } = server;
  const oauth = isJsonObject(rest.oauth) ? Object.keys(rest.oauth) : [];
  const ignored = [
    ...Object.keys(rest).filter((key) => !KNOWN_KEYS.includes(key)),
    ...oauth.filter((key) => !KNOWN_OAUTH_KEYS.includes(key)).map((key) => `oauth.${key}`),
  ];
  const notes = ignored.length > 0 ? [note('mcp-keys-dropped', ignored.join(', '))] : [];
  if (transport.type === 'stdio') return [note('mcp-environment'), ...notes];
  if (!maySignIn(server)) return notes;
  if (transport.type === 'sse')
    return [note('mcp-sse-relayed', undefined, bridgeFor(server, transport, target)), ...notes];
  if (row.launch) return [note('mcp-bridged'), ...notes];
  return [note('mcp-sign-in', undefined, `codex mcp login ${row.codexName}`), ...notes];
}
