import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** A git hook sets these for its own repository, which need not be the one that we ask about. */
const REPOSITORY_VARIABLES = new Set(['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR', 'GIT_PREFIX']);
/** These change how git reads the paths that we give it, and it refuses some combinations. */
const PATHSPEC_VARIABLE = /^GIT_\w+_PATHSPECS$/;
/** Git compares each file with each path that it is given, and a command line has a limit. */
const MAX_PATHSPECS = 50;

/** Which of `paths`, given from `folder`, git ignores. They need not exist. None is when git cannot say. */
export function ignoredPaths(folder: string, paths: string[]): Set<string> {
  if (paths.length === 0) return new Set();
  return new Set(git(folder, ['check-ignore', '-z', '--stdin'], paths.join('\0')));
}

/** The files that git has or would add. A repository within this one is one entry. */
export function committableFiles(gitRoot: string): { tracked: string[]; untracked: string[] } | undefined {
  const lines = git(gitRoot, ['ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard']);
  if (!lines) return undefined;
  return {
    tracked: lines.filter((line) => !line.startsWith('?')).map((line) => line.slice(2)),
    untracked: lines.filter((line) => line.startsWith('?')).map((line) => line.slice(2).replace(/\/$/, '')),
  };
}

/** The ignored files in `folders`, and maybe others. An ignored folder is one entry that ends in `/`. */
export function ignoredFiles(gitRoot: string, folders: string[]): string[] {
  if (folders.length === 0) return [];
  const listing = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const only = ['--literal-pathspecs', ...listing, ...folders.map((folder) => `./${folder}`)];
  return (folders.length > MAX_PATHSPECS ? undefined : git(gitRoot, only)) ?? git(gitRoot, listing) ?? [];
}

/** False where git disregards the executable bit on disk, as on Windows and on many mounted folders. */
export function tracksModes(folder: string): boolean {
  return git(folder, ['config', '-z', '--bool', 'core.fileMode'])?.[0] !== 'false';
}

/** The ignore files that are one person's. Git reads its global settings even where it refuses the repository. */
export function personalIgnoreFiles(gitRoot: string): string[] {
  const { XDG_CONFIG_HOME } = process.env;
  const [named] = git(gitRoot, ['config', '-z', '--path', 'core.excludesFile']) ?? [];
  return [
    named ?? join(XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/ignore'),
    join(gitRoot, '.git/info/exclude'),
  ];
}

function git(cwd: string, args: string[], input?: string): string[] | undefined {
  const isKept = (name: string): boolean => !REPOSITORY_VARIABLES.has(name) && !PATHSPEC_VARIABLE.test(name);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => isKept(name)));
  // A repository's `core.fsmonitor` names a program, and we run nothing from a setup.
  const { status, stdout } = spawnSync('git', ['-c', 'core.fsmonitor=false', ...args], {
    cwd,
    env,
    input,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    timeout: 60_000,
  });
  // `check-ignore` exits 1 when nothing is ignored.
  return status === 0 || status === 1 ? stdout.split('\0').slice(0, -1) : undefined;
}
