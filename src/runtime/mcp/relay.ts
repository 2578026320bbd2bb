// mcp-relay.mjs: stands between Codex's stdio and a remote server. The launcher loads it.
import { messageOf } from '../../base/errors.ts';
import { parsedObject, type JsonObject } from '../../base/json.ts';
import type { RemoteLaunch } from '../../model/table/parts.ts';
import type { Environment } from '../open/environment.ts';
import { httpClient, type HttpClient, type HttpRequest, type HttpResponse } from '../system/network.ts';
import { runProcess } from '../system/process.ts';
import { shellFor } from '../system/shells.ts';
import { CodexPeer, PeerError, type PeerRequest } from './codex-peer.ts';
import { openSession, type Session } from './remote.ts';

const FAREWELL_MS = 1000;
const HELPER_TIMEOUT_MS = 10_000;
const MAX_REDIRECTS = 5;

/** What Claude would give a server that it starts here. */
export interface ServerContext {
  name: string;
  cwd: string;
  env: Environment;
  expand: (text: string) => string;
}

/** It sets no time limit. Codex keeps the server's, and cancels the request. */
export async function relay(launch: RemoteLaunch, context: ServerContext): Promise<void> {
  const url = context.expand(launch.url);
  if (!URL.canParse(url)) throw new Error('its URL is not valid. Is each variable in it set?');
  const server = { url: new URL(url), send: await serverClient(launch, context) };
  const codex = new CodexPeer();
  let greeting: JsonObject = {};
  // The session opens on first use, and again after the server has restarted.
  let current: Promise<Session> | undefined;
  const ask = async (request: PeerRequest, signal: AbortSignal, isRepeated = false): Promise<JsonObject> => {
    const opening = (current ??= openSession(launch.type, server, codex, greeting));
    const forget = (): void => {
      if (current === opening) current = undefined;
    };
    opening.catch(forget);
    const session = await opening;
    if (request.method === 'initialize') return session.welcome;
    // A request is sent twice only if the server turned it away for its session, and so cannot have acted on it.
    const again = (): Promise<JsonObject> => {
      forget();
      return ask(request, signal, true);
    };
    if (!isRepeated && session.isGone()) return again();
    return session
      .request(request, signal)
      .catch((error: unknown) => (!isRepeated && session.isGone(error) ? again() : Promise.reject(error)));
  };

  await codex.serve(async (request, signal) => {
    if (request.method === 'ping') return {};
    if (request.method === 'initialize') greeting = request.params;
    return ask(request, signal).catch((error: unknown) => {
      throw error instanceof PeerError ? error : new Error(`${context.name}: ${messageOf(error)}`);
    });
  });
  // Open streams would keep the process alive.
  setTimeout(() => process.exit(), FAREWELL_MS);
  await current?.then((session) => session.end()).catch(() => {});
  process.exit();
}

/** A client that adds the server's headers. Since they may hold a token, it follows redirects only within the origin. */
async function serverClient(launch: RemoteLaunch, context: ServerContext): Promise<HttpClient> {
  const client = httpClient(context.env, context.cwd);
  let own = await readHeaders(launch, context);
  const send = async (url: URL, request: HttpRequest, redirects = 0): Promise<HttpResponse> => {
    const response = await client(url, { ...request, headers: { ...own, ...request.headers } });
    const target = redirects < MAX_REDIRECTS ? redirectOf(url, request, response) : undefined;
    if (!target) return response;
    response.body.destroy();
    return send(target, request, redirects + 1);
  };
  return async (url, request) => {
    const response = await send(url, request);
    if (launch.headersHelper === undefined || ![401, 403].includes(response.status)) return response;
    // The helper's token may have expired.
    response.body.destroy();
    own = await readHeaders(launch, context);
    return send(url, request);
  };
}

function redirectOf(url: URL, { method }: HttpRequest, { status, headers }: HttpResponse): URL | undefined {
  const keepsMethod = [307, 308, ...(method === 'GET' ? [301, 302, 303] : [])].includes(status);
  const target = keepsMethod && headers.location ? new URL(headers.location, url) : undefined;
  return target && [url.origin, `https://${url.host}`].includes(target.origin) ? target : undefined;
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
