// `--private` is kept in the home under the project's path, and only once a run has got that far. This mark comes before
// all else that a run writes, goes after it, and moves with the project.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { bareRepositoryAround, checkoutAt } from '../base/checkout.ts';
import { applying } from '../base/collections.ts';
import { textAt } from '../base/disk.ts';
import { attempt, causeOf, UserError } from '../base/errors.ts';
import { shortHash } from '../base/hash.ts';
import { foldersUp, relativePath } from '../base/paths.ts';
import { sameRepository, repositoryOf } from '../base/repository.ts';
import { layoutOf } from '../model/layout.ts';
import type { Places, Project } from '../model/places.ts';
import type { RunProject } from '../model/request.ts';
import { readOptions } from './options.ts';

const IGNORES_ALL = '*\n';

/** The project as `--private` sees it. Output that it commits stays in use, or its hooks would run twice. */
export function asPrivate(project: Project): Project {
  const { root, gitRoot = root } = project;
  const { lock, table, report } = layoutOf('project');
  const hasTeamOutput = [lock, table, report].some((path) => repositoryOf(project).isTracked(join(root, path)));
  const needsStandIn = hasTeamOutput && bareRepositoryAround(gitRoot) !== undefined;
  return sameRepository(project, { ...project, isAllLocal: !hasTeamOutput, hasTeamOutput, needsStandIn });
}

/** Until it has a choice of its own, a linked worktree goes by its main checkout, and a folder by those around it. */
export function isRememberedPrivate(places: Places, project: Project): boolean {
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

/** Keeps the mark around a run's writing. Output that `undo` has to leave, since it was edited, is still private. */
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
