// The command line by which Codex starts our MCP launcher. One config serves every system, and Windows has no `sh`,
// so Node itself finds the launcher.
import type { JsonObject } from '../base/json.ts';
import { ASK_MODE, ASK_SERVER, KEPT_FOLDER } from '../model/protocol.ts';

const importLauncher = (codexFolder: string): string =>
  `import(url.pathToFileURL(path.join(${codexFolder}, 'cc2codex/mcp-launcher.mjs')))`;
const CODEX_FOLDER = "process.env.CODEX_HOME || path.join(os.homedir(), '.codex')";

/** Scripts that find the launcher, each with one argument. */
const FINDERS = {
  /**
   * The mark of the project's entries, by which the nearest config that has this very line is known. A linked worktree
   * uses its own launcher, as it does its config. A subagent's servers may start after git has taken both away.
   */
  project: [
    `const mark = process.argv[1], kept = (d) => path.join(${CODEX_FOLDER}, '${KEPT_FOLDER}', d.replace(/^(.):/, '$1'), '.codex', mark, 'mcp-launcher.mjs')`,
    "const isOurs = (config) => fs.existsSync(config) && fs.readFileSync(config, 'utf8').includes(mark)",
    "const up = (d) => fs.existsSync(kept(d)) || isOurs(path.join(d, '.codex/config.toml')) || d === path.dirname(d) ? d : up(path.dirname(d)), root = up(process.cwd())",
    `${importLauncher("root, '.codex'")}.catch((error) => fs.existsSync(kept(root)) ? import(url.pathToFileURL(kept(root))) : Promise.reject(error))`,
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
export function launcherLine(finder: keyof typeof FINDERS, place: string, server: string, naming: string[]): string[] {
  return ['-e', FINDERS[finder].join('; '), '--', place, ...(server === ASK_SERVER ? [ASK_MODE] : naming)];
}

/** For a table in the home's config that is some project's local server: the folder of that project's output. */
export function localFolderOf({ args }: JsonObject): string | undefined {
  const words = Array.isArray(args) ? args.filter((word) => typeof word === 'string') : [];
  const isLauncher = words[1]?.includes('cc2codex/mcp-launcher.mjs');
  return isLauncher && words.at(-3) === 'local' ? words.at(-1) : undefined;
}
