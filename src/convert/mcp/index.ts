// MCP servers become tables of the config. Codex starts them itself where that means the same, and else the launcher.
import { type Json, objectAt } from '../../base/json.ts';
import { isSwitchedOff, runtimeSettings } from '../../claude/rules/settings/values.ts';
import { type Values, allValues } from '../../model/converted.ts';
import { itemOf } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import { MANAGED_SERVERS } from '../../model/places.ts';
import { ASK_SERVER } from '../../model/protocol.ts';
import { type ScopeSetup, settingValue, type McpServer, valuesOfSetting } from '../../model/setup.ts';
import { type TableServer, spelling } from '../../model/table/parts.ts';
import { leftOut, scopesAlongside, setupsFor, type Context, type Converted } from '../converter.ts';
import { settingsEnvNames } from '../environment.ts';
import { enabledInCodex } from '../plugins.ts';
import { pluginOf } from '../variables.ts';
import {
  claudeName,
  copiesVariable,
  freeName,
  homeKey,
  isSameServer,
  namesAround,
  plainName,
  refuseClashWithHome,
} from './names.ts';
import {
  hasCaInSettings,
  needsRelayedTrust,
  serverVariables,
  launchOf,
  launcherKeys,
  limitKeys,
  mayHoldToken,
  nativeConnection,
  serverNotes,
  serverObstacle,
} from './server.ts';

export function convertServers(context: Context): Values {
  const { setup, target } = context;
  if (target.isEverywhere) refuseClashWithHome(context);
  const convert = converterFor(context);
  const own = setup.servers.map(convert);
  const { unfed, off } = serversAlongside(context);
  // Codex cannot take a token or a CA from Claude's settings, so this person gets a copy of the server that can.
  const copies = unfed.map((server): Converted => {
    const { servers, table } = convert({ ...server, scope: setup.scope });
    return { servers: servers?.map((one) => ({ ...one, item: undefined })), table };
  });
  // The launcher keeps its servers from starting. Codex starts the others, so the runtime must refuse their calls.
  const switches = off.map(({ name, codexName, launch }): Converted => ({
    table: { servers: [{ name, codexName, isOff: true }] },
    events: launch ? [] : ['PreToolUse'],
  }));
  return allValues([...own, ...copies, ...switches]);
}

/** Each call takes a name, which later calls then avoid. */
function converterFor(context: Context): (server: McpServer) => Converted {
  const { setup, target, existing, yieldedElsewhere } = context;
  const setups = setupsFor(context);
  const settingsEnv = settingsEnvNames(setups);
  const isDisabled = disabledIn(setups);
  const { theirs, projects, reserved } = namesAround(context);
  const inProject = new Set([...projects.keys()].map(spelling));
  const taken = new Set([...inProject, ...reserved, ASK_SERVER]);

  return (server) => {
    const reason = isDisabled(server) ? note('mcp-disabled') : enabledInCodex(server.plugin, context);
    if (reason) return leftOut(server, reason);
    const name = plainName(server);
    const handWritten = theirs.get(name);
    if (handWritten && isSameServer(server, handWritten))
      return { items: [itemOf(server, { outcome: 'native', into: ['config'], notes: [note('mcp-already-there')] })] };
    if (handWritten && target.hasOwnConfig) {
      const code = copiesVariable(handWritten) ? 'mcp-own-unexpanded' : 'mcp-own-version';
      const notes = [note(code, `[mcp_servers.${name}] in ${existing.configPath}`)];
      return { items: [itemOf(server, { outcome: 'native', into: ['config'], notes })] };
    }
    // The launcher reads a server from the table, which no dotfiles repository commits.
    const isKeptFromConfig = existing.isConfigInDotfiles === true && mayHoldToken(server);
    const native = isKeptFromConfig ? undefined : nativeConnection(server, settingsEnv, target);
    const obstacle = serverObstacle(server, native !== undefined, target);
    if (obstacle) return leftOut(server, obstacle);

    // The launcher gives way to the project's server, and the project's URL takes the place of the user's.
    const rival = target.isEverywhere && !reserved.has(spelling(name)) ? projects.get(name) : undefined;
    const isReplaced = rival !== undefined && (!native || 'url' in rival);
    const isNativeInHome = native !== undefined && !target.isShared;
    // What stands beside a URL would pass to a project's server of that name, unless it has a name of its own.
    const staysApart = isNativeInHome && (Object.keys(native).length > 1 || yieldedElsewhere.includes(server.id));
    const isRenamed = staysApart || (taken.has(spelling(name)) && !isReplaced);
    const given = isRenamed ? freeName(`${name}${isNativeInHome ? '@' : '-'}${server.scope}`, taken) : name;
    const codexName = native || target.isShared ? given : homeKey(given);
    taken.add(spelling(codexName));
    reserved.add(spelling(codexName));

    const row = { name: claudeName(server), codexName, launch: native ? undefined : launchOf(server) };
    const keys = { ...(native ?? launcherKeys(codexName, target, server)), ...limitKeys(server, setups) };
    const notes = [
      isRenamed && note('mcp-renamed'),
      isLeftUnapproved(server, setup) && note('mcp-unapproved'),
      native && hasCaInSettings(server, settingsEnv) && note('mcp-own-certificates'),
      ...serverNotes(server, row, target),
    ];
    const becomes = given === server.name ? undefined : given;
    return {
      items: [itemOf(server, { outcome: native ? 'native' : 'wrapped', into: ['config'], becomes, notes })],
      // A token may stand in any part of a definition.
      servers: [{ name: codexName, keys, item: server.id, isPrivate: isNativeInHome }],
      table: { servers: [row] },
      yielded: isRenamed && isNativeInHome && inProject.has(spelling(name)) ? [server.id] : [],
    };
  };
}

/** How one person's view of a project changes the servers of the other scopes. */
function serversAlongside(context: Context): { unfed: McpServer[]; off: TableServer[] } {
  const setups = setupsFor(context);
  const isDisabled = disabledIn(setups);
  const settingsEnv = settingsEnvNames(setups);
  const switches = setups.map(({ scope, settings }) => ({ scope, settings: runtimeSettings(settings) }));
  const stronger = new Map<string, string | null>(context.setup.servers.map((server) => [claudeName(server), null]));
  const needsSettings = (server: McpServer): boolean =>
    serverVariables(server).some((name) => settingsEnv.has(name)) || needsRelayedTrust(server, settingsEnv);
  const unfed: McpServer[] = [];
  const off: TableServer[] = [];
  for (const { setup, table, isShared } of scopesAlongside(context).reverse()) {
    for (const server of setup.servers) {
      const row = table.servers?.findLast(({ name }) => name === claudeName(server));
      // Under one spelling the project's server has replaced the user's.
      if (!row || stronger.get(row.name) === spelling(row.codexName)) continue;
      const plugin = pluginOf(server, setup);
      if (isDisabled(server) || (plugin?.key !== undefined && isSwitchedOff(plugin, switches))) off.push(row);
      else if (stronger.has(row.name)) {
        // A user's hidden server that may sign in stays on: refusing it would put a hook on every project's tool calls.
        if (row.launch || isShared) off.push(row);
      } else if (!row.launch && needsSettings(server)) unfed.push(server);
      stronger.set(row.name, spelling(row.codexName));
    }
  }
  return { unfed, off };
}

/** Tests whether a list in one of these scopes switches a server off. */
function disabledIn(setups: ScopeSetup[]): (server: McpServer) => boolean {
  const denied = listedUnder(setups, 'deniedMcpServers').map((named) => objectAt(named).serverName);
  const anywhere = new Set([...listedUnder(setups, 'disabledMcpServers'), ...denied]);
  const inMcpJson = new Set(listedUnder(setups, 'disabledMcpjsonServers'));
  const settings = setups.flatMap((setup) => setup.settings);
  const isManagedOnly = settings.some(({ key, isManaged }) => isManaged && key[0] === MANAGED_SERVERS);
  return (server) =>
    (isManagedOnly && !server.isManaged) ||
    anywhere.has(claudeName(server)) ||
    (isFromMcpJson(server) && inMcpJson.has(server.name));
}

/** The scope approves some servers of `.mcp.json` by name, and not this one. */
function isLeftUnapproved(server: McpServer, setup: ScopeSetup): boolean {
  const approved = listedUnder([setup], 'enabledMcpjsonServers');
  const approvesAll = settingValue(setup, 'enableAllProjectMcpServers') === true;
  return isFromMcpJson(server) && !approvesAll && approved.length > 0 && !approved.includes(server.name);
}

function listedUnder(setups: ScopeSetup[], key: string): Json[] {
  return valuesOfSetting(setups, key).filter(Array.isArray).flat();
}

function isFromMcpJson({ plugin, source }: McpServer): boolean {
  return plugin === undefined && /(^|\/)\.mcp\.json$/.test(source.path);
}
