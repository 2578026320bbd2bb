// What a plugin declares about itself, or its marketplace about it.
import { listOf, nonEmptyText, objectAt, pairsOf, textsOf, type JsonObject, type LineFinder } from '../../base/json.ts';
import type { Plugin } from '../../model/setup.ts';
import { TEXT, firstSchemaError } from '../../model/shape.ts';
import type { Subject } from '../source/items.ts';
import type { ReadProblem } from '../source/limits.ts';
import { find, type SourceFile } from '../source/reading.ts';

/** A plugin's manifest, or what a marketplace lists for it. */
export interface Declaration {
  file: SourceFile;
  value: JsonObject;
  lineOf: LineFinder;
}

export const COMPONENT_KEYS = ['hooks', 'commands', 'agents', 'skills', 'mcpServers', 'outputStyles'];

const KEYS_THAT_DESCRIBE = new Set(
  '$schema name displayName version description author homepage repository license keywords category tags icon source strict defaultEnabled metadata'.split(
    ' ',
  ),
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
export function manifestProblem({ value, lineOf }: Declaration): ReadProblem | undefined {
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
  const parts = pairsOf(marketplaceRecord).filter(
    ([key]) => COMPONENT_KEYS.includes(key) || /^(lspServers|userConfig)$/.test(key),
  );
  if (parts.length > 0 && marketplaceRecord.strict === false) parts.push(['strict', false]);
  // A plugin that is its whole marketplace shares `skills/` with the others there, so only its own list counts.
  if (marketplaceRecord.skills !== undefined && (marketplaceRecord.source === './' || marketplaceRecord.source === '.'))
    parts.push(['source', './']);
  return Object.fromEntries(parts);
}

export function dependenciesOf({ value }: Declaration): string[] {
  return listOf(value.dependencies).flatMap(
    (one) => (nonEmptyText(one) ?? nonEmptyText(objectAt(one).name))?.split('@', 1) ?? [],
  );
}

export function optionsOf(declarations: Declaration[]): Plugin['options'] {
  return Object.fromEntries(
    declarations
      .flatMap(({ value }) => pairsOf(value.userConfig))
      .map(([key, value]) => {
        const option = objectAt(value);
        return [
          key,
          { default: option.default, isSensitive: option.sensitive === true, isRequired: option.required === true },
        ];
      }),
  );
}

export function otherPartsOf(root: SourceFile, declarations: Declaration[]): string[] {
  const declared = declarations
    .flatMap(({ value: { experimental, ...rest } }) => [...Object.keys(rest), ...Object.keys(objectAt(experimental))])
    .filter((key) => ![...COMPONENT_KEYS, 'userConfig', 'dependencies'].includes(key) && !KEYS_THAT_DESCRIBE.has(key));
  const present = Object.entries(DEFAULT_PARTS).filter(([, path]) => find(root.origin, root.path, path));
  return [...declared, ...present.map(([part]) => part)];
}

export function splitKey(key: string): { name: string; marketplace: string } {
  const at = key.lastIndexOf('@');
  return at > 0 ? { name: key.slice(0, at), marketplace: key.slice(at + 1) } : { name: key, marketplace: '' };
}

export function pluginSubject(key: string, line?: number): Subject {
  return { kind: 'plugin', slug: splitKey(key).name, label: key, line };
}
