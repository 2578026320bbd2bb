import type { Kind } from '../model/item.ts';
import { note } from '../model/notes/index.ts';
import type { Project } from '../model/places.ts';
import { MANIFEST } from './plugins/manifest.ts';
import { listingOf } from './source/files.ts';
import { recordUnloaded } from './source/items.ts';
import { find, projectOrigin, type Origin } from './source/origin.ts';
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
