// One session with a remote server. Results pass as they are, so that Codex alone decides what it accepts.
import { setTimeout as pause } from 'node:timers/promises';
import { isJsonObject, objectAt, objectsIn, pairsOf, scalarText, type Json, type JsonObject } from '../../base/json.ts';
import type { RemoteLaunch } from '../../model/table/parts.ts';
import type { HttpRequest } from '../system/network.ts';
import { errorAnswer, resultIn, type CodexPeer, type PeerRequest } from './codex-peer.ts';
import { hasStatus, sseTransport, streamableTransport, type Endpoint, type Transport } from './transports.ts';

type Headers = HttpRequest['headers'];

export interface Session {
  /** The answer to Codex's `initialize`. */
  welcome: JsonObject;
  request(request: PeerRequest, signal: AbortSignal): Promise<JsonObject>;
  isGone: Transport['isGone'];
  end(): Promise<unknown>;
}

interface Channel {
  transport: Transport;
  request(request: PeerRequest, headers?: Headers, signal?: AbortSignal): Promise<JsonObject>;
  notify(message: JsonObject, headers: Headers): Promise<void>;
}

/** From this version on there is no `initialize`, and each request says who sends it. */
const STATELESS_VERSION = '2026-07-28';
const META = 'io.modelcontextprotocol/';
const VERSION_HEADER = 'mcp-protocol-version';
const POLL_MS = 250;

/** `greeting` is Codex's `initialize`, which goes first, as it does when Codex connects by itself. */
export async function openSession(
  type: RemoteLaunch['type'],
  server: Omit<Endpoint, 'receive'>,
  codex: CodexPeer,
  greeting: JsonObject,
): Promise<Session> {
  const overSse = async (): Promise<Session> => initialized(await openChannel(sseTransport, server, codex), greeting);
  if (type === 'sse') return overSse();
  const channel = await openChannel(streamableTransport, server, codex);
  return initialized(channel, greeting).catch((error: unknown) =>
    discovered(channel, codex, greeting).catch(() =>
      // The protocol's way to find a server that speaks only the older transport.
      hasStatus(error, [400, 404, 405]) ? overSse().catch(() => Promise.reject(error)) : Promise.reject(error),
    ),
  );
}

/** Pairs answers with requests, and passes the server's questions and news on to Codex. */
async function openChannel(
  open: (endpoint: Endpoint) => Promise<Transport> | Transport,
  server: Omit<Endpoint, 'receive'>,
  codex: CodexPeer,
): Promise<Channel> {
  const awaited = new Map<string | undefined, (answer: JsonObject) => void>();
  const questions = new Map<Json | undefined, AbortController>();
  let requestCount = 0;
  let lastHeaders: Headers = {};
  const notify = (message: JsonObject, headers: Headers): Promise<void> =>
    transport.deliver({ jsonrpc: '2.0', ...message }, { headers }).catch(() => {});
  const askCodex = async (id: Json, question: PeerRequest): Promise<void> => {
    const takeBack = new AbortController();
    questions.set(id, takeBack);
    const answer = await codex.request(question, takeBack.signal).then((result) => ({ result }), errorAnswer);
    if (questions.delete(id) && !takeBack.signal.aborted) await notify({ id, ...answer }, lastHeaders);
  };
  const receive = (message: JsonObject): void => {
    const { id, method } = message;
    const params = objectAt(message.params);
    if (typeof method !== 'string') awaited.get(scalarText(id))?.(message);
    else if (id !== undefined) void askCodex(id, { method, params });
    else if (method === 'notifications/cancelled') questions.get(params.requestId)?.abort();
    else codex.send(message);
  };
  const transport = await open({ ...server, receive });

  const request: Channel['request'] = async ({ method, params }, headers = {}, signal) => {
    signal?.throwIfAborted();
    lastHeaders = headers;
    const id = requestCount++;
    const settled = new AbortController();
    const answer = new Promise<JsonObject>((resolve, reject) => {
      awaited.set(String(id), resolve);
      const cancel = (): void => {
        // Without a session, closing the stream is what cancels.
        if (headers[VERSION_HEADER] !== STATELESS_VERSION)
          void notify({ method: 'notifications/cancelled', params: { requestId: id } }, headers);
        reject(new Error('cancelled'));
      };
      signal?.addEventListener('abort', cancel, { signal: settled.signal });
      transport.deliver({ jsonrpc: '2.0', id, method, params }, { headers, signal: settled.signal }).catch(reject);
    });
    return answer.then(resultIn).finally(() => {
      awaited.delete(String(id));
      settled.abort();
    });
  };
  return { transport, request, notify };
}

async function initialized(channel: Channel, greeting: JsonObject): Promise<Session> {
  const { transport } = channel;
  const welcome = await channel.request({ method: 'initialize', params: greeting });
  const version = scalarText(welcome.protocolVersion);
  const headers: Headers = version ? { [VERSION_HEADER]: version } : {};
  await channel.notify({ method: 'notifications/initialized' }, headers);
  transport.listen?.(headers);
  return {
    welcome,
    request: (request, signal) => channel.request(request, headers, signal),
    isGone: (error) => transport.isGone(error),
    end: async () => transport.end?.(headers),
  };
}

/** For a server that speaks only the stateless protocol. Codex goes on speaking the older one. */
async function discovered(channel: Channel, codex: CodexPeer, greeting: JsonObject): Promise<Session> {
  const sender = {
    [`${META}protocolVersion`]: STATELESS_VERSION,
    [`${META}clientInfo`]: greeting.clientInfo,
    [`${META}clientCapabilities`]: greeting.capabilities,
  };
  const schemas = new Map<Json | undefined, Json | undefined>();
  const request = async ({ method, params }: PeerRequest, signal: AbortSignal): Promise<JsonObject> => {
    const name = scalarText(params.name ?? params.uri);
    const headers = {
      [VERSION_HEADER]: STATELESS_VERSION,
      'mcp-method': method,
      ...(name !== undefined && { 'mcp-name': headerText(name) }),
      ...Object.fromEntries(argumentHeaders(schemas.get(name), params.arguments)),
    };
    const signed = { ...params, _meta: { ...objectAt(params._meta), ...sender } };
    const { resultType, ...result } = await channel.request({ method, params: signed }, headers, signal);
    if (method === 'tools/list') for (const tool of objectsIn(result.tools)) schemas.set(tool.name, tool.inputSchema);
    if (resultType !== 'input_required') return result;
    // A question comes inside a result, and the request is made again with the answers.
    const inputResponses: JsonObject = {};
    const questions = pairsOf(result.inputRequests);
    if (questions.length === 0) await pause(POLL_MS, undefined, { signal });
    for (const [key, question] of questions) {
      const asked = { method: scalarText(objectAt(question).method) ?? '', params: objectAt(question, 'params') };
      inputResponses[key] = await codex.request(asked, signal);
    }
    return request({ method, params: { ...params, inputResponses, requestState: result.requestState } }, signal);
  };
  const never = new AbortController().signal;
  const found = await request({ method: 'server/discover', params: {} }, never);
  if (!isJsonObject(found.capabilities)) throw new Error('The server names no capabilities.');
  const { capabilities, instructions } = found;
  const changing = ['tools', 'resources'].filter((list) => objectAt(capabilities, list).listChanged);
  const notifications = Object.fromEntries(changing.map((list) => [`${list}ListChanged`, true]));
  if (changing.length > 0)
    request({ method: 'subscriptions/listen', params: { notifications } }, never).catch(() => {});
  const serverInfo = objectAt(found._meta)[`${META}serverInfo`] ?? { name: 'unnamed', version: '0' };
  return {
    welcome: { protocolVersion: greeting.protocolVersion, capabilities, serverInfo, instructions },
    request,
    isGone: () => false,
    end: async () => {},
  };
}

/** A tool's schema marks the arguments that it also wants as headers. */
function argumentHeaders(schema: Json | undefined, value: Json | undefined): [string, string][] {
  const { 'x-mcp-header': name, properties } = objectAt(schema);
  if (typeof name === 'string' && value !== undefined && typeof value !== 'object')
    return [[`mcp-param-${name}`, headerText(String(value))]];
  return pairsOf(properties).flatMap(([key, inner]) => argumentHeaders(inner, objectAt(value)[key]));
}

function headerText(text: string): string {
  const isPlain = /^[ -~]+$/.test(text) && text === text.trim() && !text.startsWith('=?base64?');
  return isPlain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}
