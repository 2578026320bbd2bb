// Which servers are switched off, and how one person's view of a project changes those of the other scopes.
import { isJsonObject, type Json } from '../../base/json.ts';
import { isSwitchedOff, runtimeSettings } from '../../claude/rules/settings/values.ts';
import { variablesIn } from '../../claude/rules/variables.ts';
import { MANAGED_SERVERS } from '../../model/places.ts';
import { settingValue, type McpServer, type ScopeSetup } from '../../model/setup.ts';
import { spelling, type TableServer } from '../../model/table/parts.ts';
import { setupsFor, type Context, alongside } from '../converter.ts';
import { settingsEnvNames } from '../environment.ts';
import { serverTexts } from './server.ts';
import { claudeName } from './names.ts';

/** A converted server of project or user scope. */
interface Shared {
  server: McpServer;
  row: TableServer;
  /** It is the project's, not the person's. */
  isTeams: boolean;
  /** `hidden`: a stronger scope has its name. `unfed`: it needs a variable from settings that Codex does not see. */
  state: 'on' | 'disabled' | 'hidden' | 'unfed';
}

function listedUnder(setups: ScopeSetup[], key: string): Json[] {
  const settings = setups.flatMap((setup) => setup.settings.filter((setting) => setting.key[0] === key));
  return settings.flatMap(({ value }) => (Array.isArray(value) ? value : []));
}

function isFromMcpJson({ plugin, source }: McpServer): boolean {
  return plugin === undefined && /(^|\/)\.mcp\.json$/.test(source.path);
}

/** Tests whether a list in one of these scopes switches a server off. */
export function disabledIn(setups: ScopeSetup[]): (server: McpServer) => boolean {
  const denied = listedUnder(setups, 'deniedMcpServers').map((named) =>
    isJsonObject(named) ? named.serverName : null,
  );
  const anywhere = new Set([...listedUnder(setups, 'disabledMcpServers'), ...denied]);
  const inMcpJson = new Set(listedUnder(setups, 'disabledMcpjsonServers'));
  const isManagedOnly = setups.some((setup) =>
    setup.settings.some(({ key, isManaged }) => isManaged && key[0] === MANAGED_SERVERS),
  );
  return (server) =>
    (isManagedOnly && !server.isManaged) ||
    anywhere.has(claudeName(server)) ||
    (isFromMcpJson(server) && inMcpJson.has(server.name));
}

/** Whether the strongest `enabledPlugins` entry switches off the plugin that brings a server of `owner`. */
function isPluginOff({ plugin }: McpServer, owner: ScopeSetup, setups: ScopeSetup[]): boolean {
  const found = owner.plugins.find(({ name }) => name === plugin);
  if (found?.key === undefined) return false;
  return isSwitchedOff(
    found,
    setups.map(({ scope, settings }) => ({ scope, settings: runtimeSettings(settings) })),
  );
}

/** The scope approves some servers of `.mcp.json` by name, and not this one. */
export function isLeftUnapproved(server: McpServer, setup: ScopeSetup): boolean {
  const approved = listedUnder([setup], 'enabledMcpjsonServers');
  const approvesAll = settingValue(setup, 'enableAllProjectMcpServers') === true;
  return isFromMcpJson(server) && !approvesAll && approved.length > 0 && !approved.includes(server.name);
}

export function sharedServers(context: Context): Shared[] {
  const { project, user } = alongside(context);
  const setups = setupsFor(context);
  const isDisabled = disabledIn(setups);
  const settingsEnv = settingsEnvNames(setups);
  const stronger = new Map<string, string | undefined>(
    context.setup.servers.map((server) => [claudeName(server), undefined]),
  );
  const shared: Shared[] = [];
  for (const { setup, table, isShared } of [project, user].filter((scope) => scope !== undefined)) {
    const rows = new Map(table.servers?.map((row) => [row.name, row]));
    for (const server of setup.servers) {
      const row = rows.get(claudeName(server));
      // Under one spelling the project's server has replaced the user's.
      if (!row || stronger.get(row.name) === spelling(row.codexName)) continue;
      const isUnfed =
        !row.launch && serverTexts(server).some((text) => variablesIn(text).some((name) => settingsEnv.has(name)));
      let state: Shared['state'] = isUnfed ? 'unfed' : 'on';
      if (stronger.has(row.name)) state = 'hidden';
      if (isDisabled(server) || isPluginOff(server, setup, setups)) state = 'disabled';
      shared.push({ server, row, state, isTeams: isShared });
      stronger.set(row.name, spelling(row.codexName));
    }
  }
  return shared;
}

/**
 * The launcher keeps its servers from starting. Codex starts the others, so the runtime must refuse their calls.
 * A user's hidden server that may sign in stays on: refusing it would put a hook on every project's tool calls.
 */
export function serversSwitchedOff(shared: Shared[]): Shared[] {
  return shared.filter(
    ({ state, row, isTeams }) => state === 'disabled' || (state === 'hidden' && (row.launch || isTeams)),
  );
}
