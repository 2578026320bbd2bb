import { resolve } from 'node:path';
import { tomlAt, IS_WINDOWS } from '../base/disk.ts';
import { objectAt, pairsOf } from '../base/json.ts';

/** Whether the user's `config.toml` trusts the first of these folders that it names. */
export function isTrusted(codexHome: string, folders: string[]): boolean {
  const projects = pairsOf(tomlAt(`${codexHome}/config.toml`).projects);
  const levels = new Map(projects.map(([folder, project]) => [comparable(folder), objectAt(project).trust_level]));
  return folders.map((folder) => levels.get(comparable(folder))).find((level) => level !== undefined) === 'trusted';
}

/** Windows has several spellings of one path. */
function comparable(folder: string): string {
  return IS_WINDOWS ? resolve(folder.replace(/^\\\\\?\\/, '')).toLowerCase() : folder;
}
