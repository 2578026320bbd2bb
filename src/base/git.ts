// Runs git, and asks it what would be committed and what its history holds.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, parse, join } from 'node:path';
import { checkoutAt, type Checkout } from './checkout.ts';
import { applying, unique } from './collections.ts';
import { IS_WINDOWS, textAt } from './disk.ts';
import { isWithin, relativePath } from './paths.ts';
import type * as ChildProcesses from 'node:child_process';

type GitOptions = ChildProcesses.SpawnSyncOptionsWithBufferEncoding;

/** A git hook sets the first for its own repository. The others change how git reads the paths that we give it. */
const MISLEADING_VARIABLE = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|\w+_PATHSPECS)$/;

/** What git printed, or undefined when it failed. */
function gitOutput(folder: string, args: string[], input?: string): string | undefined {
  return runGit(folder, args, { input })?.toString();
}

/** The same for the runtime, which runs outside the sandbox: git starts nothing else, and fetches nothing. */
export function guardedGit({ root }: Checkout, args: string[], input?: string): string | undefined {
  // The model could put a `git` of its own into a folder of the project, such as node_modules/.bin.
  const folders = (process.env.PATH ?? '').split(delimiter).filter((one) => isAbsolute(one) && !isWithin(one, root));
  const env = {
    ...environmentWithout(/^(path$|GIT_(?!CONFIG|EXEC_PATH))/i),
    PATH: folders.join(delimiter),
    GIT_ALLOW_PROTOCOL: 'none',
    GIT_OPTIONAL_LOCKS: '0',
  };
  return runGit(root, args, { input, env, timeout: 20_000 })?.toString();
}

/** For commands with `-z`. */
function gitFields(cwd: string, args: string[], input?: string): string[] | undefined {
  return gitOutput(cwd, args, input)?.split('\0').slice(0, -1);
}

function runGit(folder: string, args: string[], options?: GitOptions): Buffer | undefined {
  const { status, stdout } = spawnGit(folder, args, options);
  return status === 0 ? stdout : undefined;
}

export function spawnGit(
  folder: string,
  args: string[],
  options?: GitOptions,
): ChildProcesses.SpawnSyncReturns<Buffer> {
  // Loaded here, since a command that keeps to the home may start no program at all.
  const { spawnSync } = require('node:child_process') as typeof ChildProcesses;
  // A repository's `core.fsmonitor` names a program, and we run nothing from a setup.
  return spawnSync('git', ['-C', folder, '-c', 'core.fsmonitor=false', ...args], {
    // Windows looks for the program in this folder first.
    cwd: parse(folder).root,
    env: environmentForGit(),
    maxBuffer: 1 << 28,
    timeout: 60_000,
    windowsHide: true,
    ...options,
  });
}

export function environmentForGit(): NodeJS.ProcessEnv {
  return environmentWithout(MISLEADING_VARIABLE);
}

function environmentWithout(unwanted: RegExp): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !unwanted.test(name)));
}

/** Which of `paths`, given from `folder`, git ignores. They need not exist. None is when git cannot say. */
export function ignoredPaths(folder: string, paths: string[]): Set<string> {
  if (paths.length === 0) return new Set();
  return new Set(gitFields(folder, ['check-ignore', '-z', '--stdin'], paths.join('\0')));
}

/** What git's index says of a file. */
export interface TrackedFile {
  /** `S` for skip-worktree, and in lower case for assume-unchanged. */
  tag: string;
  mode: string;
  /** The id of its content. */
  blob: string;
}

/** The files that git has or would add, as paths from its root. A repository within this one is one path. */
export interface GitFiles {
  tracked: Map<string, TrackedFile>;
  untracked: string[];
  /** Where the search has found them anyway. */
  ignored?: string[];
}

export function committableFiles(gitRoot: string): GitFiles | undefined {
  const lines = gitFields(gitRoot, ['ls-files', '-z', '-v', '--stage', '--cached', '--others', '--exclude-standard']);
  const files: GitFiles = { tracked: new Map(), untracked: [] };
  // A tracked file's line is `TAG MODE HASH STAGE<tab>PATH`, and another's `? PATH`.
  for (const line of lines ?? []) {
    const tag = line.charAt(0);
    const tab = line.indexOf('\t');
    if (tag === '?') files.untracked.push(line.slice(2).replace(/\/$/, ''));
    else files.tracked.set(line.slice(tab + 1), { tag, mode: line.slice(2, 8), blob: line.slice(9, tab - 2) });
  }
  return lines && files;
}

/** The name of the filter that each of `paths` passes through on its way into a commit, for those that have one. */
export function filtersOf(gitRoot: string, paths: string[]): Map<string, string> {
  const fields = gitFields(gitRoot, ['check-attr', '-z', '--stdin', 'filter'], paths.join('\0')) ?? [];
  const filters = new Map<string, string>();
  for (let index = 0; index < fields.length; index += 3) {
    const [path = '', , filter = ''] = fields.slice(index, index + 3);
    if (!['unspecified', 'unset', 'set'].includes(filter)) filters.set(path, filter);
  }
  return filters;
}

/** As git stores it: no filter runs. */
export function blobOf(gitRoot: string, id: string): Buffer | undefined {
  return runGit(gitRoot, ['cat-file', 'blob', id]);
}

/** The files outside the working tree that can give a file a filter, or name another file that does. */
export function attributeSettings(gitRoot: string): string[] {
  const own = checkoutAt(gitRoot).commonDir;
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
  return gitFields(gitRoot, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']) ?? [];
}

/** False where git disregards the executable bit on disk, as on Windows and on many mounted folders. */
export function tracksModes(folder: string): boolean {
  return !IS_WINDOWS && gitFields(folder, ['config', '-z', '--bool', 'core.fileMode'])?.[0] !== 'false';
}

/** The texts of the ignore files that are one person's. Git reads its global settings even where it refuses the repository. */
export function personalIgnoreRules(gitRoot: string): string[] {
  const [named] = gitFields(gitRoot, ['config', '-z', '--path', 'core.excludesFile']) ?? [];
  const files = [named ?? join(personalFolder(), 'ignore'), join(gitRoot, '.git/info/exclude')];
  return files.map((path) => textAt(path) ?? '');
}

/** HEAD's commit, if it holds one of the files with another text. Git's own comparison would overlook what a filter hides. */
export function headIfChanged(checkout: Checkout, paths: string[]): string | undefined {
  const isChanged = (path: string): boolean => {
    const [held, onDisk] = [committedText(checkout, path), textAt(path)].map((text) => text?.replaceAll('\r\n', '\n'));
    return held !== undefined && held !== onDisk;
  };
  return paths.some(isChanged) ? commitOf(checkout.root, 'HEAD') : undefined;
}

/** What git keeps while a command waits for its conflicts to be resolved, and the commit that it is bringing in. */
const STOPPED_COMMANDS: [trace: string, revision: string][] = [
  ['MERGE_HEAD', 'MERGE_HEAD'],
  ['CHERRY_PICK_HEAD', 'CHERRY_PICK_HEAD'],
  ['rebase-merge', 'REBASE_HEAD'],
  ['rebase-apply', 'REBASE_HEAD'],
];

/** The commits that git is in the middle of joining. None when it is not. */
export function sidesOfMerge(gitRoot: string): string[] {
  const gitDir = checkoutAt(gitRoot).gitDir;
  const incoming = STOPPED_COMMANDS.filter(([trace]) => existsSync(join(gitDir, trace))).map(([, name]) => name);
  return incoming.length > 0 ? ['HEAD', ...incoming] : [];
}

/** The commits whose changes git has put into the working tree, and not yet committed. */
export function incomingCommits({ root, gitDir }: Checkout): string[] {
  const squashed = /^commit ([\da-f]+)$/m.exec(textAt(join(gitDir, 'SQUASH_MSG')) ?? '')?.[1];
  return applying(...sidesOfMerge(root).slice(1), squashed, existsSync(join(gitDir, 'REVERT_HEAD')) && 'REVERT_HEAD^');
}

/** The last commits that changed a file, on every line that was merged, and before the last rebase. */
export function recentVersions(folder: string, path: string, count: number): string[] {
  const args = ['rev-list', `--max-count=${count}`, '--full-history', '--ignore-missing', 'HEAD', 'ORIG_HEAD'];
  return (gitOutput(folder, [...args, '--', path]) ?? '').split('\n').filter((line) => line !== '');
}

/**
 * The different texts of a file in these commits, and on the sides of its last conflict. The index has those whatever
 * command made the conflict, and keeps them after `git add`.
 */
export function versionsOf(
  folder: string,
  path: string,
  revisions: string[],
): { texts: string[]; hadNoConflict: boolean } {
  const staged = gitOutput(folder, ['ls-files', '--unmerged', '--resolve-undo', '--', `:(literal)${path}`]) ?? '';
  const names = revisions.map((revision) => `${revision}:./${path}\n`).join('');
  const committed = gitOutput(folder, ['cat-file', '--batch-check=%(objecttype) %(objectname)'], names) ?? '';
  const blobs = [...`${staged}\n${committed}`.matchAll(/^(?:\d+|blob) ([\da-f]+)/gm)].map(([, id = '']) => id);
  const texts = unique(blobs).flatMap((id) => gitOutput(folder, ['cat-file', 'blob', id]) ?? []);
  return { texts, hadNoConflict: staged === '' };
}

/** Undefined when git does not know the revision. */
export function commitOf(folder: string, revision: string): string | undefined {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`];
  return gitOutput(folder, args)?.trim() || undefined;
}

/** Where a revision and HEAD parted. A shallow clone may not know. */
export function forkPoint(folder: string, commit: string): string | undefined {
  return gitOutput(folder, ['merge-base', commit, 'HEAD'])?.trim() || undefined;
}

/** `path` is from `folder`. */
export function textInCommit(folder: string, revision: string, path: string): string | undefined {
  return gitOutput(folder, ['cat-file', 'blob', `${revision}:./${path}`]);
}

export interface ChangedFile {
  /** `A`, `D`, `R`, or another of git's letters for a file that both sides have. */
  status: string;
  path: string;
  /** Its path before a rename. */
  from?: string;
  modes: string[];
  isEdited: boolean;
}

/** How the working tree differs from a commit, with the files that git would add. Undefined when git cannot say. */
export function filesChangedSince(gitRoot: string, commit: string): ChangedFile[] | undefined {
  const options = ['-z', '--raw', '--no-abbrev', '--find-renames', '--no-ext-diff', '--ignore-submodules=dirty'];
  const fields = gitFields(gitRoot, ['diff', ...options, commit, '--']);
  if (!fields) return undefined;
  const files: ChangedFile[] = [];
  const rest = fields.values();
  // Each is `:MODE MODE ID ID STATUS`, and then its path, or the two of a rename.
  for (const line of rest) {
    const [oldMode = '', mode = '', oldId, id, score = ''] = line.slice(1).split(' ');
    const from = score.startsWith('R') ? rest.next().value : undefined;
    const isEdited = oldId !== id && score !== 'R100';
    files.push({ status: score.charAt(0), path: rest.next().value ?? '', from, modes: [oldMode, mode], isEdited });
  }
  const untracked = gitFields(gitRoot, ['ls-files', '-z', '--others', '--exclude-standard']) ?? [];
  return [...files, ...untracked.map((path) => ({ status: 'A', path, modes: [], isEdited: true }))];
}

/** The letter that `git ls-files -t` has for a file: `S` if git keeps it out of the working tree. Empty if it has none. */
export function indexTag(checkout: Checkout, path: string): string {
  return guardedGit(checkout, ['ls-files', '-t', '--', literalPath(checkout, path)])?.charAt(0) ?? '';
}

export function isSubmodule(checkout: Checkout, folder: string): boolean {
  return (
    guardedGit(checkout, ['ls-files', '--stage', '--', literalPath(checkout, folder)])?.startsWith('160000') ?? false
  );
}

/** Whether any branch or stash holds the file, or held it. */
export function isInHistory(checkout: Checkout, path: string): boolean {
  const args = ['rev-list', '-1', '--all', '--reflog', '--full-history', '--', literalPath(checkout, path)];
  return Boolean(guardedGit(checkout, args));
}

/** The files that wait for a conflict to be resolved, from the checkout's root. */
export function conflictedFiles(checkout: Checkout): string[] {
  const lines = guardedGit(checkout, ['ls-files', '-z', '--unmerged'])?.split('\0').slice(0, -1) ?? [];
  return unique(lines.map((line) => line.slice(line.indexOf('\t') + 1)));
}

export function literalPath({ root }: Checkout, path: string): string {
  return `:(literal)${relativePath(root, path)}`;
}

/** A file as a commit holds it, through links within the repository. */
export function committedText(checkout: Checkout, path: string, revision: string = 'HEAD'): string | undefined {
  const name = `${revision}:${relativePath(checkout.root, path)}\n`;
  const answer = guardedGit(checkout, ['cat-file', '--batch', '--follow-symlinks'], name);
  const header = /^[\da-f]+ blob \d+\n/.exec(answer ?? '')?.[0];
  return header && answer?.slice(header.length, -1);
}
