import type { FetchLike } from '@modelcontextprotocol/client';
import { EnvHttpProxyAgent, fetch, type RequestInit } from 'undici';
import type { Environment } from '../../process.ts';

/** Resolves to the headers for a server. Each call runs its `headersHelper` anew. */
export type HeaderSource = () => Promise<Record<string, string>>;

/** A `fetch` that goes through the proxy that `env` names, waits as long as the server takes, and adds the headers. */
export async function serverFetch(env: Environment, readHeaders: HeaderSource, canRenew: boolean): Promise<FetchLike> {
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY,
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY,
    noProxy: env.no_proxy ?? env.NO_PROXY,
    // Proxies commonly tunnel only to port 443.
    proxyTunnel: false,
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  let own = await readHeaders();
  const send: FetchLike = (url, init) => {
    const headers = { ...own, ...Object.fromEntries(new Headers(init?.headers)) };
    // Node's types for `fetch` come from an older undici.
    return fetch(url, { ...(init as RequestInit), headers, dispatcher }) as unknown as Promise<Response>;
  };
  return async (url, init) => {
    const response = await send(url, init);
    if (!canRenew || ![401, 403].includes(response.status)) return response;
    // The helper's token may have expired.
    await response.body?.cancel();
    own = await readHeaders();
    return send(url, init);
  };
}
