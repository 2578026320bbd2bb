// A remote MCP server on loopback, with the tools of `httpServer`. The first segment of the path picks its habit.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { text as bodyOf } from 'node:stream/consumers';
import { httpServer } from './mcp-servers.mjs';

const EVENTS = { 'content-type': 'text/event-stream' };
const QUESTION = { mode: 'form', message: 'Which region?', requestedSchema: { type: 'object', properties: {} } };
const NO_SESSION = {
  jsonrpc: '2.0',
  id: null,
  error: { code: -32000, message: 'Bad Request: No valid session ID provided' },
};
const event = (message) => `data: ${JSON.stringify(message)}\n\n`;
const json = (response, status, body, headers) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

/** Protocol 2026-07-28 has no sessions. `ping` wants its argument as a header too, and `wipe` asks a question first. */
function modern({ id, method, params }, { headers }, response) {
  const reply = (status, body) => json(response, status, { jsonrpc: '2.0', id, ...body });
  const done = (result) =>
    reply(200, { result: { resultType: 'complete', ttlMs: 0, cacheScope: 'private', ...result } });
  if (headers['mcp-protocol-version'] !== '2026-07-28')
    return reply(400, { error: { code: -32022, message: 'Unsupported', data: { supported: ['2026-07-28'] } } });
  if (method === 'server/discover') return done({ supportedVersions: ['2026-07-28'], capabilities: { tools: {} } });
  const { result } = httpServer({ id, method, params });
  if (method === 'tools/list')
    result.tools[0].inputSchema.properties = { region: { type: 'string', 'x-mcp-header': 'Region' } };
  if (params.name === 'wipe' && !params.inputResponses) {
    const inputRequests = { region: { method: 'elicitation/create', params: QUESTION } };
    return reply(200, { result: { resultType: 'input_required', inputRequests } });
  }
  done(result);
}

/** Servers that bend the protocol as far as Codex allows. Each changes a plain answer. */
export const QUIRKS = {
  nullCursor: ({ result }) => result?.tools && Object.assign(result, { nextCursor: null }),
  emptySchema: ({ result }) => result?.tools?.push({ name: 'other', inputSchema: {}, description: null }),
  unlikeItsSchema({ result }) {
    if (result?.tools) result.tools[0].outputSchema = { type: 'object', properties: { a: { $ref: '#/nowhere' } } };
    if (result?.content) result.structuredContent = { a: 'ping answered' };
  },
  nullFields: ({ result }) => result?.content && Object.assign(result, { isError: null, _meta: null, more: 1 }),
  oddEnvelope: (answer) => Object.assign(answer, { id: String(answer.id), took: 1 }),
  oddVersion: ({ result }) => result?.protocolVersion && Object.assign(result, { protocolVersion: '1.0' }),
};

function quirky(habit, message, { method }, response) {
  if (method !== 'POST') return response.writeHead(405).end();
  if (message.id === undefined) return response.writeHead(202).end();
  // Like many an old server, it cannot bear a request that it does not know.
  if (message.method === 'server/discover') return undefined;
  const answer = structuredClone(httpServer(message));
  QUIRKS[habit](answer);
  json(response, 200, answer);
}

const REFUSAL = { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: 'MARK_GUARD' };

/**
 * `received` lists each request. `restart()` forgets every session and drops every stream. `/guard` is an HTTP hook that
 * refuses the word `forbidden`. `tls` is a key and a certificate.
 */
export async function startRemoteServer({ tls, port = 0 } = {}) {
  const received = [];
  const sessions = new Map();
  const held = new Map();

  /** The older transport: a GET opens the session, and every answer comes down that stream. */
  function sse(message, { method, url }, response) {
    if (method === 'GET') {
      const endpoint = `/sse/${received.length}`;
      sessions.set(endpoint, response);
      return response.writeHead(200, EVENTS).write(`event: endpoint\ndata: ${endpoint}\n\n`);
    }
    if (!sessions.has(url)) return response.writeHead(url === '/sse' ? 405 : 404).end();
    response.writeHead(202).end();
    if (message.id !== undefined) sessions.get(url).write(event(httpServer(message)));
  }

  function streamable(habit, message, { method, headers }, response) {
    const { id, params } = message;
    const session = headers['mcp-session-id'];
    if (method === 'GET' && held.has(headers['last-event-id']))
      return response.writeHead(200, EVENTS).end(event(held.get(headers['last-event-id'])));
    if (method !== 'POST') return response.writeHead(method === 'DELETE' ? 200 : 405).end();
    if (message.method === 'initialize') {
      sessions.set(`s${received.length}`, undefined);
      return json(response, 200, httpServer(message), { 'mcp-session-id': `s${received.length}` });
    }
    if (message.method === 'tools/call' && habit.startsWith('restart') && !held.has(habit)) {
      held.set(habit, true);
      sessions.delete(session);
    }
    if (!sessions.has(session)) return json(response, session && habit === 'restart404' ? 404 : 400, NO_SESSION);
    if (!message.method) held.get(id)();
    if (!message.method || id === undefined) return response.writeHead(202).end();
    const answer = httpServer(message);
    if (message.method !== 'tools/call') return json(response, 200, answer);

    response.writeHead(200, EVENTS);
    if (habit === 'resumed') held.set(`${session}-${id}`, answer);
    if (habit === 'asking') held.set('question', () => response.end(event(answer)));
    const progress = { progressToken: params._meta?.progressToken, progress: 1 };
    const opening = {
      resumed: `id: ${session}-${id}\nretry: 10\ndata: \n\n`,
      chatty: ': hello\r\n\r\nevent: ping\ndata: not JSON\n\n',
      progress: event({ jsonrpc: '2.0', method: 'notifications/progress', params: progress }),
      asking: event({ jsonrpc: '2.0', id: 'question', method: 'elicitation/create', params: QUESTION }),
    };
    response.write(opening[habit] ?? ': working\n\n');
    if (habit === 'resumed' || habit === 'dropped') response.end();
    else if (habit !== 'asking' && habit !== 'silent') response.end(event(answer));
  }

  const server = (tls ? createTlsServer(tls) : createServer()).on('request', async (request, response) => {
    const message = JSON.parse((await bodyOf(request)) || '{}');
    const { method, url, headers } = request;
    received.push({ method, url, headers, message });
    // As a proxy, it gets the whole URL.
    const habit = new URL(url, 'http://127.0.0.1').pathname.split('/')[1];
    if (habit === 'expiring' && headers.authorization !== 'fresh') response.writeHead(401).end();
    else if (habit === 'guard')
      json(response, 200, JSON.stringify(message).includes('forbidden') ? { hookSpecificOutput: REFUSAL } : {});
    else if (habit === 'moved') response.writeHead(307, { location: url.replace(/^\/moved\//, '') }).end();
    else if (habit in QUIRKS) quirky(habit, message, request, response);
    else if (habit === 'modern') modern(message, request, response);
    else if (habit === 'sse') sse(message, request, response);
    else streamable(habit, message, request, response);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  server.unref();
  return {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`,
    received,
    restart() {
      for (const stream of sessions.values()) stream?.end();
      sessions.clear();
    },
    close: () => server.close().closeAllConnections(),
  };
}
