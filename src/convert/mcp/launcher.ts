import { unique } from '../../base/collections.ts';
import type { McpServer } from '../../model/setup.ts';
import type { Launch } from '../../model/table/parts.ts';
import type { Context } from '../converter.ts';
import { headersHelperOf, type ServerKeys } from './connection.ts';
/** The keys that start the launcher for a server, and hand it these variables. */
export function launcherKeys(codexName: string, variables: string[], { target }: Context): ServerKeys {
  return { command: 'node', args: target.launcherArguments(codexName), env_vars: unique([...variables, 'CODEX_HOME']) };
}

export function launchOf(server: McpServer): Launch {
  return { ...server.transport, plugin: server.plugin, headersHelper: headersHelperOf(server) };
}
