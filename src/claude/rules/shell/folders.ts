import { posix } from 'node:path';

/** Where a path in a command leads from a folder. It may start with a drive letter, on whatever system this runs. */
export function pathFrom(folder: string, path: string): string {
  return /^(\/|[a-z]:[\\/])/i.test(path) ? path : posix.join(folder, path);
}
