import { join } from 'node:path';
import type { Kind } from '../model/item.ts';
import { note } from '../model/notes/index.ts';
import type { Project } from '../model/places.ts';
import { mainRootOf } from './folders.ts';
import { MANIFEST } from './plugins/manifest.ts';
import { unload } from './source/entries.ts';
import { listingOf } from './source/files.ts';
import { find, personalOrigin, projectOrigin, type Origin } from './source/origin.ts';
import type { Reading } from './source/reading.ts';
import { subjectByPath } from './source/walk.ts';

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
    if (found) unload(found, subjectByPath(kind, found), note('source-not-loaded', why));
  }
}

export function reportStrays(origin: Origin, claudeFolder: string): void {
  for (const [path, kind, why] of STRAYS) {
    const file = find(origin, claudeFolder, path);
    if (file) unload(file, subjectByPath(kind, file), note('source-not-loaded', why));
  }
  const workflows = find(origin, claudeFolder, 'workflows');
  const listing = workflows ? listingOf(workflows) : [];
  for (const file of 'cause' in listing ? [] : listing) {
    if (file.name.endsWith('.js')) unload(file, subjectByPath('command', file), note('command-workflow'));
  }
}

/** The repository is a plugin, and the project has none that could be this one. */
export function reportOwnPlugin(reading: Reading, project: Project): void {
  const manifest = find(projectOrigin(reading, project), project.root, MANIFEST);
  if (!manifest || reading.setup.project.plugins.length > 0) return;
  const why = 'This folder is a plugin, which Claude loads only once it is installed. `--plugin .` converts it.';
  unload(manifest, subjectByPath('plugin', manifest), note('source-not-loaded', why));
}

export function reportAutoMemory(reading: Reading, project: Project): void {
  const { user, project: shared, local } = reading.setup;
  const settings = [...user.settings, ...shared.settings, ...local.settings];
  if (settings.findLast(({ key }) => key[0] === 'autoMemoryEnabled')?.value === false) return;
  const slug = (mainRootOf(project) ?? project.gitRoot ?? project.root).replace(/[^A-Za-z0-9]/g, '-');
  const folder = join(reading.places.claudeHome, 'projects', slug, 'memory');
  const file = find(personalOrigin(reading, 'local'), folder, 'MEMORY.md');
  if (file)
    unload(file, { kind: 'instruction', slug: 'auto-memory', label: 'auto memory' }, note('instruction-auto-memory'));
}
