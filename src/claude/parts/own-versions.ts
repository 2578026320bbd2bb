// A person can have a file otherwise than git commits it. The project's output is then made from git's version, and
// local scope gets what is different in theirs.
import { unique } from '../../base/collections.ts';
import type { SourceItem } from '../../model/item.ts';
import { filterSourceItems, sourceItemsOf, type ScopeSetup } from '../../model/setup.ts';
import { runtimeSettings } from '../rules/settings/values.ts';

/** The fields that say where an item lies, and not what it does. */
const OF_PLACE = new Set([
  'scope',
  'source',
  'notes',
  'folder',
  'realPath',
  'original',
  'files',
  'scripts',
  'owner',
  'plainFile',
]);

interface TwoSetups {
  shared: ScopeSetup;
  /** The same sources, as this person has them. */
  own: ScopeSetup;
  /** The source paths of the files that differ. */
  paths?: string[];
  /** A plugin whose files differ. */
  plugin?: string;
}

/** Adds to `local` what only the person's version has. */
export function addOwnVersions(local: ScopeSetup, { shared, own, paths = [], plugin }: TwoSetups): void {
  const known = new Set(sourceItemsOf(shared).map(whatItDoes));
  const stronger = new Set([...local.servers, ...local.skills, ...local.agents].map(({ id }) => id));
  const differing = sourceItemsOf(own).filter((item) => !known.has(whatItDoes(item)) && !stronger.has(item.id));
  const withOtherHooks = new Set(differing.filter(({ kind }) => kind === 'hook').map((hook) => hook.plugin));
  const plugins = new Set([plugin, ...differing.map((item) => item.plugin)]);
  // The runtime follows a settings file as a whole, and takes all hooks of a plugin from one table.
  const followed = own.settings.filter((setting) => Object.keys(runtimeSettings([setting])).length > 0);
  const rules = own.permissions.filter(({ list }) => list !== 'allow');
  const moving = new Set<SourceItem>([
    ...differing,
    ...[...own.hooks, ...rules, ...followed].filter(({ source }) => paths.includes(source.path)),
    ...own.hooks.filter((hook) => hook.plugin !== undefined && withOtherHooks.has(hook.plugin)),
    ...own.plugins.filter(({ name }) => plugins.has(name)),
  ]);
  const { scope: _scope, ...lists } = filterSourceItems(own, (item) => moving.has(item));
  for (const one of lists.plugins) one.completesProject = shared.plugins.some(({ name }) => name === one.name);
  for (const name of Object.keys(lists) as (keyof typeof lists)[]) {
    // In front, since a later item is the stronger.
    (local[name] as SourceItem[]).unshift(...lists[name].map((item) => ({ ...item, scope: 'local' as const })));
  }
  local.settings.unshift(...removedServers(shared, own, paths));
}

function whatItDoes(item: SourceItem): string {
  return JSON.stringify(Object.entries(item).filter(([field]) => !OF_PLACE.has(field)));
}

/** Leaving a server out of one's own `.mcp.json` comes to the same as this setting. */
function removedServers(shared: ScopeSetup, own: ScopeSetup, paths: string[]): ScopeSetup['settings'] {
  const removed = shared.servers.filter(
    ({ id, source }) => paths.includes(source.path) && !own.servers.some((server) => server.id === id),
  );
  const key = 'disabledMcpjsonServers';
  return unique(removed.map(({ source }) => source.path)).map((path) => ({
    id: `setting/${key}`,
    kind: 'setting',
    scope: 'local',
    source: { path },
    label: key,
    notes: [],
    key: [key],
    value: removed.filter(({ source }) => source.path === path).map(({ name }) => name),
  }));
}
