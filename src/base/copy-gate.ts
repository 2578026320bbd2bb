// No copy is more public than its source. All that is copied to where git commits it, or into a bundle, passes here.
import { basename, dirname, join } from 'node:path';
import { foldersUp, isWithin } from './paths.ts';
import type { Repository } from './repository.ts';
import type { DiskFile } from './source-disk.ts';

/**
 * Undefined when git would commit the file or folder as it is. `within` is the folder that no link may leave.
 * A file that is published, or enters another repository, must also pass the reader's `objectionToContent`.
 */
export function objectionTo(
  file: DiskFile,
  from: Repository,
  within: string = from.top,
): { reason: 'ignored' | 'linked' | 'encrypted' | 'hidden' } | undefined {
  const { path, real } = file;
  if (!linksAreCommitted(from, file)) return { reason: 'ignored' };
  if (!isWithin(real, within) || !from.has(real)) return { reason: path === real ? 'ignored' : 'linked' };
  // What it points to may exist, ignored, on another machine.
  if (file.type === 'dangling') return { reason: 'linked' };
  if (from.isEncrypted(real)) return { reason: 'encrypted' };
  return from.hiddenVersion(real) && { reason: 'hidden' };
}

/** An ignored link to a committed file is one person's choice. */
function linksAreCommitted(repository: Repository, { path, real }: DiskFile): boolean {
  if (path === real) return true;
  if (!isWithin(path, repository.top)) return false;
  return foldersUp(path)
    .filter((step) => step !== repository.top && isWithin(step, repository.top))
    .every((step) => repository.has(join(repository.textLinks.resolve(dirname(step)), basename(step))));
}
