import { statSync } from 'node:fs';
import type { Checkout } from '../../base/checkout.ts';
import { unique } from '../../base/collections.ts';
import { jsonAt } from '../../base/disk.ts';
import { guardedGit } from '../../base/git.ts';
import { relativePath } from '../../base/paths.ts';
import { appliedRecordInHome, appliedRecordName, type AppliedRecord } from '../../model/applied.ts';
import type { Invocation } from '../invocation.ts';

/** Whether a commit between `commit` and HEAD, in either direction, changes one of the files. */
export function hasChangedSince(checkout: Checkout, commit: string, paths: string[]): boolean {
  const names = paths.map((path) => `:(literal)${relativePath(checkout.root, path)}`);
  return guardedGit(checkout, ['rev-list', '-1', `${commit}...HEAD`, '--', ...names]) !== '';
}

/** What the last `apply` of the project saw, in this checkout or else in the main one. */
export function appliedRecords(
  { checkout, codexHome }: Invocation,
  root: string,
): (AppliedRecord & { writtenAt: number })[] {
  const name = checkout && appliedRecordName(relativePath(checkout.root, root));
  const paths = checkout
    ? unique([checkout.gitDir, checkout.commonDir]).map((folder) => `${folder}/${name}`)
    : [`${codexHome}/${appliedRecordInHome(root)}`];
  return paths.flatMap((path) => {
    const record = jsonAt(path) as AppliedRecord | undefined;
    return record ? [{ ...record, writtenAt: statSync(path).mtimeMs }] : [];
  });
}
