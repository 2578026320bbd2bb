import { join } from 'node:path';
import type { Project } from '../../model/places.ts';
import { foldersUpward } from '../folders.ts';
import { find, findPersonal, type Origin, type SourceFile } from '../source/origin.ts';
import { markdownFiles } from '../source/walk.ts';
import type { InstructionLoader } from './loader.ts';

export function readManagedInstructions(loader: InstructionLoader, origin: Origin): void {
  const { managed } = origin.reading.places;
  const file = find(origin, managed, 'CLAUDE.md');
  if (file) loader.load(file, { kind: 'instruction' });
  loadRules(loader, find(origin, managed, '.claude/rules'));
}

export function readUserInstructions(loader: InstructionLoader, origin: Origin): void {
  const { claudeHome } = origin.reading.places;
  const file = find(origin, claudeHome, 'CLAUDE.md');
  if (file) loader.load(file, { kind: 'instruction' });
  loadRules(loader, find(origin, claudeHome, 'rules'));
}

/** From the outermost folder down to the project, then the nested ones. */
export function readProjectInstructions(
  loader: InstructionLoader,
  origin: Origin,
  project: Project,
  nested: string[],
): void {
  const { home } = origin.reading.places;
  const upward = foldersUpward(project).reverse();
  // The home's `.claude` is the user's, or with `CLAUDE_CONFIG_DIR` nobody's.
  const inClaude = (folder: string, name: string): SourceFile | undefined =>
    folder === home ? undefined : find(origin, folder, '.claude', name);
  const named = (folder: string, name: string): SourceFile[] =>
    [find(origin, folder, name), inClaude(folder, name)].filter((file) => file !== undefined);
  const localOf = (folder: string): SourceFile | undefined => findPersonal(origin, folder, 'CLAUDE.local.md');

  // Claude falls back on AGENTS.md only without any CLAUDE.md. A personal one cannot change the project's items.
  const ownFiles = upward.flatMap((folder) => [...named(folder, 'CLAUDE.md'), ...[localOf(folder) ?? []].flat()]);
  const readsAgentsMd = (file: SourceFile): boolean =>
    !ownFiles.some(({ scope }) => scope === 'project' || file.scope === 'local');

  const loadFolder = (path: string, folder?: string): void => {
    for (const file of [...named(path, 'CLAUDE.md'), ...named(path, 'AGENTS.md').filter(readsAgentsMd)]) {
      loader.load(file, { kind: 'instruction', folder });
    }
    loadRules(loader, inClaude(path, 'rules'), folder);
    const local = localOf(path);
    if (local) loader.load(local, { kind: 'instruction', folder });
  };
  for (const path of upward) loadFolder(path);
  for (const folder of nested) loadFolder(join(project.root, folder), folder);
}

function loadRules(loader: InstructionLoader, rules: SourceFile | undefined, folder?: string): void {
  for (const { file } of rules ? markdownFiles(rules, 'rule') : []) loader.load(file, { kind: 'rule', folder });
}
