import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

const MAX_LINKS = 40;

/** Like `realpath`, also for a path or a link's target that does not exist yet. */
export function resolved(path: string, links: number = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
    const location = join(resolved(dirname(path), links), basename(path));
    const target = links < MAX_LINKS ? linkTarget(location) : undefined;
    return target === undefined ? location : resolved(resolve(dirname(location), target), links + 1);
  }
}

export function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
