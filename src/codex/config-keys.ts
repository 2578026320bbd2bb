// The keys that a scope wants in `config.toml`, each with its reason.
import type { CodexServer, ConfigKey } from '../model/converted.ts';
import type { OutputPath } from '../model/layout.ts';
import type { KeyOutput } from '../model/output.ts';
import { ASK_SERVER } from '../model/protocol.ts';

const RELAY_REASON =
  "Puts a guard's question to the person, which a Codex hook cannot. The model gets no tool from it.";
const REPEATED_REASON = "Repeats a project's server, which is off here or needs a personal setting.";
const LAUNCHER_REASON = "Finds and starts cc2codex's launcher, from whichever folder Codex runs in.";

/** The keys of a server that Claude's definition does not have. */
const SERVER_REASONS: Record<string, string> = {
  env_vars: 'Claude Code gives a server the whole environment, and Codex little but these.',
  startup_timeout_sec: "Claude Code's `MCP_TIMEOUT`.",
  tool_timeout_sec: 'As long as Claude Code waits. Codex would give up after five minutes.',
  enabled: 'Claude Code does not use this server here.',
  disabled_tools: 'Deny rules name these tools.',
  default_tools_approval_mode: 'An ask rule covers this server.',
  tools: 'An ask rule names this tool.',
};

export function keyOutputs(config: ConfigKey[], servers: CodexServer[], path: OutputPath): KeyOutput[] {
  return [...config, ...servers.map(serverKey)].map((key) => ({
    type: 'key',
    path,
    reason: `From ${key.item} of the Claude setup.`,
    ...key,
  }));
}

function serverKey({ name, keys, item, isPrivate }: CodexServer): ConfigKey & Pick<KeyOutput, 'reasonsBelow'> {
  const isLaunched = JSON.stringify(keys.args ?? []).includes('mcp-launcher.mjs');
  const reasons = Object.entries({ ...SERVER_REASONS, ...(isLaunched && { args: LAUNCHER_REASON }) });
  const reasonsBelow = Object.fromEntries(reasons.filter(([field]) => field in keys));
  const origin = item === undefined ? { reason: name === ASK_SERVER ? RELAY_REASON : REPEATED_REASON } : { item };
  return { key: ['mcp_servers', name], value: keys, isPrivate, reasonsBelow, ...origin };
}
