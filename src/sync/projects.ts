// Which projects one run covers: the one that the command line names, and its packages.
import { join } from 'node:path';
import { unique } from '../base/collections.ts';
import { textAt, realPathOf } from '../base/disk.ts';
import { UserError } from '../base/errors.ts';
import { relativePath, isWithin, foldersUp } from '../base/paths.ts';
import { sameRepository } from '../base/repository.ts';
import { isSafePath, type Scope } from '../model/layout.ts';
import { inPackage, patternsInPackage, wayBetween } from '../model/packages.ts';
import { absolutePathOf, type Project, type Places } from '../model/places.ts';
import type { RunProject, RunRequest, ScopeReading, RunFlags } from '../model/request.ts';
import { unitOf } from './destination.ts';
import { DestinationDisk } from './output-disk.ts';
import { readLedger } from './plan/ledger.ts';
import { isRememberedPrivate, asPrivate } from './private.ts';

/** The outermost project first, and each package after those around it. */
export function projectsToConvert(request: RunRequest, read: (request: RunRequest) => ScopeReading[]): RunProject[] {
  const top = request.coveredBy ?? request.places.project;
  if (!top) return [{ folder: '.', isAsked: true, request, readings: read(request) }];
  const projectOf = (fromTop: string, isPresent: boolean): RunProject => {
    const project = projectIn(fromTop, request, top);
    return isPresent ? { ...project, readings: inPackage(project.folder, () => read(project.request)) } : project;
  };
  const outermost = projectOf('.', true);
  const present = (outermost.readings ?? []).flatMap(({ packages }) => packages);
  const earlier = rememberedPackages(request.places, top, request.scopes);
  const packages = unique([...present, ...earlier, folderOf(request, top)]).filter((folder) => folder !== '.');
  return [outermost, ...packages.sort().map((folder) => projectOf(folder, present.includes(folder)))];
}

/** The named project, and the packages below it that it has converted. */
export function projectsToUndo(request: RunRequest): RunProject[] {
  const top = request.coveredBy ?? request.places.project;
  if (!top) return [{ folder: '.', isAsked: true, request }];
  const folders = unique([folderOf(request, top), ...rememberedPackages(request.places, top)]);
  return folders.map((folder) => projectIn(folder, request, top)).filter(({ isAsked }) => isAsked);
}

/** The patterns of `--exclude` that name nothing in any of the projects. */
export function unusedPatterns({ flags }: RunRequest, projects: RunProject[]): string[] {
  const isUsedIn = ({ folder, isAsked, readings = [] }: RunProject, pattern: string): boolean => {
    const used = readings.flatMap(({ patterns }) => patterns);
    return isAsked && patternsInPackage([pattern], folder).some((own) => used.includes(own));
  };
  return (flags.exclude ?? []).filter((pattern) => !projects.some((project) => isUsedIn(project, pattern)));
}

function folderOf({ places }: RunRequest, top: Project): string {
  return relativePath(top.root, places.project?.root ?? top.root);
}

/** The home's setup, `--plugin` and `--report` belong to the project that the command line names. */
function projectIn(fromTop: string, request: RunRequest, top: Project): RunProject {
  const { flags, places, scopes } = request;
  const here = folderOf(request, top);
  if (fromTop === here) return { folder: '.', isAsked: true, request: withoutTeamScope(request) };
  const folder = wayBetween(here, fromTop);
  const isAsked = isWithin(fromTop, here);
  const exclude = patternsInPackage(flags.exclude ?? [], folder);
  return {
    folder,
    isAsked,
    request: withoutTeamScope({
      ...request,
      flags: isAsked ? { ...flags, plugin: undefined, report: undefined, exclude } : {},
      places: { ...places, project: projectAt(top, join(top.root, fromTop)) },
      scopes: scopes.filter((scope) => scope !== 'user'),
      reportPath: undefined,
      coveredBy: fromTop === '.' ? undefined : top,
    }),
  };
}

function withoutTeamScope(request: RunRequest): RunRequest {
  if (!request.skipsTeamOutput || !request.places.project?.hasTeamOutput) return request;
  return { ...request, scopes: request.scopes.filter((scope) => scope !== 'project') };
}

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
  return foldersUp(project.root, project.gitRoot ?? project.root)
    .slice(1)
    .map((folder) => projectAt(project, folder))
    .findLast((outer) => rememberedPackages(places, outer).includes(relativePath(outer.root, project.root)));
}

/** The packages in the project's locks. A lock comes with a clone, so a folder outside or behind a link does not count. */
function rememberedPackages(places: Places, project: Project, scopes: Scope[] = ['project', 'local']): string[] {
  const there = { ...places, project };
  const folders = scopes
    .map((scope) => unitOf(scope, there))
    // Most locks name no package, and a large one is slow to parse.
    .filter(({ layout }) =>
      [layout.lock, layout.journal].some((path) =>
        textAt(absolutePathOf(path, there), Infinity)?.includes('"package/'),
      ),
    )
    .flatMap((unit) => readLedger(unit, new DestinationDisk([there])).lock?.items ?? [])
    .flatMap(({ id, source }) =>
      id.startsWith('package/') && source !== undefined && isSafePath(source) ? source : [],
    );
  return unique(folders)
    .filter((folder) => realPathOf(join(project.root, folder)) === join(project.root, folder))
    .sort();
}
