// Where Claude looks for a setup, and where it need not be looked for.
import { join, relative, resolve } from 'node:path';
import { compareText, unique } from '../../base/collections.ts';
import { foldersUp, isWithin, relativePath } from '../../base/paths.ts';
import { repositoryOf } from '../../base/repository.ts';
import { OUTPUT_FOLDERS } from '../../model/existing.ts';
import type { Project } from '../../model/places.ts';
import type { Reading } from './reading.ts';

export const MANIFEST = '.claude-plugin/plugin.json';
export const MARKETPLACE = '.claude-plugin/marketplace.json';

/** From a project or a plugin: other checkouts, and our output, which would make each run feed the next. */
export const NO_SOURCE_FOLDERS = [...OUTPUT_FOLDERS, '.claude/worktrees'];

/** The folder that holds such a file, or such a `.claude`. Git lists a link or an ignored folder as one path. */
const NESTED_SOURCE = /(?:^|\/)(?:CLAUDE\.md$|CLAUDE\.local\.md$|AGENTS\.md$|\.mcp\.json$|\.claude(?:\/|$))/;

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
export function componentFolders({ places }: Reading, project: Project): string[] {
  const folders = foldersUpward(project).filter((folder) => !project.gitRoot || isWithin(folder, project.gitRoot));
  return folders.includes(places.home) ? folders.slice(0, folders.indexOf(places.home)) : folders;
}

/** The folders below the project that have instructions, servers or a `.claude`, each as its path from the project. */
export function nestedFolders(reading: Reading, project: Project): string[] {
  const { home } = reading.places;
  // Worktrees are left out with the rest of `.claude`.
  const neverSearched = [...OUTPUT_FOLDERS, 'node_modules'];
  const repository = repositoryOf(project);
  const paths = reading.scopes.has('local') ? [...repository.files, ...repository.ignored()] : repository.files;
  const folders = paths.flatMap((path) => {
    const index = NESTED_SOURCE.exec(path)?.index;
    return index ? path.slice(0, index) : [];
  });
  return unique(folders)
    .map((folder) => join(repository.top, folder))
    .filter((folder) => folder !== project.root && isWithin(folder, project.root))
    .filter((folder) => !isWithin(home, project.root) || !isWithin(folder, home))
    .map((folder) => relativePath(project.root, folder))
    .filter((folder) => !folder.split('/').some((name) => neverSearched.includes(name)))
    .sort(compareText);
}

/** The root under which Claude files all that it keeps for a repository, from any folder and worktree. */
export function repositoryRootOf(project: Project): string {
  return mainRootOf(project) ?? project.gitRoot ?? project.root;
}
