import { sortedBy } from '../../model/collections.ts';
import { isJsonObject, type Json } from '../../model/json.ts';
import { settingValue, type ScopeSetup } from '../../model/setup.ts';
import { STOP_CAP_VARIABLE, type TableSettings } from '../../model/table/hooks.ts';
import { isClaudeOnlyVariable, isSignInVariable } from '../../semantics/variables.ts';

/** Claude's own sign-in and tuning variables mean nothing under Codex, but for the Stop cap. */
function isCarriedOver(name: string): boolean {
  return name === STOP_CAP_VARIABLE || !(isClaudeOnlyVariable(name) || isSignInVariable(name));
}

/** The settings of this scope that the runtime applies. */
export function tableSettings(setup: ScopeSetup): TableSettings {
  const env = entriesOf(setup, 'env').flatMap(([name, value]): [string, string][] =>
    !isCarriedOver(name) || typeof value === 'object' ? [] : [[name, String(value)]],
  );
  const plugins = entriesOf(setup, 'enabledPlugins').map(([key, value]): [string, boolean] => [key, value !== false]);
  const flag = (key: string): boolean | undefined => {
    const value = settingValue(setup, key);
    return typeof value === 'boolean' ? value : undefined;
  };
  const list = (key: string): string[] | undefined => {
    const value = settingValue(setup, key);
    return Array.isArray(value) ? value.filter((part) => typeof part === 'string') : undefined;
  };
  const settings: TableSettings = {
    allowedHttpHookUrls: list('allowedHttpHookUrls'),
    disableAllHooks: flag('disableAllHooks'),
    disableSkillShellExecution: flag('disableSkillShellExecution'),
    enabledPlugins: plugins.length > 0 ? Object.fromEntries(plugins) : undefined,
    env: env.length > 0 ? Object.fromEntries(env) : undefined,
    httpHookAllowedEnvVars: list('httpHookAllowedEnvVars'),
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
}

/** The keys of an object setting, sorted, whether the reader gave it whole or key by key. */
function entriesOf({ settings }: ScopeSetup, name: string): [string, Json][] {
  const entries = settings
    .filter(({ key }) => key[0] === name)
    .flatMap(({ key: [, inner], value }): [string, Json | undefined][] => {
      if (inner !== undefined) return [[inner, value]];
      return isJsonObject(value) ? Object.entries(value) : [];
    });
  return sortedBy(new Map(entries), ([key]) => key).map(([key, value]) => [key, value ?? null]);
}
