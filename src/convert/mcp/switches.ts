import { isJsonObject, type Json } from '../../base/json.ts';
import { isSwitchedOff, runtimeSettings } from '../../claude/rules/settings/values.ts';
import { MANAGED_SERVERS } from '../../model/managed.ts';
import { settingValue, type McpServer, type ScopeSetup } from '../../model/setup.ts';
import { claudeName } from './names.ts';

function listed(setups: ScopeSetup[], key: string): Json[] {
  const settings = setups.flatMap((setup) => setup.settings.filter((setting) => setting.key[0] === key));
  return settings.flatMap(({ value }) => (Array.isArray(value) ? value : []));
}

function isFromMcpJson({ plugin, source }: McpServer): boolean {
  return plugin === undefined && /(^|\/)\.mcp\.json$/.test(source.path);
}

/** Tests whether a list in one of these scopes switches a server off. */
export function disabledIn(setups: ScopeSetup[]): (server: McpServer) => boolean {
  const denied = listed(setups, 'deniedMcpServers').map((named) => (isJsonObject(named) ? named.serverName : null));
  const anywhere = new Set([...listed(setups, 'disabledMcpServers'), ...denied]);
  const inMcpJson = new Set(listed(setups, 'disabledMcpjsonServers'));
  const isManagedOnly = setups.some((setup) =>
    setup.settings.some(({ key, isManaged }) => isManaged && key[0] === MANAGED_SERVERS),
  );
  return (server) =>
    (isManagedOnly && !server.isManaged) ||
    anywhere.has(claudeName(server)) ||
    (isFromMcpJson(server) && inMcpJson.has(server.name));
}

/** Whether the strongest `enabledPlugins` entry switches off the plugin that brings a server of `owner`. */
export function isPluginOff({ plugin }: McpServer, owner: ScopeSetup, setups: ScopeSetup[]): boolean {
  const found = owner.plugins.find(({ name }) => name === plugin);
  if (found?.key === undefined) return false;
  return isSwitchedOff(
    found,
    setups.map(({ scope, settings }) => ({ scope, settings: runtimeSettings(settings) })),
  );
}

/** The scope approves some servers of `.mcp.json` by name, and not this one. */
export function isLeftUnapproved(server: McpServer, setup: ScopeSetup): boolean {
  const approved = listed([setup], 'enabledMcpjsonServers');
  const approvesAll = settingValue(setup, 'enableAllProjectMcpServers') === true;
  return isFromMcpJson(server) && !approvesAll && approved.length > 0 && !approved.includes(server.name);
}
