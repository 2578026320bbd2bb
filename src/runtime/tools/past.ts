// What the disk still tells of a call that is translated some time after it ran.
import { basename, dirname } from 'node:path';
import { statOf } from '../../base/disk.ts';
import { foldersUp } from '../../base/paths.ts';
import type { PastCall } from '../open/invocation.ts';

/** For a file that is not there: whether it may have gone since. */
export function hasChangedSince(path: string, { endedAt }: PastCall): boolean {
  const stats = statOf(path) ?? foldersUp(dirname(path)).map(statOf).find(Boolean);
  return Math.floor(stats?.ctimeMs ?? 0) > endedAt;
}

/** Whether this was a file when the call ended. */
export function wasFile(path: string, past?: PastCall): boolean {
  const isFile = statOf(path)?.isFile();
  if (!past) return isFile === true;
  if (past.output.includes(`${basename(path)}: No such file`)) return false;
  return isFile ?? (!/[*?{$`]/.test(path) && hasChangedSince(path, past));
}

/** Whether the file is older than the call. Some disks keep no time of birth. */
export function wasThereBefore(path: string, past?: PastCall): boolean {
  const born = statOf(path)?.birthtimeMs;
  return past !== undefined && Boolean(born) && Number(born) < past.askedAt;
}
