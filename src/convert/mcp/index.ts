import { ASK_SERVER } from '../../model/ask-relay.ts';
import { itemOf, type Item, type Result } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import type { Output } from '../../model/output.ts';
import type { McpServer, ScopeSetup } from '../../model/setup.ts';
import { setupsFor, type Context, type Converted } from '../converter.ts';
import { nativePluginKey } from '../plugins/elsewhere.ts';
import { settingsEnvNames } from '../settings/env.ts';
import { mayHoldToken, nativeConnection } from './connection.ts';
import { sharedServers, switchedOff } from './here.ts';
import {
  freeName,
  isReplacedWhole,
  isSameServer,
  namesAround,
  plainName,
  refuseClashWithHome,
  spelling,
} from './names.ts';
import { define, notesOn, obstacleTo, type Definition } from './server.ts';
import { disabledIn, isLeftUnapproved } from './switches.ts';

interface Conversion {
  result: Result;
  definition?: Definition;
  /** A user server that gave up its name to this project's. */
  hasYielded?: boolean;
}

export function convertServers(setup: ScopeSetup, context: Context): Converted {
  if (setup.scope === 'user') refuseClashWithHome(context);
  const { layout, programs } = context;
  const convert = converterFor(setup, context);
  const own = setup.servers.map((server) => ({ server, ...convert(server) }));
  const shared = sharedServers(setup, context);
  // Codex cannot take a token from Claude's settings, so this person gets a copy of the server that can.
  const copies = shared
    .filter(({ state }) => state === 'unfed')
    .map(({ server }) => ({ server: undefined, ...convert({ ...server, scope: 'local' }) }));
  const defined = [...own, ...copies].flatMap(({ server, definition }) =>
    definition ? [{ ...definition, item: server?.id }] : [],
  );
  const off = switchedOff(shared);

  const outputs = defined.map(({ keys, row, item }): Output => {
    // A token may stand in any part of a definition.
    const isPrivate = !layout.isShared && !row.launch;
    return { type: 'key', path: layout.config, key: ['mcp_servers', row.codexName], value: keys, item, isPrivate };
  });
  if (defined.some(({ row }) => row.launch))
    outputs.push({ type: 'file', role: 'mcpProgram', path: layout.mcpLauncher, content: programs.mcpLauncher });
  if (defined.some(({ row }) => row.launch && row.launch.type !== 'stdio'))
    outputs.push({ type: 'file', role: 'mcpProgram', path: layout.mcpRelay, content: programs.mcpRelay });
  const servers = [
    ...defined.map(({ row }) => row),
    ...off.map(({ row: { name, codexName } }) => ({ name, codexName, isOff: true })),
  ];
  return {
    items: own.map(({ server, result }): Item => itemOf(server, result)),
    outputs,
    table: servers.length > 0 ? { servers } : {},
    events: off.some(({ row }) => !row.launch) ? ['PreToolUse'] : [],
    yielded: own.filter(({ hasYielded }) => hasYielded).map(({ server }) => server.id),
  };
}

/** Each call takes a name, which later calls then avoid. */
function converterFor(setup: ScopeSetup, context: Context): (server: McpServer) => Conversion {
  const { layout, personal } = context;
  const setups = setupsFor(setup, context);
  const settingsEnv = settingsEnvNames(setups);
  const isDisabled = disabledIn(setups);
  const { theirs, projects, reserved } = namesAround(setup.scope, context);
  const inProject = new Set([...projects.keys()].map(spelling));
  const taken = new Set([...inProject, ...reserved, ASK_SERVER]);
  const yieldedElsewhere = new Set(setup.scope === 'user' ? personal?.yieldedElsewhere.map(({ id }) => id) : []);

  return (server) => {
    if (isDisabled(server)) return { result: { outcome: 'skipped', notes: [note('mcp-disabled')] } };
    const pluginKey = nativePluginKey(server.plugin, context);
    if (pluginKey) return { result: { outcome: 'manual', notes: [note('plugin-enabled-in-codex', pluginKey)] } };
    const name = plainName(server);
    const handWritten = theirs.get(name);
    if (handWritten && isSameServer(server, handWritten))
      return { result: { outcome: 'native', targets: [layout.config], notes: [note('mcp-already-there')] } };
    if (handWritten && server.scope !== 'local')
      return {
        result: { outcome: 'manual', notes: [note('mcp-name-taken', `[mcp_servers.${name}] in ${layout.config}`)] },
      };
    // The launcher reads a server from the table, which no dotfiles repository commits.
    const isKeptFromConfig = context.existing.isConfigInDotfiles === true && mayHoldToken(server);
    const native = isKeptFromConfig ? undefined : nativeConnection(server, settingsEnv);
    const obstacle = obstacleTo(server, native !== undefined);
    if (obstacle) return { result: { outcome: 'manual', notes: [obstacle] } };

    let definition = define(server, name, { native, setups, context });
    const rival = server.scope === 'user' ? projects.get(name) : undefined;
    const isReplaced = rival && !reserved.has(spelling(name)) && isReplacedWhole(definition.keys, rival);
    // Under its own name, the launcher's stdio table would stop Codex in any project that has this HTTP server too.
    const isHazard = server.scope === 'local' && server.transport.type === 'http';
    const isRenamed = isHazard || yieldedElsewhere.has(server.id) || (taken.has(spelling(name)) && !isReplaced);
    if (isRenamed) {
      // Only the launcher can keep it from starting in the project that has its name.
      const kept = server.transport.type === 'stdio' && server.scope === 'user' ? undefined : native;
      definition = define(server, freeName(name, server.scope, taken), { native: kept, setups, context });
    }
    const { codexName, launch } = definition.row;
    taken.add(spelling(codexName));
    reserved.add(spelling(codexName));
    const notes = [
      ...(isRenamed ? [note('mcp-renamed')] : []),
      ...(isLeftUnapproved(server, setup) ? [note('mcp-unapproved')] : []),
      ...notesOn(server, definition),
    ];
    const becomes = codexName === server.name ? undefined : codexName;
    return {
      result: { outcome: launch ? 'wrapped' : 'native', targets: [layout.config], becomes, notes },
      definition,
      hasYielded: isRenamed && server.scope === 'user' && inProject.has(spelling(name)),
    };
  };
}
