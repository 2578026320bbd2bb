// Where git keeps things, found without starting git.
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isThere, realPathOf, textAt } from './disk.ts';
import { foldersUp, isWithin } from './paths.ts';

export interface Checkout {
  root: string;
  /** The main checkout: `root` itself, unless that is a linked worktree. */
  mainRoot: string;
  /** Git's folders: this checkout's own, and the one that all worktrees share. */
  gitDir: string;
  commonDir: string;
}

export function findGitRoot(start: string): string | undefined {
  return foldersUp(start).find((folder) => isThere(join(folder, '.git')));
}

/** A home that is a repository is the git root of every folder in it, and holds far more than a project or a plugin. */
export function gitRootUnlessHome(gitRoot: string | undefined, home: string): string | undefined {
  return gitRoot === undefined || isWithin(home, gitRoot) ? undefined : gitRoot;
}

/** The root of a working copy of Mercurial, Sapling, Jujutsu or Subversion. Codex can be told to take it for git's. */
export function otherRepositoryAround(start: string): string | undefined {
  return foldersUp(start).find((folder) => ['.hg', '.sl', '.jj', '.svn'].some((name) => isThere(join(folder, name))));
}

export function findCheckout(start: string): Checkout | undefined {
  const root = findGitRoot(start);
  return root === undefined ? undefined : checkoutAt(root);
}

/** `.git` is git's folder, or a file that names it. That of a linked worktree has a `commondir`; a submodule's has none. */
export function checkoutAt(root: string): Checkout {
  const gitDir = resolve(root, textAt(join(root, '.git'))?.match(/^gitdir: *(.+)/)?.[1] ?? '.git');
  const commonDir = resolve(gitDir, textAt(join(gitDir, 'commondir'))?.trim() ?? '');
  const mainRoot = commonDir !== gitDir && basename(commonDir) === '.git' ? dirname(commonDir) : root;
  return { root, mainRoot, gitDir, commonDir };
}

/** The same folder in the main checkout. */
export function inMainCheckout(folder: string, checkout: Checkout | undefined): string {
  return checkout ? join(checkout.mainRoot, relative(checkout.root, folder)) : folder;
}

/** The files that change when HEAD moves, whichever way git stores its references. */
export function headFiles({ gitDir, commonDir }: Checkout): string[] {
  const branch = /^ref: (.+)/.exec(textAt(`${gitDir}/HEAD`) ?? '')?.[1];
  return [
    `${gitDir}/HEAD`,
    ...(branch ? [`${commonDir}/${branch}`] : []),
    `${commonDir}/packed-refs`,
    `${commonDir}/reftable/tables.list`,
  ];
}

/**
 * For a worktree of a bare repository: the folder that Codex takes for its main checkout. That is the folder around
 * the repository, when its `.git` is the repository or points to it. Elsewhere Codex uses the worktree's own files.
 */
export function bareRepositoryAround(gitRoot: string): string | undefined {
  const { gitDir, commonDir } = checkoutAt(gitRoot);
  if (commonDir === gitDir) return undefined;
  const repository = realPathOf(commonDir);
  const isBare = ['config', 'config.worktree'].some((name) =>
    /^\s*bare\s*=\s*true\b/m.test(textAt(join(repository, name)) ?? ''),
  );
  return isBare && realPathOf(checkoutAt(dirname(repository)).gitDir) === repository ? dirname(repository) : undefined;
}
