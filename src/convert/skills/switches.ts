// Settings of one scope that hide another scope's skills. That scope's output is shared, so it cannot follow them.
import { isJsonObject } from '../../base/json.ts';
import { isSwitchedOn } from '../../claude/rules/settings/values.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { ScopeSetup, Setting } from '../../model/setup.ts';
import { type Context, seesAll } from '../converter.ts';
import { offerOf, skillSettings } from './traits.ts';

/** For the item of a `skillOverrides` or `enabledPlugins` setting. */
export function switchNotes(setting: Setting, setup: ScopeSetup, context: Context): Note[] {
  const met = seesAll(context) ? new Set(stillOffered(setup, context)) : undefined;
  const own = new Set(setup.skills.map(({ name }) => name));
  const isOfOtherScope = (name: string): boolean =>
    met?.has(name) ?? (setting.key[0] === 'skillOverrides' ? !own.has(name) : !context.target.isEverywhere);
  const names = switchedOff([setting]).filter(isOfOtherScope);
  return names.length > 0 ? [note('skill-switch-of-other-scope', names.join(', '))] : [];
}

export function switchGuidance(setup: ScopeSetup, context: Context): string[] {
  const names = seesAll(context) ? stillOffered(setup, context) : [];
  if (names.length === 0) return [];
  return [`Do not pick these skills or agents yourself, even if they are offered: ${names.join(', ')}.`];
}

/** What Claude hides from the model in this project, and the user's or the project's output offers. */
function stillOffered(local: ScopeSetup, { before }: Context): string[] {
  const [user, project] = [before.user?.setup, before.project?.setup];
  // A plugin that the project has outranks the home's choice.
  const fromHome = user?.settings.filter(({ key }) => key[0] !== 'enabledPlugins') ?? [];
  const off = switchedOff([...fromHome, ...(project?.settings ?? []), ...local.settings]);
  if (off.length === 0) return [];
  const offered = [user ?? [], project ?? []].flat().flatMap((setup) => {
    const settings = skillSettings([setup]);
    const parts = [...setup.skills.filter((skill) => offerOf(skill, settings).isOffered), ...setup.agents];
    return parts.flatMap(({ kind, name, plugin }) => (plugin ? `${plugin}:*` : kind === 'agent' ? [] : name));
  });
  const names = new Set(offered);
  return off.filter((name) => names.has(name));
}

/** Skills by name, and plugins as `name:*`. Later settings win. */
function switchedOff(settings: Setting[]): string[] {
  const choices = settings.flatMap(({ key: [key], value }) =>
    Object.entries(isJsonObject(value) ? value : {}).flatMap(([name, choice]): [string, boolean][] => {
      if (key === 'skillOverrides') return [[name, choice === 'off' || choice === 'user-invocable-only']];
      const isPlugin = key === 'enabledPlugins' && !name.endsWith('@builtin');
      return isPlugin ? [[`${name.replace(/@[^@]*$/, '')}:*`, !isSwitchedOn(name, choice)]] : [];
    }),
  );
  return [...new Map(choices)].flatMap(([name, isOff]) => (isOff ? name : []));
}
