import { join, relative, resolve } from 'node:path';
import { entriesAt } from '../host/output-survey.ts';
import { ancestorsOf, isWithin, relativePath } from '../host/source-paths.ts';
import { repositoryOf, type Repository } from '../host/source-repository.ts';
import { collect, compareText, unique } from '../model/collections.ts';
import type { Project } from '../model/places.ts';
import type { Reading } from './source/reading.ts';

/** The folder that holds such a file, or such a `.claude`. Git lists a link or an ignored folder as one entry. */
const NESTED_SOURCE = /(?:^|\/)(?:CLAUDE\.md$|CLAUDE\.local\.md$|AGENTS\.md$|\.claude(?:\/|$))/;
/** Our own output, Codex's files and installed packages. Worktrees are left out with the rest of `.claude`. */
const NEVER_SEARCHED = /(?:^|\/)(?:\.codex|\.agents|node_modules)(?:\/|$)/;

/** The root of the main checkout, for a project in a linked worktree. */
export function mainRootOf({ root, gitRoot, mainCheckout }: Project): string | undefined {
  return mainCheckout && gitRoot && resolve(mainCheckout, relative(root, gitRoot));
}

/** The project, then each folder above it. For a worktree kept inside its main checkout, that one is left out. */
export function foldersUpward(project: Project): string[] {
  const mainRoot = mainRootOf(project);
  const isOtherCheckout = (folder: string): boolean =>
    mainRoot !== undefined && isWithin(folder, mainRoot) && !isWithin(folder, project.gitRoot ?? project.root);
  return ancestorsOf(project.root).filter((folder) => !isOtherCheckout(folder));
}

/** Where Claude looks for commands, skills and agents: from the project up to the git root, and never in the home. */
export function componentFolders({ places }: Reading, project: Project): string[] {
  const folders = foldersUpward(project).filter((folder) => !project.gitRoot || isWithin(folder, project.gitRoot));
  return folders.includes(places.home) ? folders.slice(0, folders.indexOf(places.home)) : folders;
}

/** The folders below the project that have instructions or a `.claude`, each as its path from the project. */
export function nestedFolders(reading: Reading, project: Project): string[] {
  const { home } = reading.places;
  const repository = repositoryOf(project);
  const paths = reading.scopes.has('local')
    ? [...repository.files, ...ignoredBelow(project, repository)]
    : repository.files;
  const folders = collect(paths, (path) => {
    const index = NESTED_SOURCE.exec(path)?.index;
    return index ? path.slice(0, index) : undefined;
  });
  return unique(folders)
    .map((folder) => join(repository.top, folder))
    .filter((folder) => folder !== project.root && isWithin(folder, project.root))
    .filter((folder) => !isWithin(home, project.root) || !isWithin(folder, home))
    .map((folder) => relativePath(project.root, folder))
    .filter((folder) => !NEVER_SEARCHED.test(folder))
    .sort(compareText);
}

/** The folders that can hold no nested source are often the largest, so git is spared the walk through them. */
function ignoredBelow({ root }: Project, repository: Repository): string[] {
  if (root !== repository.top) return repository.ignored(relativePath(repository.top, root).split('/', 1));
  const folders = entriesAt(repository.top).filter((entry) => entry.isDirectory());
  const names = folders.map(({ name }) => name).filter((name) => name !== '.git' && name !== '.claude');
  return repository.ignored(names.filter((name) => !NEVER_SEARCHED.test(name)));
}
