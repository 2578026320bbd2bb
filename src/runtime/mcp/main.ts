// The MCP launcher: `mcp-launcher.mjs [--unless=TABLE] SCOPE KEY [FOLDER]`. Codex speaks stdio to it, whatever the
// server speaks. As `mcp-launcher.mjs ask` it is the ask relay.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findCheckout, inMainCheckout } from '../../base/checkout.ts';
import { jsonAt, namesIn, tomlAt, textAt } from '../../base/disk.ts';
import { messageOf, attempt } from '../../base/errors.ts';
import { objectAt, pairsOf } from '../../base/json.ts';
import { foldersUp } from '../../base/paths.ts';
import { expandVariables } from '../../claude/rules/variables.ts';
import { bundleLayout, pluginCacheOf } from '../../model/bundle.ts';
import { layoutOf, localFolderName, type Scope } from '../../model/layout.ts';
import { ASK_MODE, PACKAGE_VARIABLE } from '../../model/protocol.ts';
import { spelling, type Launch } from '../../model/table/parts.ts';
import { type Table, parseTable } from '../../model/table/table.ts';
import { settingsEnvironment, isPluginEnabled, pluginVariables, takeVariable } from '../open/environment.ts';
import type { Invocation } from '../open/invocation.ts';
import { keptPath, keptTable } from '../open/kept.ts';
import { bundleAround, readBundleTable, startHere, isTrusted, openInvocation } from '../open/open.ts';
import { readTable, tableRemedy } from '../open/tables.ts';
import { withWorkingCopy } from '../open/working-copy.ts';
import { serveAskRelay } from './ask-relay.ts';
import { answerWithoutTools, CodexPeer } from './codex-peer.ts';
import type * as Relay from './relay.ts';

const LAUNCHER = fileURLToPath(import.meta.url);
const launcherArguments = process.argv.slice(2);
const unless = /^--unless=(.+)/.exec(launcherArguments[0] ?? '')?.[1];
const [scope = '', codexName = '', localFolder] = launcherArguments.slice(unless === undefined ? 0 : 1);

async function serveCodex(): Promise<void> {
  if (scope === ASK_MODE) return serveAskRelay(startHere().codexHome);
  const server = findServer();
  if (!server) return new CodexPeer().serve(answerWithoutTools);
  if (server.launch.type === 'stdio') return runStdio(server.launch, server);
  // The relay is a file of its own, because few setups need it.
  const { relay }: typeof Relay = await import(new URL('mcp-relay.mjs', import.meta.url).href);
  return relay(server.launch, server);
}

try {
  await serveCodex();
} catch (error) {
  const failure = new Error(`cc2codex could not start the MCP server "${codexName}": ${messageOf(error)}`);
  console.error(failure.message);
  process.exitCode = 1;
  // Codex shows the answer to its first request as the reason.
  await new CodexPeer().serve(() => Promise.reject(failure));
}

/** Nothing, where Claude would not load the server: in another project, or switched off or replaced in this one. */
function findServer(): (Relay.ServerContext & { launch: Launch }) | undefined {
  const invocation = scope === 'project' ? besideLauncher() : openAt(process.cwd());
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
  if (unless !== undefined && otherTables(invocation).includes(unless)) return undefined;
  if (isOff || (launch.plugin && !isPluginEnabled(invocation, table, launch.plugin))) return undefined;

  const plugin = launch.plugin ? pluginVariables(invocation, table, launch.plugin) : undefined;
  const folders = { CLAUDE_PROJECT_DIR: projectDir, PWD: projectDir };
  const env = { ...process.env, ...settingsEnvironment(invocation), ...plugin?.env, ...folders };
  const values = new Map([...Object.entries(env), ...(plugin?.placeholders ?? [])]);
  return { name, launch, cwd: projectDir, env, expand: (text) => expandVariables(text, (key) => values.get(key)) };
}

/** The servers of configs and bundles that Codex loads here. Beside one of the same spelling, it renames the tools of both. */
function otherTables(invocation: Invocation): string[] {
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
    .flatMap(([key]) => (key === codexName ? [] : `mcp_servers.${spelling(key)}`));
}

function openAt(startDir: string): Invocation {
  const home = homedir();
  const codexHome = resolve(process.env.CODEX_HOME || join(home, '.codex'));
  const payload = { hook_event_name: 'SessionStart', session_id: 'mcp', cwd: startDir } as const;
  const isBundle = scope === 'plugin';
  const opened = openInvocation(payload, { startDir, home, codexHome, isBundle });
  if (!isBundle) return opened;
  return { ...opened, all: [...opened.all, withWorkingCopy(readBundleTable(bundleAround(LAUNCHER)), codexHome)] };
}

/** A worktree has its own config, so unlike its hooks, its servers come from the table beside the launcher that it starts. */
function besideLauncher(): Invocation {
  const projectDir = resolve(takeVariable(PACKAGE_VARIABLE) ?? dirname(LAUNCHER), '../..');
  const personal = openAt(projectDir);
  const path = join(projectDir, layoutOf('project').table);
  const kept = attempt(() => parseTable(textAt(path, Infinity) ?? '', 'project'))
    ? undefined
    : keptTable(personal.codexHome, projectDir);
  const project = kept ?? readTable(path, 'project', () => tableRemedy(personal, 'project', projectDir));
  const inProject = (output: string): string =>
    (kept && keptPath(personal.codexHome, projectDir, output)) ?? join(projectDir, output);
  const tablesOf = (wanted: Scope): Table[] => personal.all.filter((table) => table.scope === wanted);
  return {
    ...personal,
    projectDir,
    all: [...tablesOf('user'), project, ...tablesOf('local')],
    resolve: (output) => (isAbsolute(output) || output.startsWith('~/') ? personal.resolve(output) : inProject(output)),
  };
}

/** The server inherits Codex's pipes, so nothing passes through here. It rejects only when the server cannot start. */
async function runStdio(
  { command, args, env: own }: Extract<Launch, { type: 'stdio' }>,
  { cwd, env, expand }: Relay.ServerContext,
): Promise<void> {
  const added = Object.fromEntries(Object.entries(own).map(([name, value]) => [name, expand(value)]));
  // Node's own `spawn` does not start `npx.cmd` or another batch file on Windows.
  const { default: spawn } = await import('cross-spawn');
  const child = spawn(expand(command), args.map(expand), { cwd, env: { ...env, ...added }, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  await once(child, 'exit');
  process.exitCode = child.exitCode ?? 1;
}
