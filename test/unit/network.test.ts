// The client behind HTTP hooks and the MCP relay.
import { dirname } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { bodyText, httpClient } from '../../src/runtime/system/network.ts';
import { startCompanyServer, startProxy } from '../support/company.ts';
import { project } from '../support/project.ts';
import { startRemoteServer } from '../support/remote-mcp.mjs';

const UNTRUSTED = /unable to verify/;

/** The body, or the message of the failure. `started` is Codex's environment, and `settings` lies over it. */
async function post(url, { started = {}, settings = {}, cwd = '/' } = {}) {
  for (const [name, value] of Object.entries(started)) vi.stubEnv(name, value as string);
  const request = { method: 'POST', headers: {}, body: '{}' };
  return httpClient({ ...started, ...settings }, cwd)(new URL(`${url}/guard`), request)
    .then(bodyText, ({ message }) => message)
    .finally(() => vi.unstubAllEnvs());
}

test('certificates come from where Claude takes them', async () => {
  const box = project();
  const { url, ca, other } = await startCompanyServer(box);
  const damaged = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';
  const saved = `\uFEFF${damaged}${box.text('~/certificates/company.pem')}`.replaceAll('\n', '\r\n');
  box.write({ 'our ca.pem': saved });
  for (const given of [
    { settings: { NODE_EXTRA_CA_CERTS: ca } },
    { settings: { NODE_EXTRA_CA_CERTS: 'our ca.pem' }, cwd: box.repo },
    { started: { SSL_CERT_FILE: ca }, settings: { NODE_EXTRA_CA_CERTS: '/missing' } },
    { started: { SSL_CERT_FILE: other, SSL_CERT_DIR: `/missing:${dirname(ca)}` } },
    { settings: { NODE_TLS_REJECT_UNAUTHORIZED: '0' } },
  ])
    expect(await post(url, given), JSON.stringify(given)).toBe('{}');
  for (const given of [
    {},
    { settings: { SSL_CERT_FILE: ca, SSL_CERT_DIR: dirname(ca) } },
    { started: { NODE_EXTRA_CA_CERTS: ca }, settings: { NODE_EXTRA_CA_CERTS: other } },
    { started: { SSL_CERT_FILE: ca }, settings: { CLAUDE_CODE_CERT_STORE: 'bundled' } },
  ])
    expect(await post(url, given), JSON.stringify(given)).toMatch(UNTRUSTED);
});

test('a file that is missing or garbled is named', async () => {
  const box = project({ 'bad.pem': '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n' });
  const { url } = await startCompanyServer(box);
  const given = { started: { SSL_CERT_FILE: 'gone.pem' }, settings: { NODE_EXTRA_CA_CERTS: 'bad.pem' }, cwd: box.repo };
  const message = await post(url, given);
  expect(message).toContain('SSL_CERT_FILE names gone.pem, which cannot be read');
  expect(message).toContain('NODE_EXTRA_CA_CERTS names bad.pem, which holds no PEM certificate.');
});

test('a port that fetch refuses is reached', async () => {
  const server = await startRemoteServer({ port: 6566 });
  onTestFinished(server.close);
  await expect(fetch(server.url)).rejects.toMatchObject({ cause: { message: 'bad port' } });
  expect(await post(server.url)).toBe('{}');
});

test('a proxy gets a tunnel and its sign-in, and the name in the certificate still counts', async () => {
  const server = await startCompanyServer(project());
  const { host, tunnels } = await startProxy(server);
  const settings = { NODE_EXTRA_CA_CERTS: server.ca, HTTPS_PROXY: `http://me:p%40ss@${host}` };
  expect(await post('https://inside.test', { settings })).toBe('{}');
  expect(tunnels).toEqual([['inside.test:443', `Basic ${btoa('me:p@ss')}`]]);
  expect(server.received[0].headers).not.toHaveProperty('proxy-authorization');
  expect(await post('https://another.test', { settings })).toMatch(/does not match certificate's altnames/);
});

test('which variable names the proxy, and what is exempt', async () => {
  const server = await startCompanyServer(project());
  const { host, tunnels } = await startProxy(server);
  const isProxied = async (variables) => {
    expect(await post(server.url, { settings: { NODE_EXTRA_CA_CERTS: server.ca, ...variables } })).toBe('{}');
    return tunnels.splice(0).length > 0;
  };
  for (const name of ['https_proxy', 'HTTP_PROXY', 'ALL_PROXY']) expect(await isProxied({ [name]: host })).toBe(true);
  expect(await isProxied({ ALL_PROXY: `socks5://${host}` })).toBe(false);
  for (const NO_PROXY of ['*', 'a.test, 127.0.0.1', '127.0.0.0/8', new URL(server.url).host])
    expect(await isProxied({ HTTPS_PROXY: host, NO_PROXY }), NO_PROXY).toBe(false);
  for (const NO_PROXY of ['27.0.0.1', '10.0.0.0/8,::1/128', '127.0.0.1:1'])
    expect(await isProxied({ HTTPS_PROXY: host, NO_PROXY }), NO_PROXY).toBe(true);
});
