// Which projects one run covers: the one that the command line names, and its packages.
import { join } from 'node:path';
import { bareRepositoryAround } from '../base/checkout.ts';
import { unique } from '../base/collections.ts';
import { realPathOf } from '../base/disk.ts';
import { UserError } from '../base/errors.ts';
import { relativePath, isWithin, foldersUp } from '../base/paths.ts';
import { repositoryOf, sameRepository } from '../base/repository.ts';
import { isSafePath, layoutOf } from '../model/layout.ts';
import { inPackage, patternsInPackage, wayBetween } from '../model/packages.ts';
import type { Project, Places } from '../model/places.ts';
import type { RunProject, RunRequest, ScopeReading, RunFlags } from '../model/request.ts';
import type { Scope } from '../model/scope.ts';
import { readOptions } from './options.ts';
import { hasPrivateMark } from './private.ts';
import { readOutputState } from './destination.ts';

export interface RunProjects {
  /** The outermost project first, and each package after those around it. */
  all: RunProject[];
  /** The named project, and those below it. The others are only read. */
  asked: RunProject[];
}

export function projectsToConvert(request: RunRequest, read: (request: RunRequest) => ScopeReading[]): RunProjects {
  const withReadings = (one: RunProject): RunProject => ({
    ...one,
    readings: inPackage(one.folder, () => read(one.request)),
  });
  const top = request.coveredBy ?? request.places.project;
  if (!top) {
    const all = [withReadings({ folder: '.', request })];
    return { all, asked: all };
  }
  const here = folderOf(request, top);
  const outermost = withReadings(projectIn('.', request, top));
  const present = (outermost.readings ?? []).flatMap(({ packages }) => packages);
  const earlier = rememberedPackages(request.places, top, request.scopes);
  const packages = unique([...present, ...earlier, here])
    .filter((folder) => folder !== '.')
    .sort()
    .map((folder) => projectIn(folder, request, top))
    .map((one) => (present.includes(one.folder) ? withReadings(one) : one));
  const all = [outermost, ...packages];
  return { all, asked: all.filter(({ folder }) => isWithin(folder, here)) };
}

/** The named project, and the packages below it that it has converted. */
export function projectsToUndo(request: RunRequest): RunProject[] {
  const top = request.coveredBy ?? request.places.project;
  if (!top) return [{ folder: '.', request }];
  const here = folderOf(request, top);
  const below = rememberedPackages(request.places, top).filter((one) => one !== here && isWithin(one, here));
  return [here, ...below].map((folder) => projectIn(folder, request, top));
}

/** The patterns of `--exclude` that name nothing in any of the projects. */
export function unusedPatterns({ flags }: RunRequest, asked: RunProject[]): string[] {
  const here = asked[0]?.folder ?? '.';
  const isUsedIn = ({ folder, readings = [] }: RunProject, pattern: string): boolean => {
    const used = readings.flatMap(({ patterns }) => patterns);
    return patternsInPackage([pattern], wayBetween(here, folder)).some((own) => used.includes(own));
  };
  return (flags.exclude ?? []).filter((pattern) => !asked.some((project) => isUsedIn(project, pattern)));
}

function folderOf({ places }: RunRequest, top: Project): string {
  return relativePath(top.root, places.project?.root ?? top.root);
}

/** The home's setup, `--plugin` and `--report` belong to the project that the command line names. */
function projectIn(folder: string, request: RunRequest, top: Project): RunProject {
  const { flags, places, scopes, projectAlias } = request;
  const here = folderOf(request, top);
  if (folder === here) return { folder, request: withoutTeamScope(request) };
  const way = wayBetween(here, folder);
  const exclude = patternsInPackage(flags.exclude ?? [], way);
  return {
    folder,
    request: withoutTeamScope({
      ...request,
      flags: isWithin(folder, here) ? { ...flags, plugin: undefined, report: undefined, exclude } : { force: true },
      places: { ...places, project: projectAt(top, join(top.root, folder)) },
      scopes: scopes.filter((scope) => scope !== 'user'),
      reportPath: undefined,
      projectAlias: projectAlias && join(projectAlias, way),
      coveredBy: folder === '.' ? undefined : top,
    }),
  };
}

function withoutTeamScope(request: RunRequest): RunRequest {
  if (!request.skipsTeamOutput || !request.places.project?.hasTeamOutput) return request;
  return { ...request, scopes: request.scopes.filter((scope) => scope !== 'project') };
}

// What earlier runs remembered about the shape of a project: whether it is private, and which packages it covers.

/** The project as earlier runs left it, or as `--private` now asks for it. */
export function withRememberedShape(
  places: Places,
  flags: RunFlags,
): Pick<RunRequest, 'places' | 'coveredBy' | 'isPrivate' | 'wasPrivate'> {
  const { project } = places;
  if (!project) return { places };
  const outer = coveringProject(places, project);
  const wasPrivate = isRememberedPrivate(places, outer ?? project);
  const isPrivate = flags.private ?? wasPrivate;
  if (outer && isPrivate !== wasPrivate) {
    throw new UserError('This is a package, and --private is for the whole repository.', `Run it in ${outer.root}.`);
  }
  if (isPrivate && flags.report !== undefined) {
    throw new UserError('--report writes a file into the project, and --private keeps it clean.', 'Leave one out.');
  }
  const top = isPrivate ? asPrivate(outer ?? project) : (outer ?? project);
  return {
    places: { ...places, project: outer ? projectAt(top, project.root) : top },
    coveredBy: outer && top,
    isPrivate,
    wasPrivate,
  };
}

/** Another folder of the same checkout, as a project. A package of a private project may have committed output. */
export function projectAt(project: Project, root: string): Project {
  const way = relativePath(project.root, root);
  const other = sameRepository(project, {
    ...project,
    root,
    fromGitRoot: project.gitRoot === undefined ? '.' : relativePath(project.gitRoot, root),
    mainCheckout: project.mainCheckout && join(project.mainCheckout, way),
  });
  return project.isAllLocal ? asPrivate(other) : other;
}

/** The outermost project that has converted this one as a package. */
function coveringProject(places: Places, project: Project): Project | undefined {
  return foldersUp(project.root)
    .filter((folder) => folder !== project.root && isWithin(folder, project.gitRoot ?? project.root))
    .map((folder) => projectAt(project, folder))
    .findLast((outer) => rememberedPackages(places, outer).includes(relativePath(outer.root, project.root)));
}

/** The packages in the project's locks. A lock comes with a clone, so a folder outside or behind a link does not count. */
export function rememberedPackages(places: Places, project: Project, scopes: Scope[] = ['project', 'local']): string[] {
  const state = readOutputState({ ...places, project });
  const folders = scopes
    .flatMap((scope) => state.recordOf(scope).lock?.items ?? [])
    .flatMap(({ id, source }) =>
      id.startsWith('package/') && source !== undefined && isSafePath(source) ? source : [],
    );
  return unique(folders)
    .filter((folder) => realPathOf(join(project.root, folder)) === join(project.root, folder))
    .sort();
}

/** Until it has a choice of its own, a linked worktree goes by its main checkout, and a folder by those around it. */
function isRememberedPrivate(places: Places, project: Project): boolean {
  const choices = foldersUp(project.root)
    .filter((folder) => isWithin(folder, project.gitRoot ?? project.root))
    .flatMap((folder) => [folder, projectAt(project, folder).mainCheckout ?? []].flat())
    .map(
      (root) => hasPrivateMark(root, places, project) || privateChoice({ ...places, project: { ...project, root } }),
    );
  return choices.find((choice) => choice !== undefined) ?? false;
}

/** The project as `--private` sees it. Output that it commits stays in use, or its hooks would run twice. */
function asPrivate(project: Project): Project {
  const { root, gitRoot = root } = project;
  const { lock, table, report } = layoutOf('project');
  const hasTeamOutput = [lock, table, report].some((path) => repositoryOf(project).isTracked(join(root, path)));
  const needsStandIn = hasTeamOutput && bareRepositoryAround(gitRoot) !== undefined;
  return sameRepository(project, { ...project, isAllLocal: !hasTeamOutput, hasTeamOutput, needsStandIn });
}

/** The run names a broken options file when it needs it, and `undo` does not need it. */
function privateChoice(places: Places): boolean | undefined {
  try {
    return readOptions('local', places).options.private;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
