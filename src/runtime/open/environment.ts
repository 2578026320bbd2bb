// What a hook, a command or a server gets from Claude: variables, its folder and a plugin's places. Also the debug log.
import { existsSync, mkdirSync, appendFileSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inMainCheckout } from '../../base/checkout.ts';
import { attempt } from '../../base/errors.ts';
import { hasPackagesFor, lendPackages, PACKAGES_FOLDER } from '../../base/npm-packages.ts';
import { isSwitchedOff } from '../../claude/rules/settings/values.ts';
import { STATE_FOLDER } from '../../model/protocol.ts';
import { optionVariable, pluginDataFolder, type TablePlugin } from '../../model/table/parts.ts';
import type { Table } from '../../model/table/table.ts';
import type { Invocation } from './invocation.ts';
import { openState, hideFromGit, OWNER_ONLY } from './state.ts';

/** What a plugin's hooks and commands get from Claude. */
interface PluginVariables {
  /** `CLAUDE_PLUGIN_ROOT`, `CLAUDE_PLUGIN_DATA`, and `CLAUDE_PLUGIN_OPTION_<KEY>` for each saved option. */
  env: Record<string, string>;
  /** What `${name}` stands for: the two folders, and `user_config.<key>` with defaults included. */
  placeholders: Map<string, string>;
}

export type Environment = Record<string, string | undefined>;

const MAX_LOG_BYTES = 8 << 20;

/** Reads a variable that is meant for this start alone. A hook may start Codex, whose runtime must not inherit it. */
export function takeVariable(name: string): string | undefined {
  const value = process.env[name];
  delete process.env[name];
  return value;
}

/** The `env` setting, merged over all scopes. */
export function settingsEnvironment({ all }: Invocation): Record<string, string> {
  return Object.fromEntries(all.flatMap(({ settings }) => Object.entries(settings?.env ?? {})));
}

/**
 * The project's root for what belongs to a project, and where Codex started for the user's own.
 * A plugin that the project has too always gets the root, so that its files are in one place whichever copy runs.
 */
export function workingDirectory(invocation: Invocation, table: Table, plugin?: string): string {
  const isOfProject = ({ scope, plugins }: Table): boolean =>
    scope !== 'user' && (plugins ?? []).some(({ name }) => name === plugin);
  return table.scope !== 'user' || invocation.all.some(isOfProject) ? invocation.projectDir : invocation.startDir;
}

export function pluginIn(table: Table, name: string): TablePlugin | undefined {
  return table.plugins?.find((plugin) => plugin.name === name);
}

/** True also for what belongs to no plugin. */
export function isPluginEnabled({ all }: Pick<Invocation, 'all'>, table: Table, name: string | undefined): boolean {
  return name === undefined || !isSwitchedOff(pluginIn(table, name) ?? { name }, all);
}

/** `CLAUDE_PLUGIN_ROOT`. A linked worktree borrows the main checkout's npm packages, if it locks the same. */
export function readyPluginRoot(
  { all, resolve, projectDir, checkout }: Invocation,
  table: Table,
  name: string,
): string {
  const whole = table.scope === 'project' ? all.map((one) => pluginIn(one, name)) : [];
  const { root = '.' } = whole.find((row) => row?.completesProject) ?? pluginIn(table, name) ?? {};
  const [folder, inMain] = [resolve(root), join(inMainCheckout(projectDir, checkout), root)];
  const mayBorrow = checkout?.root !== checkout?.mainRoot && !existsSync(join(folder, PACKAGES_FOLDER));
  if (mayBorrow && hasPackagesFor(inMain, folder)) attempt(() => lendPackages(inMain, folder));
  return folder;
}

/** Also creates the data folder, as Claude does before a plugin's first use of it. */
export function pluginVariables(invocation: Invocation, table: Table, name: string): PluginVariables {
  const { all, resolve } = invocation;
  const { options = [], defaults = {} } = pluginIn(table, name) ?? {};
  const folders = {
    CLAUDE_PLUGIN_ROOT: readyPluginRoot(invocation, table, name),
    CLAUDE_PLUGIN_DATA: resolve(pluginDataFolder(name)),
  };
  // Most plugins never use it, and one that does reports a failure itself.
  attempt(() => {
    mkdirSync(folders.CLAUDE_PLUGIN_DATA, { recursive: true, mode: 0o700 });
    hideFromGit(dirname(folders.CLAUDE_PLUGIN_DATA));
  });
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

export function isDebugging(invocation: Invocation): boolean {
  return (process.env.CC2CODEX_DEBUG ?? settingsEnvironment(invocation).CC2CODEX_DEBUG) === '1';
}

/** With `CC2CODEX_DEBUG=1`, appends one line of JSON to the log. */
export function debug(invocation: Invocation, record: object): void {
  if (!isDebugging(invocation)) return;
  const { codexHome, entry, payload } = invocation;
  const log = openState(`${codexHome}/${STATE_FOLDER}`).path('debug.log');
  const line = { time: new Date(), session: payload.session_id, entry, event: payload.hook_event_name, ...record };
  attempt(() => {
    appendFileSync(log, `${JSON.stringify(line)}\n`, OWNER_ONLY);
    if (statSync(log).size > MAX_LOG_BYTES) renameSync(log, `${log}.old`);
  });
}
