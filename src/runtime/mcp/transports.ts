// MCP's two ways of carrying messages over HTTP. Neither looks further into a message than its id.
import { setTimeout as pause } from 'node:timers/promises';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { isJsonObject, listOf, parsedJson, type JsonObject } from '../../base/json.ts';
import { bodyText, type HttpClient, type HttpRequest, type HttpResponse } from '../system/network.ts';

export interface Endpoint {
  url: URL;
  send: HttpClient;
  /** Takes each message of the server: an answer, a question or news. */
  receive: (message: JsonObject) => void;
}

interface Delivery {
  headers?: HttpRequest['headers'];
  /** For a request: fires once it is answered or cancelled. */
  signal?: AbortSignal;
}

export interface Transport {
  /** It rejects when a request can no longer be answered. */
  deliver(message: JsonObject, delivery?: Delivery): Promise<void>;
  /** Whether the server has forgotten this session. `error` is that of a delivery, which it then did not act on. */
  isGone(error?: unknown): boolean;
  /** Opens the stream on which the server speaks unasked. */
  listen?(headers: HttpRequest['headers']): void;
  /** Lets the server free what it holds for the session. */
  end?(headers: HttpRequest['headers']): Promise<unknown>;
}

const EVENT_STREAM = 'text/event-stream';
const JSON_BODY = { 'content-type': 'application/json' };
const RECONNECT_MS = 1000;
const QUOTED_CHARACTERS = 500;
const BROKEN_OFF = 'The server closed the connection before it answered.';

class StatusError extends Error {
  readonly status: number;

  constructor(status: number, body: string) {
    super(`The server answered with status ${status}. ${body.slice(0, QUOTED_CHARACTERS)}`.trim());
    this.status = status;
  }
}

export function hasStatus(error: unknown, statuses: number[]): boolean {
  return error instanceof StatusError && statuses.includes(error.status);
}

/** Each message is a POST, whose reply is JSON or a stream. */
export function streamableTransport({ url, send, receive }: Endpoint): Transport {
  let session: HttpRequest['headers'] | undefined;

  /** Reads a stream, and picks it up again where it breaks off. One that answers a request needs an event's id for that. */
  const follow = async (first: HttpResponse, { headers, signal }: Delivery): Promise<void> => {
    let place: HttpRequest['headers'] | undefined;
    let retryMs = RECONNECT_MS;
    const onEvent = (event: EventSourceMessage): void => {
      if (event.id) place = { 'last-event-id': event.id };
      messagesOf(event).forEach(receive);
    };
    for (let stream = first; ; stream = await openStream({ ...headers, ...place }, signal)) {
      await readEvents(stream, { onEvent, onRetry: (wanted) => (retryMs = wanted) });
      if (signal && !place) throw new Error(BROKEN_OFF);
      await pause(retryMs, undefined, { signal });
    }
  };
  const openStream = async (headers: HttpRequest['headers'], signal?: AbortSignal): Promise<HttpResponse> => {
    const all = { accept: EVENT_STREAM, ...session, ...headers };
    const response = await send(url, { method: 'GET', headers: all, signal });
    if (response.isOk && isStream(response)) return response;
    response.body.destroy();
    throw new Error(BROKEN_OFF);
  };

  return {
    async deliver(message, { headers, signal } = {}) {
      const all = { ...JSON_BODY, accept: `application/json, ${EVENT_STREAM}`, ...session, ...headers };
      const body = JSON.stringify(message);
      const response = await succeeded(await send(url, { method: 'POST', headers: all, body, signal }));
      const id = response.headers['mcp-session-id'];
      if (message.method === 'initialize' && typeof id === 'string') session = { 'mcp-session-id': id };
      if (!signal) return void response.body.destroy();
      if (isStream(response)) return follow(response, { headers, signal });
      const messages = messagesIn(await bodyText(response));
      // After 202 the answer comes down the other stream.
      if (messages.length === 0 && response.status !== 202) throw new Error('The server did not answer with JSON.');
      // An error may come without an id.
      for (const one of messages) receive(one.method === undefined ? { ...one, id: message.id } : one);
    },
    // The protocol asks for 404, but many servers answer 400.
    isGone: (error) => session !== undefined && hasStatus(error, [400, 404]),
    listen(headers) {
      // A server need not offer it.
      openStream(headers)
        .then((stream) => follow(stream, { headers }))
        .catch(() => {});
    },
    end: async (headers) => session && send(url, { method: 'DELETE', headers: { ...session, ...headers } }),
  };
}

/** The older way: a GET opens the session and names where to post. All answers come down its stream. */
export async function sseTransport({ url, send, receive }: Endpoint): Promise<Transport> {
  const stream = await succeeded(await send(url, { method: 'GET', headers: { accept: EVENT_STREAM } }));
  const ended = new AbortController();
  const address = await new Promise<string>((resolve, reject) => {
    const onEvent = (event: EventSourceMessage): void =>
      event.event === 'endpoint' ? resolve(event.data) : messagesOf(event).forEach(receive);
    void readEvents(stream, { onEvent }).then(() => {
      ended.abort();
      reject(new Error(BROKEN_OFF));
    });
  });
  const inbox = new URL(address, url);
  // The headers may hold a token.
  if (inbox.origin !== url.origin) throw new Error(`The server wants its messages at another origin, ${inbox.origin}.`);
  return {
    async deliver(message, { headers, signal } = {}) {
      const request = { method: 'POST', headers: { ...JSON_BODY, ...headers }, body: JSON.stringify(message), signal };
      (await succeeded(await send(inbox, request))).body.destroy();
      if (!signal) return;
      if (!ended.signal.aborted)
        await new Promise((resolve) => ended.signal.addEventListener('abort', resolve, { signal }));
      throw new Error(BROKEN_OFF);
    },
    isGone: (error) => error === undefined && ended.signal.aborted,
  };
}

async function succeeded(response: HttpResponse): Promise<HttpResponse> {
  if (response.isOk) return response;
  throw new StatusError(response.status, await bodyText(response).catch(() => ''));
}

function isStream({ headers }: HttpResponse): boolean {
  return headers['content-type']?.toLowerCase().startsWith(EVENT_STREAM) === true;
}

/** Resolves when the stream ends, in whichever way. */
function readEvents({ body }: HttpResponse, callbacks: Parameters<typeof createParser>[0]): Promise<void> {
  const parser = createParser(callbacks);
  body.setEncoding('utf8').on('data', (text: string) => parser.feed(text));
  return new Promise((resolve) => body.on('error', () => {}).on('close', resolve));
}

function messagesOf({ event, data }: EventSourceMessage): JsonObject[] {
  return !event || event === 'message' ? messagesIn(data) : [];
}

function messagesIn(text: string): JsonObject[] {
  return listOf(parsedJson(text)).filter(isJsonObject);
}
