import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** A git hook sets these for its own repository, which need not be the one that we ask about. */
const REPOSITORY_VARIABLES = new Set(['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR', 'GIT_PREFIX']);
/** These change how git reads the paths that we give it, and it refuses some combinations. */
const PATHSPEC_VARIABLE = /^GIT_\w+_PATHSPECS$/;

/** Which of `paths`, given from `folder`, git ignores. They need not exist. None is when git cannot say. */
export function ignoredPaths(folder: string, paths: string[]): Set<string> {
  if (paths.length === 0) return new Set();
  return new Set(git(folder, ['check-ignore', '-z', '--stdin'], paths.join('\0')));
}

/** The files that git has or would add, as paths from its root. A repository within this one is one path. */
export interface GitFiles {
  tracked: string[];
  untracked: string[];
  /** Among the tracked ones: those with the run bit, links, submodules, and what a sparse checkout leaves out. */
  programs: string[];
  links: string[];
  submodules: string[];
  sparse: string[];
}

export function committableFiles(gitRoot: string): GitFiles | undefined {
  const lines = git(gitRoot, ['ls-files', '-z', '-t', '--stage', '--cached', '--others', '--exclude-standard']);
  if (!lines) return undefined;
  // A tracked file's line is `TAG MODE HASH STAGE<tab>PATH`, and another's `? PATH`.
  const tracked = (start: RegExp): string[] =>
    lines.filter((line) => start.test(line)).map((line) => line.slice(line.indexOf('\t') + 1));
  return {
    tracked: tracked(/^[^?]/),
    untracked: lines.filter((line) => line.startsWith('?')).map((line) => line.slice(2).replace(/\/$/, '')),
    programs: tracked(/^[^?] 100755/),
    links: tracked(/^[^?] 120000/),
    submodules: tracked(/^[^?] 160000/),
    sparse: tracked(/^S/),
  };
}

/** An ignored folder is one path that ends in `/`. */
export function ignoredFiles(gitRoot: string): string[] {
  return git(gitRoot, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']) ?? [];
}

/** False where git disregards the executable bit on disk, as on Windows and on many mounted folders. */
export function tracksModes(folder: string): boolean {
  return process.platform !== 'win32' && git(folder, ['config', '-z', '--bool', 'core.fileMode'])?.[0] !== 'false';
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
  return gitOutput(cwd, args, input)?.split('\0').slice(0, -1);
}

/** Undefined when git fails. */
export function gitOutput(cwd: string, args: string[], input?: string): string | undefined {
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
  return status === 0 || status === 1 ? stdout : undefined;
}
