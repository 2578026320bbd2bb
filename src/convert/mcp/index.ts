// MCP servers become tables of the config. Codex starts them itself where that means the same, and else the launcher.
import { itemOf, type Item, type Result } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import { ASK_SERVER } from '../../model/protocol.ts';
import type { McpServer } from '../../model/setup.ts';
import { spelling } from '../../model/table/parts.ts';
import { setupsFor, type Context, type Converted } from '../converter.ts';
import { settingsEnvNames } from '../environment.ts';
import { enabledInCodex } from '../plugins.ts';
import { freeName, homeKey, isSameServer, namesAround, plainName, refuseClashWithHome } from './names.ts';
import { mayHoldToken, nativeConnection, define, serverNotes, serverObstacle, type Definition } from './server.ts';
import { sharedServers, serversSwitchedOff, disabledIn, isLeftUnapproved } from './switches.ts';

interface ConvertedServer {
  result: Result;
  definition?: Definition;
  /** A user server that gave up its name to this project's. */
  hasYielded?: boolean;
}

export function convertServers(context: Context): Converted {
  const { setup, target } = context;
  if (target.isEverywhere) refuseClashWithHome(context);
  const convert = converterFor(context);
  const own = setup.servers.map((server) => ({ server, ...convert(server) }));
  const shared = sharedServers(context);
  // Codex cannot take a token from Claude's settings, so this person gets a copy of the server that can.
  const copies = shared
    .filter(({ state }) => state === 'unfed')
    .map(({ server }) => ({ server: undefined, ...convert({ ...server, scope: setup.scope }) }));
  const defined = [...own, ...copies].flatMap(({ server, definition }) =>
    definition ? [{ ...definition, item: server?.id }] : [],
  );
  const off = serversSwitchedOff(shared);

  const servers = [
    ...defined.map(({ row }) => row),
    ...off.map(({ row: { name, codexName } }) => ({ name, codexName, isOff: true })),
  ];
  return {
    items: own.map(({ server, result }): Item => itemOf(server, result)),
    // A token may stand in any part of a definition.
    servers: defined.map(({ keys, row, item }) => ({
      name: row.codexName,
      keys,
      item,
      isPrivate: !target.isShared && !row.launch,
    })),
    table: servers.length > 0 ? { servers } : {},
    events: off.some(({ row }) => !row.launch) ? ['PreToolUse'] : [],
    yielded: own.filter(({ hasYielded }) => hasYielded).map(({ server }) => server.id),
  };
}

/** The keys that this scope's servers get under `[mcp_servers]`, by Claude's names. */
export function serverKeys(context: Context): Map<string, string> {
  const rows = context.setup.servers.map(converterFor(context)).flatMap(({ definition }) => definition?.row ?? []);
  return new Map(rows.map(({ name, codexName }) => [name, codexName]));
}

/** Each call takes a name, which later calls then avoid. */
function converterFor(context: Context): (server: McpServer) => ConvertedServer {
  const { setup, target, existing, yieldedElsewhere } = context;
  const setups = setupsFor(context);
  const settingsEnv = settingsEnvNames(setups);
  const isDisabled = disabledIn(setups);
  const { theirs, projects, reserved } = namesAround(context);
  const inProject = new Set([...projects.keys()].map(spelling));
  const taken = new Set([...inProject, ...reserved, ASK_SERVER]);

  return (server) => {
    if (isDisabled(server)) return { result: { outcome: 'skipped', notes: [note('mcp-disabled')] } };
    const loadedAnyway = enabledInCodex(server.plugin, context);
    if (loadedAnyway) return { result: { outcome: 'manual', notes: [loadedAnyway] } };
    const name = plainName(server);
    const handWritten = theirs.get(name);
    if (handWritten && isSameServer(server, handWritten))
      return { result: { outcome: 'native', into: ['config'], notes: [note('mcp-already-there')] } };
    if (handWritten && target.hasOwnConfig)
      return {
        result: {
          outcome: 'manual',
          notes: [note('mcp-name-taken', `[mcp_servers.${name}] in ${existing.configPath}`)],
        },
      };
    // The launcher reads a server from the table, which no dotfiles repository commits.
    const isKeptFromConfig = existing.isConfigInDotfiles === true && mayHoldToken(server);
    const native = isKeptFromConfig ? undefined : nativeConnection(server, settingsEnv, target);
    const obstacle = serverObstacle(server, native !== undefined, target);
    if (obstacle) return { result: { outcome: 'manual', notes: [obstacle] } };

    // The launcher gives way to the project's server, and the project's URL takes the place of the user's.
    const rival = target.isEverywhere && !reserved.has(spelling(name)) ? projects.get(name) : undefined;
    const isReplaced = rival !== undefined && (!native || 'url' in rival);
    const isNativeInHome = native !== undefined && !target.isShared;
    // What stands beside a URL would pass to a project's server of that name, unless it has a name of its own.
    const staysApart = isNativeInHome && (Object.keys(native).length > 1 || yieldedElsewhere.includes(server.id));
    const isRenamed = staysApart || (taken.has(spelling(name)) && !isReplaced);
    const given = isRenamed ? freeName(`${name}${isNativeInHome ? '@' : '-'}${server.scope}`, taken) : name;
    const definition = define(server, native || target.isShared ? given : homeKey(given), { native, setups, context });
    const { codexName, launch } = definition.row;
    taken.add(spelling(codexName));
    reserved.add(spelling(codexName));
    const notes = [
      ...(isRenamed ? [note('mcp-renamed')] : []),
      ...(isLeftUnapproved(server, setup) ? [note('mcp-unapproved')] : []),
      ...serverNotes(server, definition, target),
    ];
    const becomes = given === server.name ? undefined : given;
    return {
      result: { outcome: launch ? 'wrapped' : 'native', into: ['config'], becomes, notes },
      definition,
      hasYielded: isRenamed && isNativeInHome && inProject.has(spelling(name)),
    };
  };
}
