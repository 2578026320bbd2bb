// A plugin that Codex gets by another way too, and whose parts must not come twice.
import { isJsonObject, pairsOf } from '../../base/json.ts';
import type { SourceItem } from '../../model/item.ts';
import { scopesAlongside, type Context } from '../converter.ts';

/** Whether a scope that was converted earlier, and is always in force with this one, has the same plugin. */
export function isProvidedEarlier({ id, plugin }: SourceItem, context: Context): boolean {
  return scopesAlongside(context).some(
    ({ setup, items, isShared }) =>
      setup.plugins.some(({ name }) => name === plugin) &&
      // A shared copy may lack a part that is personal.
      (!isShared || items.some((item) => item.id === id)),
  );
}

/** The plugin's id in Codex, when Codex's own plugin system has it on and so loads its hooks, skills and servers. */
export function nativePluginKey(name: string | undefined, context: Context): string | undefined {
  if (name === undefined) return undefined;
  return [context, context.before.user ?? []]
    .flat()
    .flatMap(({ existing: { config, bundles } }) => pairsOf(config.plugins).filter(([key]) => !bundles?.includes(key)))
    .find(([key, entry]) => key.split('@')[0] === name && isJsonObject(entry) && entry.enabled !== false)?.[0];
}
