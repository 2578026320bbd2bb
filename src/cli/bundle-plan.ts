// Plans `bundle`: a collection of plugins is one unit, planned and written like any other.
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { unique, groupBy } from '../base/collections.ts';
import { textAt } from '../base/disk.ts';
import { UserError } from '../base/errors.ts';
import { nonEmptyText, objectAt, type Json, type JsonObject } from '../base/json.ts';
import { LOCKFILES, PACKAGES_FOLDER } from '../base/npm-packages.ts';
import { repositoryOf } from '../base/repository.ts';
import { readCollection } from '../claude/plugins/collection.ts';
import { isDefinition, isNamedIn, isPartPath, isReachedIn, workingText } from '../claude/plugins/needs.ts';
import { marketplaceName, pluginName, whyDropped } from '../codex/plugins.ts';
import { standingAlone } from '../convert/converter.ts';
import { exclude as withoutExcluded, settleExclusions } from '../convert/exclude.ts';
import { convertScope } from '../convert/index.ts';
import {
  bundleLayout,
  marketplaceLayout,
  type PluginCollection,
  type CollectedPlugin,
  MARKETPLACE_FILE,
} from '../model/bundle.ts';
import type { RenderedScope } from '../model/converted.ts';
import { nothingExisting } from '../model/existing.ts';
import { itemOf, type Item } from '../model/item.ts';
import { describeNeeded, type KeptOut } from '../model/kept-out.ts';
import type { Options } from '../model/options.ts';
import { factsOf, type Output } from '../model/output.ts';
import { type Places, absolutePathOf } from '../model/places.ts';
import type { Change, Hint, Plan, Wanted, Unit } from '../model/plan.ts';
import { pluginFolderName } from '../model/table/parts.ts';
import { bundleExtras, droppedHint } from '../report/bundle.ts';
import { namedKeptOut, WAS_SHARED } from '../report/kept-out.ts';
import { markdownReport } from '../report/markdown.ts';
import { maskItems, secretsOf } from '../report/mask.ts';
import { openDestination } from '../sync/destination.ts';
import { refuseBrokenPlugins } from '../sync/lost-sources.ts';
import { optionsOutputs, readOptions } from '../sync/options.ts';
import { planChanges } from '../sync/plan/changes.ts';
import { looseJson } from '../sync/plan/content.ts';
import { itemRecords } from '../sync/plan/items.ts';
import { ledgerOf } from '../sync/plan/ledger.ts';
import { nothingToTrust } from '../sync/trust/records.ts';
import { writeChanges } from '../sync/write.ts';
import { bundleFolder, bundleTarget, hasGuardHook, marketplaceFile } from '../targets/bundle.ts';
import { warn } from './console.ts';
import { readPrograms, VERSION } from './installed.ts';
import { patternsFor } from './read.ts';

interface BundleRequest {
  /** Its project is the plugin or the marketplace. */
  source: Required<Places>;
  /** Its project is the folder that gets the marketplace. */
  target: Required<Places>;
  /** Only there must the marketplace also list the plugins that lie elsewhere. */
  isInPlace: boolean;
  force?: boolean;
  /** The patterns given in this run. */
  exclude?: string[];
}

interface Bundle extends RenderedScope {
  /** As `codex plugin add` takes it, before the `@`. */
  name: string;
  hasHooks: boolean;
  hasGuard: boolean;
}

interface BundledCollection {
  marketplace: string;
  bundles: Bundle[];
  /** Those of the bundles, and of each plugin that is excluded or that Claude would not load. */
  items: Item[];
  outputs: Output[];
}

/** Reads the plugins, converts them and compares that with the disk. It writes nothing. */
export function planBundle({ source, target, isInPlace, force, exclude = [] }: BundleRequest): {
  plan: Plan;
  bundled: BundledCollection;
  write: () => void;
} {
  const unit: Unit = { folder: '.', scope: 'project', places: target, layout: marketplaceLayout() };
  const destination = openDestination(target, [unit]);
  const { lock } = ledgerOf(destination, unit);
  const stored = readOptions(unit.scope, target, unit.layout);
  const repository = repositoryOf(target.project);
  const collection = readCollection(
    source,
    (name) => ({
      repository,
      folder: join(target.project.root, bundleLayout(bundleFolder({ name })).plugins, pluginFolderName(name)),
    }),
    stored.options.excludedHooks,
  );
  if (!force) refuseBrokenPlugins(collection, lock?.sources ?? []);
  const matching = collection.plugins.flatMap(({ setup }) => patternsFor(setup, exclude));
  for (const unused of exclude.filter((pattern) => !matching.includes(pattern))) {
    warn(`--exclude ${unused} matches no item, so it is ignored. \`cc2codex bundle --dry-run -v\` lists the ids.`);
  }
  const hooks = collection.plugins.flatMap(({ setup }) => setup.hooks);
  const { hints, ...options } = settleExclusions(hooks, stored.options, matching);
  for (const { message, fix } of hints) warn(`${message} ${fix}`);

  const { remote, dropped } = sortedRemote(collection.remote, isInPlace);
  const bundled = convertCollection({ ...collection, remote }, options);
  const earlier = lock && looseJson(textAt(absolutePathOf(MARKETPLACE_FILE, target)) ?? '');
  const earlierName = nonEmptyText(objectAt(earlier as Json).name) ?? bundled.marketplace;
  if (!isInPlace && !force && earlierName !== bundled.marketplace) {
    throw new UserError(
      `That folder holds the marketplace ${earlierName}, which ${bundled.marketplace} would replace.`,
      'Give --out another folder, or add --force.',
    );
  }

  const keptOut = keptOutOf(collection);
  const secrets = [
    ...keptOut.flatMap(valuesOf),
    ...collection.plugins.flatMap(({ setup }) => secretsOf({ ...setup, scope: 'project' })),
  ];
  const items = maskItems(bundled.items, secrets);
  const path = unit.layout.report;
  const text = markdownReport('project', items, bundleExtras(bundled, remote.length > 0, dropped));
  const wanted: Wanted = {
    ...unit,
    items,
    outputs: [
      ...bundled.outputs,
      ...optionsOutputs(stored, options),
      { type: 'file', role: 'report', path, content: text },
    ],
    yielded: [],
    records: bundled.bundles.flatMap((one) => itemRecords(maskItems(one.items, secrets), one)),
  };
  refuseCredentials(keptOut, wanted.outputs);
  if (!force) refuseIncomplete(collection, options.exclude);
  const { units, ...shown } = planChanges(destination, [wanted], { version: VERSION, force });
  const plan: Plan = {
    ...shown,
    scopes: ['project'],
    hints: [...keptOutHints(keptOut, shown.changes), ...dropped],
    trust: nothingToTrust(),
    reports: [{ scope: 'project', path, text }],
    secrets,
  };
  return { plan, bundled, write: () => writeChanges(destination, { units, changes: shown.changes }) };
}

function convertCollection({ name, plugins, remote }: PluginCollection, options: Options): BundledCollection {
  const marketplace = marketplaceName(name);
  const licences = readFileSync(new URL('RUNTIME-LICENSES.txt', import.meta.url), 'utf8');
  const left = plugins.map((plugin) => ({ plugin, ...withoutExcluded(plugin.setup, options.exclude ?? []) }));
  const loaded = left.filter(({ setup }) => setup.plugins.length > 0).map(({ plugin }) => plugin);
  refuseNamesakes(loaded);
  const bundles = loaded.map((plugin): Bundle => {
    const target = bundleTarget({ plugin, marketplace, programs: readPrograms(), licences });
    const output = target.render(
      convertScope(plugin.setup, standingAlone(target, nothingExisting(target.layout), options)),
    );
    return {
      ...output,
      items: output.items.map(asPublished),
      name: pluginName(plugin.name),
      hasHooks: output.events.length + output.hooks.length > 0,
      hasGuard: hasGuardHook(output),
    };
  });
  const unbundled = left
    .filter(({ plugin }) => !loaded.includes(plugin))
    .flatMap(({ setup, items }) => [
      ...items,
      ...setup.unloaded.map((item) => itemOf(item, { outcome: item.outcome })),
    ]);
  return {
    marketplace,
    bundles,
    items: [...bundles.flatMap(({ items }) => items), ...unbundled.map(asPublished)],
    outputs: [marketplaceFile(marketplace, loaded, remote), ...bundles.flatMap(({ outputs }) => outputs)],
  };
}

/** Of project scope, as all is that a repository commits. Whoever bundles a plugin can edit it. */
function asPublished(item: Item): Item {
  return { ...item, scope: 'project', isForeign: false };
}

function refuseNamesakes(plugins: CollectedPlugin[]): void {
  const twins = [...groupBy(plugins, (plugin) => bundleFolder(plugin).toLowerCase()).values()].find((all) => all[1]);
  if (!twins) return;
  const names = twins.map(({ name }) => `"${name}"`).join(' and ');
  throw new UserError(`The plugins ${names} would have one name in Codex.`, 'Rename one in the marketplace.');
}

/** With paths from the collection's folder. */
function keptOutOf({ plugins, keptOut }: PluginCollection): KeptOut[] {
  const inPlugins = plugins.flatMap(({ folder, keptOut: own }) =>
    own.map((one) => ({ ...one, path: posix.join(folder, one.path) })),
  );
  return [...new Map([...keptOut, ...inPlugins].map((one) => [one.path, one])).values()];
}

function valuesOf({ reason, credentials = [] }: KeptOut): string[] {
  return reason === 'credential' ? credentials.flatMap(({ value }) => value ?? []) : [];
}

/** The copied files have passed the gate. All else is text made from the sources, and may quote one that has not. */
function refuseCredentials(keptOut: KeptOut[], outputs: Output[]): void {
  const texts = outputs.flatMap((output) =>
    output.type === 'file' && typeof output.content === 'string' && !factsOf(output).needsNode ? output.content : [],
  );
  const isWritten = (value: string): boolean =>
    [value, JSON.stringify(value).slice(1, -1)].some((form) => texts.some((text) => text.includes(form)));
  const causes = keptOut.flatMap((one) => {
    const values = valuesOf(one).filter(isWritten);
    const credentials = one.credentials?.filter(({ value }) => value !== undefined && values.includes(value));
    return values.length > 0 ? describeNeeded({ ...one, credentials }) : [];
  });
  if (causes.length === 0) return;
  throw new UserError(
    unique(causes).join('\n'),
    'A bundle is public, so nothing was written. Each user then exports that variable. Or leave the item out with --exclude. A value that is meant to be public can be the default, as in ${NAME:-value}. If the credential was ever published, replace it.',
  );
}

/** A bundle has no personal output to which such a plugin could go. */
function refuseIncomplete({ plugins }: PluginCollection, patterns: string[]): void {
  const causes = plugins.flatMap(({ folder, setup: whole, keptOut }) => {
    const { setup } = withoutExcluded(whole, patterns);
    if (keptOut.length === 0 || setup.plugins.length === 0) return [];
    const { files = [] } = setup.plugins[0] ?? {};
    const text = workingText(setup, files);
    const isNeeded = (one: KeptOut): boolean => {
      if (one.path === PACKAGES_FOLDER && files.some(({ path }) => LOCKFILES.includes(path))) return false;
      if (one.reason === 'encrypted') return isPartPath(one.path) || isNamedIn(text, one.path);
      // The parts of a definition are in the bundle, and its file need not be.
      if (one.reason === 'credential' && !isDefinition(one.path)) return isNamedIn(text, one.path);
      return one.reason !== 'hidden' && isReachedIn(text, one);
    };
    return keptOut.filter(isNeeded).flatMap((one) => describeNeeded({ ...one, path: posix.join(folder, one.path) }));
  });
  if (causes.length === 0) return;
  throw new UserError(
    unique(causes).join('\n'),
    'The plugin uses this, and a bundle cannot hold it, so nothing was written. Mend it, or add --force to go on without it.',
  );
}

/** The listed plugins that Codex's users get, and hints on the others. A marketplace in another folder lists only what it holds. */
function sortedRemote(listed: JsonObject[], isInPlace: boolean): { remote: JsonObject[]; dropped: Hint[] } {
  const byCause = groupBy(listed, (record) => (isInPlace ? whyDropped(record) : 'files in another repository'));
  const nameOf = (record: JsonObject): string => nonEmptyText(record.name) ?? '';
  return {
    remote: byCause.get(undefined) ?? [],
    dropped: [...byCause].flatMap(([cause, own]) => (cause ? droppedHint(own.map(nameOf), cause) : [])),
  };
}

function keptOutHints(keptOut: KeptOut[], changes: Change[]): Hint[] {
  const wasShared = ({ path, reason }: KeptOut): boolean =>
    reason !== 'ignored' &&
    changes.some((change) => change.action === 'delete' && posix.basename(change.path) === posix.basename(path));
  const fix = keptOut.some(wasShared) ? WAS_SHARED : undefined;
  return keptOut.length > 0 ? [{ message: `Kept out of the bundle: ${namedKeptOut(keptOut)}.`, fix }] : [];
}
