import { statSync } from 'node:fs';
import { delimiter, isAbsolute, relative, sep } from 'node:path';
import { appliedRecordInHome, appliedRecordName, type AppliedRecord } from '../../model/applied.ts';
import { unique } from '../../model/collections.ts';
import { pathWithin } from '../../claude/rules/permissions/paths.ts';
import type { Checkout } from '../checkout.ts';
import { jsonIfReadable, textIfReadable } from '../files.ts';
import type { Invocation } from '../invocation.ts';

const TIMEOUT_MS = 20_000;

/** The files that change when HEAD moves, whichever way git stores its references. */
export function headFiles({ gitDir, commonDir }: Checkout): string[] {
  const branch = /^ref: (.+)/.exec(textIfReadable(`${gitDir}/HEAD`) ?? '')?.[1];
  return [
    `${gitDir}/HEAD`,
    ...(branch ? [`${commonDir}/${branch}`] : []),
    `${commonDir}/packed-refs`,
    `${commonDir}/reftable/tables.list`,
  ];
}

/** A path as git names it. */
export function inRepository({ root }: Checkout, path: string): string {
  return relative(root, path).replaceAll(sep, '/');
}

/** What git printed, or undefined when it failed. It runs outside the sandbox, so it starts nothing else. */
export async function git({ root }: Checkout, args: string[], input?: string): Promise<string | undefined> {
  const { spawnSync } = await import('node:child_process');
  // The model could put a `git` of its own into a folder of the project, such as node_modules/.bin.
  const folders = (process.env.PATH ?? '').split(delimiter);
  const PATH = folders.filter((folder) => isAbsolute(folder) && folder !== root && !pathWithin(root, folder));
  const inherited = Object.entries(process.env).filter(([name]) => !/^(path$|GIT_(?!CONFIG|EXEC_PATH))/i.test(name));
  const ours = { PATH: PATH.join(delimiter), GIT_ALLOW_PROTOCOL: 'none', GIT_OPTIONAL_LOCKS: '0' };
  const { status, stdout } = spawnSync('git', ['-C', root, '-c', 'core.fsmonitor=false', ...args], {
    // Windows looks for the program in this folder first.
    cwd: root.slice(0, root.indexOf(sep) + 1),
    env: { ...Object.fromEntries(inherited), ...ours },
    input,
    encoding: 'utf8',
    maxBuffer: 1 << 26,
    timeout: TIMEOUT_MS,
    windowsHide: true,
  });
  return status === 0 ? stdout : undefined;
}

/** A file as a commit holds it, through links within the repository. */
export async function committedText(checkout: Checkout, path: string, commit = 'HEAD'): Promise<string | undefined> {
  const answer = await git(
    checkout,
    ['cat-file', '--batch', '--follow-symlinks'],
    `${commit}:${inRepository(checkout, path)}\n`,
  );
  const header = /^[\da-f]+ blob \d+\n/.exec(answer ?? '')?.[0];
  return header && answer?.slice(header.length, -1);
}

/** Whether a commit between `commit` and HEAD, in either direction, changes one of the files. */
export async function hasChangedSince(checkout: Checkout, commit: string, paths: string[]): Promise<boolean> {
  const names = paths.map((path) => `:(literal)${inRepository(checkout, path)}`);
  return (await git(checkout, ['rev-list', '-1', `${commit}...HEAD`, '--', ...names])) !== '';
}

/** What the last `apply` of the project saw, in this checkout or else in the main one. */
export function appliedRecords(
  { checkout, codexHome }: Invocation,
  root: string,
): (AppliedRecord & { writtenAt: number })[] {
  const name = checkout && appliedRecordName(inRepository(checkout, root) || '.');
  const paths = checkout
    ? unique([checkout.gitDir, checkout.commonDir]).map((folder) => `${folder}/${name}`)
    : [`${codexHome}/${appliedRecordInHome(root)}`];
  return paths.flatMap((path) => {
    const record = jsonIfReadable(path) as AppliedRecord | undefined;
    return record ? [{ ...record, writtenAt: statSync(path).mtimeMs }] : [];
  });
}
