import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { JsonObject } from '../base/json.ts';

export interface ScriptedModel {
  /** A `base_url` for Codex's Responses client. */
  url: string;
  /** The body of each request so far. */
  requests: string[];
}

/** Serves a model on loopback that gives `reply` once. Later requests get an error, which ends Codex's turn. */
export async function withScriptedModel<T>(reply: JsonObject, use: (model: ScriptedModel) => Promise<T>): Promise<T> {
  const requests: string[] = [];
  const events = [
    { type: 'response.created', response: { id: 'drill' } },
    { type: 'response.output_item.done', output_index: 0, item: reply },
    { type: 'response.completed', response: { id: 'drill' } },
  ];
  const stream = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
  const server = createServer((request, response) => {
    const answer = (body: string): void => {
      if (!request.url?.endsWith('/responses')) response.writeHead(404).end();
      else if (requests.push(body) > 1) response.writeHead(400).end();
      else response.writeHead(200, { 'content-type': 'text/event-stream' }).end(stream);
    };
    text(request).then(answer, () => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await use({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, requests });
  } finally {
    server.closeAllConnections();
    server.close();
  }
}
