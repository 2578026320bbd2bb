import { posix } from 'node:path';
import { unique } from '../../base/collections.ts';
import type { JsonObject } from '../../base/json.ts';
import { PLUGIN_CACHE } from '../../model/bundle.ts';
import type { McpServer } from '../../model/setup.ts';
import { spelling, type Launch } from '../../model/table/parts.ts';
import type { Context } from '../converter.ts';
import { forwardedVariables, headersHelperOf, type ServerKeys } from './connection.ts';

// One config serves every system, and Windows has no `sh`. So Node itself finds the launcher.
const importLauncher = (codexFolder: string): string =>
  `import(url.pathToFileURL(path.join(${codexFolder}, 'cc2codex/mcp-launcher.mjs')))`;

/** Its argument is the project's path from the git root. A linked worktree uses its own copy, as it does of the config. */
const FROM_PROJECT = [
  "const up = (d) => fs.existsSync(path.join(d, '.git')) ? path.join(d, process.argv[1]) : d === path.dirname(d) ? '.' : up(path.dirname(d))",
  importLauncher("up(process.cwd()), '.codex'"),
].join('; ');
const CODEX_FOLDER = "process.env.CODEX_HOME || path.join(os.homedir(), '.codex')";
const FROM_HOME = importLauncher(CODEX_FOLDER);
/** Codex tells a plugin's server of no folder. Its argument is `marketplace/plugin/version`, of which the first may differ. */
const FROM_PLUGIN = [
  `const cache = path.join(${CODEX_FOLDER}, 'plugins/cache'), [usual, ...rest] = process.argv[1].split('/')`,
  importLauncher('[usual, ...fs.readdirSync(cache)].map((one) => path.join(cache, one, ...rest)).find(fs.existsSync)'),
].join('; ');

/** The keys that start a scope's launcher with these arguments, and hand it these variables. */
export function launcherKeys({ fromGitRoot, layout }: Context, args: string[], variables: string[]): ServerKeys {
  const start = {
    project: [FROM_PROJECT, '--', fromGitRoot],
    home: [FROM_HOME, '--', '.'],
    plugin: [FROM_PLUGIN, '--', posix.dirname(layout.own).slice(PLUGIN_CACHE.length + 1)],
  }[layout.programsIn];
  return { command: 'node', args: ['-e', ...start, ...args], env_vars: unique([...variables, 'CODEX_HOME']) };
}

/**
 * The launcher gets the scope, the server's key, and for a local server the folder of its project's output.
 * In the home it is also told which table of a project it gives way to.
 */
export function launcherConnection(server: McpServer, codexName: string, context: Context): ServerKeys {
  const folder = server.scope === 'local' ? [posix.basename(context.layout.own)] : [];
  const scope = context.layout.programsIn === 'plugin' ? 'plugin' : server.scope;
  const unless = context.layout.isShared ? [] : [`--unless=mcp_servers.${spelling(codexName)}`];
  return launcherKeys(context, [...unless, scope, codexName, ...folder], forwardedVariables(server));
}

/**
 * For a table of the home's config that is some project's local server: the folder of that project's output.
 */
export function localFolderOf({ args }: JsonObject): string | undefined {
  const words = Array.isArray(args) ? args.filter((word) => typeof word === 'string') : [];
  const isLauncher = words[1]?.includes('cc2codex/mcp-launcher.mjs');
  return isLauncher && words.at(-3) === 'local' ? words.at(-1) : undefined;
}

export function launchOf(server: McpServer): Launch {
  return { ...server.transport, plugin: server.plugin, headersHelper: headersHelperOf(server) };
}
