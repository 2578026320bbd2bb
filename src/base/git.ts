import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { gitDirOf, sharedRepositoryOf } from '../model/git-folders.ts';
import { textAt } from './lenient-disk.ts';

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
  /** The files whose changes git is told to overlook, each with the id of the content that it has for them. */
  hidden: Map<string, string>;
}

export function committableFiles(gitRoot: string): GitFiles | undefined {
  const lines = git(gitRoot, ['ls-files', '-z', '-v', '--stage', '--cached', '--others', '--exclude-standard']);
  if (!lines) return undefined;
  // A tracked file's line is `TAG MODE HASH STAGE<tab>PATH`, and another's `? PATH`.
  // The tag is `S` for skip-worktree, and in lower case for assume-unchanged.
  const tracked = (start: RegExp): string[] =>
    lines.filter((line) => start.test(line)).map((line) => line.slice(line.indexOf('\t') + 1));
  return {
    tracked: tracked(/^[^?]/),
    untracked: lines.filter((line) => line.startsWith('?')).map((line) => line.slice(2).replace(/\/$/, '')),
    programs: tracked(/^[^?] 100755/),
    links: tracked(/^[^?] 120000/),
    submodules: tracked(/^[^?] 160000/),
    sparse: tracked(/^S/i),
    hidden: new Map(
      lines
        .filter((line) => /^[Sa-z] 100/.test(line))
        .map((line) => [line.slice(line.indexOf('\t') + 1), line.split(' ', 3)[2] ?? '']),
    ),
  };
}

/** The name of the filter that each of `paths` passes through on its way into a commit, for those that have one. */
export function filtersOf(gitRoot: string, paths: string[]): Map<string, string> {
  const fields = git(gitRoot, ['check-attr', '-z', '--stdin', 'filter'], paths.join('\0')) ?? [];
  const filters = new Map<string, string>();
  for (let index = 0; index < fields.length; index += 3) {
    const [path = '', , filter = ''] = fields.slice(index, index + 3);
    if (!['unspecified', 'unset', 'set'].includes(filter)) filters.set(path, filter);
  }
  return filters;
}

/** As git stores it: no filter runs. */
export function blobOf(gitRoot: string, id: string): Buffer | undefined {
  return gitBytes(gitRoot, ['cat-file', 'blob', id]);
}

/** The files outside the working tree that can give a file a filter, or name another file that does. */
export function attributeSettings(gitRoot: string): string[] {
  const own = sharedRepositoryOf(gitRoot, textAt) ?? gitDirOf(gitRoot, textAt);
  return [
    ...['info/attributes', 'config'].map((name) => join(own, name)),
    ...['attributes', 'config'].map((name) => join(personalFolder(), name)),
    process.env.GIT_CONFIG_GLOBAL || join(homedir(), '.gitconfig'),
  ];
}

function personalFolder(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git');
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
  const [named] = git(gitRoot, ['config', '-z', '--path', 'core.excludesFile']) ?? [];
  return [named ?? join(personalFolder(), 'ignore'), join(gitRoot, '.git/info/exclude')];
}

function git(cwd: string, args: string[], input?: string): string[] | undefined {
  return gitOutput(cwd, args, input)?.split('\0').slice(0, -1);
}

/** Undefined when git fails. */
export function gitOutput(cwd: string, args: string[], input?: string): string | undefined {
  return gitBytes(cwd, args, input)?.toString();
}

function gitBytes(cwd: string, args: string[], input?: string): Buffer | undefined {
  const isKept = (name: string): boolean => !REPOSITORY_VARIABLES.has(name) && !PATHSPEC_VARIABLE.test(name);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => isKept(name)));
  // A repository's `core.fsmonitor` names a program, and we run nothing from a setup.
  const { status, stdout } = spawnSync('git', ['-c', 'core.fsmonitor=false', ...args], {
    cwd,
    env,
    input,
    maxBuffer: 1 << 28,
    timeout: 60_000,
  });
  // `check-ignore` exits 1 when nothing is ignored.
  return status === 0 || status === 1 ? stdout : undefined;
}
