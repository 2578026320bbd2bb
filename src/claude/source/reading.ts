// One reading of a setup, and the one way to find a source in it. Finding a file also decides its scope.
import { join, basename } from 'node:path';
import { objectionTo } from '../../base/copy-gate.ts';
import { fromHome, isWithin, relativePath } from '../../base/paths.ts';
import { repositoryOf, type Repository } from '../../base/repository.ts';
import { realDisk, type Disk, type DiskFile } from '../../base/source-disk.ts';
import { MAX_STAMPS, SYNCED_LIST } from '../../base/stamps.ts';
import type { Withheld, Objection } from '../../model/kept-out.ts';
import { layoutOf, type Scope, SCOPES } from '../../model/layout.ts';
import { type Places, type Project, absolutePathOf } from '../../model/places.ts';
import { emptyScopeSetup, type Setup } from '../../model/setup.ts';

/** These change while the setup does not: Claude keeps them up to date, and we write to the last. */
const RESTLESS = /^(\.claude\.json|(known_marketplaces|marketplace)\.json|AGENTS\.md)$/;

/** Where a person would add something. */
const USUAL =
  /^(commands|skills|agents|rules|output-styles|CLAUDE(\.local)?\.md|(\.mcp|managed-mcp|settings(\.local)?)\.json)$/;

/** What a reading may look at, and what it has found so far. */
export interface Reading {
  places: Places;
  /** Where each scope keeps the copies that `--plugin` makes. */
  copyFolders: Record<Scope, string>;
  scopes: ReadonlySet<Scope>;
  /** Readers only add to it. What one needs from another is handed to it. */
  setup: Setup;
  /** Where it looked, so that the runtime can tell when Codex has an older copy. */
  sourcePaths: Record<Scope, Set<string>>;
  /** Counted for each scope, so that personal files cannot push a project's past a limit. */
  used: Record<Scope, { text: number; files: number; instructions: number; trees: number }>;
  /** The text of each hook script, by scope and real path: many hooks may run one. */
  scripts: Map<string, Script>;
  /** For `claimName` and `isRepeated`: in each scope, the source path of the first with a name. */
  winners: Record<Scope, Map<string, string>>;
  /** The project's files that git commits otherwise than this person has them, by absolute path. */
  ownVersions: Map<string, 'hidden' | 'encrypted'>;
  /** It reads this person's versions of those as the project's. None of its project scope may then be committed. */
  isAsOnDisk?: boolean;
  withheldPlugins: Withheld['plugins'];
}

export interface Script {
  text?: string;
  isExecutable?: boolean;
}

export function startReading(places: Places, scopes: Iterable<Scope>): Reading {
  return {
    places,
    copyFolders: perScope((scope) => absolutePathOf(layoutOf(scope, places.project?.root).plugins, places)),
    scopes: new Set(scopes),
    setup: perScope(emptyScopeSetup),
    sourcePaths: perScope(() => new Set()),
    used: perScope(() => ({ text: 0, files: 0, instructions: 0, trees: 0 })),
    scripts: new Map(),
    winners: perScope(() => new Map()),
    ownVersions: new Map(),
    withheldPlugins: [],
  };
}

export function perScope<T>(valueFor: (scope: Scope) => T): Record<Scope, T> {
  return { project: valueFor('project'), user: valueFor('user'), local: valueFor('local') };
}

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

/** An administrator's files are this machine's and no project's, so their items go with the user's. */
export function managedOrigin(reading: Reading): Origin {
  return { ...personalOrigin(reading, 'user'), isManaged: true };
}

/** For a look around, of which nothing reaches the items or the limits of another reading. */
export function scratchOrigin(places: Places): Origin {
  return personalOrigin(startReading(places, SCOPES), 'user');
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
  if (!file) watchAbsent(origin, join(...parts));
  return file && placed(origin, file);
}

/** Throws when the folder cannot be listed. */
export function list(folder: SourceFile): SourceFile[] {
  const { origin } = folder;
  const files = origin.disk.list(folder);
  watchPath(folder, folder.path);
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

/** How items write a path. The user's never depend on the project, and the project's never on the home. */
export function sourcePath({ places: { home, project }, copyFolders }: Reading, path: string, scope: Scope): string {
  // A copy is output too, whose paths say `~/.codex` wherever CODEX_HOME is.
  if (scope === 'user' && isWithin(path, copyFolders.user)) {
    return `${layoutOf('user').plugins}/${relativePath(copyFolders.user, path)}`;
  }
  if (project && scope !== 'user') {
    const { top } = repositoryOf(project);
    // The home may be a repository itself, and then personal files lie in it too.
    const near = scope === 'local' && isWithin(home, top) ? project.root : top;
    if (isWithin(path, near)) return relativePath(project.root, path);
  }
  return fromHome(path, home);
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

export function watchFile(file: SourceFile): void {
  if (!RESTLESS.test(basename(file.real))) watchPath(file, file.path);
}

function watchAbsent(origin: Origin, path: string): void {
  const isNear = !origin.repository || isWithin(path, origin.repository.top);
  if (isNear && (USUAL.test(basename(path)) || SYNCED_LIST.test(path)))
    watchPath({ origin, scope: origin.scope }, path);
}

/** Settings and instructions are read first, so the limit does not reach them. */
export function watchPath({ origin, scope }: Pick<SourceFile, 'origin' | 'scope'>, path: string): void {
  const { sourcePaths, places } = origin.reading;
  // An update puts a plugin into a new folder of the cache, and one of these lists tells of it.
  const isList = basename(path) === 'installed_plugins.json' || SYNCED_LIST.test(path);
  const isCached = isWithin(path, places.claudePlugins) && !isList;
  if (!origin.isCopy && !isCached && sourcePaths[scope].size < MAX_STAMPS) sourcePaths[scope].add(path);
}
