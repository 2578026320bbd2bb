import { isAbsolute, join } from 'node:path';
import { scalarText } from '../base/json.ts';
import type { Project } from '../model/places.ts';
import { isMemoryOff, MEMORY_INDEX } from './rules/memory.ts';
import { mainRootOf } from './folders.ts';
import { valuesOf, type SettingsFile } from './settings.ts';
import { setupOf, sourceItem } from './source/items.ts';
import { find, personalOrigin } from './source/origin.ts';
import type { Reading } from './source/reading.ts';

/** Finds the index of the project's auto memory. Every folder and worktree of a repository shares one. */
export function findAutoMemory(reading: Reading, project: Project, settings: SettingsFile[]): void {
  const strongest = (key: string): string | undefined => scalarText(valuesOf(settings, key).at(-1));
  if (isMemoryOff(strongest)) return;
  const { home, claudeHome } = reading.places;
  const chosen = strongest('autoMemoryDirectory')?.replace(/^~(?=\/)/, () => home);
  const slug = (mainRootOf(project) ?? project.gitRoot ?? project.root).replace(/[^A-Za-z0-9]/g, '-');
  const folder = chosen && isAbsolute(chosen) ? chosen : join(claudeHome, 'projects', slug, 'memory');
  const file = find(personalOrigin(reading, 'local'), folder, MEMORY_INDEX);
  if (file?.type !== 'file') return;
  setupOf(file).memories.push(sourceItem(file, { kind: 'instruction', slug: 'auto-memory', label: 'auto memory' }, {}));
}
