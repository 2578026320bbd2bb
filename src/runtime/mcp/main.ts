// The MCP launcher: `mcp-launcher.mjs [--unless=TABLE] SCOPE KEY [FOLDER]`. Codex speaks stdio to it, whatever the
// server speaks. As `mcp-launcher.mjs ask` it is the ask relay.
import { messageOf } from '../../base/errors.ts';
import { ASK_MODE } from '../../model/protocol.ts';
import { startHere } from '../open/open.ts';
import { serveAskRelay } from './ask-relay.ts';
import { answerWithoutTools, CodexPeer } from './codex-peer.ts';
import { findServer, runStdio } from './server.ts';
import type * as Relay from './relay.ts';

const launcherArguments = process.argv.slice(2);
const unless = /^--unless=(.+)/.exec(launcherArguments[0] ?? '')?.[1];
const [scope = '', codexName = '', localFolder] = launcherArguments.slice(unless === undefined ? 0 : 1);

/** The relay is a file of its own, because it is large and few setups need it. */
function loadRelay(): Promise<typeof Relay> {
  return import(new URL('mcp-relay.mjs', import.meta.url).href);
}

async function serveCodex(): Promise<void> {
  if (scope === ASK_MODE) return serveAskRelay(startHere().codexHome);
  const server = findServer(scope, codexName, { localFolder, unless });
  if (!server) return new CodexPeer().serve(answerWithoutTools);
  if (server.launch.type === 'stdio') return runStdio(server.launch, server);
  return (await loadRelay()).relay(server.launch, server);
}

try {
  await serveCodex();
} catch (error) {
  const failure = new Error(`cc2codex could not start the MCP server "${codexName}": ${messageOf(error)}`);
  console.error(failure.message);
  process.exitCode = 1;
  // Codex shows the answer to its first request as the reason.
  await new CodexPeer().serve(() => Promise.reject(failure));
}
