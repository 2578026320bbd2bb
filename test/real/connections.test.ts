// HTTP hooks and remote servers behind a company's CA and proxy, and servers that bend the protocol.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { on } from '../parity/kit.mjs';
import { CLI, CODEX_BIN } from '../support/binaries.mjs';
import { bundleAndInstall } from '../support/bundles.ts';
import { call } from '../support/codex-driver.mjs';
import { startCompanyServer, startProxy } from '../support/company.ts';
import { project } from '../support/project.ts';
import { QUIRKS, startRemoteServer } from '../support/remote-mcp.mjs';
import { claudeTurn, codexTurn } from '../support/turns.mjs';

const COMMANDS = ['touch forbidden', 'touch allowed'];
const guard = (url) => ({ PreToolUse: [on('Bash', { type: 'http', url: `${url}/guard` })] });
const made = (box) => ['forbidden', 'allowed'].filter(box.exists);

test.each([
  ['Claude Code', claudeTurn],
  ['Codex', codexTurn],
])('in %s a guard is reached with the CA and the proxy of the settings', async (_name, turn) => {
  const box = project();
  const server = await startCompanyServer(box);
  const { host, tunnels } = await startProxy(server);
  const plain = await startRemoteServer();
  onTestFinished(plain.close);
  const env = { HTTPS_PROXY: `http://${host}`, NO_PROXY: '127.0.0.1' };
  const local = plain.url.replace('127.0.0.1', 'localhost');
  box.write({
    '~/.claude/settings.json': { env: { NODE_EXTRA_CA_CERTS: server.ca }, hooks: guard(local) },
    '.claude/settings.json': { env, hooks: guard('https://inside.test') },
  });
  box.must('apply', '--trust');
  await turn(box, COMMANDS);
  expect(made(box)).toEqual(['allowed']);
  expect([server.received.length, plain.received.length]).toEqual([2, 2]);
  expect(tunnels).toContainEqual(['inside.test:443', undefined]);
});

/** The names of the servers whose tool answers. The model waits until Codex has started them. */
async function answering(box, names, env) {
  const { requests } = await codexTurn(box, ['sleep 8', names.map((name) => call('ping', {}, `mcp__${name}`))], {
    env,
  });
  const outputs = requests.at(-1).input.filter(({ type }) => type === 'function_call_output');
  return names.filter((_name, index) => JSON.stringify(outputs[index + 1]).includes('ping answered'));
}

test.each([
  ['.claude/settings.json', 'web'],
  // The project's output cannot depend on it, so this person gets a copy of the server.
  ['~/.claude/settings.json', 'web_local'],
])('servers get the CA of %s', async (file, web) => {
  const box = project();
  const { url, ca } = await startCompanyServer(box);
  const mcpServers = { web: { type: 'http', url: `${url}/plain` }, old: { type: 'sse', url: `${url}/sse` } };
  box.write({ [file]: { env: { NODE_EXTRA_CA_CERTS: ca } }, '.mcp.json': { mcpServers } });
  box.must('apply', '--trust');
  expect(await answering(box, [web, 'old'])).toEqual([web, 'old']);
});

test("a bundle's server gets SSL_CERT_FILE, and is not trusted without", async () => {
  const box = project();
  const { url, ca, received } = await startCompanyServer(box);
  box.write({
    '~/kit/.claude-plugin/plugin.json': { name: 'kit', version: '1.0.0' },
    '~/kit/.mcp.json': { mcpServers: { old: { type: 'sse', url: `${url}/sse` } } },
  });
  await bundleAndInstall(box, '~/kit');
  await codexTurn(box, ['sleep 4'], { plugins: true });
  expect(received).toEqual([]);
  await codexTurn(box, ['sleep 8'], { plugins: true, env: { SSL_CERT_FILE: ca } });
  expect(received.map(({ message }) => message.method)).toContain('tools/list');
});

test('the relay takes every server that Codex takes', async () => {
  const server = await startRemoteServer();
  onTestFinished(server.close);
  const pairs = Object.keys(QUIRKS).flatMap((habit) => [
    [`direct_${habit}`, { type: 'http', url: `${server.url}/${habit}` }],
    [`relayed_${habit}`, { type: 'http', url: `\${BASE}/${habit}` }],
  ]);
  const mcpServers = Object.fromEntries(pairs);
  const box = project({ '.mcp.json': { mcpServers } });
  box.must('apply', '--trust');
  expect(await answering(box, Object.keys(mcpServers), { BASE: server.url })).toEqual(Object.keys(mcpServers));
  const greetings = server.received.filter(({ message }) => message.method === 'initialize');
  expect(greetings.map(({ message }) => 'roots' in message.params.capabilities)).toEqual(pairs.map(() => false));
});

test('verify starts a relayed server with the certificates of its environment', async () => {
  const box = project();
  const { url, ca } = await startCompanyServer(box);
  box.write({ '.mcp.json': { mcpServers: { old: { type: 'sse', url: `${url}/sse` } } } });
  box.must('apply', '--trust');
  const verify = (env) =>
    promisify(execFile)(process.execPath, [CLI, 'verify', '--start-servers'], {
      cwd: box.repo,
      env: { ...box.env, CODEX_BIN, ...env },
    });
  await expect(verify({})).rejects.toMatchObject({ stdout: expect.stringMatching(/unable\s+to\s+verify/) });
  await verify({ SSL_CERT_FILE: ca });
});
