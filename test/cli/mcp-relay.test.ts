import { expect, onTestFinished, test, vi } from 'vitest';
import { startConfiguredServer } from '../support/mcp-client.mjs';
import { httpServer } from '../support/mcp-servers.mjs';
import { project } from '../support/project.ts';
import { QUIRKS, startRemoteServer } from '../support/remote-mcp.mjs';

const ANSWERED = { result: { content: [{ text: 'ping answered' }] } };
const eventually = (check) => vi.waitFor(check, 20_000);

async function relayed(habit, { definition, files, env = () => ({}) } = {}) {
  const server = await startRemoteServer();
  onTestFinished(server.close);
  const web = { type: 'http', url: `\${BASE}/${habit}`, ...definition };
  const box = project({ '.mcp.json': { mcpServers: { web } }, ...files });
  expect(box.json('apply').status).toBe(0);
  const codex = startConfiguredServer(box, 'web', {
    env: { BASE: server.url, ...env(server) },
    onRequest: () => ({ action: 'accept', content: {} }),
  });
  const call = (params) => codex.request('tools/call', { name: 'ping', arguments: {}, ...params });
  const sent = (method) => server.received.filter(({ message }) => message.method === method);
  return { ...codex, opening: await codex.opened, server, call, sent };
}

test('progress reaches Codex under its own token, and the session is ended at the close', async () => {
  const { call, heard, close, server } = await relayed('progress');
  expect(await call({ _meta: { progressToken: 'mine' } })).toMatchObject(ANSWERED);
  expect(heard).toMatchObject([{ method: 'notifications/progress', params: { progressToken: 'mine', progress: 1 } }]);
  await close();
  expect(server.received.at(-1).method).toBe('DELETE');
});

test.each(['asking', 'modern'])(
  'the question of the server "%s" reaches Codex, and its answer the server',
  async (habit) => {
    const { call, heard, server } = await relayed(habit);
    expect((await call({ name: 'wipe' })).result.content[0].text).toBe('wipe answered');
    expect(heard).toMatchObject([{ method: 'elicitation/create', params: { message: 'Which region?' } }]);
    expect(JSON.stringify(server.received.at(-1).message)).toContain('"action":"accept"');
  },
);

test('an argument that a 2026-07-28 server wants as a header is sent as one', async () => {
  const { request, call, sent } = await relayed('modern');
  await request('tools/list');
  expect(await call({ arguments: { region: 'eu' } })).toMatchObject(ANSWERED);
  expect(sent('tools/call')[0].headers['mcp-param-region']).toBe('eu');
});

test('a call whose stream breaks off fails, and is not made twice', async () => {
  const { call, sent } = await relayed('dropped');
  expect((await call()).error.message).toContain('closed the connection before it answered');
  expect(sent('tools/call')).toHaveLength(1);
});

test('a call that Codex cancels is cancelled at the server', async () => {
  const { send, sent } = await relayed('silent');
  send({ id: 'slow', method: 'tools/call', params: { name: 'ping' } });
  await eventually(() => expect(sent('tools/call')).toHaveLength(1));
  send({ method: 'notifications/cancelled', params: { requestId: 'slow' } });
  await eventually(() => expect(sent('notifications/cancelled')).toHaveLength(1));
});

test.each(['sse', 'http'])(
  'an SSE server of type %s gets its headers, and is found again after a restart',
  async (type) => {
    const { call, server, sent } = await relayed('sse', { definition: { type, headers: { 'X-Key': 'k' } } });
    expect(await call()).toMatchObject(ANSWERED);
    server.restart();
    await eventually(async () => expect(await call()).toMatchObject(ANSWERED));
    expect(sent('initialize').at(-1).url).not.toBe(sent('tools/call')[0].url);
    expect(server.received.filter(({ headers }) => headers['x-key'] !== 'k')).toEqual([]);
  },
);

test('the headers helper runs again when its token is refused', async () => {
  const headersHelper = `[ -e used ] && echo '{"Authorization":"fresh"}' || { touch used; echo '{"Authorization":"old"}'; }`;
  const { call } = await relayed('expiring', { definition: { headersHelper } });
  expect(await call()).toMatchObject(ANSWERED);
});

test.each([
  ['', 'http://'],
  ['127.0.0.1', '/'],
])('with NO_PROXY=%j a request line starts with %s', async (NO_PROXY, start) => {
  const { call, sent } = await relayed('plain', { env: ({ url }) => ({ HTTP_PROXY: url, NO_PROXY }) });
  expect(await call()).toMatchObject(ANSWERED);
  expect(sent('tools/call')[0].url.slice(0, start.length)).toBe(start);
});

test('a server that refuses or is down is named, with the cause', async () => {
  expect((await relayed('expiring')).opening.error.message).toMatch(/^web: .*401/);
  const { call, server } = await relayed('plain');
  server.close();
  expect((await call()).error.message).toMatch(/^web: .*(ECONNRE|closed)/);
});

test.each(Object.keys(QUIRKS))('the answers of the server "%s" are passed on as they are', async (habit) => {
  const { request, call } = await relayed(habit);
  const sentBy = (method) => {
    const answer = structuredClone(httpServer({ id: 1, method, params: { name: 'ping', arguments: {} } }));
    QUIRKS[habit](answer);
    return answer.result;
  };
  expect((await request('tools/list')).result).toEqual(sentBy('tools/list'));
  expect((await call()).result).toEqual(sentBy('tools/call'));
});

test('a redirect is followed within the origin alone', async () => {
  expect(await (await relayed('moved//plain')).call()).toMatchObject(ANSWERED);
  const other = await startRemoteServer();
  onTestFinished(other.close);
  expect((await relayed(`moved/${other.url}/plain`)).opening.error.message).toContain('status 307');
  expect(other.received).toEqual([]);
});
