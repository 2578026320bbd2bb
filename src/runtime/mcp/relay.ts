// mcp-relay.mjs: stands between Codex's stdio and a remote server. The launcher loads it.
import {
  Client,
  ProtocolError,
  type CallToolRequest,
  type ClientCapabilities,
  type ElicitResult,
  type RequestMethod,
  type RequestOptions,
  type FetchLike,
  INTERNAL_ERROR,
  isJSONRPCRequest,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { EnvHttpProxyAgent, fetch, type RequestInit } from 'undici';
import { messageOf } from '../../base/errors.ts';
import { objectAt, parsedObject, type JsonObject } from '../../base/json.ts';
import type { RemoteLaunch } from '../../model/table/parts.ts';
import type { Environment } from '../open/environment.ts';
import { runProcess } from '../system/process.ts';
import { shellFor } from '../system/shells.ts';
import { CodexPeer, type PeerRequest } from './codex-peer.ts';

/** Codex keeps the server's timeout, and cancels the request. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const FAREWELL_MS = 1000;
const HELPER_TIMEOUT_MS = 10_000;

/** What Claude would give a server that it starts here. */
export interface ServerContext {
  name: string;
  cwd: string;
  env: Environment;
  expand: (text: string) => string;
}

interface Endpoint {
  url: URL;
  fetch: FetchLike;
  newClient: () => Client;
  onLost: () => void;
}

/** The library's client would wait for ever on a call whose stream has ended and cannot be resumed. */
class HttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    const error = { code: INTERNAL_ERROR, message: 'The server closed the connection before it answered.' };
    // The client ignores this if the real answer came first.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd: options?.onRequestStreamEnd ?? onRequestStreamEnd });
  }
}

export async function relay(launch: RemoteLaunch, context: ServerContext): Promise<void> {
  const url = context.expand(launch.url);
  if (!URL.canParse(url)) throw new Error('its URL is not valid. Is each variable in it set?');
  const fetch = await serverFetch(launch, context);
  const codex = new CodexPeer();
  let greeting: JsonObject = {};
  const newClient = (): Client => clientFor(codex, greeting);
  const open = launch.type === 'sse' ? openSse : openHttp;
  // The connection opens on first use, and again after the server has restarted.
  let current: Promise<Client> | undefined;
  const forget = (connection: Promise<Client>): void => {
    if (current === connection) current = undefined;
  };
  const connected = (): Promise<Client> => {
    if (current) return current;
    const connection = open({ url: new URL(url), fetch, newClient, onLost: () => forget(connection) });
    connection.catch(() => forget(connection));
    return (current = connection);
  };
  // A request is sent twice only if the server turned it away for its session, and so cannot have acted on it.
  const ask = async (request: PeerRequest, options: RequestOptions): Promise<object> => {
    const connection = connected();
    const client = await connection;
    return forward(client, request, options).catch(async (error: unknown) => {
      // The protocol asks for 404, but many servers answer 400.
      if (client.transport?.sessionId === undefined || !hasStatus(error, [400, 404])) throw error;
      forget(connection);
      return forward(await connected(), request, options);
    });
  };

  await codex.serve(async (request, signal) => {
    if (request.method === 'ping') return {};
    if (request.method === 'initialize') greeting = request.params;
    return ask(request, requestOptions(codex, request, signal)).catch((error: unknown) => {
      throw error instanceof ProtocolError ? error : new Error(`${context.name}: ${innermostCause(error)}`);
    });
  });
  // Open streams would keep the process alive.
  setTimeout(() => process.exit(), FAREWELL_MS);
  // Ending the session lets the server free what it holds for it.
  const transport = (await current?.catch(() => undefined))?.transport;
  if (transport instanceof HttpTransport) await transport.terminateSession().catch(() => {});
  process.exit();
}

async function openHttp(endpoint: Endpoint): Promise<Client> {
  const { url, fetch, newClient } = endpoint;
  const client = newClient();
  client.setVersionNegotiation({ mode: 'auto' });
  try {
    await client.connect(new HttpTransport(url, { fetch }));
    return client;
  } catch (error) {
    // The protocol's way to find a server that speaks only the older transport.
    if (!hasStatus(error, [400, 404, 405])) throw error;
    return openSse(endpoint).catch(() => Promise.reject(error));
  }
}

async function openSse({ url, fetch, newClient, onLost }: Endpoint): Promise<Client> {
  const client = newClient();
  // An SSE session ends with its stream. Closing fails the calls that wait on it.
  client.onerror = (error): void => {
    if (!(error instanceof SseError)) return;
    onLost();
    void client.close();
  };
  // oxlint-disable-next-line typescript/no-deprecated -- Servers still speak it.
  await client.connect(new SSEClientTransport(url, { fetch }));
  return client;
}

function hasStatus(error: unknown, statuses: number[]): boolean {
  return error instanceof SdkHttpError && statuses.includes(error.status);
}

/** A client that introduces itself as Codex did, and passes the server's questions and news on to it. */
function clientFor(codex: CodexPeer, { clientInfo, capabilities }: JsonObject): Client {
  const abilities: ClientCapabilities = objectAt(capabilities);
  const announce = (list: string): { autoRefresh: false; onChanged: () => void } => ({
    autoRefresh: false,
    onChanged: () => codex.send({ method: `notifications/${list}/list_changed` }),
  });
  const client = new Client(
    { name: 'cc2codex', version: '1', ...objectAt(clientInfo) },
    { capabilities: abilities, listChanged: { tools: announce('tools'), resources: announce('resources') } },
  );
  client.fallbackNotificationHandler = async (notification): Promise<void> => codex.send(notification);
  client.fallbackRequestHandler = (request, { mcpReq }): Promise<JsonObject> => codex.request(request, mcpReq.signal);
  // From protocol 2026-07-28 on, a question comes inside a result, and the library looks for a handler by name.
  if (abilities.elicitation)
    client.setRequestHandler(
      'elicitation/create',
      (request, { mcpReq }) => codex.request(request, mcpReq.signal) as Promise<ElicitResult>,
    );
  return client;
}

async function forward(client: Client, { method, params }: PeerRequest, options: RequestOptions): Promise<object> {
  if (method === 'initialize')
    return {
      protocolVersion: params.protocolVersion,
      capabilities: client.getServerCapabilities(),
      serverInfo: client.getServerVersion() ?? { name: 'unnamed', version: '0' },
      instructions: client.getInstructions(),
    };
  // Through these two the library learns which arguments a tool also wants as headers.
  if (method === 'tools/list') return client.listTools(params, options);
  if (method === 'tools/call') return client.callTool(params as CallToolRequest['params'], options);
  return client.request({ method: method as RequestMethod, params }, options);
}

function requestOptions(codex: CodexPeer, { params }: PeerRequest, signal: AbortSignal): RequestOptions {
  const progressToken = objectAt(params._meta).progressToken;
  const onprogress = (progress: object): void =>
    codex.send({ method: 'notifications/progress', params: { ...progress, progressToken } });
  return { signal, timeout: LONGEST_TIMER_MS, ...(progressToken !== undefined && { onprogress }) };
}

/** `fetch` says only "fetch failed", and keeps the reason in `cause`. */
function innermostCause(error: unknown): string {
  return error instanceof Error && error.cause ? innermostCause(error.cause) : messageOf(error);
}

/** A `fetch` that goes through the proxy of the server's environment, waits as long as the server takes, and adds the headers. */
async function serverFetch(launch: RemoteLaunch, context: ServerContext): Promise<FetchLike> {
  const { env } = context;
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY,
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY,
    noProxy: env.no_proxy ?? env.NO_PROXY,
    // Proxies commonly tunnel only to port 443.
    proxyTunnel: false,
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  let own = await readHeaders(launch, context);
  const send: FetchLike = (url, init) => {
    const headers = { ...own, ...Object.fromEntries(new Headers(init?.headers)) };
    // Node's types for `fetch` come from an older undici.
    return fetch(url, { ...(init as RequestInit), headers, dispatcher }) as unknown as Promise<Response>;
  };
  return async (url, init) => {
    const response = await send(url, init);
    if (launch.headersHelper === undefined || ![401, 403].includes(response.status)) return response;
    // The helper's token may have expired.
    await response.body?.cancel();
    own = await readHeaders(launch, context);
    return send(url, init);
  };
}

/** A server's fixed headers, under those that its `headersHelper` prints. The names are in lower case. */
async function readHeaders(launch: RemoteLaunch, context: ServerContext): Promise<Record<string, string>> {
  const { headers, headersHelper: helper, url } = launch;
  const fixed = Object.entries(headers).map(([name, value]) => [name, context.expand(value)] as const);
  const printed = helper ? Object.entries(await runHelper(helper, context.expand(url), context)) : [];
  const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  return Object.fromEntries([...fixed, ...printed].map(([name, value]) => [name.toLowerCase(), textOf(value)]));
}

async function runHelper(helper: string, url: string, { name, cwd, env }: ServerContext): Promise<JsonObject> {
  const variables = { ...env, CLAUDE_CODE_MCP_SERVER_NAME: name, CLAUDE_CODE_MCP_SERVER_URL: url };
  const shell = shellFor(helper, undefined, variables);
  if (typeof shell === 'string') throw new Error(`its headersHelper cannot run. ${shell}`);
  const { code, stdout, stderr, failure } = await runProcess({ ...shell, cwd, timeoutMs: HELPER_TIMEOUT_MS });
  if (code !== 0) throw new Error(`its headersHelper ${failure ?? `exited ${code}`}. ${stderr.trim()}`);
  // The message must not quote the output, which may hold a token.
  const printed = parsedObject(stdout);
  if (!printed) throw new Error('its headersHelper did not print a JSON object.');
  return printed;
}
