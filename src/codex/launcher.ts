// The command line by which Codex starts our MCP launcher. One config serves every system, and Windows has no `sh`,
// so Node itself finds the launcher.
import type { JsonObject } from '../base/json.ts';
import { ASK_MODE, ASK_SERVER } from '../model/protocol.ts';

const importLauncher = (codexFolder: string): string =>
  `import(url.pathToFileURL(path.join(${codexFolder}, 'cc2codex/mcp-launcher.mjs')))`;
const CODEX_FOLDER = "process.env.CODEX_HOME || path.join(os.homedir(), '.codex')";

/** Scripts that find the launcher, each with one argument. */
const FINDERS = {
  /** The project's path from the git root. A linked worktree uses its own copy, as it does of the config. */
  project: [
    "const up = (d) => fs.existsSync(path.join(d, '.git')) ? path.join(d, process.argv[1]) : d === path.dirname(d) ? '.' : up(path.dirname(d))",
    importLauncher("up(process.cwd()), '.codex'"),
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
