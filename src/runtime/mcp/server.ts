// Finds a converted MCP server in the tables, and starts it as Claude would.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findCheckout, inMainCheckout } from '../../base/checkout.ts';
import { jsonAt, namesIn, tomlAt } from '../../base/disk.ts';
import { objectAt, pairsOf } from '../../base/json.ts';
import { foldersUp } from '../../base/paths.ts';
import { expandVariables } from '../../claude/rules/variables.ts';
import { bundleLayout, pluginCacheOf } from '../../model/bundle.ts';
import { layoutOf, localFolderName } from '../../model/layout.ts';
import { PACKAGE_VARIABLE } from '../../model/protocol.ts';
import { spelling, type Launch } from '../../model/table/parts.ts';
import type { Table } from '../../model/table/table.ts';
import { bundleAround, readBundleTable } from '../open/bundles.ts';
import {
  settingsEnvironment,
  isPluginEnabled,
  pluginVariables,
  takeVariable,
  type Environment,
} from '../open/environment.ts';
import type { Invocation } from '../open/invocation.ts';
import { isTrusted, openInvocation } from '../open/open.ts';
import { readTable, tableRemedy } from '../open/tables.ts';
import spawn from 'cross-spawn';

/** What Claude would give a server that it starts here. */
export interface ServerContext {
  name: string;
  cwd: string;
  env: Environment;
  expand: (text: string) => string;
}

/** Nothing, where Claude would not load the server: in another project, or switched off or replaced in this one. */
export function findServer(
  scope: string,
  codexName: string,
  { localFolder, unless }: { localFolder?: string; unless?: string },
): (ServerContext & { launch: Launch }) | undefined {
  const invocation = scope === 'project' ? besideLauncher() : scope === 'plugin' ? inBundle() : openAt(process.cwd());
  const { all, projectDir } = invocation;
  const roots = [projectDir, inMainCheckout(projectDir, findCheckout(projectDir))];
  const isAmong = (folders: string[]): boolean => folders.some((folder) => localFolderName(folder) === localFolder);
  const table = all.find((one) => (one.bundle ? 'plugin' : one.scope) === scope);
  const row = table?.servers?.find((server) => server.codexName === codexName && server.launch);
  // A package's local table repeats the servers of the projects around it.
  const isInherited = row !== undefined && isAmong(roots.flatMap((root) => foldersUp(root)));
  if (scope === 'local' && !isAmong(roots) && !isInherited) return undefined;
  if (!table || !row?.launch) throw new Error(`the ${scope} table does not have it. Run \`cc2codex apply\`.`);
  const { name, launch } = row;
  const isOff = all.some(({ servers }) =>
    servers?.some((server) => server.isOff && spelling(server.codexName) === spelling(codexName)),
  );
  if (unless !== undefined && otherTables(invocation, codexName).includes(unless)) return undefined;
  if (isOff || (launch.plugin && !isPluginEnabled(invocation, table, launch.plugin))) return undefined;

  const plugin = launch.plugin ? pluginVariables(invocation, table, launch.plugin) : undefined;
  const folders = { CLAUDE_PROJECT_DIR: projectDir, PWD: projectDir };
  const env = { ...process.env, ...settingsEnvironment(invocation), ...plugin?.env, ...folders };
  const values = new Map([...Object.entries(env), ...(plugin?.placeholders ?? [])]);
  return { name, launch, cwd: projectDir, env, expand: (text) => expandVariables(text, (key) => values.get(key)) };
}

/** The servers of configs and bundles that Codex loads here. Beside one of the same spelling, it renames the tools of both. */
function otherTables(invocation: Invocation, ownKey: string): string[] {
  const { codexHome, startDir, checkout } = invocation;
  const roots = checkout ? [checkout.root, checkout.mainRoot] : [];
  const trusted = foldersUp(startDir, checkout?.root ?? startDir).filter((folder) =>
    isTrusted(codexHome, [...foldersUp(folder, checkout?.root ?? folder), ...roots]),
  );
  const home = tomlAt(join(codexHome, 'config.toml'));
  const projects = trusted.map((folder) => tomlAt(join(folder, '.codex/config.toml')));
  const bundled = pairsOf(home.plugins).flatMap(([id, plugin]) => {
    const cache = invocation.resolve(pluginCacheOf(id));
    const versions = objectAt(plugin).enabled === false ? [] : namesIn(cache).map((version) => join(cache, version));
    return versions
      .map(bundleLayout)
      .filter(({ plugins }) => existsSync(plugins))
      .map(({ config }) => objectAt(jsonAt(config)).mcpServers);
  });
  return [...[home, ...projects].map((config) => config.mcp_servers), ...bundled]
    .flatMap(pairsOf)
    .flatMap(([key]) => (key === ownKey ? [] : `mcp_servers.${spelling(key)}`));
}

function openAt(startDir: string, isBundle?: boolean): Invocation {
  const home = homedir();
  const codexHome = resolve(process.env.CODEX_HOME || join(home, '.codex'));
  const payload = { hook_event_name: 'SessionStart', session_id: 'mcp', cwd: startDir } as const;
  return openInvocation(payload, { startDir, home, codexHome, isBundle });
}

function inBundle(): Invocation {
  const around = openAt(process.cwd(), true);
  return { ...around, all: [...around.all, readBundleTable(bundleAround(fileURLToPath(import.meta.url)))] };
}

/** A worktree has its own config, so unlike its hooks, its servers come from the table beside the launcher that it starts. */
function besideLauncher(): Invocation {
  const projectDir = resolve(takeVariable(PACKAGE_VARIABLE) ?? dirname(fileURLToPath(import.meta.url)), '../..');
  const personal = openAt(projectDir);
  const project = readTable(join(projectDir, layoutOf('project').table), 'project', () =>
    tableRemedy(personal, 'project', projectDir),
  );
  const tableOf = (scope: string): Table | undefined => personal.all.find((table) => table.scope === scope);
  return {
    ...personal,
    projectDir,
    all: [tableOf('user'), project, tableOf('local')].filter((table) => table !== undefined),
    resolve: (path) => (isAbsolute(path) || path.startsWith('~/') ? personal.resolve(path) : join(projectDir, path)),
  };
}

/** The server inherits Codex's pipes, so nothing passes through here. It rejects only when the server cannot start. */
export async function runStdio(
  { command, args, env: own }: Extract<Launch, { type: 'stdio' }>,
  { cwd, env, expand }: ServerContext,
): Promise<void> {
  const added = Object.fromEntries(Object.entries(own).map(([name, value]) => [name, expand(value)]));
  // Node's own `spawn` does not start `npx.cmd` or another batch file on Windows.
  const child = spawn(expand(command), args.map(expand), { cwd, env: { ...env, ...added }, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  await once(child, 'exit');
  process.exitCode = child.exitCode ?? 1;
}
