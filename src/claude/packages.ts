import { join } from 'node:path';
import { foldersUp, isWithin } from '../base/paths.ts';
import type { Project } from '../model/places.ts';
import { MANIFEST } from './plugins/manifest.ts';
import { setupOf, sourceItem } from './source/items.ts';
import { displayPath, find, projectOrigin, type Origin } from './source/origin.ts';
import type { Reading } from './source/reading.ts';
import { reportInnerProject } from './strays.ts';

const SETTINGS = '.claude/settings.json';
/** What Claude loads only when started in the folder, and skills. Instructions need no output of their own. */
const PARTS = [
  SETTINGS,
  '.mcp.json',
  ...['commands', 'agents', 'skills', 'output-styles'].map((name) => `.claude/${name}`),
  '.claude/settings.local.json',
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
  const between = foldersUp(path).filter((above) => above !== project.root && isWithin(above, project.root));
  const parts = PARTS.flatMap((part) => find(origin, path, part) ?? []);
  const first = parts.find(({ scope }) => scope === 'project') ?? parts[0];
  if (!first || project.gitRoot === undefined) return false;
  if (between.some((above) => find(origin, above, MANIFEST)?.scope === first.scope)) return false;
  const hasSettings = find(origin, path, SETTINGS)?.scope === first.scope;
  const subject = { kind: 'package' as const, slug: folder, label: folder };
  const source = { path: displayPath(first, path) };
  setupOf(first).packages.push({ ...sourceItem(first, subject, { folder, hasSettings }), source });
  return true;
}
