// Which projects one run covers, and whether they are private: the one that the command line names, and its packages.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, basename } from 'node:path';
import { bareRepositoryAround, checkoutAt } from '../base/checkout.ts';
import { unique, applying } from '../base/collections.ts';
import { textAt, realPathOf } from '../base/disk.ts';
import { UserError, attempt, causeOf } from '../base/errors.ts';
import { shortHash } from '../base/hash.ts';
import { relativePath, isWithin, foldersUp } from '../base/paths.ts';
import { sameRepository, repositoryOf } from '../base/repository.ts';
import { isSafePath, type Scope, layoutOf } from '../model/layout.ts';
import { inPackage, patternsInPackage, wayBetween } from '../model/packages.ts';
import { absolutePathOf, type Project, type Places } from '../model/places.ts';
import type { RunProject, RunRequest, ScopeReading, RunFlags } from '../model/request.ts';
import { unitOf } from './destination.ts';
import { readOptions } from './options.ts';
import { DestinationDisk } from './output-disk.ts';
import { readLedger } from './plan/ledger.ts';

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
      pluginChanges: undefined,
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

const IGNORES_ALL = '*\n';

/** The project as `--private` sees it. Output that it commits stays in use, or its hooks would run twice. */
function asPrivate(project: Project): Project {
  const { root, gitRoot = root } = project;
  const { lock, table, report } = layoutOf('project');
  const hasTeamOutput = [lock, table, report].some((path) => repositoryOf(project).isTracked(join(root, path)));
  const needsStandIn = hasTeamOutput && bareRepositoryAround(gitRoot) !== undefined;
  return sameRepository(project, { ...project, isAllLocal: !hasTeamOutput, hasTeamOutput, needsStandIn });
}

/** Until it has a choice of its own, a linked worktree goes by its main checkout, and a folder by those around it. */
function isRememberedPrivate(places: Places, project: Project): boolean {
  const { mainCheckout } = project;
  // The run names a broken options file when it needs it, and `undo` does not need it.
  const privateChoice = (root: string): boolean | undefined =>
    attempt(() => readOptions('local', places, layoutOf('local', root)).options.private);
  const choices = foldersUp(project.root, project.gitRoot ?? project.root)
    .flatMap((folder) => applying(folder, mainCheckout && join(mainCheckout, relativePath(project.root, folder))))
    .map((root) => hasPrivateMark(root, places, project) || privateChoice(root));
  return choices.find((choice) => choice !== undefined) ?? false;
}

/** At the top of a checkout it is a file in git's folder, out of reach of `git clean`. */
function markInGit(root: string): string | undefined {
  const gitDir = checkoutAt(root).gitDir;
  return existsSync(gitDir) ? join(gitDir, 'cc2codex-private') : undefined;
}

/** Elsewhere it is a folder that ignores itself. The name is one person's, so it counts for nobody who gets a copy. */
function markInProject(root: string, { home }: Places): string {
  return join(root, `.cc2codex-private-${shortHash(home)}`);
}

/** `root` is a folder of the project's checkout, or of its main checkout. */
function hasPrivateMark(root: string, places: Places, project: Project): boolean {
  const [inGit, folder] = [markInGit(root), markInProject(root, places)];
  if (inGit !== undefined && existsSync(inGit)) return true;
  if (!existsSync(folder)) return false;
  // Private hooks run with no trust in the project, so what came with a clone must not count.
  const repository = repositoryOf(project);
  const marks = repository.files.filter((file) => file.toLowerCase().includes(basename(folder)));
  return !marks.some((file) => repository.isTracked(join(repository.top, file)));
}

/**
 * `--private` is kept in the home under the project's path, and only once a run has got that far. So a mark comes before
 * all else that a run writes, goes after it, and moves with the project. Edited output that `undo` leaves keeps it.
 */
export function withPrivateMark(projects: RunProject[], leavesOutput: boolean, write: () => void): void {
  const [named] = projects;
  if (!named) return write();
  const { places, scopes, isPrivate, coveredBy } = named.request;
  if (isPrivate && !coveredBy && scopes.includes('local')) setPrivateMark(places, true);
  write();
  const isUndone = !named.readings && scopes.includes('local') && !leavesOutput;
  const endsPrivate = isPrivate ? isUndone : scopes.some((scope) => scope !== 'user');
  if (endsPrivate) for (const { request } of projects.toReversed()) setPrivateMark(request.places, false);
}

function setPrivateMark(places: Places, isPrivate: boolean): void {
  if (!places.project) return;
  const { root } = places.project;
  const [inGit, folder] = [markInGit(root), markInProject(root, places)];
  const file = inGit ?? join(folder, '.gitignore');
  try {
    if (!isPrivate) for (const mark of [folder, inGit ?? folder]) rmSync(mark, { recursive: true, force: true });
    else if (textAt(file) !== IGNORES_ALL) {
      if (!inGit) mkdirSync(folder, { recursive: true });
      writeFileSync(file, IGNORES_ALL);
    }
  } catch (error) {
    throw new UserError(`${file} cannot be written: ${causeOf(error)}.`, 'Mend that and run the command again.');
  }
}
