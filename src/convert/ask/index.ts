import type { CodexServer } from '../../model/converted.ts';
import { ASK_SERVER } from '../../model/protocol.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import type { TableParts } from '../../model/table/table.ts';
import type { Context } from '../converter.ts';
import { launcherKeys } from '../mcp/launcher.ts';
import { mayAsk } from './hooks.ts';

/** Whether a scope's table holds a rule or a hook that can ask. */
export function needsAskRelay({ hooks }: ScopeSetup, table: TableParts): boolean {
  const running = new Set(table.hooks?.map(({ id }) => id));
  const hasAskRule = table.permissions?.some(({ list }) => list === 'ask') ?? false;
  return hasAskRule || hooks.some((hook) => running.has(hook.id) && mayAsk(hook));
}

export function askRelayServer(context: Context): CodexServer {
  return { name: ASK_SERVER, keys: launcherKeys(ASK_SERVER, [], context) };
}
