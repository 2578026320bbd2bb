// The MCP launcher: `mcp-launcher.mjs SCOPE KEY [FOLDER]`. Codex speaks stdio to it, whatever the server speaks.
import { messageOf } from '../../model/errors.ts';
import { relayHttp } from './http.ts';
import { serveNothing } from './messages.ts';
import { findServer } from './server.ts';
import { runStdio } from './stdio.ts';

const [scope = '', codexName = '', localFolder] = process.argv.slice(2);

try {
  const server = findServer(scope, codexName, localFolder);
  if (!server) await serveNothing();
  else if (server.launch.type === 'stdio') await runStdio(server.launch, server);
  else await relayHttp(server.launch, server);
} catch (error) {
  const reason = `cc2codex could not start the MCP server "${codexName}": ${messageOf(error)}`;
  console.error(reason);
  process.exitCode = 1;
  await serveNothing(reason);
}
