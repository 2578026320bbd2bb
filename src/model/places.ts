// The folders of a run: the person's, the project's and the administrator's.
import { join } from 'node:path';
import { fromHome, isWithin, relativePath } from '../base/paths.ts';
import { inHome, type OutputPath } from './layout.ts';
import { isInHome } from './output.ts';

/** The folders of one run. All are absolute. */
export interface Places {
  home: string;
  /** `$CLAUDE_CONFIG_DIR`, or `~/.claude`. */
  claudeHome: string;
  /** `.claude.json`, which moves with `$CLAUDE_CONFIG_DIR`. */
  claudeState: string;
  /** `$CLAUDE_CODE_PLUGIN_CACHE_DIR`, or `plugins` in `claudeHome`. */
  claudePlugins: string;
  /** The folder of the managed settings. */
  managed: string;
  /** `$CODEX_HOME`, or `~/.codex`. */
  codexHome: string;
  /** Codex resolves `$CODEX_HOME`, but without it keeps any link in `$HOME`, and ties trust to that spelling. */
  codexHomeAsSpelled: string;
  /** Absent in `$HOME`, where there is only user scope. */
  project?: Project;
}

export interface Project {
  /** The real path. */
  root: string;
  gitRoot?: string;
  /** The project's path from the git root: `.` or `apps/web`. */
  fromGitRoot: string;
  /** The same project in the main checkout, when `root` lies in a linked worktree. */
  mainCheckout?: string;
  /** `--private`: its whole setup is read as local scope. */
  isAllLocal?: boolean;
  /** `--private` where git tracks output. That is the team's, and no command changes it. */
  hasTeamOutput?: boolean;
  /** Its hook entries are committed, but Codex does not load them here, so the home's must run its table. */
  needsStandIn?: boolean;
}

/** In the home's folder for one project: holds that project's path. */
export const PROJECT_FILE = 'project.txt';

/** For tests, and for a policy that an administrator wants to try before installing it. */
const MANAGED_FOLDER_VARIABLE = 'CC2CODEX_MANAGED_DIR';
export const MANAGED_SETTINGS = 'managed-settings.json';
export const MANAGED_DROP_INS = 'managed-settings.d';
/** In the person's Claude folder: Claude's copy of the settings that the organization's server gives. */
export const REMOTE_SETTINGS = 'remote-settings.json';
/** Also the key of the setting that stands for the file itself: while it is there, Claude loads no other server. */
export const MANAGED_SERVERS = 'managed-mcp.json';

const MANAGED_FOLDERS: Record<string, string> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

/** Git Bash sets `HOME` on Windows too, but Codex and Claude Code go by `USERPROFILE`. */
export function homeVariable(platform: string): string {
  return platform === 'win32' ? 'USERPROFILE' : 'HOME';
}

/** As Codex spells it. */
export function absolutePathOf(path: OutputPath, places: Places): string {
  return isInHome(path) ? join(inHome(path, places)) : join(places.project?.root ?? places.home, path);
}

/** From the project's root where it lies there, and else as `fromHome` gives it. */
export function shownPath(path: string, { project, home }: Places): string {
  return project && isWithin(path, project.root) ? relativePath(project.root, path) : fromHome(path, home);
}

/** Where an administrator puts the settings that Claude Code ranks above all others. */
export function managedFolder(platform: string, env: Record<string, string | undefined>): string {
  return env[MANAGED_FOLDER_VARIABLE] || (MANAGED_FOLDERS[platform] ?? '/etc/claude-code');
}

export function isRemoteSettings(path: string): boolean {
  const [folder, name] = path.split(/[\\/]/).slice(-2);
  return name === REMOTE_SETTINGS && folder !== MANAGED_DROP_INS;
}

export function isDropIn(name: string): boolean {
  return /^[^.].*\.json$/.test(name);
}

/** Where an administrator puts Codex's own `config.toml` and `requirements.toml`. */
export function codexSystemFolder(platform: string, env: Record<string, string | undefined>): string {
  return platform === 'win32' ? `${env.ProgramData ?? 'C:\\ProgramData'}\\OpenAI\\Codex` : '/etc/codex';
}
