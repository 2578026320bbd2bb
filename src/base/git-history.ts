import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../model/collections.ts';
import { gitDirOf } from '../model/git-folders.ts';
import { gitOutput } from './git.ts';
import { textAt } from './lenient-disk.ts';

/** What git keeps while a command waits for its conflicts to be resolved, and the commit that it is bringing in. */
const STOPPED_COMMANDS: [trace: string, revision: string][] = [
  ['MERGE_HEAD', 'MERGE_HEAD'],
  ['CHERRY_PICK_HEAD', 'CHERRY_PICK_HEAD'],
  ['rebase-merge', 'REBASE_HEAD'],
  ['rebase-apply', 'REBASE_HEAD'],
];

/** The commits that git is in the middle of joining. None when it is not. */
export function sidesOfMerge(gitRoot: string): string[] {
  const gitDir = gitDirOf(gitRoot, textAt);
  const incoming = STOPPED_COMMANDS.filter(([trace]) => existsSync(join(gitDir, trace))).map(([, name]) => name);
  return incoming.length > 0 ? ['HEAD', ...incoming] : [];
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
export function textsOf(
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

/** The files below `folder` that differ between a commit and the working tree, as paths from `folder`. */
export function filesChangedSince(folder: string, commit: string): string[] {
  const args = ['diff', '-z', '--name-only', '--relative', '--no-renames', '--no-ext-diff', commit, '--'];
  return (gitOutput(folder, args) ?? '').split('\0').slice(0, -1);
}
