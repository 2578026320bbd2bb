// HTTP hooks: the request that Claude would post, and its reply as a result.
import { messageOf } from '../../base/errors.ts';
import type { HookResult } from '../../claude/rules/hooks/answers.ts';
import { matchesWildcard } from '../../claude/rules/wildcards.ts';
import type { RunnableHandler } from '../../model/table/guards.ts';
import type { Environment } from '../open/environment.ts';
import type { Invocation } from '../open/invocation.ts';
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
  try {
    const sent = new Headers({ 'content-type': 'application/json' });
    for (const [name, value] of Object.entries(headers)) sent.set(name, expand(value));
    const signal = AbortSignal.timeout(Math.ceil(timeoutMs));
    const response = await fetch(url, { method: 'POST', headers: sent, body: input, redirect: 'manual', signal });
    const stdout = await response.text();
    if (!response.ok) return failedRun(`answered with status ${response.status}`);
    return stdout.trim() === '' || stdout.trimStart().startsWith('{')
      ? { code: 0, stdout, stderr: '' }
      : failedRun('did not answer with JSON');
  } catch (error) {
    return failedRun(`failed: ${messageOf(error instanceof Error ? (error.cause ?? error) : error)}`);
  }
}

/** Nothing when no scope sets it, which means no limit. */
function mergedList({ all }: Invocation, key: 'allowedHttpHookUrls' | 'httpHookAllowedEnvVars'): string[] | undefined {
  const lists = all.map(({ settings }) => settings?.[key]).filter((list) => list !== undefined);
  return lists.length > 0 ? lists.flat() : undefined;
}
