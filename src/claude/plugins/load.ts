import { unique } from '../../base/collections.ts';
import { isJsonObject, listOf, nonEmptyText, type JsonObject } from '../../base/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Plugin, TreeFile } from '../../model/setup.ts';
import { fatalProblem, parseHooks, type DeclaredHooks } from '../rules/settings/hooks.ts';
import { SKILLS_MARKETPLACE } from '../rules/settings/plugin-switches.ts';
import { addHooks } from '../hooks/index.ts';
import { readJson } from '../source/files.ts';
import { claimName, recordLost, recordUnloaded, setupOf, sourceItem } from '../source/items.ts';
import { displayPath, find, type SourceFile } from '../source/origin.ts';
import { readTree, treeNotes } from '../source/tree.ts';
import { subjectByPath } from '../source/walk.ts';
import {
  COMPONENT_KEYS,
  MANIFEST,
  declaredParts,
  dependenciesOf,
  manifestProblem,
  optionsOf,
  otherPartsOf,
  type Declaration,
} from './manifest.ts';
import { declaredPaths, distinct, readParts } from './parts.ts';
import { pluginSubject } from './switches.ts';

interface PluginSource extends Pick<Plugin, 'key' | 'ignoresSwitchIn'> {
  folder: SourceFile;
  /** Its name where the manifest gives none. */
  name: string;
  /** What a marketplace lists for it. */
  marketplaceRecord?: JsonObject;
  files?: TreeFile[];
  notes?: Note[];
  /** Whether another plugin is on. Where that is not known, dependencies are listed among the other parts. */
  isEnabled?: (name: string) => boolean;
}

type HookSource = { file: SourceFile; declared: DeclaredHooks; hasModules?: boolean };

/** Adds a plugin and all its components, or one item that says why Claude does not load it. */
export function loadPlugin(plugin: PluginSource): void {
  const { folder, name: fallbackName, key, marketplaceRecord = {}, files, notes = [], isEnabled } = plugin;
  const manifestFile = find(folder.origin, folder.path, MANIFEST);
  const manifest = manifestFile && readJson(manifestFile, { kind: 'plugin', slug: fallbackName, label: fallbackName });
  if (manifestFile && !manifest) return;
  const name = nonEmptyText(manifest?.value.name) ?? fallbackName;
  const origin = { ...folder.origin, plugin: { name, root: folder.path } };
  const root = { ...folder, origin };
  const file = { ...(manifestFile ?? folder), origin };
  const subject = { kind: 'plugin' as const, slug: name, label: key ?? name, line: manifest && 1 };
  const own: Declaration = { file, value: {}, lineOf: () => undefined, ...manifest };
  const fault = manifest && manifestProblem(own);
  if (fault) return recordLost(file, subject, fault);

  const listed: Declaration = { file: root, value: declaredParts(marketplaceRecord), lineOf: () => undefined };
  if (listed.value.strict === false && COMPONENT_KEYS.some((component) => own.value[component] !== undefined)) {
    return recordLost(file, subject, {
      cause: 'its marketplace entry has "strict": false, and its manifest declares components too',
    });
  }
  const dependencies = dependenciesOf(own);
  const lacking = dependencies.find((dependency) => isEnabled?.(dependency) === false);
  if (lacking)
    return recordUnloaded(file, subject, note('source-not-loaded', `It needs the plugin ${lacking}, which is off.`));
  const hookSources = hooksOf(root, own, listed);
  for (const source of hookSources) {
    const problem = fatalProblem(source.declared);
    if (problem) return recordLost(source.file, subject, problem);
  }
  if (!claimName(file, subject)) return;

  const otherParts = otherPartsOf(root, [own, listed]);
  if (hookSources.some(({ hasModules }) => hasModules)) otherParts.push('modules');
  if (dependencies.length > 0 && !isEnabled) otherParts.push('dependencies');
  const loaded = sourceItem(file, subject, {
    name,
    key,
    ignoresSwitchIn: plugin.ignoresSwitchIn,
    notes,
    folder: displayPath(root),
    files,
    options: optionsOf([own, listed]),
    otherParts: unique(otherParts).sort(),
  });
  setupOf(root).plugins.push(loaded);
  for (const source of hookSources) addHooks(source.file, source.declared);
  readParts(root, own, listed, key?.endsWith(`@${SKILLS_MARKETPLACE}`) ?? false);
}

/** For a personal plugin, whose files are copied. */
export function loadWithFiles(source: PluginSource): void {
  const tree = readTree(source.folder, () => false);
  if ('cause' in tree) recordLost(source.folder, pluginSubject(source.key ?? source.name), tree);
  else loadPlugin({ ...source, files: tree.files, notes: treeNotes(tree) });
}

function hooksOf(root: SourceFile, own: Declaration, listed: Declaration): HookSource[] {
  const sourcesOf = (from: Declaration, usual?: SourceFile): HookSource[] => [
    ...distinct([usual, ...declaredPaths(root, from, 'hook', 'hooks')]).flatMap((file) => readHookFile(file) ?? []),
    ...listOf(from.value.hooks)
      .filter(isJsonObject)
      .map((events) => ({ file: from.file, declared: parseHooks(events, (...path) => from.lineOf('hooks', ...path)) })),
  ];
  const ownSources = sourcesOf(own, find(root.origin, root.path, 'hooks/hooks.json'));
  const listedSources = sourcesOf(listed).filter(
    ({ file }) => file === root || !ownSources.some((other) => other.file.path === file.path),
  );
  // For the events that it names, the marketplace's record takes the place of the plugin's own hooks.
  const replaced = new Set(listedSources.flatMap(({ declared }) => declared.hooks.map(({ event }) => event)));
  for (const hook of ownSources.flatMap(({ declared }) => declared.hooks)) hook.isReplaced = replaced.has(hook.event);
  return [...ownSources, ...listedSources];
}

function readHookFile(file: SourceFile): HookSource | undefined {
  const subject = subjectByPath('hook', file);
  const json = readJson(file, subject);
  if (!json) return undefined;
  const { hooks, modules } = json.value;
  if (!isJsonObject(hooks) && modules === undefined) {
    return recordLost(file, subject, { cause: 'its events must stand in a "hooks" object', line: 1 });
  }
  const declared = parseHooks(hooks, (...path) => json.lineOf('hooks', ...path));
  return { file, declared, hasModules: modules !== undefined };
}
