import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { entriesAt, realPathOf } from '../../base/disk.ts';
import type { EjectStep } from '../../model/ejection.ts';
import { copySteps } from './copies.ts';
import type { Move } from './moves.ts';

/** Each link at or below `path` that leads to something of Claude's, as a move of that to the link's place. */
export function linksToClaude(path: string, isClaudes: (real: string) => boolean): Move[] {
  if (!existsSync(path)) return [];
  if (lstatSync(path).isSymbolicLink() && isClaudes(realPathOf(path))) return [{ from: realPathOf(path), to: path }];
  return entriesAt(path)
    .filter((entry) => entry.isDirectory() || (entry.isSymbolicLink() && isClaudes(realPathOf(join(path, entry.name)))))
    .flatMap(({ name }) => linksToClaude(join(path, name), isClaudes));
}

export function linksIn(folder: string): string[] {
  return entriesAt(folder).flatMap((entry) => (entry.isSymbolicLink() ? join(folder, entry.name) : []));
}

export function linkSteps(link: Move): EjectStep[] {
  return [{ action: 'unlink', path: link.to }, ...copySteps(link)];
}
