import { posix } from 'node:path';
import { unique } from '../../model/collections.ts';
import type { JsonObject } from '../../model/json.ts';
import type { McpServer } from '../../model/setup.ts';
import type { Launch } from '../../model/table/servers.ts';
import type { Context } from '../converter.ts';
import { forwardedVariables, headersHelperOf, type ServerKeys } from './connection.ts';

/** `$0` is the project's path from the git root. A linked worktree uses its own copy, as it does of the config. */
const FROM_PROJECT =
  'd=$(pwd -P); until [ -e "$d/.git" ] || [ -z "$d" ]; do d=${d%/*}; done; r=${d:+$d/$0}; exec node "${r:-.}/.codex/cc2codex/mcp-launcher.mjs" "$@"';
const FROM_HOME = 'exec node "${CODEX_HOME:-$HOME/.codex}/cc2codex/mcp-launcher.mjs" "$@"';

/** The launcher gets the scope, the server's key, and for a local server the folder of its project's output. */
export function launcherConnection(server: McpServer, codexName: string, context: Context): ServerKeys {
  const { fromGitRoot, layout } = context;
  const args = {
    project: [FROM_PROJECT, fromGitRoot, 'project', codexName],
    user: [FROM_HOME, '-', 'user', codexName],
    local: [FROM_HOME, '-', 'local', codexName, posix.basename(layout.own)],
  }[server.scope];
  return { command: 'sh', args: ['-c', ...args], env_vars: unique([...forwardedVariables(server), 'CODEX_HOME']) };
}

/** For a table of the home's config that is some project's local server: the folder of that project's output. */
export function localFolderOf({ args }: JsonObject): string | undefined {
  const [, script, , scope, , folder] = Array.isArray(args) ? args : [];
  return script === FROM_HOME && scope === 'local' && typeof folder === 'string' ? folder : undefined;
}

export function launchOf(server: McpServer): Launch {
  return { ...server.transport, plugin: server.plugin, headersHelper: headersHelperOf(server) };
}
