import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Table } from '../../model/table/table.ts';
import { optionVariable, pluginDataFolder, type TablePlugin } from '../../model/table/parts.ts';
import { isSwitchedOff } from '../../claude/rules/settings/values.ts';
import type { Invocation } from '../invocation.ts';
import { hideFromGit } from '../state.ts';

/** What a plugin's hooks and commands get from Claude. */
interface PluginVariables {
  /** `CLAUDE_PLUGIN_ROOT`, `CLAUDE_PLUGIN_DATA`, and `CLAUDE_PLUGIN_OPTION_<KEY>` for each saved option. */
  env: Record<string, string>;
  /** What `${name}` stands for: the two folders, and `user_config.<key>` with defaults included. */
  placeholders: Map<string, string>;
}

type Tables = Pick<Invocation, 'all' | 'resolve'>;

function pluginIn(table: Table, name: string): TablePlugin | undefined {
  return table.plugins?.find((plugin) => plugin.name === name);
}

export function isPluginEnabled({ all }: Tables, table: Table, name: string): boolean {
  return !isSwitchedOff(pluginIn(table, name) ?? { name }, all);
}

/** Also creates the data folder, as Claude does before a plugin's first use of it. */
export function pluginVariables({ all, resolve }: Tables, table: Table, name: string): PluginVariables {
  const { root = '.', options = [], defaults = {} } = pluginIn(table, name) ?? {};
  const whole = table.scope === 'project' ? all.map((one) => pluginIn(one, name)) : [];
  const folders = {
    CLAUDE_PLUGIN_ROOT: resolve(whole.find((row) => row?.completesProject)?.root ?? root),
    CLAUDE_PLUGIN_DATA: resolve(pluginDataFolder(name)),
  };
  try {
    mkdirSync(folders.CLAUDE_PLUGIN_DATA, { recursive: true, mode: 0o700 });
    hideFromGit(dirname(folders.CLAUDE_PLUGIN_DATA));
  } catch {
    // Most plugins never use it, and one that does reports the cause itself.
  }
  const saved = all
    .flatMap(({ pluginOptions = [] }) => pluginOptions)
    .flatMap(({ plugin, values }) => (plugin === name ? Object.entries(values) : []));
  // The environment supplies what Claude keeps in its credential store.
  const exported = options.flatMap((key) => {
    const value = process.env[optionVariable(key)];
    return value === undefined ? [] : [[key, value] as const];
  });
  const values = [...Object.entries(defaults), ...exported, ...saved];
  return {
    env: { ...folders, ...Object.fromEntries(saved.map(([key, value]) => [optionVariable(key), value])) },
    placeholders: new Map([
      ...Object.entries(folders),
      ...values.map(([key, value]) => [`user_config.${key}`, value] as const),
    ]),
  };
}
