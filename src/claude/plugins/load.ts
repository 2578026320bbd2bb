import { unique } from '../../model/collections.ts';
import { isJsonObject, type JsonObject } from '../../model/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { TreeFile } from '../../model/setup.ts';
import { addHooks } from '../hooks/index.ts';
import { fatalProblem, parseHooks, type DeclaredHooks } from '../hooks/parse.ts';
import { claimName, entryOf, refuse, setupOf, unload } from '../source/entries.ts';
import { readJson } from '../source/files.ts';
import { find, shown, type Found } from '../source/origin.ts';
import { listOf, textOf } from '../source/shapes.ts';
import { subjectByPath } from '../source/walk.ts';
import { COMPONENT_KEYS, MANIFEST, declaredParts, dependenciesOf, manifestProblem } from './manifest.ts';
import { optionsOf, otherPartsOf, type Declaration } from './manifest.ts';
import { declaredPaths, distinct, readParts } from './parts.ts';
import { SKILLS_MARKETPLACE } from './switches.ts';

export interface PluginSource {
  folder: Found;
  /** Its name where the manifest gives none. */
  name: string;
  key?: string;
  /** Its entry in a marketplace. */
  entry?: JsonObject;
  files?: TreeFile[];
  notes?: Note[];
  /** Whether another plugin is on. Where that is not known, dependencies are listed among the other parts. */
  isEnabled?: (name: string) => boolean;
}

type HookSource = { file: Found; declared: DeclaredHooks; hasModules?: boolean };

/** Adds a plugin and all its components, or one entry that says why Claude does not load it. */
export function loadPlugin(plugin: PluginSource): void {
  const { folder, name: fallbackName, key, entry = {}, files, notes = [], isEnabled } = plugin;
  const manifestFile = find(folder.origin, folder.path, MANIFEST);
  const manifest = manifestFile && readJson(manifestFile, { kind: 'plugin', slug: fallbackName, label: fallbackName });
  if (manifestFile && !manifest) return;
  const name = textOf(manifest?.value.name) ?? fallbackName;
  const origin = { ...folder.origin, plugin: { name, root: folder.path } };
  const root = { ...folder, origin };
  const file = { ...(manifestFile ?? folder), origin };
  const subject = { kind: 'plugin' as const, slug: name, label: key ?? name, line: manifest && 1 };
  const own: Declaration = { file, value: {}, lineOf: () => undefined, ...manifest };
  const fault = manifest && manifestProblem(own);
  if (fault) return refuse(file, subject, fault);

  const listed: Declaration = { file: root, value: declaredParts(entry), lineOf: () => undefined };
  if (listed.value.strict === false && COMPONENT_KEYS.some((component) => own.value[component] !== undefined)) {
    return refuse(file, subject, {
      cause: 'its marketplace entry has "strict": false, and its manifest declares components too',
    });
  }
  const dependencies = dependenciesOf(own);
  const lacking = dependencies.find((dependency) => isEnabled?.(dependency) === false);
  if (lacking) return unload(file, subject, note('source-not-loaded', `It needs the plugin ${lacking}, which is off.`));
  const hookSources = hooksOf(root, own, listed);
  for (const source of hookSources) {
    const problem = fatalProblem(source.declared);
    if (problem) return refuse(source.file, subject, problem);
  }
  if (!claimName(file, subject)) return;

  const otherParts = otherPartsOf(root, [own, listed]);
  if (hookSources.some(({ hasModules }) => hasModules)) otherParts.push('modules');
  if (dependencies.length > 0 && !isEnabled) otherParts.push('dependencies');
  const loaded = entryOf(file, subject, {
    name,
    key,
    notes,
    folder: shown(root),
    files,
    options: optionsOf([own, listed]),
    otherParts: unique(otherParts).sort(),
  });
  setupOf(root).plugins.push(loaded);
  for (const source of hookSources) addHooks(source.file, source.declared);
  readParts(root, own, listed, key?.endsWith(`@${SKILLS_MARKETPLACE}`) ?? false);
}

function hooksOf(root: Found, own: Declaration, listed: Declaration): HookSource[] {
  const sourcesOf = (from: Declaration, usual?: Found): HookSource[] => [
    ...distinct([usual, ...declaredPaths(root, from, 'hook', 'hooks')]).flatMap((file) => readHookFile(file) ?? []),
    ...listOf(from.value.hooks)
      .filter(isJsonObject)
      .map((events) => ({ file: from.file, declared: parseHooks(events, (...path) => from.lineOf('hooks', ...path)) })),
  ];
  const ownSources = sourcesOf(own, find(root.origin, root.path, 'hooks/hooks.json'));
  const listedSources = sourcesOf(listed).filter(
    ({ file }) => file === root || !ownSources.some((other) => other.file.path === file.path),
  );
  // For the events that it names, the marketplace's entry takes the place of the plugin's own hooks.
  const replaced = new Set(listedSources.flatMap(({ declared }) => declared.hooks.map(({ event }) => event)));
  for (const hook of ownSources.flatMap(({ declared }) => declared.hooks)) hook.isReplaced = replaced.has(hook.event);
  return [...ownSources, ...listedSources];
}

function readHookFile(file: Found): HookSource | undefined {
  const subject = subjectByPath('hook', file);
  const json = readJson(file, subject);
  if (!json) return undefined;
  const { hooks, modules } = json.value;
  if (!isJsonObject(hooks) && modules === undefined) {
    return refuse(file, subject, { cause: 'its events must stand in a "hooks" object', line: 1 });
  }
  const declared = parseHooks(hooks, (...path) => json.lineOf('hooks', ...path));
  return { file, declared, hasModules: modules !== undefined };
}
