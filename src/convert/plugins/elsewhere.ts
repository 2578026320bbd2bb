// A plugin that Codex gets by another way too, and whose parts must not come twice.
import type { SourceItem } from '../../model/item.ts';
import { isJsonObject, pairsOf } from '../../base/json.ts';
import type { Context } from '../converter.ts';

/** Whether a scope that was converted earlier, and is always in force with this one, has the same plugin. */
export function isProvidedEarlier({ id, scope, plugin }: SourceItem, { personal }: Context): boolean {
  if (scope !== 'local' || plugin === undefined) return false;
  return Object.values(personal?.before ?? {}).some(
    ({ setup, items }) =>
      setup.plugins.some(({ name }) => name === plugin) &&
      // The project's copy may lack a part that is personal.
      (setup.scope !== 'project' || items.some((item) => item.id === id)),
  );
}

/** The plugin's id in Codex, when Codex's own plugin system has it on and so loads its hooks, skills and servers. */
export function nativePluginKey(name: string | undefined, context: Context): string | undefined {
  if (name === undefined) return undefined;
  const earlier = Object.values(context.personal?.before ?? {}).filter(({ setup }) => setup.scope === 'user');
  return [context, ...earlier]
    .flatMap(({ existing: { config, bundles } }) => pairsOf(config.plugins).filter(([key]) => !bundles?.includes(key)))
    .find(([key, entry]) => key.split('@')[0] === name && isJsonObject(entry) && entry.enabled !== false)?.[0];
}
