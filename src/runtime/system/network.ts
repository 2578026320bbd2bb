// HTTP for hooks and for the MCP relay, with Claude Code's certificates and proxy. `fetch` refuses some ports, and takes
// neither certificates nor a proxy from settings.
import type { ClientRequest, IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { attempt, messageOf } from '../../base/errors.ts';
import type { Environment } from '../open/environment.ts';
import { trustOf, type Trust } from './certificates.ts';

export interface HttpRequest {
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

export interface HttpResponse {
  status: number;
  isOk: boolean;
  headers: IncomingHttpHeaders;
  body: Readable;
}

/** It follows no redirect, and waits until the signal fires. */
export type HttpClient = (url: URL, request: HttpRequest) => Promise<HttpResponse>;

/** `env` includes the settings' variables, and the paths in it start from `cwd`. */
export function httpClient(env: Environment, cwd: string): HttpClient {
  let loading: Promise<Trust> | undefined;

  /** The connection to `url`, made over `tunnel` if there is one. */
  const connect = async (url: URL, signal: AbortSignal | undefined, tunnel?: Socket): Promise<Socket> => {
    const [net, { EventEmitter }] = await Promise.all([import('node:net'), import('node:events')]);
    const address = { host: hostOf(url), port: portOf(url) };
    const opened = async (socket: Socket, event: string): Promise<Socket> => {
      // The request that takes the socket over reports its later errors.
      socket.on('error', () => {});
      await EventEmitter.once(socket, event, { signal }).catch((error: unknown) => {
        socket.destroy();
        // With several addresses for a name, each has its own error.
        throw error instanceof AggregateError ? error.errors[0] : error;
      });
      return socket.setNoDelay();
    };
    if (url.protocol === 'http:') return opened(net.connect(address), 'connect');
    if (url.protocol !== 'https:') throw new Error(`${url.protocol}// is not supported`);
    const [tls, { options, problems }] = await Promise.all([import('node:tls'), (loading ??= trustOf(env, cwd))]);
    const servername = net.isIP(address.host) ? undefined : address.host;
    return opened(tls.connect({ ...options, ...address, servername, socket: tunnel }), 'secureConnect').catch(
      (error: unknown) => Promise.reject(new Error([messageOf(error), ...problems].join('. '))),
    );
  };

  return async (url, { method, headers, body, signal }) => {
    const [http, proxy] = await Promise.all([import('node:http'), proxyFor(url, env)]);
    const start = (socket: Socket, verb: string, path: string, all: HttpRequest['headers']): ClientRequest =>
      http.request({ createConnection: () => socket, method: verb, path, headers: all, signal });
    const path = url.pathname + url.search;
    const own = { host: url.host, 'user-agent': 'cc2codex', ...basicAuthorization('authorization', url), ...headers };
    if (!proxy) return responseTo(start(await connect(url, signal), method, path, own).end(body));

    const toProxy = await connect(proxy, signal);
    const signIn = basicAuthorization('proxy-authorization', proxy);
    // Proxies commonly tunnel only to port 443.
    if (url.protocol === 'http:')
      return responseTo(start(toProxy, method, url.origin + path, { ...own, ...signIn }).end(body));
    const host = `${url.hostname}:${portOf(url)}`;
    const { statusCode } = await answerTo(start(toProxy, 'CONNECT', host, { host, ...signIn }).end(), 'connect');
    if (statusCode === 200) return responseTo(start(await connect(url, signal, toProxy), method, path, own).end(body));
    toProxy.destroy();
    throw new Error(`the proxy ${proxy.host} answered with status ${statusCode}`);
  };
}

export async function bodyText({ body }: HttpResponse): Promise<string> {
  const { text } = await import('node:stream/consumers');
  return text(body);
}

export function isLoopback(url: URL): boolean {
  return /^((.+\.)?localhost|127\.[\d.]+|::1)$/.test(hostOf(url));
}

function answerTo(request: ClientRequest, event: 'connect' | 'response'): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => request.on(event, resolve).on('error', reject));
}

async function responseTo(request: ClientRequest): Promise<HttpResponse> {
  const response = await answerTo(request, 'response');
  const { statusCode: status = 0, headers } = response;
  const head = { status, isOk: status >= 200 && status < 300, headers };
  // Some servers compress unasked.
  if (headers['content-encoding'] !== 'gzip') return { ...head, body: response };
  const [{ pipeline }, { createGunzip }] = await Promise.all([import('node:stream'), import('node:zlib')]);
  return { ...head, body: pipeline(response, createGunzip(), () => {}) };
}

/** Claude has one proxy for both schemes. */
async function proxyFor(url: URL, env: Environment): Promise<URL | undefined> {
  const forAll = [env.all_proxy, env.ALL_PROXY].filter((value) => !value?.startsWith('socks'));
  const named = [env.https_proxy, env.HTTPS_PROXY, env.http_proxy, env.HTTP_PROXY, ...forAll].find(Boolean);
  if (!named || (await isExempt(url, env.no_proxy || env.NO_PROXY || ''))) return undefined;
  const proxy = named.includes('://') ? named : `http://${named}`;
  // The message must not quote it, since it may hold a password.
  if (!URL.canParse(proxy)) throw new Error('the address of the proxy is no URL');
  return new URL(proxy);
}

/** `NO_PROXY` lists domains, which may have a port, and addresses, which may be ranges. */
async function isExempt(url: URL, list: string): Promise<boolean> {
  const { BlockList, isIPv6 } = await import('node:net');
  const host = hostOf(url);
  const family = isIPv6(host) ? 'ipv6' : 'ipv4';
  const names = [host, url.hostname, `${url.hostname}:${portOf(url)}`];
  const covers = (entry: string): boolean | undefined => {
    const [start = '', bits] = entry.split('/');
    const domain = entry.replace(/^\*?\./, '');
    if (bits === undefined) return entry === '*' || names.some((name) => `.${name}`.endsWith(`.${domain}`));
    return attempt(() => {
      const range = new BlockList();
      range.addSubnet(start, Number(bits), family);
      return range.check(host, family);
    });
  };
  return (list.toLowerCase().match(/[^\s,]+/g) ?? []).some(covers);
}

function basicAuthorization(header: string, { username, password }: URL): Record<string, string> {
  const pair = `${username}:${password}`;
  const decoded = Buffer.from(attempt(() => decodeURIComponent(pair)) ?? pair);
  return username || password ? { [header]: `Basic ${decoded.toString('base64')}` } : {};
}

/** An IPv6 address comes without its brackets. */
function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === 'https:' ? 443 : 80));
}
