// How one person's view of a project changes the servers of the other two scopes.
import { variablesIn } from '../../claude/rules/variables.ts';
import type { McpServer, ScopeSetup } from '../../model/setup.ts';
import { spelling, type TableServer } from '../../model/table/parts.ts';
import { setupsFor, type Context, alongside } from '../converter.ts';
import { settingsEnvNames } from '../settings/env.ts';
import { textsOf } from './connection.ts';
import { claudeName } from './names.ts';
import { disabledIn, isPluginOff } from './switches.ts';

/** A converted server of project or user scope. */
interface Shared {
  server: McpServer;
  row: TableServer;
  /** It is the project's, not the person's. */
  isTeams: boolean;
  /** `hidden`: a stronger scope has its name. `unfed`: it needs a variable from settings that Codex does not see. */
  state: 'on' | 'disabled' | 'hidden' | 'unfed';
}

export function sharedServers(local: ScopeSetup, context: Context): Shared[] {
  const { project, user } = alongside(context);
  const setups = setupsFor(local, context);
  const isDisabled = disabledIn(setups);
  const settingsEnv = settingsEnvNames(setups);
  const stronger = new Map<string, string | undefined>(local.servers.map((server) => [claudeName(server), undefined]));
  const shared: Shared[] = [];
  for (const { setup, table, isShared } of [project, user].filter((scope) => scope !== undefined)) {
    const rows = new Map(table.servers?.map((row) => [row.name, row]));
    for (const server of setup.servers) {
      const row = rows.get(claudeName(server));
      // Under one spelling the project's server has replaced the user's.
      if (!row || stronger.get(row.name) === spelling(row.codexName)) continue;
      const isUnfed =
        !row.launch && textsOf(server).some((text) => variablesIn(text).some((name) => settingsEnv.has(name)));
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
export function switchedOff(shared: Shared[]): Shared[] {
  return shared.filter(
    ({ state, row, isTeams }) => state === 'disabled' || (state === 'hidden' && (row.launch || isTeams)),
  );
}
