// No copy is more public than its source. All that is copied to where git commits it, or into a bundle, passes here.
import { basename, dirname, join } from 'node:path';
import type { Objection } from '../model/kept-out.ts';
import { credentialsIn } from './credentials.ts';
import type { DiskFile } from './source-disk.ts';
import { foldersUp, isWithin } from './paths.ts';
import type { Repository } from './repository.ts';

/**
 * Undefined when git would commit the file or folder as it is. `within` is the folder that no link may leave.
 * A file that is published, or enters another repository, must also pass `objectionToContent`.
 */
export function objectionTo(file: DiskFile, from: Repository, within: string = from.top): Objection | undefined {
  const { path, real } = file;
  if (!linksAreCommitted(from, file)) return { reason: 'ignored' };
  if (!isWithin(real, within) || !from.has(real)) return { reason: path === real ? 'ignored' : 'linked' };
  // What it points to may exist, ignored, on another machine.
  if (file.type === 'dangling') return { reason: 'linked' };
  if (from.isEncrypted(real)) return { reason: 'encrypted' };
  return from.hiddenVersion(real) && { reason: 'hidden' };
}

/** Searches a file for credentials. `path` has `/` separators. */
export function objectionToContent(path: string, bytes: Uint8Array): Objection | undefined {
  const credentials = credentialsIn(path, bytes);
  return credentials.length > 0 ? { reason: 'credential', credentials } : undefined;
}

/** An ignored link to a committed file is one person's choice. */
function linksAreCommitted(repository: Repository, { path, real }: DiskFile): boolean {
  if (path === real) return true;
  if (!isWithin(path, repository.top)) return false;
  return foldersUp(path)
    .filter((step) => step !== repository.top && isWithin(step, repository.top))
    .every((step) => repository.has(join(repository.textLinks.resolve(dirname(step)), basename(step))));
}
