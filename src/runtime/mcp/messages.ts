import { createInterface } from 'node:readline';
import { isJsonObject, type Json, type JsonObject } from '../../model/json.ts';

const METHOD_NOT_FOUND = -32_601;
const INTERNAL_ERROR = -32_603;

/** The JSON-RPC messages from Codex, until it closes the pipe. */
export async function* incoming(): AsyncGenerator<JsonObject> {
  for await (const line of createInterface({ input: process.stdin })) {
    const message: unknown = line.trim() ? JSON.parse(line) : undefined;
    if (!isJsonObject(message)) continue;
    // Codex's opening probe. This answer makes it go on with `initialize`, which is where Claude begins.
    if (message.method === 'server/discover') refuse(message, 'method not found', METHOD_NOT_FOUND);
    else yield message;
  }
}

export function send(message: Json): void {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

/** Only a request takes an answer. */
export function refuse({ id, method }: JsonObject, message: string, code: number = INTERNAL_ERROR): void {
  if (id !== undefined && method !== undefined) send({ jsonrpc: '2.0', id, error: { code, message } });
}

/** Stands in for a server that has no tools here. With a `failure`, Codex shows that as the reason why it did not start. */
export async function serveNothing(failure?: string): Promise<void> {
  for await (const request of incoming()) {
    const result = failure === undefined ? emptyResult(request) : undefined;
    if (result) send({ jsonrpc: '2.0', id: request.id, result });
    else refuse(request, failure ?? 'method not found', failure ? INTERNAL_ERROR : METHOD_NOT_FOUND);
  }
}

function emptyResult({ method, params }: JsonObject): JsonObject | undefined {
  if (method === 'ping') return {};
  if (method === 'tools/list') return { tools: [] };
  if (method !== 'initialize' || !isJsonObject(params)) return undefined;
  const serverInfo = { name: 'cc2codex', version: '1' };
  return { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
}
