import { pairsOf } from '../../model/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Scope } from '../../model/scope.ts';
import type { SettingsFile } from '../settings.ts';
import { recordUnloaded, type Subject } from '../source/items.ts';
import type { SourceFile } from '../source/origin.ts';

/** One key of `enabledPlugins`, from the strongest file that has it. */
export interface Switch {
  key: string;
  name: string;
  marketplace: string;
  isOn: boolean;
  file: SourceFile;
  line?: number;
}

export const SKILLS_MARKETPLACE = 'skills-dir';
export const SWITCHED_OFF = note('source-turned-off', 'By enabledPlugins.');

export function splitKey(key: string): { name: string; marketplace: string } {
  const at = key.lastIndexOf('@');
  return at > 0 ? { name: key.slice(0, at), marketplace: key.slice(at + 1) } : { name: key, marketplace: '' };
}

/** Without the built-in plugins, which are part of Claude, and those among the skills, which are found there. */
export function switchesOf(settings: SettingsFile[], scopes: Scope[]): Switch[] {
  const switches = new Map<string, Switch>();
  for (const { file, value, lineOf } of settings.filter((candidate) => scopes.includes(candidate.file.scope))) {
    for (const [key, state] of pairsOf(value.enabledPlugins)) {
      switches.set(key, { key, ...splitKey(key), isOn: state !== false, file, line: lineOf('enabledPlugins', key) });
    }
  }
  return [...switches.values()].filter(({ marketplace }) => !['builtin', SKILLS_MARKETPLACE].includes(marketplace));
}

export function passOver({ key, file, line }: Switch, why: Note): void {
  recordUnloaded(file, pluginSubject(key, line), why);
}

export function pluginSubject(key: string, line?: number): Subject {
  return { kind: 'plugin', slug: splitKey(key).name, label: key, line };
}
