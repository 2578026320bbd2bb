// The server's side of MCP over stdio: JSON-RPC with Codex, one message to a line.
import { createInterface } from 'node:readline';
import { messageOf } from '../../base/errors.ts';
import { objectAt, isJsonObject, scalarText, type Json, type JsonObject } from '../../base/json.ts';

const METHOD_NOT_FOUND = -32_601;
const INTERNAL_ERROR = -32_603;

export interface PeerRequest {
  method: string;
  params: JsonObject;
}

/** Resolves to the result of a request. `signal` fires when Codex cancels it. */
type RequestHandler = (request: PeerRequest, signal: AbortSignal) => Promise<object> | object;

/** An error in JSON-RPC's own form, which is passed on whole. */
export class PeerError extends Error {
  readonly details: JsonObject;

  constructor(details: JsonObject) {
    super(scalarText(details.message) ?? JSON.stringify(details));
    this.details = details;
  }
}

/** It throws for an answer that is an error. */
export function resultIn({ result, error }: JsonObject): JsonObject {
  if (isJsonObject(result) || !error) return objectAt(result);
  throw new PeerError(isJsonObject(error) ? error : { message: error });
}

export function errorAnswer(error: unknown): JsonObject {
  const { code, data } = error instanceof PeerError ? error.details : {};
  return { error: { code: typeof code === 'number' ? code : INTERNAL_ERROR, data, message: messageOf(error) } };
}

function methodNotFound(): Error {
  return new PeerError({ code: METHOD_NOT_FOUND, message: 'method not found' });
}

export class CodexPeer {
  readonly #awaited = new Map<Json | undefined, (response: JsonObject) => void>();
  readonly #running = new Map<Json | undefined, AbortController>();
  #requestCount = 0;

  /** Answers Codex's requests side by side, until it closes the pipe. */
  async serve(handle: RequestHandler): Promise<void> {
    for await (const line of createInterface({ input: process.stdin })) {
      const message: unknown = line.trim() ? JSON.parse(line) : undefined;
      if (!isJsonObject(message)) continue;
      const { id, method } = message;
      const params = objectAt(message.params);
      if (typeof method !== 'string') this.#awaited.get(id)?.(message);
      else if (id !== undefined) void this.#answer(id, { method, params }, handle);
      else if (method === 'notifications/cancelled') this.#running.get(params.requestId)?.abort();
    }
  }

  /** Asks Codex. When `signal` fires, the request is taken back. */
  request(request: { method: string; params?: object }, signal: AbortSignal): Promise<JsonObject> {
    const id = `cc2codex-${++this.#requestCount}`;
    return new Promise<JsonObject>((resolve, reject) => {
      signal.addEventListener('abort', () => {
        if (!this.#awaited.delete(id)) return;
        this.send({ method: 'notifications/cancelled', params: { requestId: id } });
        reject(new Error('cancelled'));
      });
      this.#awaited.set(id, (answer) => {
        this.#awaited.delete(id);
        resolve(answer);
      });
      this.send({ id, method: request.method, params: request.params });
    }).then(resultIn);
  }

  send(message: object): void {
    process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  async #answer(id: Json, request: PeerRequest, handle: RequestHandler): Promise<void> {
    const cancelling = new AbortController();
    this.#running.set(id, cancelling);
    try {
      // Codex's opening probe. Refused, it goes on with `initialize`.
      if (request.method === 'server/discover') throw methodNotFound();
      this.send({ id, result: await handle(request, cancelling.signal) });
    } catch (error) {
      if (!cancelling.signal.aborted) this.send({ id, ...errorAnswer(error) });
    } finally {
      this.#running.delete(id);
    }
  }
}

/** What a server with no tools answers. */
export function answerWithoutTools({ method, params }: PeerRequest): object {
  if (method === 'ping') return {};
  if (method === 'tools/list') return { tools: [] };
  if (method !== 'initialize') throw methodNotFound();
  const serverInfo = { name: 'cc2codex', version: '1' };
  return { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
}
