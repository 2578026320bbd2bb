// One reading of a setup: where Claude looks, and the one way to find a source. Finding a file also decides its scope.
import { join, basename, relative, resolve } from 'node:path';
import { gitRootUnlessHome } from '../../base/checkout.ts';
import { objectionTo } from '../../base/copy-gate.ts';
import { causeOf } from '../../base/errors.ts';
import { fromHome, isWithin, relativePath, foldersUp } from '../../base/paths.ts';
import { repositoryOf, type Repository } from '../../base/repository.ts';
import { realDisk, type Disk, type DiskFile } from '../../base/source-disk.ts';
import { MAX_STAMPS, SYNCED_LIST } from '../../base/stamps.ts';
import type { PluginOrigin } from '../../model/added-plugins.ts';
import { OUTPUT_FOLDERS } from '../../model/existing.ts';
import type { Withheld, Objection } from '../../model/kept-out.ts';
import { layoutOf, type Scope, SCOPES } from '../../model/layout.ts';
import { type Places, type Project, absolutePathOf } from '../../model/places.ts';
import { emptyScopeSetup, type Setup } from '../../model/setup.ts';
import { LIMITS, TOO_MANY_ENTRIES, type ReadProblem } from './limits.ts';

/** From a project or a plugin: other checkouts, and our output, which would make each run feed the next. */
export const NO_SOURCE_FOLDERS = [...OUTPUT_FOLDERS, '.claude/worktrees'];

/** These change while the setup does not: Claude keeps them up to date, and we write to the last. */
const RESTLESS = /^(\.claude\.json|(known_marketplaces|marketplace)\.json|AGENTS\.md)$/;

/** Where a person would add something. */
const USUAL =
  /^(commands|skills|agents|rules|output-styles|CLAUDE(\.local)?\.md|(\.mcp|managed-mcp|settings(\.local)?)\.json)$/;

/** What a reading may look at, and what it has found so far. */
export class Reading {
  readonly places: Places;
  readonly scopes: ReadonlySet<Scope>;
  /** It reads this person's `ownVersions` as the project's. None of its project scope may then be committed. */
  readonly isAsOnDisk: boolean;
  /** Where each scope keeps the copies that `--plugin` makes. */
  readonly copyFolders: Record<Scope, string>;
  readonly user: Origin;
  readonly local: Origin = { reading: this, disk: realDisk, scope: 'local' };
  /** An administrator's files are this machine's and no project's, so their items go with the user's. */
  readonly managed: Origin = { ...this.local, scope: 'user', isManaged: true };

  /** Readers only add to it. What one needs from another is handed to it. */
  readonly setup: Setup = perScope(emptyScopeSetup);
  /** Where it looked, so that the runtime can tell when Codex has an older copy. */
  readonly sourcePaths = perScope(() => new Set<string>());
  /** Counted for each scope, so that personal files cannot push a project's past a limit. */
  readonly used = perScope(() => ({ text: 0, files: 0, instructions: 0, trees: 0 }));
  /** Each hook script, by scope and real path: many hooks may run one. */
  readonly scripts = new Map<string, { text?: string; isExecutable?: boolean }>();
  /** In each scope, the source path of the first with a name. */
  readonly winners = perScope(() => new Map<string, string>());
  /** The project's files that git commits otherwise than this person has them, by source path. */
  readonly ownVersions = new Map<string, 'hidden' | 'encrypted'>();
  /** Where each copy that this run makes comes from. One from Claude Code has no origin. */
  readonly pluginOrigins = perScope(() => new Map<string, PluginOrigin | undefined>());
  readonly withheldPlugins: Withheld['plugins'] = [];

  constructor(
    places: Places,
    scopes: readonly Scope[] = SCOPES,
    isAsOnDisk: boolean = false,
    homeDisk: Disk = realDisk,
  ) {
    this.user = { reading: this, disk: homeDisk, scope: 'user' };
    this.places = places;
    this.scopes = new Set(scopes);
    this.isAsOnDisk = isAsOnDisk;
    this.copyFolders = perScope((scope) => absolutePathOf(layoutOf(scope, places.project?.root).plugins, places));
  }

  /** Undefined where no project is read. */
  get inProject(): ProjectOrigin | undefined {
    const { project } = this.places;
    if (!project || !this.scopes.has('project')) return undefined;
    const repository = repositoryOf(project);
    const disk = project.isAllLocal || this.isAsOnDisk ? repository.disk : repository.committedDisk;
    return { reading: this, disk, scope: 'project', repository, project };
  }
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
  /** The project whose own files these are. With `--private` all are local, whatever git says. */
  project?: Project;
  /** Those local files are treated as absent. */
  isCommittedOnly?: boolean;
  /** It is the copy of a plugin that `apply` writes, and no source that a person edits. */
  isCopy?: boolean;
  isManaged?: boolean;
  plugin?: { name: string; root: string };
}

export type ProjectOrigin = Origin & { project: Project; repository: Repository };

/** A file or folder in a scope that is being read. The others are never handed out, so they cannot be read by mistake. */
export interface SourceFile extends DiskFile {
  origin: Origin;
  scope: Scope;
  /** Why committed output may not hold it as it is on disk. */
  objection?: Objection;
}

export function find(origin: Origin, ...parts: string[]): SourceFile | undefined {
  const { reading, disk, scope, repository } = origin;
  if (!reading.scopes.has(scope)) return undefined;
  const path = join(...parts);
  const file = disk.find(path);
  if (file) return placed(origin, file);
  const isNear = !repository || isWithin(path, repository.top);
  if (isNear && (USUAL.test(basename(path)) || SYNCED_LIST.test(path))) watchPath({ origin, scope }, path);
  return undefined;
}

export function listingOf(folder: SourceFile): SourceFile[] | ReadProblem {
  if (folder.type !== 'folder') return { cause: folder.cause ?? 'it is not a folder' };
  try {
    const children = folder.origin.disk.list(folder).flatMap((file) => placed(folder.origin, file) ?? []);
    watchPath(folder, folder.path);
    return children.length <= LIMITS.folderFiles ? children : TOO_MANY_ENTRIES;
  } catch (error) {
    return { cause: causeOf(error) };
  }
}

/** For a file that is personal by its name, such as `CLAUDE.local.md`: only committing it shares it. */
export function findPersonal(origin: Origin, ...parts: string[]): SourceFile | undefined {
  const isTracked = origin.repository?.isTracked(join(...parts));
  return find(isTracked ? origin : origin.reading.local, ...parts);
}

/** The same source, for a personal file that refers to it. */
export function asLocal(found: SourceFile): SourceFile {
  return { ...found, scope: 'local', origin: found.origin.reading.local };
}

/** The path as an item shows it. The user's never depend on the project, and the project's never on the home. */
export function displayPath({ origin, scope, path: own }: SourceFile, given: string = own): string {
  const { copyFolders, places } = origin.reading;
  const { home, project } = places;
  const path = origin.repository?.spelling(given) ?? given;
  // A copy is output too, whose paths say `~/.codex` wherever CODEX_HOME is.
  if (scope === 'user' && isWithin(path, copyFolders.user)) {
    return `${layoutOf('user').plugins}/${relativePath(copyFolders.user, path)}`;
  }
  if (project && scope !== 'user') {
    const { top } = repositoryOf(project);
    const near = scope === 'local' ? (gitRootUnlessHome(top, home) ?? project.root) : top;
    if (isWithin(path, near)) return relativePath(project.root, path);
  }
  return fromHome(path, home);
}

function placed(origin: Origin, file: DiskFile): SourceFile | undefined {
  const { reading, repository, within, isCommittedOnly } = origin;
  const objection = repository && objectionTo(file, repository, within);
  const reason = objection?.reason;
  // Everybody knows that an ignored file is personal. These two look committed.
  if (reason === 'hidden' || reason === 'encrypted') {
    reading.ownVersions.set(displayPath({ ...file, origin, scope: 'project' }), reason);
  }
  const isReadAnyway = reason === 'hidden' || (reason === 'encrypted' && isCommittedOnly && reading.isAsOnDisk);
  const isLocal = repository && (origin.project?.isAllLocal || (objection && !isReadAnyway));
  const scope = isLocal ? 'local' : origin.scope;
  if ((isLocal && isCommittedOnly) || !reading.scopes.has(scope)) return undefined;
  // The spread comes last: on Node 20, fields that are added after one give each object a shape of its own.
  return { origin, scope, objection, ...file };
}

export function watchFile(file: SourceFile): void {
  if (!RESTLESS.test(basename(file.real))) watchPath(file, file.path);
}

/** Settings and instructions are read first, so the limit does not reach them. */
export function watchPath({ origin, scope }: Pick<SourceFile, 'origin' | 'scope'>, path: string): void {
  const { sourcePaths, places } = origin.reading;
  // An update puts a plugin into a new folder of the cache, and one of these lists tells of it.
  const isList = basename(path) === 'installed_plugins.json' || SYNCED_LIST.test(path);
  const isCached = isWithin(path, places.claudePlugins) && !isList;
  if (!origin.isCopy && !isCached && sourcePaths[scope].size < MAX_STAMPS) sourcePaths[scope].add(path);
}

/** The root of the main checkout, for a project in a linked worktree. */
export function mainRootOf({ root, gitRoot, mainCheckout }: Project): string | undefined {
  return mainCheckout && gitRoot && resolve(mainCheckout, relative(root, gitRoot));
}

/** The project, then each folder above it. For a worktree kept inside its main checkout, that one is left out. */
export function foldersUpward(project: Project): string[] {
  const mainRoot = mainRootOf(project);
  const isOtherCheckout = (folder: string): boolean =>
    mainRoot !== undefined && isWithin(folder, mainRoot) && !isWithin(folder, project.gitRoot ?? project.root);
  return foldersUp(project.root).filter((folder) => !isOtherCheckout(folder));
}

/** The root under which Claude files all that it keeps for a repository, from any folder and worktree. */
export function repositoryRootOf(project: Project): string {
  return mainRootOf(project) ?? project.gitRoot ?? project.root;
}
