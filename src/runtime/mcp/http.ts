import { messageOf } from '../../model/errors.ts';
import { isJsonObject, type Json, type JsonObject } from '../../model/json.ts';
import type { Launch } from '../../model/table/servers.ts';
import { runProcess } from '../process.ts';
import { incoming, refuse, send } from './messages.ts';
import type { Surroundings } from './server.ts';

type HttpLaunch = Exclude<Launch, { type: 'stdio' }>;

const HELPER_TIMEOUT_MS = 10_000;

/** Relays between Codex's stdio and a streamable HTTP server. */
export async function relayHttp(launch: HttpLaunch, surroundings: Surroundings): Promise<void> {
  const url = surroundings.expand(launch.url);
  if (!URL.canParse(url)) throw new Error('its URL is not valid. Is each variable in it set?');
  let credentials = await headersOf(launch, surroundings);
  let session: Record<string, string> = {};
  let opening: JsonObject | undefined;
  const closing = new AbortController();

  const request = (message?: JsonObject): Promise<Response> => {
    const headers = new Headers({ ...credentials, ...session });
    headers.set('accept', message ? 'application/json, text/event-stream' : 'text/event-stream');
    if (message) headers.set('content-type', 'application/json');
    const sent = message && { method: 'POST', body: JSON.stringify(message) };
    return fetch(url, { ...sent, headers, signal: closing.signal });
  };

  /** A token from a helper may have expired, and a server that restarted has forgotten the session. */
  const post = async (message: JsonObject): Promise<Response> => {
    const response = await request(message);
    if (response.status === 401 && launch.headersHelper) {
      credentials = await headersOf(launch, surroundings);
    } else if (response.status === 404 && opening && session['mcp-session-id']) {
      session = {};
      await open(opening, () => {});
      await request({ jsonrpc: '2.0', method: 'notifications/initialized' });
    } else return response;
    return request(message);
  };

  const open = async (message: JsonObject, deliver: (answer: Json) => void): Promise<void> => {
    const response = await post(message);
    const id = response.headers.get('mcp-session-id');
    if (id) session['mcp-session-id'] = id;
    await readMessages(response, (answer) => {
      const version = isJsonObject(answer) && isJsonObject(answer.result) && answer.result.protocolVersion;
      if (typeof version === 'string') session['mcp-protocol-version'] = version;
      deliver(answer);
    });
  };

  const relay = async (message: JsonObject): Promise<void> => {
    if (message.method === 'initialize') return open((opening = message), send);
    await readMessages(await post(message), send);
    if (message.method !== 'notifications/initialized') return;
    // The stream for the server's own messages is optional.
    request()
      .then((response) => readMessages(response, send))
      .catch(() => {});
  };

  for await (const message of incoming()) {
    const relayed = relay(message).catch((error: unknown) =>
      refuse(message, `${surroundings.name}: ${causeOf(error)}`),
    );
    // Requests run side by side. A notification must arrive before what follows it.
    if (message.id === undefined) await relayed;
  }
  closing.abort();
}

async function headersOf(
  launch: HttpLaunch,
  { name, cwd, env, expand }: Surroundings,
): Promise<Record<string, string>> {
  const fixed = Object.entries(launch.headers).map(([header, value]) => [header.toLowerCase(), expand(value)]);
  if (!launch.headersHelper) return Object.fromEntries(fixed);
  const { code, stdout, stderr, failure } = await runProcess({
    file: '/bin/sh',
    args: ['-c', launch.headersHelper],
    cwd,
    env: { ...env, CLAUDE_CODE_MCP_SERVER_NAME: name, CLAUDE_CODE_MCP_SERVER_URL: expand(launch.url) },
    timeoutMs: HELPER_TIMEOUT_MS,
  });
  if (code !== 0) throw new Error(`its headersHelper ${failure ?? `exited ${code}`}. ${stderr.trim()}`);
  const printed = objectIn(stdout);
  if (!printed) throw new Error('its headersHelper did not print a JSON object.');
  return Object.fromEntries([
    ...fixed,
    ...Object.entries(printed).map(([header, value]) => [header.toLowerCase(), value]),
  ]);
}

/** A parse error is dropped, because it would quote the token. */
function objectIn(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The body is one JSON value, a stream of server-sent events, or nothing. */
async function readMessages(response: Response, deliver: (message: Json) => void): Promise<void> {
  if (!response.ok) throw new Error(`the server answered ${response.status} ${response.statusText}`);
  const deliverText = (text: string): void => {
    if (text.trim()) [JSON.parse(text) as Json].flat().forEach((message) => deliver(message as Json));
  };
  if (response.status === 202 || !response.body) return;
  if (!response.headers.get('content-type')?.includes('text/event-stream')) return deliverText(await response.text());

  let pending = '';
  let data: string[] = [];
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    const [first = '', ...rest] = chunk.split('\n');
    const lines = [pending + first, ...rest];
    pending = lines.pop() ?? '';
    for (const line of lines) {
      if (line.startsWith('data:')) data.push(line.slice('data:'.length));
      if (line.trim() !== '') continue;
      deliverText(data.join('\n'));
      data = [];
    }
  }
}

/** `fetch` says only "fetch failed", and keeps the reason in `cause`. */
function causeOf(error: unknown): string {
  return messageOf(error instanceof Error && error.cause ? error.cause : error);
}
