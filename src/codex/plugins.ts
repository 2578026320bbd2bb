// Codex's formats for a plugin and a marketplace.
import { posix } from 'node:path';
import { mapTexts, nonEmptyText, objectAt, textsOf, type Json, type JsonObject } from '../base/json.ts';

const CARRIED_KEYS = ['description', 'author', 'homepage', 'repository', 'license', 'keywords'];

const REMOTE_KINDS = ['url', 'git-subdir', 'npm'];

/** Codex makes a folder name of each, and refuses other characters. */
export function marketplaceName(name: string): string {
  return name.replace(/[^\w-]+/g, '-');
}

export function pluginName(name: string): string {
  return name.replace(/^\.|[^\w.-]+/g, '-');
}

export function pluginVersion(version: Json | undefined): string {
  return nonEmptyText(version)?.replace(/^\.|[^\w.+-]+/g, '-') ?? '0.0.0';
}

interface ManifestParts {
  name: string;
  version: string;
  /** Claude's manifest, of which only what describes the plugin is taken. */
  details: JsonObject;
  /** A hand-made Codex manifest, and where the files that it names now lie. */
  handMade?: { manifest: JsonObject; folder: string };
  hasHooks: boolean;
  mcpServers: JsonObject;
}

/** Each key of a component is given, since one that is left out has a default. */
export function pluginManifest({ name, version, details, handMade, hasHooks, mcpServers }: ManifestParts): JsonObject {
  const { interface: presentation, apps } = handMade?.manifest ?? {};
  const described = { ...details, ...handMade?.manifest };
  const moved = (value: Json): Json =>
    mapTexts(value, (text) => (text.startsWith('./') ? `./${posix.join(handMade?.folder ?? '', text)}` : text));
  return {
    name,
    version,
    ...Object.fromEntries(CARRIED_KEYS.map((key) => [key, described[key]])),
    description: nonEmptyText(described.description),
    keywords: described.keywords && textsOf(described.keywords),
    interface: presentation && moved(presentation),
    apps: apps && moved(apps),
    skills: './skills',
    commands: [],
    hooks: hasHooks ? './hooks.json' : {},
    mcpServers,
  };
}

/** A marketplace's record of a plugin that lies in it. */
export function localListing(name: string, folder: string, details: JsonObject): JsonObject {
  return { name, source: { source: 'local', path: `./${folder}` }, category: nonEmptyText(details.category) };
}

/** Claude's record of a plugin that lies elsewhere. Codex drops the source type `github`, so that becomes a URL. */
export function remoteListing(record: JsonObject): JsonObject {
  const { repo, ...source } = objectAt(record, 'source');
  if (source.source !== 'github') return record;
  return { ...record, source: { ...source, source: 'url', url: `https://github.com/${nonEmptyText(repo)}.git` } };
}

/** Why Codex would not offer a plugin that Claude's marketplace lists elsewhere. It drops such a record without a word. */
export function whyDropped(record: JsonObject): string | undefined {
  const { source, path } = objectAt(remoteListing(record), 'source');
  const name = nonEmptyText(record.name) ?? '';
  if (typeof source !== 'string' || !REMOTE_KINDS.includes(source))
    return `a source of the kind ${JSON.stringify(source ?? null)}`;
  if (name === '' || name !== pluginName(name)) return 'a name that Codex refuses';
  return source === 'git-subdir' && posix.normalize(nonEmptyText(path) ?? '.').replace(/\/$/, '') === '.'
    ? 'no subfolder in its source'
    : undefined;
}
