// HTTP hooks: the request that Claude would post, and its reply as a result.
import { messageOf } from '../../base/errors.ts';
import type { HookResult } from '../../claude/rules/hooks/answers.ts';
import { matchesWildcard } from '../../claude/rules/wildcards.ts';
import type { RunnableHandler } from '../../model/table/guards.ts';
import type { Environment } from '../open/environment.ts';
import type { Invocation } from '../open/invocation.ts';
import { afterDeadline } from '../system/deadline.ts';
import { bodyText, httpClient, isLoopback } from '../system/network.ts';
import { failedRun } from '../system/process.ts';

/** Posts the input and takes the reply as the hook's stdout. */
export async function postHook(
  invocation: Invocation,
  { url, headers = {}, allowedEnvVars = [] }: Extract<RunnableHandler, { type: 'http' }>,
  { input, env, timeoutMs }: { input: string; env: Environment; timeoutMs: number },
): Promise<HookResult> {
  if (mergedList(invocation, 'allowedHttpHookUrls')?.some((pattern) => matchesWildcard(pattern, url)) === false)
    return failedRun('is not in allowedHttpHookUrls');
  const permitted = mergedList(invocation, 'httpHookAllowedEnvVars') ?? allowedEnvVars;
  const valueOf = (name: string): string =>
    allowedEnvVars.includes(name) && permitted.includes(name) ? (env[name] ?? '') : '';
  const expand = (text: string): string =>
    text
      .replace(/\$(?:\{(\w+)\}|([A-Za-z_]\w*))/g, (_, braced?: string, bare?: string) => valueOf(braced ?? bare ?? ''))
      .replace(/[\r\n\0]/g, '');
  const deadline = new AbortController();
  const { signal } = deadline;
  const callOff = afterDeadline(timeoutMs, () => deadline.abort(new Error('The operation was aborted due to timeout')));
  try {
    const own = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), expand(value)] as const);
    const sent = { 'content-type': 'application/json', ...Object.fromEntries(own) };
    const target = new URL(url);
    // Claude keeps a hook on this machine from the proxy, though not a server.
    const send = httpClient(isLoopback(target) ? { ...env, no_proxy: '*' } : env, invocation.projectDir);
    const response = await send(target, { method: 'POST', headers: sent, body: input, signal });
    const stdout = await bodyText(response);
    if (!response.isOk) return failedRun(`answered with status ${response.status}`);
    return stdout.trim() === '' || stdout.trimStart().startsWith('{')
      ? { code: 0, stdout, stderr: '' }
      : failedRun('did not answer with JSON');
  } catch (error) {
    return failedRun(`failed: ${messageOf(signal.aborted ? signal.reason : error)}`);
  } finally {
    callOff();
  }
}

/** Nothing when no scope sets it, which means no limit. */
function mergedList({ all }: Invocation, key: 'allowedHttpHookUrls' | 'httpHookAllowedEnvVars'): string[] | undefined {
  const lists = all.map(({ settings }) => settings?.[key]).filter((list) => list !== undefined);
  return lists.length > 0 ? lists.flat() : undefined;
}
