// Fetches one commit with the user's own git, so that their credentials, proxies and `insteadOf` hold. What arrives
// is a stranger's: it is measured before it is checked out, and loses every link that leaves it.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { realPathOf } from './disk.ts';
import { codeOf, UserError } from './errors.ts';
import { environmentForGit, spawnGit } from './git.ts';
import { isWithin } from './paths.ts';

export interface Remote {
  url: string;
  /** A branch, a tag or a whole commit id. By default the remote's HEAD. */
  ref?: string;
}

export interface Fetched {
  commit: string;
  /** From the repository's root. */
  droppedLinks: string[];
}

/** Far above any marketplace. A small download can unpack to much more. */
const MOST_FILES = 200_000;
const MOST_BYTES = 2 ** 31;
/** Nothing that git could take for an option or a refspec. */
const REF = /^(?![-+^])[^\s:~^?*[\\\x00-\x1f]+$/;
const LINK_MODE = '120000';

/** With `mayAsk`, git may ask for a password on the terminal. Messages call the remote by its `name`. */
export function fetchCommit({ url, ref = 'HEAD' }: Remote, folder: string, mayAsk: boolean, name: string): Fetched {
  if (!REF.test(ref)) throw new UserError(`"${ref}" is not the name of a branch, a tag or a commit.`);
  const env = { ...environmentForGit(), ...(!mayAsk && { GIT_TERMINAL_PROMPT: '0' }) };
  const git = (args: string[]): string => {
    const stdio = ['inherit', 'pipe', 'pipe'] as const;
    const { status, stdout, stderr, error } = spawnGit(folder, args, { env, stdio: [...stdio], timeout: undefined });
    if (status === 0) return stdout.toString();
    if (codeOf(error) === 'ENOENT') throw new UserError('git is not installed.', 'Install it, or give a folder.');
    if (codeOf(error) === 'ENOBUFS') throw tooLarge(name);
    const cause = /^(?:fatal|error): (.+)/m.exec(stderr?.toString() ?? '')?.[1]?.replace(/\.$/, '');
    throw new UserError(
      `${name}${ref === 'HEAD' ? '' : ` at ${ref}`} could not be fetched${cause ? `: ${cause.replaceAll(url, name)}` : ''}.`,
      /^[\da-f]{4,39}$/.test(ref)
        ? 'A commit needs its whole id.'
        : 'Nothing was written. See whether `git ls-remote` can reach it.',
    );
  };
  // Every teammate must get the same bytes.
  const asCommitted = ['-c', 'core.autocrlf=false', '-c', 'core.eol=lf'];

  mkdirSync(folder, { recursive: true });
  git(['init', '--quiet']);
  git(['remote', 'add', '--', 'origin', url]);
  git(['fetch', '--quiet', '--depth=1', '--no-tags', '--no-recurse-submodules', '--', 'origin', ref]);
  // Each is `MODE TYPE ID SIZE<tab>PATH`.
  const tree = git(['ls-tree', '-r', '-l', '-z', 'FETCH_HEAD']).split('\0');
  const bytes = tree.reduce((sum, line) => sum + Number(/^\d+ blob \w+ +(\d+)/.exec(line)?.[1] ?? 0), 0);
  if (tree.length > MOST_FILES || bytes > MOST_BYTES) throw tooLarge(name);
  git([...asCommitted, 'checkout', '--quiet', '--detach', 'FETCH_HEAD']);
  if (tree.some((line) => line.endsWith('\t.gitmodules')))
    git([...asCommitted, 'submodule', 'update', '--quiet', '--init', '--recursive', '--depth=1']);

  const files = git(['ls-files', '-z', '--stage', '--recurse-submodules']).split('\0');
  const links = files.filter((line) => line.startsWith(LINK_MODE)).map((line) => line.slice(line.indexOf('\t') + 1));
  const droppedLinks = links.filter((link) => {
    const target = realPathOf(join(folder, link));
    return !isWithin(target, folder) || isWithin(target, join(folder, '.git'));
  });
  for (const link of droppedLinks) rmSync(join(folder, link));
  return { commit: git(['rev-parse', 'HEAD']).trim(), droppedLinks };
}

function tooLarge(name: string): UserError {
  return new UserError(`${name} holds more than ${MOST_FILES} files or ${MOST_BYTES / 2 ** 30} GB.`);
}
