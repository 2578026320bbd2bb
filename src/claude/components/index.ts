import { join } from 'node:path';
import { find, type Origin, type SourceFile } from '../source/origin.ts';
import { readAgents } from './agents.ts';
import { readCommands, readSkills } from './skills.ts';
import { readStyles } from './styles.ts';

/**
 * Reads the components of some `.claude` folders, strongest first. Returns the plugins that lie among the skills.
 * `standIn` supplies each kind that the last of them has no folder for, as the main checkout does for a worktree.
 */
export function readComponents(origin: Origin, claudeFolders: string[], standIn?: string): SourceFile[] {
  const folders = (name: string): SourceFile[] => {
    const isMissing = !origin.disk.find(join(claudeFolders.at(-1) ?? '', name));
    const searched = standIn !== undefined && isMissing ? [...claudeFolders, standIn] : claudeFolders;
    return searched.flatMap((folder) => find(origin, folder, name) ?? []);
  };
  const plugins = folders('skills').flatMap((folder) => readSkills(folder));
  folders('commands').forEach(readCommands);
  folders('agents').forEach(readAgents);
  folders('output-styles').forEach(readStyles);
  return plugins;
}
