// The folders below a project that have a Claude setup of their own.
import { join } from 'node:path';
import { foldersUp } from '../../base/paths.ts';
import type { Kind } from '../../model/item.ts';
import type { Project } from '../../model/places.ts';
import { recordIgnored, namedSubject, setupOf, sourceItem } from '../source/items.ts';
import { MANIFEST } from '../source/locations.ts';
import { displayPath, find, projectOrigin, type Origin, type Reading } from '../source/reading.ts';

const PACKAGE_SETTINGS = '.claude/settings.json';

/** What Claude loads only when started in the folder, and skills. Instructions need no output of their own. */
const PACKAGE_PARTS = [
  PACKAGE_SETTINGS,
  '.mcp.json',
  ...['commands', 'agents', 'skills', 'output-styles'].map((name) => `.claude/${name}`),
  '.claude/settings.local.json',
];

/** What a nested folder's `.claude` holds for those who start Claude there. */
const INNER_PARTS: [name: string, kind: Kind][] = [
  ['settings.json', 'setting'],
  ['commands', 'command'],
  ['agents', 'agent'],
];

/** Sorts out the nested folders. It takes the plugins as read, since one without a manifest looks like a package. */
export function readPackages(reading: Reading, project: Project, nested: string[]): void {
  const origin = projectOrigin(reading, project);
  const plugins = reading.setup.project.plugins.map(({ folder }) => folder);
  for (const folder of nested) {
    if (plugins.includes(folder) || !readPackage(origin, project, folder)) reportInnerProject(origin, project, folder);
  }
}

/**
 * Records `folder` as a package if it is one. Outside git it is not, since Codex would not look from it upwards, and
 * the folders there are often repositories of their own. A plugin's `.mcp.json` is no setup either.
 */
function readPackage(origin: Origin, project: Project, folder: string): boolean {
  const path = join(project.root, folder);
  const between = foldersUp(path, project.root).slice(0, -1);
  const parts = PACKAGE_PARTS.flatMap((part) => find(origin, path, part) ?? []);
  const first = parts.find(({ scope }) => scope === 'project') ?? parts[0];
  if (!first || project.gitRoot === undefined) return false;
  if (between.some((above) => find(origin, above, MANIFEST)?.scope === first.scope)) return false;
  const hasSettings = find(origin, path, PACKAGE_SETTINGS)?.scope === first.scope;
  const subject = namedSubject('package', folder);
  const source = { path: displayPath(first, path) };
  setupOf(first).packages.push({ ...sourceItem(first, subject, { folder, hasSettings }), source });
  return true;
}

function reportInnerProject(origin: Origin, project: Project, folder: string): void {
  for (const [name, kind] of INNER_PARTS) {
    const found = find(origin, project.root, folder, '.claude', name);
    const why = `Claude loads it only when started in ${folder}. Run cc2codex there to convert it.`;
    if (found) recordIgnored(found, kind, why);
  }
}
