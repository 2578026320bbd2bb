import { join } from 'node:path';
import { foldersUp, isWithin } from '../base/paths.ts';
import type { Kind } from '../model/item.ts';
import { note } from '../model/notes/index.ts';
import type { Project } from '../model/places.ts';
import { MANIFEST } from './plugins/manifest.ts';
import { listingOf } from './source/files.ts';
import { subjectByPath } from './source/folders.ts';
import { setupOf, sourceItem, recordUnloaded } from './source/items.ts';
import { displayPath, find, projectOrigin, type Origin, type Reading } from './source/reading.ts';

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

const HOOKS_BELONG = 'Claude takes hooks from settings.json and from plugins.';
const SERVERS_BELONG = 'Claude takes servers from the .mcp.json beside .claude, and from ~/.claude.json.';

/** Files in a `.claude` folder that look like part of a setup, although Claude never opens them. */
const STRAYS: [path: string, kind: Kind, why: string][] = [
  ['hooks.json', 'hook', HOOKS_BELONG],
  ['hooks/hooks.json', 'hook', HOOKS_BELONG],
  ['.mcp.json', 'mcp', SERVERS_BELONG],
  ['mcp.json', 'mcp', SERVERS_BELONG],
];

/** What a nested folder's `.claude` holds for those who start Claude there. */
const INNER_PARTS: [name: string, kind: Kind][] = [
  ['settings.json', 'setting'],
  ['commands', 'command'],
  ['agents', 'agent'],
];

export function reportInnerProject(origin: Origin, project: Project, folder: string): void {
  for (const [name, kind] of INNER_PARTS) {
    const found = find(origin, project.root, folder, '.claude', name);
    const why = `Claude loads it only when started in ${folder}. Run cc2codex there to convert it.`;
    if (found) recordUnloaded(found, subjectByPath(kind, found), note('source-not-loaded', why));
  }
}

export function reportStrays(origin: Origin, claudeFolder: string): void {
  for (const [path, kind, why] of STRAYS) {
    const file = find(origin, claudeFolder, path);
    if (file) recordUnloaded(file, subjectByPath(kind, file), note('source-not-loaded', why));
  }
  const workflows = find(origin, claudeFolder, 'workflows');
  const listing = workflows ? listingOf(workflows) : [];
  for (const file of 'cause' in listing ? [] : listing) {
    if (file.name.endsWith('.js')) recordUnloaded(file, subjectByPath('command', file), note('command-workflow'));
  }
}

/** For a project that has no plugin: the repository may be one itself. */
export function reportOwnPlugin(reading: Reading, project: Project): void {
  const manifest = find(projectOrigin(reading, project), project.root, MANIFEST);
  if (!manifest) return;
  const why = 'This folder is a plugin, which Claude loads only once it is installed. `--plugin .` converts it.';
  recordUnloaded(manifest, subjectByPath('plugin', manifest), note('source-not-loaded', why));
}
