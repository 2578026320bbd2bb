// Reads one plugin, wherever it lies, with all the parts that it or its marketplace declares.
import { dirname, resolve } from 'node:path';
import { applying, uniqueBy, unique } from '../../base/collections.ts';
import {
  isJsonObject,
  listOf,
  nonEmptyText,
  type JsonObject,
  objectAt,
  objectsIn,
  parsedObject,
  pairsOf,
  textsOf,
  type Json,
} from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import { CODEX_MANIFEST, MARKETPLACE_FILE, CLAUDE_MANIFEST } from '../../model/bundle.ts';
import type { Kind } from '../../model/item.ts';
import type { Plugin } from '../../model/setup.ts';
import { TEXT, firstSchemaError } from '../../model/shape.ts';
import { readMarkdownParts, addSkill, readSkill, readSkills } from '../parts/components.ts';
import { addHooks } from '../parts/hooks.ts';
import { addServers, readServerFile } from '../parts/servers.ts';
import { fatalProblem, parseHooks, type DeclaredHooks } from '../rules/hooks/declared.ts';
import { SKILLS_MARKETPLACE } from '../rules/settings/values.ts';
import { type JsonSource, contentOf, partOf, readJson, readMarkdown, childrenOf } from '../source/files.ts';
import { parseFrontmatter } from '../source/frontmatter.ts';
import {
  addItem,
  recordIgnored,
  recordRejected,
  namedSubject,
  claimName,
  recordLost,
  qualified,
} from '../source/items.ts';
import { LIMITS, type ReadProblem } from '../source/limits.ts';
import { displayPath, find, type SourceFile } from '../source/reading.ts';

export interface PluginSource extends Pick<Plugin, 'key' | 'ignoresSwitchIn' | 'original' | 'files'> {
  folder: SourceFile;
  /** Its name where the manifest gives none. */
  name: string;
  /** What a marketplace lists for it. */
  marketplaceRecord?: JsonObject;
  /** That marketplace's folder. */
  marketplace?: string;
  notes?: Plugin['notes'];
  /** Whether another plugin is on. Where that is not known, the plugin keeps its list of dependencies. */
  isEnabled?: (name: string) => boolean;
}

type HookSource = { file: SourceFile; declared: DeclaredHooks; hasModules?: boolean };

const COMPONENT_KEYS = ['hooks', 'commands', 'agents', 'skills', 'mcpServers', 'outputStyles'];
const LISTED_KEYS = [...COMPONENT_KEYS, 'lspServers', 'userConfig'];

/** They describe a plugin, or are read on their own. Any other key declares a part that is no item. */
const KNOWN_KEYS = new Set(
  `$schema name displayName version description author homepage repository license keywords category tags icon source
  strict defaultEnabled metadata userConfig dependencies`.split(/\s+/),
);

/** The parts that Claude finds without a declaration, by their default place. */
const DEFAULT_PARTS = {
  lspServers: '.lsp.json',
  monitors: 'monitors/monitors.json',
  bin: 'bin',
  workflows: 'workflows',
  themes: 'themes',
  settings: 'settings.json',
};

/** Adds a plugin and all its components, or one item that says why Claude does not load it. */
export function loadPlugin(plugin: PluginSource): Plugin | undefined {
  const { folder, name: fallbackName, key, marketplaceRecord = {}, files, notes = [], isEnabled } = plugin;
  const manifestFile = find(folder.origin, folder.path, CLAUDE_MANIFEST);
  const manifest = readJson(manifestFile, namedSubject('plugin', fallbackName));
  if (manifestFile && !manifest) return undefined;
  const name = nonEmptyText(manifest?.value.name) ?? fallbackName;
  const origin = { ...folder.origin, plugin: { name, root: folder.path } };
  const root = { ...folder, origin };
  const file = { ...(manifestFile ?? folder), origin };
  const subject = { kind: 'plugin' as const, slug: name, label: key ?? name, line: manifest && 1 };
  const own: JsonSource = { value: {}, lineOf: () => undefined, ...manifest, file };
  const fault = manifest && manifestProblem(own);
  if (fault) return recordLost(file, subject, fault);

  const listed: JsonSource = { file: root, value: declaredParts(marketplaceRecord), lineOf: () => undefined };
  if (listed.value.strict === false && COMPONENT_KEYS.some((component) => own.value[component] !== undefined)) {
    const cause = 'its marketplace entry has "strict": false, and its manifest declares components too';
    return recordLost(file, subject, { cause });
  }
  const dependencies = dependenciesOf(own.value);
  const lacking = dependencies.find((dependency) => isEnabled?.(dependency) === false);
  if (lacking) return recordIgnored(file, subject, `It needs the plugin ${lacking}, which is off.`);
  const hookSources = pluginHooks(root, own, listed);
  for (const source of hookSources) {
    const problem = fatalProblem(source.declared);
    if (problem) return recordLost(source.file, subject, problem);
  }
  if (!claimName(file, subject)) return undefined;

  const otherParts = otherPartsOf(root, [own, listed]);
  if (hookSources.some(({ hasModules }) => hasModules)) otherParts.push('modules');
  const loaded = addItem(file, 'plugins', subject, {
    name,
    key,
    ignoresSwitchIn: plugin.ignoresSwitchIn,
    notes,
    folder: displayPath(root),
    files,
    original: plugin.original,
    options: optionsOf([own, listed]),
    dependencies: isEnabled || dependencies.length === 0 ? undefined : dependencies,
    otherParts: unique(otherParts).sort(),
    codexVersion: codexVersionOf(plugin, name),
  });
  for (const source of hookSources) addHooks(source.file, source.declared);
  readParts(root, own, listed, key?.endsWith(`@${SKILLS_MARKETPLACE}`) ?? false);
  return loaded;
}

/** The file by which the plugin's author offers it to Codex. Claude does not read it, so a broken one is no fault here. */
function codexVersionOf({ folder, marketplace = folder.path }: PluginSource, name: string): string | undefined {
  const lists = (top: string): boolean => {
    const file = find(folder.origin, top, MARKETPLACE_FILE);
    const content = file && contentOf(file, LIMITS.textFileBytes);
    const text = content && 'bytes' in content ? new TextDecoder().decode(content.bytes) : '';
    return objectsIn(parsedObject(text)?.plugins).some((listed) => listed.name === name);
  };
  if (find(folder.origin, folder.path, CODEX_MANIFEST)) return CODEX_MANIFEST;
  return unique([folder.path, marketplace]).some(lists) ? MARKETPLACE_FILE : undefined;
}

function pluginHooks(root: SourceFile, own: JsonSource, listed: JsonSource): HookSource[] {
  const sourcesOf = (from: JsonSource, usual?: SourceFile): HookSource[] => [
    ...distinctPlaces([usual, ...declaredPaths(root, from, 'hook', 'hooks')]).flatMap(
      (file) => readHookFile(file) ?? [],
    ),
    ...listOf(from.value.hooks)
      .filter(isJsonObject)
      .map((events) => ({ file: from.file, declared: parseHooks(events, partOf(from, 'hooks').lineOf) })),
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
  const json = readJson(file, 'hook');
  if (!json) return undefined;
  const { hooks, modules } = json.value;
  if (!isJsonObject(hooks) && modules === undefined) {
    return recordLost(file, 'hook', { cause: 'its events must stand in a "hooks" object', line: 1 });
  }
  return { file, declared: parseHooks(hooks, partOf(json, 'hooks').lineOf), hasModules: modules !== undefined };
}

/** Reads all of a plugin but its hooks. Among the skills, its top folder has been read as a skill already. */
function readParts(root: SourceFile, own: JsonSource, listed: JsonSource, liesAmongSkills: boolean): void {
  const declarations = [own, listed];
  const paths = (kind: Kind, key: string, usual: string | false): SourceFile[] => {
    const usualPlace = usual ? find(root.origin, root.path, usual) : undefined;
    return distinctPlaces([usualPlace, ...declarations.flatMap((from) => declaredPaths(root, from, kind, key))]);
  };

  const skills = paths('skill', 'skills', listed.value.source === undefined && 'skills');
  if (skills.length === 0 && find(root.origin, root.path, 'SKILL.md')) skills.push(root);
  readPluginSkills(skills.filter(({ path }) => !liesAmongSkills || path !== root.path));
  // For these, what the manifest names takes the place of the usual folder.
  readMarkdownParts(({ kind, key, folder }) => paths(kind, key, own.value[key] === undefined && folder));
  for (const from of declarations) {
    for (const [name, command] of pairsOf(from.value.commands)) readMappedCommand(root, from, name, command);
    const inline = listOf(from.value.mcpServers).filter(isJsonObject);
    for (const value of inline) addServers({ ...partOf(from, 'mcpServers'), value });
  }
  for (const file of paths('mcp', 'mcpServers', '.mcp.json').reverse()) readServerFile(file);
}

/** The files and folders that a key names. A path that leads nowhere is recorded. */
function declaredPaths(root: SourceFile, from: JsonSource, kind: Kind, key: string): SourceFile[] {
  return textsOf(from.value[key]).flatMap((path) => {
    const found = findWithin(root, path);
    const subject = { kind, slug: qualified(root, path), label: path, line: from.lineOf(key) };
    if (!found) recordRejected(from.file, subject, `the plugin holds no ${path}`);
    return found ?? [];
  });
}

function distinctPlaces(places: (SourceFile | undefined)[]): SourceFile[] {
  return uniqueBy(applying(...places), ({ path }) => path);
}

function findWithin(root: SourceFile, path: string): SourceFile | undefined {
  const absolute = resolve(root.path, path);
  return isWithin(absolute, root.path) ? find(root.origin, absolute) : undefined;
}

/** Each place is one skill, or a folder of them. */
function readPluginSkills(places: SourceFile[]): void {
  const collections: string[] = [];
  for (const place of places) {
    const folder = place.name === 'SKILL.md' ? find(place.origin, dirname(place.path)) : place;
    if (!folder || collections.includes(dirname(folder.path))) continue;
    if (readSkill(folder, childrenOf(folder))) continue;
    collections.push(folder.path);
    readSkills(folder);
  }
}

/** `"commands": { "about": { "content": "…" } }`, or with a `source` file. */
function readMappedCommand(root: SourceFile, from: JsonSource, name: string, command: Json): void {
  const { source, content, description, argumentHint, allowedTools, model } = objectAt(command);
  const file = typeof source === 'string' ? findWithin(root, source) : from.file;
  if (!file || (source === undefined && !nonEmptyText(content))) {
    const line = from.lineOf('commands', name);
    const subject = { kind: 'command' as const, slug: qualified(root, name), label: name, line };
    return recordRejected(from.file, subject, 'it needs "content", or a "source" that exists');
  }
  const markdown = file === from.file ? parseFrontmatter(nonEmptyText(content) ?? '') : readMarkdown(file, 'command');
  if (!markdown) return;
  const overrides = pairsOf({ description, model, 'argument-hint': argumentHint, 'allowed-tools': allowedTools });
  const frontmatter = { ...markdown.frontmatter, ...Object.fromEntries(overrides) };
  addSkill({ kind: 'command', name, file }, { ...markdown, frontmatter });
}

/** Why Claude refuses the whole plugin. */
function manifestProblem({ value, lineOf }: JsonSource): ReadProblem | undefined {
  const error = firstSchemaError(value, { name: TEXT, version: TEXT }, ['name']);
  if (error) return { cause: error.cause, line: lineOf(error.key) ?? 1 };
  if (/[\s/\\]|^\.{0,2}$/.test(value.name as string)) {
    return { cause: '"name" must be one word, with no slash', line: lineOf('name') };
  }
  const key = COMPONENT_KEYS.find((name) => textsOf(value[name]).some((path) => !/^(?:\.$|\.\/|https:)/.test(path)));
  if (key) return { cause: `each path in "${key}" must start with ./`, line: lineOf(key) };
  if (textsOf(value.agents).every((path) => path.endsWith('.md'))) return undefined;
  return { cause: '"agents" must name .md files, not folders', line: lineOf('agents') };
}

/** What a marketplace's record adds to a plugin, without what only describes it. */
export function declaredParts(marketplaceRecord: JsonObject): JsonObject {
  const { strict, skills, source } = marketplaceRecord;
  const parts = pairsOf(marketplaceRecord).filter(([key]) => LISTED_KEYS.includes(key));
  if (parts.length > 0 && strict === false) parts.push(['strict', false]);
  // A plugin that is its whole marketplace shares `skills/` with the others there, so only its own list counts.
  if (skills !== undefined && (source === './' || source === '.')) parts.push(['source', './']);
  return Object.fromEntries(parts);
}

export function dependenciesOf(value: JsonObject): string[] {
  return listOf(value.dependencies).flatMap(
    (one) => (nonEmptyText(one) ?? nonEmptyText(objectAt(one).name))?.split('@', 1) ?? [],
  );
}

function optionsOf(declarations: JsonSource[]): Plugin['options'] {
  const optionOf = (value: JsonObject): Plugin['options'][string] => ({
    default: value.default,
    isSensitive: value.sensitive === true,
    isRequired: value.required === true,
  });
  const declared = declarations.flatMap(({ value }) => pairsOf(value.userConfig));
  return Object.fromEntries(declared.map(([key, value]) => [key, optionOf(objectAt(value))]));
}

function otherPartsOf(root: SourceFile, declarations: JsonSource[]): string[] {
  const declared = declarations
    .flatMap(({ value: { experimental, ...rest } }) => [...Object.keys(rest), ...Object.keys(objectAt(experimental))])
    .filter((key) => !COMPONENT_KEYS.includes(key) && !KNOWN_KEYS.has(key));
  const present = Object.entries(DEFAULT_PARTS).filter(([, path]) => find(root.origin, root.path, path));
  return [...declared, ...present.map(([part]) => part)];
}
