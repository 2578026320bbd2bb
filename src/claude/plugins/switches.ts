import { pairsOf } from '../../base/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Scope } from '../../model/scope.ts';
import { SKILLS_MARKETPLACE, SYNCED_MARKETPLACE, isSwitchedOn } from '../rules/settings/plugin-switches.ts';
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

export const SWITCHED_OFF = note('source-turned-off', 'By enabledPlugins.');

export function splitKey(key: string): { name: string; marketplace: string } {
  const at = key.lastIndexOf('@');
  return at > 0 ? { name: key.slice(0, at), marketplace: key.slice(at + 1) } : { name: key, marketplace: '' };
}

/** Those of marketplaces. The built-in plugins are part of Claude, and the others are found where they lie. */
export function switchesOf(settings: SettingsFile[], scopes: Scope[]): Switch[] {
  const others = ['builtin', SKILLS_MARKETPLACE, SYNCED_MARKETPLACE];
  return allSwitchesOf(settings, scopes).filter(({ marketplace }) => !others.includes(marketplace));
}

export function allSwitchesOf(settings: SettingsFile[], scopes: readonly Scope[]): Switch[] {
  const switches = new Map<string, Switch>();
  for (const { file, value, lineOf } of settings.filter((candidate) => scopes.includes(candidate.file.scope))) {
    for (const [key, state] of pairsOf(value.enabledPlugins)) {
      switches.set(key, {
        key,
        ...splitKey(key),
        isOn: isSwitchedOn(key, state),
        file,
        line: lineOf('enabledPlugins', key),
      });
    }
  }
  return [...switches.values()];
}

/**
 * The scopes whose `false` this switch overrules, where the runtime could not tell: it may not know the project's
 * settings, and finds the managed ones among the user's. `scope` is where the plugin is converted.
 */
export function outranked({ file }: Switch, scope: Scope): Scope[] | undefined {
  if (file.origin.isManaged) return ['project', 'local'];
  return file.scope === 'project' && scope === 'local' ? ['user'] : undefined;
}

export function passOver({ key, file, line }: Switch, why: Note): void {
  recordUnloaded(file, pluginSubject(key, line), why);
}

export function pluginSubject(key: string, line?: number): Subject {
  return { kind: 'plugin', slug: splitKey(key).name, label: key, line };
}
