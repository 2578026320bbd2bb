// Which projects one run covers: the one that the command line names, and its packages.
import { join } from 'node:path';
import { unique } from '../base/collections.ts';
import { relativePath, isWithin } from '../base/paths.ts';
import { inPackage, patternsInPackage, wayBetween } from '../model/packages.ts';
import type { Project } from '../model/places.ts';
import type { RunProject, RunRequest, ScopeReading } from '../model/request.ts';
import { projectAt, rememberedPackages } from './layouts.ts';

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
