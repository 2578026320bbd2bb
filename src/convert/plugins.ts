// Plugins: their copies, their options, and those that Codex gets by another way too.
import { applying } from '../base/collections.ts';
import { isJsonObject, type Json, pairsOf } from '../base/json.ts';
import { itemOf, type Item, type SourceItem } from '../model/item.ts';
import { note, type Note } from '../model/notes/index.ts';
import { sourceItemsOf, type Plugin, type ScopeSetup, isHeededIn } from '../model/setup.ts';
import type { TablePlugin, TablePluginOptions } from '../model/table/parts.ts';
import { type Context, type Converted, scopesAlongside } from './converter.ts';

const PARTS_WITH_OWN_NOTE = ['bin', 'dependencies', 'lspServers', 'modules'];

/** Places each plugin's files. Its hooks, commands, skills, agents and servers are converted with their kinds. */
export function convertPlugins(context: Context): Converted {
  const { setup } = context;
  const parts = sourceItemsOf(setup).filter(({ kind }) => kind !== 'plugin');
  const withParts = new Set(parts.map(({ plugin }) => plugin));
  const pluginOptions = savedOptions(setup);
  return {
    items: setup.plugins.map((plugin) => pluginItem(plugin, withParts.has(plugin.name), context)),
    plugins: setup.plugins.filter(({ files }) => files),
    table: {
      ...(setup.plugins.length > 0 && { plugins: setup.plugins.map((plugin) => pluginRow(plugin, context)) }),
      ...(pluginOptions.length > 0 && { pluginOptions }),
    },
    guidance: [
      ...setup.plugins.flatMap((plugin) => wholeCopyGuidance(plugin, context)),
      ...setup.plugins
        .filter(({ otherParts }) => otherParts.includes('bin'))
        .map((plugin) => {
          const folder = context.target.forModel(`${context.target.pluginRoot(plugin)}/bin`);
          return `The programs of the ${plugin.name} plugin are in \`${folder}\`. Add that folder to \`PATH\` in a command that needs one.`;
        }),
    ],
  };
}

/** The runtime points hooks and servers at the person's whole copy, but the project's skills spell out its own. */
function wholeCopyGuidance(plugin: Plugin, context: Context): string[] {
  const shared = plugin.completesProject && plugin.files && context.before.project?.setup;
  if (!shared) return [];
  const texts = [...shared.skills, ...shared.agents].filter((part) => part.plugin === plugin.name);
  const usesFiles = texts.some((part) =>
    'body' in part
      ? part.files.length > 0 || /CLAUDE_(PLUGIN_ROOT|SKILL_DIR)/.test(part.body)
      : part.prompt.includes('CLAUDE_PLUGIN_ROOT'),
  );
  if (!usesFiles) return [];
  const folder = context.target.forModel(context.target.pluginRoot(plugin));
  return [
    `The project's copy of the ${plugin.name} plugin lacks this user's own files. Run and read its files in \`${folder}\` instead.`,
  ];
}

function pluginItem(plugin: Plugin, hasParts: boolean, context: Context): Item {
  const missing = missingOptions(plugin, context);
  const notes = applying(
    enabledInCodex(plugin.name, context),
    missing.length > 0 && note('plugin-option-missing', missing.join(', ')),
    ...partNotes(plugin, hasParts),
  );
  const needsRuntime = context.setup.hooks.some((hook) => hook.plugin === plugin.name);
  return itemOf(plugin, {
    outcome: needsRuntime ? 'wrapped' : 'native',
    notes,
    ...(!plugin.files && { needs: [plugin.folder] }),
  });
}

function partNotes({ otherParts }: Plugin, hasParts: boolean): Note[] {
  const isOnlyLanguageServer = !hasParts && otherParts.includes('lspServers');
  const rest = otherParts.filter(
    (part) => !PARTS_WITH_OWN_NOTE.includes(part) || (part === 'lspServers' && !isOnlyLanguageServer),
  );
  return [
    ...(isOnlyLanguageServer ? [note('plugin-language-server')] : []),
    ...(otherParts.includes('bin') ? [note('plugin-bin-not-on-path')] : []),
    ...(otherParts.includes('dependencies') ? [note('plugin-dependencies')] : []),
    ...(otherParts.includes('modules') ? [note('plugin-modules')] : []),
    ...(rest.length > 0 ? [note('plugin-part-not-converted', rest.join(', '))] : []),
  ];
}

/** A project cannot know what each person saved, but no one's sensitive values are in a file that we read. */
function missingOptions(plugin: Plugin, context: Context): string[] {
  const saved = savedValues(plugin, context);
  return Object.entries(plugin.options)
    .filter(([key, option]) => option.default === undefined && !saved.has(key))
    .filter(([, { isSensitive, isRequired }]) => isSensitive || (isRequired && !context.target.isShared))
    .map(([key]) => key);
}

function pluginRow(plugin: Plugin, context: Context): TablePlugin {
  const defaults = defaultValues(plugin);
  const options = Object.keys(plugin.options);
  return {
    name: plugin.name,
    key: plugin.key,
    ignoresSwitchIn: plugin.ignoresSwitchIn,
    root: context.target.pluginRoot(plugin),
    ...(options.length > 0 && { options, defaults }),
    ...(plugin.completesProject && { completesProject: true }),
  };
}

/** The values in this scope's `pluginConfigs`.  */
function savedOptions(setup: ScopeSetup): TablePluginOptions[] {
  if (!isHeededIn(setup, 'pluginConfigs')) return [];
  return setup.settings
    .flatMap(({ key, value }) => (key[0] === 'pluginConfigs' && isJsonObject(value) ? Object.entries(value) : []))
    .flatMap(([id, config]) => {
      if (id.endsWith('@builtin') || !isJsonObject(config) || !isJsonObject(config.options)) return [];
      const plugin = setup.plugins.find(({ key }) => key === id)?.name ?? id.replace(/@[^@]*$/, '');
      return { plugin, values: asTexts(Object.entries(config.options)) };
    });
}

/** The saved values that this scope's output may hold. */
export function savedValues(plugin: Plugin, { setup, before }: Context): Map<string, string> {
  const setups = [before.user?.setup ?? [], setup].flat();
  const saved = setups.flatMap(savedOptions).filter((options) => options.plugin === plugin.name);
  return new Map(saved.flatMap(({ values }) => Object.entries(values)));
}

export function defaultValues(plugin: Plugin): Record<string, string> {
  return asTexts(Object.entries(plugin.options).map(([key, option]) => [key, option.default]));
}

function asTexts(entries: [string, Json | undefined][]): Record<string, string> {
  const optionText = (value: Json): string => {
    if (Array.isArray(value)) return value.map(optionText).join(',');
    return typeof value === 'string' ? value : JSON.stringify(value);
  };
  return Object.fromEntries(
    entries.flatMap(([key, value]) => (value === undefined || value === null ? [] : [[key, optionText(value)]])),
  );
}

/** Whether a scope that was converted earlier, and is always in force with this one, has the same plugin. */
export function isProvidedEarlier({ id, plugin }: SourceItem, context: Context): boolean {
  return scopesAlongside(context).some(
    ({ setup, items, isShared }) =>
      setup.plugins.some(({ name }) => name === plugin) &&
      // A shared copy may lack a part that is personal.
      (!isShared || items.some((item) => item.id === id)),
  );
}

/** The note for a plugin that Codex's own plugin system has on, and so loads its hooks, skills and servers. */
export function enabledInCodex(name: string | undefined, context: Context): Note | undefined {
  if (name === undefined) return undefined;
  const found = [context, context.before.user ?? []]
    .flat()
    .flatMap(({ existing: { config, bundles } }) => pairsOf(config.plugins).filter(([key]) => !bundles?.includes(key)))
    .find(([key, entry]) => key.split('@')[0] === name && isJsonObject(entry) && entry.enabled !== false);
  return found && note('plugin-enabled-in-codex', found[0]);
}
