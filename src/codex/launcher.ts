// The command line by which Codex starts our MCP launcher. One config serves every system, and Windows has no `sh`,
// so Node itself finds the launcher.
import type { JsonObject } from '../base/json.ts';
import type { CodexServer } from '../model/converted.ts';
import { ASK_MODE, ASK_SERVER, COPIES_FOLDER, KEPT_FOLDER } from '../model/protocol.ts';
import type { CommandLine, TargetTraits } from '../model/target.ts';
import { ONLY_IN_PROJECT } from './elsewhere.ts';
import { TRUSTED } from './entry-search.ts';

const importLauncher = (codexFolder: string): string =>
  `import(url.pathToFileURL(path.join(${codexFolder}, 'cc2codex/mcp-launcher.mjs')))`;
const CODEX_FOLDER = "process.env.CODEX_HOME || path.join(os.homedir(), '.codex')";

/** Scripts that find the launcher, each with one argument. */
const FINDERS = {
  /**
   * The mark of the project's entries, by which the nearest config with this line is known. A linked worktree uses its
   * own launcher, as it does its config. Codex starts servers again later: after git may have taken the output away, and
   * in each turn's folder, which may be a stranger's. The ask relay needs no project, so any kept copy can be it.
   */
  project: [
    `const [, mark, mode] = process.argv, home = ${CODEX_FOLDER}, { join, dirname, sep } = path`,
    "const read = (...file) => { try { return fs.readFileSync(join(...file), 'utf8') } catch { return '' } }",
    "const ups = (d) => d === dirname(d) || fs.existsSync(join(d, '.git')) && !config.includes('root_markers') ? [d] : [d, ...ups(dirname(d))]",
    "const bare = (text) => text.split(sep).join('').toLowerCase(), config = bare(read(home, 'config.toml'))",
    `const kept = (d) => join(home, '${KEPT_FOLDER}', d.replace(/^(.):/, '$1'), '.codex', mark, 'mcp-launcher.mjs')`,
    // A package repeats a server of the root only to switch it off.
    "const isOwn = (table) => table.includes(mark) && !table.includes('enabled = false')",
    "const root = ups(process.cwd()).find((d) => read(kept(d)) || read(d, '.codex/config.toml').split('[mcp_servers.').some(isOwn))",
    "const inMain = (d) => path.resolve(d, /gitdir: (.*)[/][.][^/]*[/]worktrees[/]/.exec(read(d, '.git'))?.[1] ?? '.')",
    `const isNamed = (d) => [34, 39].some((quote) => ${TRUSTED}.test(config.split(bare(d) + String.fromCharCode(quote))[1]))`,
    "const isTrusted = root && (read(kept(root)) || !config.includes('trust_level') || ups(root).flatMap((d) => [d, inMain(d)]).some(isNamed))",
    `const copies = join(home, '${COPIES_FOLDER}'), others = mode === '${ASK_MODE}' && fs.existsSync(copies) ? fs.readdirSync(copies) : []`,
    "const files = [...(isTrusted ? [join(root, '.codex/cc2codex/mcp-launcher.mjs'), kept(root)] : []), ...others.map((one) => join(copies, one, 'mcp-launcher.mjs'))]",
    "files.reduce((last, file) => last.catch(() => import(url.pathToFileURL(file))), Promise.reject(new Error('No trusted project has this server here.')))",
  ],
  home: [importLauncher(CODEX_FOLDER)],
  /** Codex tells a plugin's server of no folder. This takes `marketplace/plugin/version`, of which the first may differ. */
  plugin: [
    `const cache = path.join(${CODEX_FOLDER}, 'plugins/cache'), [usual, ...rest] = process.argv[1].split('/')`,
    importLauncher(
      '[usual, ...fs.readdirSync(cache)].map((one) => path.join(cache, one, ...rest)).find(fs.existsSync)',
    ),
  ],
};

/** `naming` tells the launcher in which table to look the server up. The ask relay is part of the launcher. */
export function launcherLine(
  finder: keyof typeof FINDERS,
  place: string,
  server: string,
  naming: string[],
): CommandLine {
  const args = ['-e', FINDERS[finder].join('; '), '--', place, ...(server === ASK_SERVER ? [ASK_MODE] : naming)];
  return { command: 'node', args };
}

/** Spares other projects the start of Node. `folder` holds the project's private output, and is given from `CODEX_HOME`. */
export function onlyInProject(folder: string, { command, args }: CommandLine): CommandLine {
  return { command: 'sh', args: ['-c', ONLY_IN_PROJECT, folder, command, ...args] };
}

/** An app may have given Codex a PATH without Node. The home's hook.sh knows where else to look. */
export function withFoundNode({ args }: CommandLine): CommandLine {
  const find = 'command -v node || sh "${CODEX_HOME:-$HOME/.codex}/cc2codex/hook.sh" FindNode </dev/null';
  return { command: 'sh', args: ['-c', `exec "$(${find})" "$@"`, 'node', ...args] };
}

export function askRelayServer(target: Pick<TargetTraits, 'launcher'>): CodexServer {
  return { name: ASK_SERVER, keys: { ...target.launcher(ASK_SERVER), env_vars: ['CODEX_HOME'] } };
}

/** For a table in the home's config that is some project's local server: the folder of that project's output. */
export function localFolderOf({ args }: JsonObject): string | undefined {
  const words = Array.isArray(args) ? args.filter((word) => typeof word === 'string') : [];
  const isLauncher = words.some((word) => word.includes('cc2codex/mcp-launcher.mjs'));
  return isLauncher && words.at(-3) === 'local' ? words.at(-1) : undefined;
}
