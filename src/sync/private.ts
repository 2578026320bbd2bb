// `--private` is kept in the home under the project's path, and only once a run has got that far. This mark comes before
// all else that a run writes, goes after it, and moves with the project.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { checkoutAt } from '../base/checkout.ts';
import { textAt } from '../base/disk.ts';
import { causeOf, UserError } from '../base/errors.ts';
import { shortHash } from '../base/hash.ts';
import { repositoryOf } from '../base/repository.ts';
import type { Places, Project } from '../model/places.ts';

const IGNORES_ALL = '*\n';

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
export function hasPrivateMark(root: string, places: Places, project: Project): boolean {
  const [inGit, folder] = [markInGit(root), markInProject(root, places)];
  if (inGit !== undefined && existsSync(inGit)) return true;
  if (!existsSync(folder)) return false;
  // Private hooks run with no trust in the project, so what came with a clone must not count.
  const repository = repositoryOf(project);
  const marks = repository.files.filter((file) => file.toLowerCase().includes(basename(folder)));
  return !marks.some((file) => repository.isTracked(join(repository.top, file)));
}

export function setPrivateMark(places: Places, isPrivate: boolean): void {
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
