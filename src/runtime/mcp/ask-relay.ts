// The ask relay: an MCP server that lists no tools, and puts the runtime's questions to the person.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { basename, dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { IS_WINDOWS } from '../../base/disk.ts';
import { isJsonObject } from '../../base/json.ts';
import {
  ASK_ADDRESS_KEY,
  ASK_FAREWELL,
  ASK_FAREWELL_KEY,
  ASK_GREETING,
  type Answer,
  type Question,
} from '../../model/protocol.ts';
import { type SessionState, openSessionState } from '../open/state.ts';
import { answerWithoutTools, CodexPeer } from './codex-peer.ts';
import { isNeverCalled } from './unheard.ts';

/** With full access and no approvals, Codex accepts a form without fields by itself. This one it declines. */
const FORM = {
  type: 'object',
  properties: { answer: { type: 'string', title: 'Allow this?', enum: ['No', 'Yes'] } },
  required: ['answer'],
};

interface OpenQuestion {
  answer: Promise<Answer>;
  askers: Set<string>;
  takeBack: AbortController;
}

export async function serveAskRelay(codexHome: string): Promise<void> {
  const codex = new CodexPeer();
  const prompts = new Map<string, OpenQuestion>();
  const server = createServer((socket) => {
    socket.on('error', () => {});
    void answerRuntime(socket, codex, prompts, () => isCalledAgain || stop()).catch(() => socket.destroy());
  });
  let address = Promise.resolve('');
  /** A stored entry may make another call, before each tool call. It would fail without a relay. */
  let isCalledAgain = false;

  // Closing removes the socket's file.
  const stop = (): void => {
    server.close();
    process.exit();
  };
  process.on('SIGTERM', stop);

  await codex.serve(async (request) => {
    if (request.method === 'tools/list' && isNeverCalled(codexHome)) setImmediate(stop);
    if (request.method !== 'tools/call') return answerWithoutTools(request);
    // Only through a hook entry's call does a server learn its thread.
    const { name, _meta: meta } = request.params;
    isCalledAgain ||= name !== ASK_GREETING;
    if (isJsonObject(meta) && typeof meta.threadId === 'string') {
      const state = openSessionState(codexHome, meta.threadId);
      // The state may have been deleted since.
      address = address.then((known) => (known && (IS_WINDOWS || existsSync(known)) ? known : listen(server, state)));
      const listening = await address;
      for (const key of [ASK_ADDRESS_KEY, ASK_FAREWELL_KEY])
        if (state.read(key) !== listening) state.write(key, listening);
    }
    return { content: [{ type: 'text', text: '{}' }] };
  });
  stop();
}

/** The address is random and is published where the model cannot write, so that no command can stand in for the relay. */
async function listen(server: Server, state: SessionState): Promise<string> {
  const name = `cc2codex-ask-${randomBytes(8).toString('hex')}`;
  const address = IS_WINDOWS ? `\\\\.\\pipe\\${name}` : state.path(name);
  // A socket's path may have about 100 bytes, so it is given from its own folder.
  if (!IS_WINDOWS) process.chdir(dirname(address));
  await once(server.close().listen(IS_WINDOWS ? address : basename(address)), 'listening');
  return address;
}

async function answerRuntime(
  socket: Socket,
  codex: CodexPeer,
  prompts: Map<string, OpenQuestion>,
  leave: () => unknown,
): Promise<void> {
  const [line] = (await once(createInterface({ input: socket }), 'line')) as [string];
  const question = JSON.parse(line) as Question | typeof ASK_FAREWELL;
  if (question === ASK_FAREWELL) return void socket.end(leave);
  const key = JSON.stringify([question.callId, question.call]);
  const earlier = prompts.get(key);
  // When one entry asks again, the model has repeated the call under the same id.
  const prompt = earlier && !earlier.askers.has(question.asker) ? earlier : showPrompt(codex, question);
  prompts.set(key, prompt);
  prompt.askers.add(question.asker);
  // Codex ends a waiting hook when the turn is interrupted.
  socket.on('close', () => prompt.takeBack.abort());
  socket.end(await prompt.answer);
}

function showPrompt(codex: CodexPeer, { reason, call }: Question): OpenQuestion {
  const takeBack = new AbortController();
  const params = { mode: 'form', message: `${reason}\n\n${call}`, requestedSchema: FORM };
  const answer = codex.request({ method: 'elicitation/create', params }, takeBack.signal).then(
    ({ action, content }): Answer => {
      if (action !== 'accept') return 'unanswered';
      return isJsonObject(content) && content.answer === 'Yes' ? 'yes' : 'no';
    },
    (): Answer => 'unanswered',
  );
  return { answer, askers: new Set(), takeBack };
}
