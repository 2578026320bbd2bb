import { basename, dirname, join } from 'node:path';
import { realDisk, type Disk, type DiskEntry } from '../../host/source-disk.ts';
import { ancestorsOf, childPath, isWithin } from '../../host/source-paths.ts';
import { repositoryOf, type Repository } from '../../host/source-repository.ts';
import { collect } from '../../model/collections.ts';
import type { Project } from '../../model/places.ts';
import type { Scope } from '../../model/scope.ts';
import { sourcePath, type Reading } from './reading.ts';

/** Where sources are looked for, and which scope they get. */
export interface Origin {
  reading: Reading;
  disk: Disk;
  scope: Scope;
  /** With it, git decides: what it would not commit is local. */
  repository?: Repository;
  /** Those local files are treated as absent. */
  isCommittedOnly?: boolean;
  plugin?: { name: string; root: string };
}

/** A file or folder in a scope that is being read. The others are never handed out, so they cannot be read by mistake. */
export interface Found extends DiskEntry {
  origin: Origin;
  scope: Scope;
}

export function personalOrigin(reading: Reading, scope: 'user' | 'local'): Origin {
  return { reading, disk: realDisk, scope };
}

export function projectOrigin(reading: Reading, project: Project): Origin {
  return { reading, disk: realDisk, scope: 'project', repository: repositoryOf(project) };
}

export function find(origin: Origin, ...parts: string[]): Found | undefined {
  if (!origin.reading.scopes.has(origin.scope)) return undefined;
  const entry = origin.disk.find(join(...parts));
  return entry && placed(origin, entry, (repository) => linksAreCommitted(repository, entry));
}

/** Throws when the folder cannot be listed. */
export function list(folder: Found): Found[] {
  const { origin } = folder;
  return collect(origin.disk.list(folder), (entry) => {
    const location = childPath(folder.real, entry.name);
    const isReachable = (repository: Repository): boolean =>
      folder.scope === 'project' && (location === entry.real || repository.has(location));
    return placed(origin, entry, isReachable);
  });
}

/** For a file that is personal by its name, such as `CLAUDE.local.md`: only committing it shares it. */
export function findPersonal(origin: Origin, ...parts: string[]): Found | undefined {
  const isTracked = origin.repository?.isTracked(join(...parts));
  return find(isTracked ? origin : personalOrigin(origin.reading, 'local'), ...parts);
}

/** The same source, for a personal file that refers to it. */
export function asLocal(found: Found): Found {
  return { ...found, scope: 'local', origin: personalOrigin(found.origin.reading, 'local') };
}

export function shown(found: Found, path: string = found.path): string {
  return sourcePath(found.origin.reading, path, found.scope);
}

function placed(origin: Origin, entry: DiskEntry, isReachable: (repository: Repository) => boolean): Found | undefined {
  const { repository } = origin;
  // What a dangling link points to may exist, ignored, on another machine. It is local on both.
  const isLocal = repository && !(entry.type !== 'dangling' && repository.has(entry.real) && isReachable(repository));
  const scope = isLocal ? 'local' : origin.scope;
  if ((isLocal && origin.isCommittedOnly) || !origin.reading.scopes.has(scope)) return undefined;
  const { name, path, real, type, cause } = entry;
  return { name, path, real, type, cause, origin, scope };
}

/** An ignored link to a committed file is one person's choice. */
function linksAreCommitted(repository: Repository, { path, real }: DiskEntry): boolean {
  if (path === real) return true;
  if (!isWithin(path, repository.top)) return false;
  return ancestorsOf(path)
    .filter((step) => step !== repository.top && isWithin(step, repository.top))
    .every((step) => repository.has(childPath(realDisk.find(dirname(step))?.real ?? '', basename(step))));
}
