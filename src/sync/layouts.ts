// What earlier runs remembered about the shape of a project: whether it is private, and which packages it covers.
import { join } from 'node:path';
import { bareRepositoryAround } from '../base/checkout.ts';
import { realPathOf } from '../base/disk.ts';
import { foldersUp, isWithin, relativePath } from '../base/paths.ts';
import { repositoryOf, sameRepository } from '../base/source-repository.ts';
import { unique } from '../base/collections.ts';
import { UserError } from '../base/errors.ts';
import { isSafePath, layoutOf } from '../model/layout.ts';
import type { Places, Project } from '../model/places.ts';
import type { RunFlags, RunRequest } from '../model/request.ts';
import type { Scope } from '../model/scope.ts';
import { readOptions } from './options/stored.ts';
import { hasPrivateMark } from './private-mark.ts';
import { readOutputState } from './state.ts';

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
