// One server's keys and its notes.
import { unique } from '../../base/collections.ts';
import { pairsOf, isJsonObject, type Json } from '../../base/json.ts';
import { variablesIn } from '../../claude/rules/variables.ts';
import type { Notes } from '../../model/item.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { TomlValue } from '../../model/output.ts';
import { type McpServer, type ScopeSetup, valuesOfSetting } from '../../model/setup.ts';
import { type RemoteLaunch, type TableServer, type Launch, optionVariable } from '../../model/table/parts.ts';
import type { TargetTraits } from '../../model/target.ts';
import { mayBeCredential } from '../../model/tokens.ts';
import { listNote } from '../converter.ts';
import { plainName } from './names.ts';

/** The keys of one `[mcp_servers.<name>]` table. */
type ServerKeys = Record<string, TomlValue>;

const SERVER_KEYS = ['description', 'timeout', 'headersHelper', 'oauth'];
const KNOWN_OAUTH_KEYS = ['clientId', 'callbackPort', 'scopes'];

/** About 28 hours. Codex would give up after five minutes. */
const CLAUDE_TOOL_TIMEOUT_SEC = 100_000;

/** Codex hands a server little more than `HOME` and `PATH`. These let it reach the network, a display and Docker. */
const PROXY_VARIABLES = ['HTTPS_PROXY', 'HTTP_PROXY', 'ALL_PROXY', 'NO_PROXY'];
const NETWORK_VARIABLES = [
  ...PROXY_VARIABLES,
  ...PROXY_VARIABLES.map((name) => name.toLowerCase()),
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
];
const RELAY_VARIABLES = ['CLAUDE_CODE_CERT_STORE', 'NODE_TLS_REJECT_UNAUTHORIZED'];
const DESKTOP_VARIABLES = ['SSH_AUTH_SOCK', 'DISPLAY', 'XDG_RUNTIME_DIR', 'DOCKER_HOST'];
/** Programs that look in the folder where they start. */
const FOLDER_BOUND =
  /^(node|deno|bun|tsx|npm|pnpm|yarn|python[\d.]*|uv|poetry|pipenv|go|cargo|make|just|bundle|ruby|php|dotnet|mix|java|(ba|z)?sh)$/;
const NO_PATH = /^(\/|[a-z][\w+.-]*:\/\/|@[\w.-]+\/|(mcp|[\w-]+\.io)\/)/i;
/** An address, or a name outside the public DNS. Only a company's own CA vouches for these. */
const PRIVATE_HOST = /^([^.]+|[\d.]+|.+\.(localhost|local|internal|intranet|corp|lan|home|arpa|test))$/;
const WHOLE_VARIABLE = /^(Bearer )?\$\{(\w+)\}$/;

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

export function serverNotes(server: McpServer, row: TableServer, target: TargetTraits): Notes {
  const { transport, rest } = server;
  const ignored = [
    ...Object.keys(rest).filter((key) => !SERVER_KEYS.includes(key)),
    ...pairsOf(rest.oauth).flatMap(([key]) => (KNOWN_OAUTH_KEYS.includes(key) ? [] : `oauth.${key}`)),
  ];
  const dropped = listNote('mcp-keys-dropped', ignored);
  if (transport.type === 'stdio') return [note('mcp-environment'), dropped];
  if (!maySignIn(server)) return [dropped];
  if (transport.type === 'sse')
    return [note('mcp-sse-relayed', undefined, bridgeFor(server, transport, target)), dropped];
  if (row.launch) return [note('mcp-bridged'), dropped];
  return [note('mcp-sign-in', undefined, `codex mcp login ${row.codexName}`), dropped];
}

/** The keys that start the launcher for a server. */
export function launcherKeys(codexName: string, target: TargetTraits, server: McpServer): ServerKeys {
  return { ...target.launcher(codexName), env_vars: unique([...forwardedVariables(server), 'CODEX_HOME']) };
}

export function launchOf(server: McpServer): Launch {
  return { ...server.transport, plugin: server.plugin, headersHelper: headersHelperOf(server) };
}

/** What the settings and rules of these scopes ask of a server, however it is started. */
export function limitKeys(server: McpServer, setups: ScopeSetup[]): ServerKeys {
  const fromEnv = (name: string): number | undefined => seconds(valuesOfSetting(setups, 'env', name).at(-1));
  const startup = fromEnv('MCP_TIMEOUT');
  // Claude ignores a server's own timeout below one second.
  const own = Number(server.rest.timeout) >= 1000 ? seconds(server.rest.timeout) : undefined;
  const tool = own ?? fromEnv('MCP_TOOL_TIMEOUT') ?? CLAUDE_TOOL_TIMEOUT_SEC;
  return { ...(startup && { startup_timeout_sec: startup }), tool_timeout_sec: tool, ...toolFilters(server, setups) };
}

/** The deny and ask rules that Codex's own keys can say. The runtime holds the rest, such as `mcp__db__drop_*`. */
function toolFilters(server: McpServer, setups: ScopeSetup[]): ServerKeys {
  const prefix = `mcp__${plainName(server)}`;
  const rulesOn = (wanted: 'ask' | 'deny'): { isWhole: boolean; tools: string[] } => {
    const rules = setups.flatMap(({ permissions }) => permissions.filter(({ list }) => list === wanted));
    const texts = unique(rules.map(({ rule }) => rule)).sort();
    const single = texts.filter((rule) => rule.startsWith(`${prefix}__`) && /^[\w-]+$/.test(rule));
    return {
      isWhole: texts.some((rule) => [prefix, `${prefix}__*`, 'mcp__*'].includes(rule)),
      tools: single.map((rule) => rule.slice(prefix.length + 2)),
    };
  };
  const [deny, ask] = [rulesOn('deny'), rulesOn('ask')];
  if (deny.isWhole) return { enabled: false };
  const asked = ask.tools.map((tool) => [tool, { approval_mode: 'prompt' }]);
  return {
    ...(deny.tools.length > 0 && { disabled_tools: deny.tools }),
    ...(ask.isWhole && { default_tools_approval_mode: 'prompt' }),
    ...(asked.length > 0 && { tools: Object.fromEntries(asked) }),
  };
}

function seconds(milliseconds: Json | undefined): number | undefined {
  const value = typeof milliseconds === 'string' || typeof milliseconds === 'number' ? Number(milliseconds) : 0;
  return value > 0 ? Math.ceil(Math.min(value, 2 ** 31) / 1000) : undefined;
}

/**
 * Codex's own keys for reaching a server, where they mean what Claude's do. `settingsEnv` names what settings define.
 * Only the launcher can keep a person's server out of a project, so theirs get these keys only for signing in.
 */
export function nativeConnection(
  server: McpServer,
  settingsEnv: Set<string>,
  { isShared, isEverywhere, hasOwnConfig }: TargetTraits,
): ServerKeys | undefined {
  const { transport, plugin } = server;
  if (!hasOwnConfig || transport.type === 'sse' || (!isShared && !maySignIn(server))) return undefined;
  if (transport.type !== 'stdio') return httpConnection(server, transport, settingsEnv);

  // Any variable may get its value from someone's Claude settings, which only the launcher sees.
  if (plugin || settingsEnv.size > 0 || serverVariables(server).length > 0) return undefined;
  const { command, args, env } = transport;
  if (!isEverywhere && needsProjectFolder([command, ...args, ...Object.values(env)])) return undefined;
  return { command, args, ...(Object.keys(env).length > 0 && { env }), env_vars: forwardedVariables(server) };
}

function httpConnection(server: McpServer, transport: RemoteLaunch, settingsEnv: Set<string>): ServerKeys | undefined {
  const { url, headers } = transport;
  const helper = headersHelperOf(server);
  // Codex runs a helper with a bare environment, in whichever folder it started.
  if (helper && (helper.includes('$') || needsProjectFolder(helper.split(/\s+/)))) return undefined;
  if (variablesIn(url).length > 0 || needsRelayedTrust(server, settingsEnv)) return undefined;

  const literal: [string, string][] = [];
  const named: [string, string][] = [];
  let token: string | undefined;
  for (const [header, value] of Object.entries(headers)) {
    const [, bearer, variable] = WHOLE_VARIABLE.exec(value) ?? [];
    if (variablesIn(value).length === 0) literal.push([header, value]);
    else if (!variable || settingsEnv.has(variable) || variable.startsWith('CLAUDE_')) return undefined;
    else if (!bearer) named.push([header, variable]);
    else if (header.toLowerCase() === 'authorization') token = variable;
    else return undefined;
  }
  return {
    url,
    ...(token && { bearer_token_env_var: token }),
    ...(literal.length > 0 && { http_headers: Object.fromEntries(literal) }),
    ...(named.length > 0 && { env_http_headers: Object.fromEntries(named) }),
    ...(helper && { http_headers_helper: helper }),
    ...oauthKeys(server),
  };
}

/** Whether Claude reaches this server with a CA from settings, which Codex's own client does not get. */
export function hasCaInSettings({ transport }: McpServer, settingsEnv: Set<string>): boolean {
  return transport.type === 'http' && /^https:/i.test(transport.url) && settingsEnv.has('NODE_EXTRA_CA_CERTS');
}

/** The relay has that CA, but cannot sign in. So a server that may need to is relayed only if it surely needs the CA. */
export function needsRelayedTrust(server: McpServer, settingsEnv: Set<string>): boolean {
  const { transport, rest } = server;
  if (transport.type === 'stdio' || rest.oauth !== undefined || !hasCaInSettings(server, settingsEnv)) return false;
  return !maySignIn(server) || (URL.canParse(transport.url) && PRIVATE_HOST.test(new URL(transport.url).hostname));
}

function oauthKeys({ rest: { oauth } }: McpServer): ServerKeys {
  if (!isJsonObject(oauth)) return {};
  const { clientId, callbackPort: port, scopes } = oauth;
  const isPort = typeof port === 'number' && Number.isInteger(port) && port > 0 && port < 65_536;
  const client = {
    ...(typeof clientId === 'string' && { client_id: clientId }),
    ...(isPort && { callback_port: port }),
  };
  return {
    ...(typeof scopes === 'string' && { scopes: scopes.split(' ').filter(Boolean) }),
    ...(Object.keys(client).length > 0 && { oauth: client }),
  };
}

/** Errs towards yes: the launcher is right either way. */
function needsProjectFolder([command = '', ...words]: string[]): boolean {
  const isRelativePath = (word: string): boolean => !NO_PATH.test(word) && /^\.|\/|\.[a-z]\w{0,7}$/i.test(word);
  const values = words.map((word) => word.replace(/^-[\w-]+=/, ''));
  return FOLDER_BOUND.test(command.replace(/.*\//, '')) || [command, ...values].some(isRelativePath);
}

/** Any literal variable or header may be one, whatever its name. */
export function mayHoldToken(server: McpServer): boolean {
  const { transport } = server;
  const values = Object.values(transport.type === 'stdio' ? transport.env : transport.headers);
  return values.some((value) => !WHOLE_VARIABLE.test(value)) || mayBeCredential('', serverTexts(server).join(' '));
}

/** A remote server whose headers carry a credential is taken to need no sign-in, unless it has `oauth` too. */
function maySignIn(server: McpServer): boolean {
  const { transport, rest } = server;
  if (transport.type === 'stdio') return false;
  const hasToken = Object.entries(transport.headers).some(
    ([header, value]) => variablesIn(value).length > 0 || mayBeCredential(header, value),
  );
  return rest.oauth !== undefined || !(hasToken || headersHelperOf(server) !== undefined);
}

function headersHelperOf({ rest }: McpServer): string | undefined {
  return typeof rest.headersHelper === 'string' ? rest.headersHelper : undefined;
}

export function serverVariables(server: McpServer): string[] {
  return serverTexts(server).flatMap(variablesIn);
}

/** Every text of the definition in which Claude expands variables. */
function serverTexts(server: McpServer): string[] {
  const { transport } = server;
  return transport.type === 'stdio'
    ? [transport.command, ...transport.args, ...Object.values(transport.env)]
    : [transport.url, ...Object.values(transport.headers), headersHelperOf(server) ?? ''];
}

/** The variables that the definition names in any way: `${NAME}`, a shell's `$NAME`, or Docker's `-e NAME`. */
function forwardedVariables(server: McpServer): string[] {
  const { transport } = server;
  const words = transport.type === 'stdio' ? transport.args : [headersHelperOf(server) ?? ''];
  const named = [
    ...serverVariables(server).map((name) =>
      name.replace(/^user_config\.(.+)/, (_whole, key: string) => optionVariable(key)),
    ),
    ...words.flatMap((word) => [...word.matchAll(/\$([A-Z_][A-Z\d_]*)\b/g)].map(([, name = '']) => name)),
    ...words.filter((_word, index) => /^(-e|--env)$/.test(words[index - 1] ?? '')),
  ];
  const own = named
    .filter((name) => /^\w+$/.test(name) && !/^CLAUDE_(PLUGIN_(ROOT|DATA)|PROJECT_DIR|CODE_MCP_SERVER_)/.test(name))
    .sort();
  return unique([...own, ...NETWORK_VARIABLES, ...(transport.type === 'stdio' ? DESKTOP_VARIABLES : RELAY_VARIABLES)]);
}
