import { resolve } from 'node:path';

/** Gives a small file's text, or nothing for a folder or a file that is not there. */
type TextReader = (path: string) => string | undefined;

/** The folder that `.git` is, or names. */
export function gitDirOf(checkout: string, textAt: TextReader): string {
  return resolve(checkout, textAt(resolve(checkout, '.git'))?.match(/^gitdir: *(.+)/)?.[1] ?? '.git');
}

/** For a linked worktree, the repository that it shares. A submodule's `.git` is a file too, but has no `commondir`. */
export function sharedRepositoryOf(checkout: string, textAt: TextReader): string | undefined {
  const gitDir = gitDirOf(checkout, textAt);
  const common = textAt(resolve(gitDir, 'commondir'))?.trim();
  return common ? resolve(gitDir, common) : undefined;
}
