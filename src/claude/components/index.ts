import { find, type Found, type Origin } from '../source/origin.ts';
import { readAgents } from './agents.ts';
import { readCommands, readSkills } from './skills.ts';
import { readStyles } from './styles.ts';

/** Reads the components of some `.claude` folders, strongest first. Returns the plugins that lie among the skills. */
export function readComponents(origin: Origin, claudeFolders: string[]): Found[] {
  const folders = (name: string): Found[] => claudeFolders.flatMap((folder) => find(origin, folder, name) ?? []);
  const plugins = folders('skills').flatMap((folder) => readSkills(folder));
  folders('commands').forEach(readCommands);
  folders('agents').forEach(readAgents);
  folders('output-styles').forEach(readStyles);
  return plugins;
}
