// Spares the start of Node for each event. The runtime that answers an entry's first event stays for the conversation,
// and hook.sh brings it the later ones with curl, over a Unix socket in the conversation's state.
//
// A sandboxed command may reach that socket, but cannot write beside it. So an event is a file there, which the request
// only names. On any doubt the request is declined, and hook.sh starts a runtime that takes this one's place.
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import type * as Http from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { removeQuietly, stampOf, statOf, textAt, writeAtomically } from '../base/disk.ts';
import { attempt } from '../base/errors.ts';
import { isRunning } from '../base/tickets.ts';
import type { CodexEvent } from '../model/hooks.ts';
import { takeVariable } from './open/environment.ts';
import { exitOf, type Reply } from './reply.ts';
import { findCodex } from './system/codex.ts';
import { fromFolder } from './system/process.ts';

/** What hook.sh tells a runtime that is to stay. */
export interface Residence {
  /** Holds the socket, the file that names it, and the events that wait. */
  folder: string;
  /** The process of that hook.sh. */
  starter: number;
  /** Its runtime, folder and environment, as text. Hooks inherit them, so each later request must have the same. */
  circumstances: string;
}

/** One event, as hook.sh got it from Codex. */
export interface Request {
  event: CodexEvent;
  input: string;
  /** Codex no longer waits for the answer, as after an interrupt. */
  abandoned?: AbortSignal;
}

type Answerer = (request: Request) => Promise<Reply>;

/** The file with the process id of the resident, whose socket is `ID.socket`. */
const CURRENT = 'current';
/** hook.sh takes a resident that falls silent for a stuck one. */
const HEARTBEAT_MS = 250;
const LOOK_MS = 1000;
const IDLE_MS = 10 * 60_000;
/** V8 keeps the memory that it has once used, and only a new resident gives that back. */
const MOST_BYTES = 72 << 20;
/** For a Node that starts near that size. */
const LEAST_GROWTH_BYTES = 12 << 20;

export function takeResidence(): Residence | undefined {
  const [folder, starter, circumstances] = ['FOLDER', 'STARTER', 'CIRCUMSTANCES'].map((name) =>
    takeVariable(`CC2CODEX_RESIDENT_${name}`),
  );
  return folder && circumstances ? { folder, starter: Number(starter), circumstances } : undefined;
}

/** One line, so that hook.sh knows it to be whole. `printf %b` gives the text back. */
export function answerLine(reply: Reply): string {
  const { code, said } = exitOf(reply);
  return `cc2codex:${code}:${said.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('\0', '')}\n`;
}

/** Serves later events while `first` is answered, and resolves when the resident has left and has answered them all. */
export async function reside(
  { folder, circumstances }: Residence,
  program: string,
  answer: Answerer,
  first: () => Promise<void>,
): Promise<void> {
  const [startDir, socket, programs] = [process.cwd(), `${process.pid}.socket`, [program, process.execPath]];
  const stamp = stampOf(programs);
  const open = new Set<Promise<unknown>>();
  const leaving = new AbortController();
  const mostBytes = Math.max(MOST_BYTES, process.memoryUsage.rss() + LEAST_GROWTH_BYTES);

  const take = async (request: Http.IncomingMessage, response: Http.ServerResponse): Promise<void> => {
    const [, event, name] = /^\/(\w+)\/(\d+)$/.exec(request.url ?? '') ?? [];
    const abandoning = new AbortController();
    const closed = once(response, 'close').then(() => response.writableEnded || abandoning.abort());
    const file = join(folder, `${event}-${name}`);
    const isSame = (await text(request)).trimEnd() === circumstances;
    const input = isSame && !leaving.signal.aborted && stampOf(programs) === stamp ? textAt(file, Infinity) : undefined;
    // The folder may have been deleted and made again.
    if (input === undefined || attempt(() => process.chdir(startDir) ?? true) === undefined)
      return void response.writeHead(409).end();
    removeQuietly(file);

    open.add(closed);
    const heartbeat = setInterval(() => response.write(' '), HEARTBEAT_MS);
    void answer({ event: event as CodexEvent, input, abandoned: abandoning.signal }).then((reply) => {
      clearInterval(heartbeat);
      response.end(answerLine(reply));
    });
    await closed;
    clearInterval(heartbeat);
    open.delete(closed);
    if (event === 'SessionEnd' || process.memoryUsage.rss() > mostBytes) leaving.abort();
  };

  // An import would load all that the module offers, such as a WebSocket client.
  const server = (require('node:http') as typeof Http).createServer((request, response) => {
    // A stranger's request must not fill the memory. A byte that is no UTF-8 is read as three.
    const isShort = Number(request.headers['content-length']) <= Buffer.byteLength(circumstances) + 1;
    if (isShort) take(request, response).catch(() => response.destroy());
    else request.destroy();
  });
  const isListening = await listen(server, folder, socket);
  await first();
  if (!isListening) return;

  if (process.memoryUsage.rss() > mostBytes) leaving.abort();
  const look = setInterval(() => isWanted(folder, socket, open.size > 0) || leaving.abort(), LOOK_MS);
  if (!leaving.signal.aborted) await once(leaving.signal, 'abort');
  clearInterval(look);
  removeQuietly(join(folder, socket));
  await Promise.all(open);
}

/** False where the disk takes no socket. */
async function listen(server: Http.Server, folder: string, socket: string): Promise<boolean> {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    removeQuietly(join(folder, socket));
    await once(
      fromFolder(folder, () => server.listen(socket)),
      'listening',
    );
    writeAtomically(join(folder, CURRENT), `${process.pid}\n`);
    return true;
  } catch {
    return false;
  }
}

/** Not once it is replaced, its state is deleted, its Codex is gone, or no event has come for a while. */
function isWanted(folder: string, socket: string, isAtWork: boolean): boolean {
  const codex = findCodex();
  return (
    Number(textAt(join(folder, CURRENT))) === process.pid &&
    statOf(join(folder, socket)) !== undefined &&
    (codex === undefined || isRunning(codex.pid)) &&
    // Each event's file has changed the folder.
    (isAtWork || Date.now() - (statOf(folder)?.mtimeMs ?? 0) < IDLE_MS)
  );
}
