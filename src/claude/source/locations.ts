// Where Claude looks for a setup, and where it need not be looked for.
import { relative, resolve } from 'node:path';
import { foldersUp, isWithin } from '../../base/paths.ts';
import { OUTPUT_FOLDERS } from '../../model/existing.ts';
import type { Project } from '../../model/places.ts';
import type { ProjectOrigin } from './reading.ts';

export const MANIFEST = '.claude-plugin/plugin.json';
export const MARKETPLACE = '.claude-plugin/marketplace.json';

/** From a project or a plugin: other checkouts, and our output, which would make each run feed the next. */
export const NO_SOURCE_FOLDERS = [...OUTPUT_FOLDERS, '.claude/worktrees'];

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

/** Where Claude looks for commands, skills and agents: from the project up to the git root, and never in the home. */
export function componentFolders({ reading: { places }, project }: ProjectOrigin): string[] {
  const folders = foldersUpward(project).filter((folder) => !project.gitRoot || isWithin(folder, project.gitRoot));
  return folders.includes(places.home) ? folders.slice(0, folders.indexOf(places.home)) : folders;
}

/** The root under which Claude files all that it keeps for a repository, from any folder and worktree. */
export function repositoryRootOf(project: Project): string {
  return mainRootOf(project) ?? project.gitRoot ?? project.root;
}
