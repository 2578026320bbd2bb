import { localListing, marketplaceName, pluginName, pluginVersion, remoteListing } from '../../codex/plugins.ts';
import {
  bundleLayout,
  MARKETPLACE_FILE,
  MARKETPLACE_FOLDER,
  PLUGIN_CACHE,
  type CollectedPlugin,
  type PluginCollection,
} from '../../model/bundle.ts';
import { groupBy } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { itemOf, type Item } from '../../model/item.ts';
import type { OutputPath } from '../../model/layout.ts';
import type { FileOutput } from '../../model/output.ts';
import type { Context, ConvertedScope } from '../converter.ts';
import { exclude } from '../exclude.ts';
import { convertScope } from '../index.ts';
import { hasGuardHook, withPluginEntries } from './entries.ts';
import { withIntroductions } from './introductions.ts';
import { jsonFile, packaged } from './package.ts';

export interface Bundle {
  /** As `codex plugin add` takes it, before the `@`. */
  name: string;
  items: Item[];
  outputs: FileOutput[];
  /** As it was converted, with the paths that it has once installed. */
  converted: ConvertedScope;
  hasHooks: boolean;
  hasGuard: boolean;
}

export interface BundledCollection {
  marketplace: string;
  bundles: Bundle[];
  /** Those of the bundles, and of each plugin that is excluded or that Claude would not load. */
  items: Item[];
  outputs: FileOutput[];
}

/** `licences` are those of the programs. */
type Given = Pick<Context, 'programs' | 'options'> & { licences: string };

/** A Codex marketplace with a bundle for each plugin. Codex reads it in place of Claude's, so it lists `remote` too. */
export function convertCollection({ name, plugins, remote }: PluginCollection, given: Given): BundledCollection {
  const marketplace = marketplaceName(name);
  const patterns = given.options.exclude ?? [];
  const loaded = plugins.filter(({ setup }) => exclude(setup, patterns).setup.plugins.length > 0);
  refuseNamesakes(loaded);
  const bundles = loaded.map((plugin) => convertPlugin(plugin, marketplace, given));
  const listings = loaded.map((plugin) => localListing(pluginName(plugin.name), folderOf(plugin), plugin.details));
  const others = plugins.filter((plugin) => !loaded.includes(plugin)).map(({ setup }) => exclude(setup, patterns));
  const unbundled = others.flatMap(({ setup, items }) => [
    ...items,
    ...setup.unloaded.map((item) => itemOf(item, { outcome: item.outcome })),
  ]);
  return {
    marketplace,
    bundles,
    items: [...bundles.flatMap(({ items }) => items), ...unbundled.map(asPublished)],
    outputs: [
      jsonFile(MARKETPLACE_FILE, { name: marketplace, plugins: [...listings, ...remote.map(remoteListing)] }),
      ...bundles.flatMap(({ outputs }) => outputs),
    ],
  };
}

/** Of project scope, as all is that a repository commits. Whoever bundles a plugin can edit it. */
function asPublished(item: Item): Item {
  return { ...item, scope: 'project', isForeign: false };
}

export function folderOf({ name }: Pick<CollectedPlugin, 'name'>): OutputPath {
  return `${MARKETPLACE_FOLDER}/${pluginName(name)}`;
}

function refuseNamesakes(plugins: CollectedPlugin[]): void {
  const [twins] = [...groupBy(plugins, (plugin) => folderOf(plugin).toLowerCase()).values()].filter((all) => all[1]);
  if (!twins) return;
  const names = twins.map(({ name }) => `"${name}"`).join(' and ');
  throw new UserError(`The plugins ${names} would have one name in Codex.`, 'Rename one in the marketplace.');
}

function convertPlugin(plugin: CollectedPlugin, marketplace: string, { programs, options, licences }: Given): Bundle {
  const name = pluginName(plugin.name);
  const version = pluginVersion(plugin.details.version);
  const root = `${PLUGIN_CACHE}/${marketplace}/${name}/${version}`;
  const layout = bundleLayout(root);
  const existing = {
    config: {},
    hooks: [],
    skills: [],
    skillsRoot: layout.skillRoots[0],
    skillPrefix: name,
    takenSkillFolders: [],
    agents: [],
    otherAgentsMdSizes: {},
  };
  const context: Context = { layout, existing, fromGitRoot: '.', options, programs };
  const introduced = withIntroductions(convertScope(plugin.setup, context), { name, root }, context);
  const converted = withPluginEntries(introduced, name, context);
  const { items, outputs } = packaged(converted, { ...plugin, name, version, root }, context, licences);
  const asWritten = (path: OutputPath): OutputPath => folderOf(plugin) + path.slice(root.length);
  return {
    name,
    items: items.map((item) => ({ ...asPublished(item), targets: item.targets.map(asWritten) })),
    outputs: outputs.map((output) => ({ ...output, path: asWritten(output.path) })),
    converted,
    hasHooks: converted.outputs.some(({ type }) => type === 'hookEntry'),
    hasGuard: hasGuardHook(converted.table),
  };
}
