import {
  INTERNAL_ERROR,
  isJSONRPCRequest,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Client,
  type FetchLike,
} from '@modelcontextprotocol/client';
import type { RemoteLaunch } from '../../model/table/parts.ts';

interface Endpoint {
  type: RemoteLaunch['type'];
  url: URL;
  fetch: FetchLike;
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

/** The connection to one remote server. It opens on first use, and again after the server has restarted. */
export class RemoteSession {
  readonly #endpoint: Endpoint;
  readonly #newClient: () => Client;
  #current: Promise<Client> | undefined;

  constructor(endpoint: Endpoint, newClient: () => Client) {
    this.#endpoint = endpoint;
    this.#newClient = newClient;
  }

  /** A request is sent twice only if the server turned it away for its session, and so cannot have acted on it. */
  async use<T>(request: (client: Client) => Promise<T> | T): Promise<T> {
    const connection = this.#connection();
    const client = await connection;
    try {
      return await request(client);
    } catch (error) {
      // The protocol asks for 404, but many servers answer 400.
      if (client.transport?.sessionId === undefined || !hasStatus(error, [400, 404])) throw error;
      this.#forget(connection);
      return request(await this.#connection());
    }
  }

  /** Ends the session, so that the server can free what it holds for it. */
  async end(): Promise<void> {
    const transport = (await this.#current)?.transport;
    if (transport instanceof StreamableHTTPClientTransport) await transport.terminateSession();
  }

  #connection(): Promise<Client> {
    if (this.#current) return this.#current;
    const connection = this.#open(() => this.#forget(connection));
    connection.catch(() => this.#forget(connection));
    return (this.#current = connection);
  }

  #forget(connection: Promise<Client>): void {
    if (this.#current === connection) this.#current = undefined;
  }

  async #open(onLost: () => void): Promise<Client> {
    const { type, url, fetch } = this.#endpoint;
    if (type === 'sse') return this.#openSse(onLost);
    const client = this.#newClient();
    client.setVersionNegotiation({ mode: 'auto' });
    try {
      await client.connect(new HttpTransport(url, { fetch }));
      return client;
    } catch (error) {
      // The protocol's way to find a server that speaks only the older transport.
      if (!hasStatus(error, [400, 404, 405])) throw error;
      return this.#openSse(onLost).catch(() => Promise.reject(error));
    }
  }

  async #openSse(onLost: () => void): Promise<Client> {
    const { url, fetch } = this.#endpoint;
    const client = this.#newClient();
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
}

function hasStatus(error: unknown, statuses: number[]): boolean {
  return error instanceof SdkHttpError && statuses.includes(error.status);
}
