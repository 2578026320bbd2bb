import { join } from 'node:path';
import { objectionTo } from '../../base/copy-gate.ts';
import { realDisk, type Disk, type DiskFile } from '../../base/source-disk.ts';
import { repositoryOf, type Repository } from '../../base/source-repository.ts';
import type { Objection } from '../../model/kept-out.ts';
import type { Project } from '../../model/places.ts';
import type { Scope } from '../../model/scope.ts';
import { noteAbsent, noteFolder } from './fingerprints.ts';
import { sourcePath, type Reading } from './reading.ts';

/** Where sources are looked for, and which scope they get. */
export interface Origin {
  reading: Reading;
  disk: Disk;
  scope: Scope;
  /** With it, git decides: what it would not commit is local. */
  repository?: Repository;
  /** A folder of that repository which no link may leave. */
  within?: string;
  /** Whatever git says, as with `--private`. */
  isAllLocal?: boolean;
  /** Those local files are treated as absent. */
  isCommittedOnly?: boolean;
  /** It is the copy of a plugin that `apply` writes, and no source that a person edits. */
  isCopy?: boolean;
  isManaged?: boolean;
  plugin?: { name: string; root: string };
}

/** A file or folder in a scope that is being read. The others are never handed out, so they cannot be read by mistake. */
export interface SourceFile extends DiskFile {
  origin: Origin;
  scope: Scope;
  /** Why committed output may not hold it as it is on disk. */
  objection?: Objection;
}

export function personalOrigin(reading: Reading, scope: 'user' | 'local'): Origin {
  return { reading, disk: realDisk, scope };
}

export function projectOrigin(reading: Reading, project: Project): Origin {
  const repository = repositoryOf(project);
  const { isAllLocal } = project;
  const disk = isAllLocal || reading.isAsOnDisk ? repository.disk : repository.committedDisk;
  return { reading, disk, scope: 'project', repository, isAllLocal };
}

export function find(origin: Origin, ...parts: string[]): SourceFile | undefined {
  if (!origin.reading.scopes.has(origin.scope)) return undefined;
  const file = origin.disk.find(join(...parts));
  if (!file) noteAbsent(origin, join(...parts));
  return file && placed(origin, file);
}

/** Throws when the folder cannot be listed. */
export function list(folder: SourceFile): SourceFile[] {
  const { origin } = folder;
  const files = origin.disk.list(folder);
  noteFolder(
    folder,
    files.map(({ name }) => name),
  );
  return files.flatMap((file) => placed(origin, file) ?? []);
}

/** For a file that is personal by its name, such as `CLAUDE.local.md`: only committing it shares it. */
export function findPersonal(origin: Origin, ...parts: string[]): SourceFile | undefined {
  const isTracked = origin.repository?.isTracked(join(...parts));
  return find(isTracked ? origin : personalOrigin(origin.reading, 'local'), ...parts);
}

/** The same source, for a personal file that refers to it. */
export function asLocal(found: SourceFile): SourceFile {
  return { ...found, scope: 'local', origin: personalOrigin(found.origin.reading, 'local') };
}

/** The path as an item shows it: from the project, or from `~`. */
export function displayPath(found: SourceFile, path: string = found.path): string {
  return sourcePath(found.origin.reading, found.origin.repository?.spelling(path) ?? path, found.scope);
}

function placed(origin: Origin, file: DiskFile): SourceFile | undefined {
  const { reading, repository, within, isCommittedOnly } = origin;
  const objection = repository && objectionTo(file, repository, within);
  const reason = objection?.reason;
  // Everybody knows that an ignored file is personal. These two look committed.
  if (reason === 'hidden' || reason === 'encrypted') reading.ownVersions.set(file.path, reason);
  const isReadAnyway = reason === 'hidden' || (reason === 'encrypted' && isCommittedOnly && reading.isAsOnDisk);
  const isLocal = repository && (origin.isAllLocal || (objection && !isReadAnyway));
  const scope = isLocal ? 'local' : origin.scope;
  if ((isLocal && isCommittedOnly) || !reading.scopes.has(scope)) return undefined;
  return { ...file, origin, scope, objection };
}
