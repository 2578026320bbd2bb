import { unique } from '../../base/collections.ts';
import type { Json } from '../../base/json.ts';
import { settingValue, type McpServer, type ScopeSetup } from '../../model/setup.ts';
import type { ServerKeys } from './connection.ts';
import { plainName } from './names.ts';

/** About 28 hours. Codex would give up after five minutes. */
const CLAUDE_TOOL_TIMEOUT_SEC = 100_000;

/** The deny and ask rules that Codex's own keys can say. The runtime holds the rest, such as `mcp__db__drop_*`. */
export function toolFilters(server: McpServer, setups: ScopeSetup[]): ServerKeys {
  const prefix = `mcp__${plainName(server)}`;
  const rulesOn = (wanted: 'ask' | 'deny'): { whole: string[]; single: string[] } => {
    const rules = setups.flatMap(({ permissions }) => permissions.filter(({ list }) => list === wanted));
    const texts = unique(rules.map(({ rule }) => rule)).sort();
    return {
      whole: texts.filter((rule) => [prefix, `${prefix}__*`, 'mcp__*'].includes(rule)),
      single: texts.filter((rule) => rule.startsWith(`${prefix}__`) && /^[\w-]+$/.test(rule)),
    };
  };
  const toolOf = (rule: string): string => rule.slice(prefix.length + 2);
  const [deny, ask] = [rulesOn('deny'), rulesOn('ask')];
  if (deny.whole.length > 0) return { enabled: false };
  const asked = ask.single.map((rule) => [toolOf(rule), { approval_mode: 'prompt' }]);
  return {
    ...(deny.single.length > 0 && { disabled_tools: deny.single.map(toolOf) }),
    ...(ask.whole.length > 0 && { default_tools_approval_mode: 'prompt' }),
    ...(asked.length > 0 && { tools: Object.fromEntries(asked) }),
  };
}

export function timeouts(server: McpServer, setups: ScopeSetup[]): ServerKeys {
  const fromEnv = (name: string): Json | undefined =>
    setups.map((setup) => settingValue(setup, 'env', name)).findLast((value) => value !== undefined);
  const startup = seconds(fromEnv('MCP_TIMEOUT'));
  // Claude ignores a server's own timeout below one second.
  const own = Number(server.rest.timeout) >= 1000 ? seconds(server.rest.timeout) : undefined;
  const tool = own ?? seconds(fromEnv('MCP_TOOL_TIMEOUT')) ?? CLAUDE_TOOL_TIMEOUT_SEC;
  return { ...(startup && { startup_timeout_sec: startup }), tool_timeout_sec: tool };
}

function seconds(milliseconds: Json | undefined): number | undefined {
  const value = typeof milliseconds === 'string' || typeof milliseconds === 'number' ? Number(milliseconds) : 0;
  return value > 0 ? Math.ceil(Math.min(value, 2 ** 31) / 1000) : undefined;
}
