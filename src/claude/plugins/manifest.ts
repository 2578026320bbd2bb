// What a plugin declares about itself, or its marketplace about it.
import { listOf, nonEmptyText, objectAt, pairsOf, textsOf, type JsonObject } from '../../base/json.ts';
import type { Plugin } from '../../model/setup.ts';
import { TEXT, firstSchemaError } from '../../model/shape.ts';
import type { JsonSource } from '../source/files.ts';
import type { ReadProblem } from '../source/limits.ts';
import { find, type SourceFile } from '../source/reading.ts';

export const COMPONENT_KEYS = ['hooks', 'commands', 'agents', 'skills', 'mcpServers', 'outputStyles'];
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

/** Why Claude refuses the whole plugin. */
export function manifestProblem({ value, lineOf }: JsonSource): ReadProblem | undefined {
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

export function dependenciesOf({ value }: JsonSource): string[] {
  return listOf(value.dependencies).flatMap(
    (one) => (nonEmptyText(one) ?? nonEmptyText(objectAt(one).name))?.split('@', 1) ?? [],
  );
}

export function optionsOf(declarations: JsonSource[]): Plugin['options'] {
  const optionOf = (value: JsonObject): Plugin['options'][string] => ({
    default: value.default,
    isSensitive: value.sensitive === true,
    isRequired: value.required === true,
  });
  const declared = declarations.flatMap(({ value }) => pairsOf(value.userConfig));
  return Object.fromEntries(declared.map(([key, value]) => [key, optionOf(objectAt(value))]));
}

export function otherPartsOf(root: SourceFile, declarations: JsonSource[]): string[] {
  const declared = declarations
    .flatMap(({ value: { experimental, ...rest } }) => [...Object.keys(rest), ...Object.keys(objectAt(experimental))])
    .filter((key) => !COMPONENT_KEYS.includes(key) && !KNOWN_KEYS.has(key));
  const present = Object.entries(DEFAULT_PARTS).filter(([, path]) => find(root.origin, root.path, path));
  return [...declared, ...present.map(([part]) => part)];
}
