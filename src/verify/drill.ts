// The drill: a scripted model puts a canary through each hook entry in the real Codex, and the runtime must refuse it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { objectAt, objectsIn, textField, type JsonObject } from '../base/json.ts';
import { DRILL_MODEL, DRILL_REFUSAL } from '../model/protocol.ts';
import { type Check, problem } from '../model/verification.ts';
import { quoted, type AppServer } from './codex-process.ts';
import { type CodexListing, type ListedHook, startThread, withServersOff } from './probe.ts';

interface Drill {
  /** What the entry is asked to refuse. */
  canary: string;
  /** What the scripted model answers. */
  reply: JsonObject;
  /** How many requests the model gets when the refusal lands. The last one carries it. */
  requests: number;
}

const LAST_WORD = {
  type: 'message',
  id: 'drill',
  role: 'assistant',
  content: [{ type: 'output_text', text: 'Done.' }],
};
const CANARY_CALL = {
  type: 'function_call',
  call_id: 'drill',
  name: 'exec_command',
  arguments: '{"cmd":"echo canary"}',
};

/** By Codex's name for the event. */
const DRILLS: Partial<Record<string, Drill>> = {
  preToolUse: { canary: 'a tool call', reply: CANARY_CALL, requests: 2 },
  userPromptSubmit: { canary: 'a prompt', reply: LAST_WORD, requests: 0 },
  stop: { canary: 'the end of a turn', reply: LAST_WORD, requests: 2 },
};

/** Has Codex put a canary through each of these entries, one conversation each. The checks go by the entry's key. */
export async function drillEntries(
  server: AppServer,
  cwd: string,
  listing: CodexListing,
  entries: ListedHook[],
): Promise<Map<string, Check>> {
  const checks = entries.flatMap((entry) => {
    const drill = DRILLS[entry.eventName];
    if (!drill) return [];
    // As in any conversation, this one starts the resident that is to answer.
    const opening = entries.filter((one) => one.eventName === 'sessionStart' && one.sourcePath === entry.sourcePath);
    return withScriptedModel(drill.reply, async (url, requests): Promise<[string, Check]> => {
      const said = await takeTurn(server, cwd, configFor([...opening, entry], listing, url));
      return [entry.key, checkOf(entry, drill, said, requests)];
    });
  });
  return new Map(await Promise.all(checks));
}

/** Of all that the person has set up to run, only these entries stay on. */
function configFor(entries: ListedHook[], listing: CodexListing, url: string): JsonObject {
  const others = listing.hooks.filter(({ key }) => !entries.some((entry) => entry.key === key));
  const provider = { name: 'drill', base_url: url, wire_api: 'responses', request_max_retries: 0 };
  return {
    ...withServersOff(listing, []),
    features: { shell_tool: true, unified_exec: true, code_mode_only: false, shell_snapshot: false, memories: false },
    hooks: { state: Object.fromEntries(others.map(({ key }) => [key, { enabled: false }])) },
    notify: [],
    model: DRILL_MODEL,
    model_providers: { [DRILL_MODEL]: { ...provider, stream_max_retries: 0 } },
  };
}

/** Resolves to what the entry said, as Codex read it. */
async function takeTurn(server: AppServer, cwd: string, config: JsonObject): Promise<string[]> {
  const start = { cwd, config, modelProvider: DRILL_MODEL, approvalPolicy: 'never' };
  const { thread, modelProvider } = await startThread(server, start);
  if (modelProvider !== DRILL_MODEL) throw new Error(`it would send the drill to the provider ${modelProvider}`);
  await Promise.all([
    server.notified('turn/completed', ({ threadId }) => threadId === thread.id),
    server.request('turn/start', { threadId: thread.id, input: [{ type: 'text', text: 'This is a drill.' }] }),
  ]);
  return server.notifications
    .filter(({ method, params }) => method === 'hook/completed' && objectAt(params).threadId === thread.id)
    .flatMap(({ params }) => objectsIn(objectAt(params, 'run').entries))
    .map((entry) => textField(entry, 'text'));
}

function checkOf({ sourcePath }: ListedHook, drill: Drill, said: string[], requests: string[]): Check {
  const arrived = requests.at(-1) ?? said.join('\n');
  if (requests.length === drill.requests && arrived.includes(DRILL_REFUSAL)) return { name: 'drill' };
  const heard = said.length > 0 ? `Codex got: ${quoted(said.join(' '))}.` : 'Codex got no answer that it can read.';
  const message = `In a drill, our entry in ${sourcePath} was to refuse ${drill.canary}, and that refusal did not arrive. ${heard}`;
  return { name: 'drill', problem: problem('drill-failed', message) };
}

/**
 * Serves a model on loopback that gives `reply` once. Later requests get an error, which ends Codex's turn.
 * `use` gets its `base_url`, and the body of each request so far.
 */
async function withScriptedModel<T>(
  reply: JsonObject,
  use: (url: string, requests: string[]) => Promise<T>,
): Promise<T> {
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
    return await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, requests);
  } finally {
    server.closeAllConnections();
    server.close();
  }
}
