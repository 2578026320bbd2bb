import { dirname, join } from 'node:path';
import { gitDirOf, sharedRepositoryOf } from '../model/git-folders.ts';
import { textAt } from './lenient-disk.ts';
import { resolved } from './links.ts';

/**
 * For a worktree of a bare repository: the folder that Codex takes for its main checkout. That is the folder around
 * the repository, when its `.git` is the repository or points to it. Elsewhere Codex uses the worktree's own files.
 */
export function bareRepositoryAround(gitRoot: string): string | undefined {
  const shared = sharedRepositoryOf(gitRoot, textAt);
  if (shared === undefined) return undefined;
  const repository = resolved(shared);
  const isBare = ['config', 'config.worktree'].some((name) =>
    /^\s*bare\s*=\s*true\b/m.test(textAt(join(repository, name)) ?? ''),
  );
  return isBare && resolved(gitDirOf(dirname(repository), textAt)) === repository ? dirname(repository) : undefined;
}
