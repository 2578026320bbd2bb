// Plays Codex to a stdio MCP server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { parse } from 'smol-toml';
import { onTestFinished } from 'vitest';

/** Starts a server of the project's config. `onRequest` gives the result for each request that the server makes. */
export function startConfiguredServer(box, name, { env, onRequest } = {}) {
  const { command, args } = parse(box.text('.codex/config.toml')).mcp_servers[name];
  const child = spawn(command, args, { cwd: box.repo, env: { PATH: process.env.PATH, HOME: box.home, ...env } });
  const exited = once(child, 'exit');
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const close = () => (child.stdin.end(), exited);
  const [heard, awaited] = [[], []];
  createInterface({ input: child.stdout }).on('line', async (line) => {
    const message = JSON.parse(line);
    if (!message.method) return awaited[message.id](message);
    heard.push(message);
    if (message.id !== undefined) send({ id: message.id, result: await onRequest(message) });
  });
  onTestFinished(close);
  const request = (method, params) => new Promise((resolve) => send({ id: awaited.push(resolve) - 1, method, params }));
  const clientInfo = { name: 'codex', version: '1' };
  const opened = request('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: { elicitation: {} },
    clientInfo,
  });
  return { opened, request, send, heard, close };
}
