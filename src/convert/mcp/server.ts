// One server's keys, its row and its notes.
import { unique } from '../../base/collections.ts';
import { isJsonObject, type Json } from '../../base/json.ts';
import type { CodexServer } from '../../model/converted.ts';
import { note, type Note } from '../../model/notes/index.ts';
import { ASK_SERVER } from '../../model/protocol.ts';
import { type McpServer, type ScopeSetup, settingValue } from '../../model/setup.ts';
import type { RemoteLaunch, TableServer, Launch } from '../../model/table/parts.ts';
import type { TargetTraits } from '../../model/target.ts';
import type { Context } from '../converter.ts';
import { maySignIn, type ServerKeys, forwardedVariables, headersHelperOf } from './connection.ts';
import { claudeName, plainName } from './names.ts';

const SERVER_KEYS = ['description', 'timeout', 'headersHelper', 'oauth'];
const KNOWN_OAUTH_KEYS = ['clientId', 'callbackPort', 'scopes'];

/** One server, in Codex's config and in the table. */
export interface Definition {
  keys: ServerKeys;
  row: TableServer;
}

/** About 28 hours. Codex would give up after five minutes. */
const CLAUDE_TOOL_TIMEOUT_SEC = 100_000;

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
export function serverObstacle(server: McpServer, isNative: boolean, target: TargetTraits): Note | undefined {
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

export function serverNotes(server: McpServer, { row }: Definition, target: TargetTraits): Note[] {
  const { transport, rest } = server;
  const oauth = isJsonObject(rest.oauth) ? Object.keys(rest.oauth) : [];
  const ignored = [
    ...Object.keys(rest).filter((key) => !SERVER_KEYS.includes(key)),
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

/** The keys that start the launcher for a server, and hand it these variables. */
export function launcherKeys(codexName: string, variables: string[], { target }: Context): ServerKeys {
  return { command: 'node', args: target.launcherArguments(codexName), env_vars: unique([...variables, 'CODEX_HOME']) };
}

export function launchOf(server: McpServer): Launch {
  return { ...server.transport, plugin: server.plugin, headersHelper: headersHelperOf(server) };
}

/** The deny and ask rules that Codex's own keys can say. The runtime holds the rest, such as `mcp__db__drop_*`. */
export function toolFilters(server: McpServer, setups: ScopeSetup[]): ServerKeys {
  const prefix = `mcp__${plainName(server)}`;
  const rulesOn = (wanted: 'ask' | 'deny'): { whole: string[]; single: string[] } => {
    const rules = setups.flatMap(({ permissions }) => permissions.filter(({ list }) => list === wanted));
    const texts = unique(rules.map(({ rule }) => rule)).sort();
    return {
      whole: texts.filter((rule) => [prefix, `${prefix}__*`, 'mcp__*'].includes(rule)),
      single: texts.filter((rule) => rule.startsWith(`${prefix}__`) && /^[\w-]+$/.test(rule)),
    };
  };
  const toolOf = (rule: string): string => rule.slice(prefix.length + 2);
  const [deny, ask] = [rulesOn('deny'), rulesOn('ask')];
  if (deny.whole.length > 0) return { enabled: false };
  const asked = ask.single.map((rule) => [toolOf(rule), { approval_mode: 'prompt' }]);
  return {
    ...(deny.single.length > 0 && { disabled_tools: deny.single.map(toolOf) }),
    ...(ask.whole.length > 0 && { default_tools_approval_mode: 'prompt' }),
    ...(asked.length > 0 && { tools: Object.fromEntries(asked) }),
  };
}

export function timeouts(server: McpServer, setups: ScopeSetup[]): ServerKeys {
  const fromEnv = (name: string): Json | undefined =>
    setups.map((setup) => settingValue(setup, 'env', name)).findLast((value) => value !== undefined);
  const startup = seconds(fromEnv('MCP_TIMEOUT'));
  // Claude ignores a server's own timeout below one second.
  const own = Number(server.rest.timeout) >= 1000 ? seconds(server.rest.timeout) : undefined;
  const tool = own ?? seconds(fromEnv('MCP_TOOL_TIMEOUT')) ?? CLAUDE_TOOL_TIMEOUT_SEC;
  return { ...(startup && { startup_timeout_sec: startup }), tool_timeout_sec: tool };
}

function seconds(milliseconds: Json | undefined): number | undefined {
  const value = typeof milliseconds === 'string' || typeof milliseconds === 'number' ? Number(milliseconds) : 0;
  return value > 0 ? Math.ceil(Math.min(value, 2 ** 31) / 1000) : undefined;
}

export function askRelayServer(context: Context): CodexServer {
  return { name: ASK_SERVER, keys: launcherKeys(ASK_SERVER, [], context) };
}
