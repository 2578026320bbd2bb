// The three scopes, and where each one's output lies.
import { shortHash } from '../base/hash.ts';

export const SCOPES = ['project', 'user', 'local'] as const;

/** `project` output is committed. `user` and `local` are personal: the home, and one person's view of one project. */
export type Scope = (typeof SCOPES)[number];

/**
 * A place for output, with `/` separators: relative to the project, or `~/…` for the home.
 * `~/.codex/…` always stands for `CODEX_HOME`, wherever that is.
 */
export type OutputPath = string;

export const CODEX_HOME = '~/.codex';
/** Holds one folder of local output for each project, named by `localFolderName`. */
export const LOCAL_OUTPUTS = `${CODEX_HOME}/cc2codex/projects`;

/** Shared output holds no absolute path, so it leaves this to the model's shell. Outside git, Codex starts in the root. */
export const REPOSITORY_ROOT = '$(git rev-parse --show-toplevel || pwd)';

/** Below a skills root and the agents' folder, what holds local scope's files. */
export const LOCAL_FOLDER = 'cc2codex-local';

/** Where one scope's output lies. Local scope shares the home's config, hook entries and programs with user scope. */
export interface Layout {
  config: OutputPath;
  hooks: OutputPath;
  runtime: OutputPath;
  /** What a hook entry starts. It finds Node for the runtime beside it. */
  entryScript: OutputPath;
  mcpLauncher: OutputPath;
  mcpRelay: OutputPath;
  /** The folder of this scope alone, which holds its table, lock and plugins. */
  own: OutputPath;
  table: OutputPath;
  lock: OutputPath;
  /** There while a run writes. */
  journal: OutputPath;
  options: OutputPath;
  plugins: OutputPath;
  report: OutputPath;
  agents: OutputPath;
  /** Where Codex looks for skills. The second serves when the first is a link, or a source of Claude's. */
  skillRoots: [usual: OutputPath, other: OutputPath];
  /** Absent in local scope: Codex has neither file for one person in one project. */
  rules?: OutputPath;
  agentsMd?: OutputPath;
  /** From where a hook entry or a server's command finds the programs. */
  programsIn: 'project' | 'home' | 'plugin';
  /** Other people get the output, so it holds no absolute path and no personal value, and need not be private. */
  isShared: boolean;
}

const PROJECT_LAYOUT: Layout = {
  ...layoutIn('.codex'),
  skillRoots: ['.agents/skills', '.codex/skills'],
  agentsMd: 'AGENTS.md',
  programsIn: 'project',
  isShared: true,
};

const USER_LAYOUT: Layout = {
  ...layoutIn(CODEX_HOME),
  skillRoots: ['~/.agents/skills', `${CODEX_HOME}/skills`],
  agentsMd: `${CODEX_HOME}/AGENTS.md`,
  programsIn: 'home',
  isShared: false,
};

export function layoutOf(scope: Scope, projectRoot: string = ''): Layout {
  if (scope === 'project') return PROJECT_LAYOUT;
  return scope === 'user' ? USER_LAYOUT : localLayout(`${LOCAL_OUTPUTS}/${localFolderName(projectRoot)}`);
}

export function localLayout(own: OutputPath): Layout {
  return {
    ...layoutIn(CODEX_HOME, own),
    options: `${own}/cc2codex.json`,
    report: `${own}/MIGRATION.md`,
    agents: `${PROJECT_LAYOUT.agents}/${LOCAL_FOLDER}`,
    rules: undefined,
    skillRoots: PROJECT_LAYOUT.skillRoots,
    programsIn: 'home',
    isShared: false,
  };
}

/** Where a path that starts with `~/` really is. */
export function inHome(path: OutputPath, { home, codexHome }: { home: string; codexHome: string }): string {
  return `${path}/`.startsWith(`${CODEX_HOME}/`) ? codexHome + path.slice(CODEX_HOME.length) : home + path.slice(1);
}

/** The files of a folder that Codex loads, such as `.codex`, with ours in `own`. */
export function layoutIn(
  codex: OutputPath,
  own: OutputPath = `${codex}/cc2codex`,
): Omit<Layout, 'skillRoots' | 'programsIn' | 'isShared'> {
  return {
    config: `${codex}/config.toml`,
    hooks: `${codex}/hooks.json`,
    runtime: `${codex}/cc2codex/runtime.mjs`,
    entryScript: `${codex}/cc2codex/hook.sh`,
    mcpLauncher: `${codex}/cc2codex/mcp-launcher.mjs`,
    mcpRelay: `${codex}/cc2codex/mcp-relay.mjs`,
    own,
    table: `${own}/table.json`,
    lock: `${own}/lock.json`,
    journal: `${own}/unfinished-run.jsonl`,
    options: `${codex}/cc2codex.json`,
    plugins: `${own}/plugins`,
    report: `${codex}/MIGRATION.md`,
    agents: `${codex}/agents`,
    rules: `${codex}/rules/cc2codex.rules`,
  };
}

/** Codex reads such a file by itself. */
export function isAgentsMd(path: string): boolean {
  return /(^|\/)AGENTS\.md$/.test(path);
}

/** The programs that Codex starts, outside its sandbox. */
export function programsOf({ runtime, entryScript, mcpLauncher, mcpRelay }: Layout): OutputPath[] {
  return [runtime, entryScript, mcpLauncher, mcpRelay];
}

const UNSAFE_PATH = /(^|\/)(\.{0,2}|\.git)(\/|$)|\0/i;
/** A report there would be read as part of a setup, or lie among our other output. */
const SETUP_PATH =
  /(^|\/)(\.claude|\.agents|\.codex\/(agents|cc2codex|skills))\/|(^|\/)(CLAUDE|AGENTS|SKILL)(\.\w+)?\.md$/i;

/** It leads neither out of its folder nor into git's. */
export function isSafePath(path: string): boolean {
  return !UNSAFE_PATH.test(path);
}

/** Whether `--report` may name this path from the project's root. It must mean the same on every system. */
export function isReportPath(path: string): boolean {
  return path.endsWith('.md') && !/^~\/|[\\:\x00-\x1f]/.test(path) && isSafePath(path) && !SETUP_PATH.test(path);
}

/** The project's folder name and a hash of its path. The runtime computes it too, so it cannot change. */
export function localFolderName(projectRoot: string): string {
  const name = (projectRoot.split(/[\\/]/).at(-1) ?? '').replace(/[^\w-]+/g, '-').slice(0, 40);
  return `${name}-${shortHash(projectRoot)}`;
}
