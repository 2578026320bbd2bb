// The folders below a project that have Claude files, and which of them are packages with a setup of their own.
import { join } from 'node:path';
import { compareText, unique } from '../../base/collections.ts';
import { isWithin, relativePath, foldersUp } from '../../base/paths.ts';
import { CLAUDE_MANIFEST } from '../../model/bundle.ts';
import { OUTPUT_FOLDERS } from '../../model/existing.ts';
import type { Kind } from '../../model/item.ts';
import { LOCAL_SETTINGS, SHARED_SETTINGS } from '../../model/table/follows.ts';
import { addItem, recordIgnored, namedSubject } from '../source/items.ts';
import { type ProjectOrigin, displayPath, find } from '../source/reading.ts';

/** The folder that holds such a file, or such a `.claude`. Git lists a link or an ignored folder as one path. */
const NESTED_SOURCE = /(?:^|\/)(?:CLAUDE\.md$|CLAUDE\.local\.md$|AGENTS\.md$|\.mcp\.json$|\.claude(?:\/|$))/;

/** What Claude loads only when started in the folder, and skills. Instructions need no output of their own. */
const PACKAGE_PARTS = [
  SHARED_SETTINGS,
  '.mcp.json',
  ...['commands', 'agents', 'skills', 'output-styles'].map((name) => `.claude/${name}`),
  LOCAL_SETTINGS,
];

/** What a nested folder's `.claude` holds for those who start Claude there. */
const INNER_PARTS: [name: string, kind: Kind][] = [
  ['settings.json', 'setting'],
  ['commands', 'command'],
  ['agents', 'agent'],
];

/** The folders below the project that have instructions, servers or a `.claude`, each as its path from the project. */
export function nestedFolders({ reading, project, repository }: ProjectOrigin): string[] {
  const { home } = reading.places;
  // Worktrees are left out with the rest of `.claude`.
  const neverSearched = [...OUTPUT_FOLDERS, 'node_modules'];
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

/** Sorts out the nested folders. It takes the plugins as read, since one without a manifest looks like a package. */
export function readPackages(origin: ProjectOrigin, nested: string[]): void {
  const plugins = origin.reading.setup.project.plugins.map(({ folder }) => folder);
  for (const folder of nested) {
    if (!plugins.includes(folder) && readPackage(origin, folder)) continue;
    const why = `Claude loads it only when started in ${folder}. Run cc2codex there to convert it.`;
    for (const [name, kind] of INNER_PARTS) {
      const found = find(origin, origin.project.root, folder, '.claude', name);
      if (found) recordIgnored(found, kind, why);
    }
  }
}

/**
 * Records `folder` as a package if it is one. Outside git it is not, since Codex would not look from it upwards, and
 * the folders there are often repositories of their own. A plugin's `.mcp.json` is no setup either.
 */
function readPackage(origin: ProjectOrigin, folder: string): boolean {
  const { project } = origin;
  const path = join(project.root, folder);
  const between = foldersUp(path, project.root).slice(0, -1);
  const parts = PACKAGE_PARTS.flatMap((part) => find(origin, path, part) ?? []);
  const first = parts.find(({ scope }) => scope === 'project') ?? parts[0];
  if (!first || project.gitRoot === undefined) return false;
  if (between.some((above) => find(origin, above, CLAUDE_MANIFEST)?.scope === first.scope)) return false;
  const hasSettings = find(origin, path, SHARED_SETTINGS)?.scope === first.scope;
  const source = { path: displayPath(first, path) };
  addItem(first, 'packages', namedSubject('package', folder), { source, folder, hasSettings });
  return true;
}
