// The plugins that a scope keeps its own copy of, by its options file.
import { join } from 'node:path';
import { jsonAt } from '../base/disk.ts';
import { nonEmptyText, objectAt } from '../base/json.ts';
import { lacksPackages } from '../base/npm-packages.ts';
import { type AddedPlugin, ORIGINAL_FILE } from '../model/added-plugins.ts';
import { CLAUDE_MANIFEST } from '../model/bundle.ts';
import { layoutOf, type Scope } from '../model/layout.ts';
import type { Options } from '../model/options.ts';
import { absolutePathOf, type Places } from '../model/places.ts';
import { readOptions } from './options.ts';

export function addedPlugins(
  scope: Scope,
  places: Places,
  options: Options = readOptions(scope, places).options,
): AddedPlugin[] {
  return (options.plugins ?? []).map((name) => {
    const folder = copyFolder(name, scope, places);
    const fieldOf = (file: string, key: string): string | undefined =>
      nonEmptyText(objectAt(jsonAt(join(folder, file)))[key]);
    return {
      name,
      scope,
      version: fieldOf(CLAUDE_MANIFEST, 'version'),
      ...options.pluginSources?.[name],
      original: fieldOf(ORIGINAL_FILE, 'folder'),
      folder,
      lacksPackages: lacksPackages(folder),
    };
  });
}

export function copyFolder(name: string, scope: Scope, places: Places): string {
  return absolutePathOf(`${layoutOf(scope, places.project?.root).plugins}/${name}`, places);
}
