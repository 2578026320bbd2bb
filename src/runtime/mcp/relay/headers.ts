import { isJsonObject, type JsonObject } from '../../../base/json.ts';
import type { RemoteLaunch } from '../../../model/table/servers.ts';
import { runProcess } from '../../process.ts';
import { shellFor } from '../../shells.ts';
import type { ServerContext } from '../server.ts';

const HELPER_TIMEOUT_MS = 10_000;

/** A server's fixed headers, under those that its `headersHelper` prints. The names are in lower case. */
export async function readHeaders(launch: RemoteLaunch, context: ServerContext): Promise<Record<string, string>> {
  const fixed = Object.entries(launch.headers).map(([name, value]) => [name, context.expand(value)] as const);
  const printed = launch.headersHelper
    ? await runHelper(launch.headersHelper, context.expand(launch.url), context)
    : {};
  return Object.fromEntries(
    [...fixed, ...Object.entries(printed)].map(([name, value]) => [
      name.toLowerCase(),
      typeof value === 'string' ? value : JSON.stringify(value),
    ]),
  );
}

async function runHelper(helper: string, url: string, { name, cwd, env }: ServerContext): Promise<JsonObject> {
  const variables = { ...env, CLAUDE_CODE_MCP_SERVER_NAME: name, CLAUDE_CODE_MCP_SERVER_URL: url };
  const shell = shellFor(helper, undefined, variables);
  if (typeof shell === 'string') throw new Error(`its headersHelper cannot run. ${shell}`);
  const { code, stdout, stderr, failure } = await runProcess({ ...shell, cwd, timeoutMs: HELPER_TIMEOUT_MS });
  if (code !== 0) throw new Error(`its headersHelper ${failure ?? `exited ${code}`}. ${stderr.trim()}`);
  try {
    const printed: unknown = JSON.parse(stdout);
    if (isJsonObject(printed)) return printed;
  } catch {
    // The parser's message would quote the token.
  }
  throw new Error('its headersHelper did not print a JSON object.');
}
