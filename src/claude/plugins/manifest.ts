import type { JsonObject } from '../../model/json.ts';
import type { Plugin } from '../../model/setup.ts';
import type { LineFinder } from '../source/json.ts';
import { find, type Found } from '../source/origin.ts';
import type { Problem } from '../source/limits.ts';
import { TEXT, misfitOf, objectAt, pairsOf, textsOf } from '../source/shapes.ts';

/** A plugin's manifest, or its entry in a marketplace. */
export interface Declaration {
  file: Found;
  value: JsonObject;
  lineOf: LineFinder;
}

export const COMPONENT_KEYS = ['hooks', 'commands', 'agents', 'skills', 'mcpServers', 'outputStyles'];

const DESCRIPTIVE_KEYS = new Set(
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

const PATH_KEYS = ['hooks', 'commands', 'agents', 'skills', 'outputStyles'];

/** Why Claude refuses the whole plugin. */
export function manifestProblem({ value, lineOf }: Declaration): Problem | undefined {
  const misfit = misfitOf(value, { name: TEXT }, ['name']);
  if (misfit) return { cause: misfit.cause, line: lineOf('name') ?? 1 };
  if (/[\s/\\]|^\.{0,2}$/.test(value.name as string)) {
    return { cause: '"name" must be one word, with no slash', line: lineOf('name') };
  }
  const key = PATH_KEYS.find((name) => textsOf(value[name]).some((path) => path !== '.' && !path.startsWith('./')));
  if (key) return { cause: `each path in "${key}" must start with ./`, line: lineOf(key) };
  if (textsOf(value.agents).every((path) => path.endsWith('.md'))) return undefined;
  return { cause: '"agents" must name .md files, not folders', line: lineOf('agents') };
}

/** What a marketplace entry adds to a plugin, without what only describes it. */
export function declaredParts(entry: JsonObject): JsonObject {
  const parts = pairsOf(entry).filter(([key]) => COMPONENT_KEYS.includes(key) || /^(lspServers|userConfig)$/.test(key));
  return Object.fromEntries(entry.strict === false && parts.length > 0 ? [['strict', false], ...parts] : parts);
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

export function otherPartsOf(root: Found, declarations: Declaration[]): string[] {
  const declared = declarations
    .flatMap(({ value: { experimental, ...rest } }) => [...Object.keys(rest), ...Object.keys(objectAt(experimental))])
    // A dependency is enabled by its own key, so it is a plugin of its own.
    .filter((key) => ![...COMPONENT_KEYS, 'userConfig', 'dependencies'].includes(key) && !DESCRIPTIVE_KEYS.has(key));
  const present = Object.entries(DEFAULT_PARTS).filter(([, path]) => find(root.origin, root.path, path));
  return [...declared, ...present.map(([part]) => part)];
}
