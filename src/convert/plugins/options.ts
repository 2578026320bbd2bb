import { isJsonObject, type Json } from '../../base/json.ts';
import { type Plugin, type ScopeSetup, isHeededIn } from '../../model/setup.ts';
import type { TablePluginOptions } from '../../model/table/parts.ts';
import type { Context } from '../converter.ts';

/** The values in this scope's `pluginConfigs`.  */
export function savedOptions(setup: ScopeSetup): TablePluginOptions[] {
  if (!isHeededIn(setup, 'pluginConfigs')) return [];
  return setup.settings
    .flatMap(({ key, value }) => (key[0] === 'pluginConfigs' && isJsonObject(value) ? Object.entries(value) : []))
    .flatMap(([id, config]) => {
      if (id.endsWith('@builtin') || !isJsonObject(config) || !isJsonObject(config.options)) return [];
      const plugin = setup.plugins.find(({ key }) => key === id)?.name ?? id.replace(/@[^@]*$/, '');
      return { plugin, values: asTexts(Object.entries(config.options)) };
    });
}

/** The saved values that this scope's output may hold. */
export function savedValues(plugin: Plugin, setup: ScopeSetup, { before }: Context): Map<string, string> {
  const setups = [before.user?.setup ?? [], setup].flat();
  const saved = setups.flatMap(savedOptions).filter((options) => options.plugin === plugin.name);
  return new Map(saved.flatMap(({ values }) => Object.entries(values)));
}

export function defaultValues(plugin: Plugin): Record<string, string> {
  return asTexts(Object.entries(plugin.options).map(([key, option]) => [key, option.default]));
}

function asTexts(entries: [string, Json | undefined][]): Record<string, string> {
  const optionText = (value: Json): string => {
    if (Array.isArray(value)) return value.map(optionText).join(',');
    return typeof value === 'string' ? value : JSON.stringify(value);
  };
  return Object.fromEntries(
    entries.flatMap(([key, value]) => (value === undefined || value === null ? [] : [[key, optionText(value)]])),
  );
}
