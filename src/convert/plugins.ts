// Plugins: their copies, their options, and those that Codex gets by another way too.
import { applying } from '../base/collections.ts';
import { isJsonObject, type Json, pairsOf, textOrJson } from '../base/json.ts';
import type { Existing } from '../model/existing.ts';
import { itemOf, type Item, type SourceItem } from '../model/item.ts';
import { definitionOf, type NoteCode, note, type Note } from '../model/notes/index.ts';
import type { Hint } from '../model/plan.ts';
import {
  type Skill,
  sourceItemsOf,
  type Plugin,
  type ScopeSetup,
  isHeededIn,
  valuesOfSetting,
} from '../model/setup.ts';
import type { TablePlugin, TablePluginOptions } from '../model/table/parts.ts';
import { listNote, unlessEmpty, type Context, type Converted, scopesAlongside } from './converter.ts';

const PART_NOTES = new Map<string, NoteCode>([
  ['bin', 'plugin-bin-not-on-path'],
  ['modules', 'plugin-modules'],
]);

/** Places each plugin's files. Its hooks, commands, skills, agents and servers are converted with their kinds. */
export function convertPlugins(context: Context): Converted {
  const { setup, target } = context;
  const folderOf = (plugin: Plugin, below: string = ''): string => target.forModel(target.pluginRoot(plugin) + below);
  const whole = setup.plugins.filter((plugin) => isUsedIncomplete(plugin, context));
  const withPrograms = setup.plugins.filter(({ otherParts }) => otherParts.includes('bin'));
  const items = setup.plugins.map((plugin) => pluginItem(plugin, context));
  return {
    items,
    hints: items.flatMap(codexVersionHints),
    plugins: setup.plugins.filter(({ files }) => files),
    table: { plugins: setup.plugins.map((plugin) => pluginRow(plugin, context)), pluginOptions: savedOptions(setup) },
    guidance: [
      ...whole.map(
        (plugin) =>
          `The project's copy of the ${plugin.name} plugin lacks this user's own files. Run and read its files in \`${folderOf(plugin)}\` instead.`,
      ),
      ...withPrograms.map(
        (plugin) =>
          `The programs of the ${plugin.name} plugin are in \`${folderOf(plugin, '/bin')}\`. Add that folder to \`PATH\` in a command that needs one.`,
      ),
    ],
  };
}

/** The runtime points hooks and servers at the person's whole copy, but the project's skills spell out its own. */
function isUsedIncomplete({ name, completesProject, files }: Plugin, { before }: Context): boolean {
  const { skills = [], agents = [] } = (completesProject && files && before.project?.setup) || {};
  const usesFiles = ({ files, body }: Skill): boolean =>
    files.length > 0 || /CLAUDE_(PLUGIN_ROOT|SKILL_DIR)/.test(body);
  return (
    skills.some((skill) => skill.plugin === name && usesFiles(skill)) ||
    agents.some(({ plugin, prompt }) => plugin === name && prompt.includes('CLAUDE_PLUGIN_ROOT'))
  );
}

function pluginItem(plugin: Plugin, context: Context): Item {
  const { name, otherParts, dependencies = [] } = plugin;
  const parts = sourceItemsOf(context.setup).filter((item) => item.plugin === name && item.kind !== 'plugin');
  const isOnlyLanguageServer = parts.length === 0 && otherParts.includes('lspServers');
  const rest = otherParts.filter((part) => !PART_NOTES.has(part) && !(part === 'lspServers' && isOnlyLanguageServer));
  return itemOf(plugin, {
    outcome: context.setup.hooks.some((hook) => hook.plugin === name) ? 'wrapped' : 'native',
    notes: [
      codexNote(plugin, context),
      listNote('plugin-option-missing', missingOptions(plugin, context)),
      listNote(
        'plugin-dependencies',
        dependencies.filter((one) => !context.setup.plugins.some((other) => other.name === one)),
      ),
      isOnlyLanguageServer && note('plugin-language-server'),
      ...[...PART_NOTES].map(([part, code]) => otherParts.includes(part) && note(code)),
      listNote('plugin-part-not-converted', rest),
    ],
    needs: plugin.files ? undefined : [plugin.folder],
  });
}

/** What Codex's own plugin system has of it, or could have. A bundle is itself the Codex version. */
function codexNote({ id, name, codexVersion }: Plugin, context: Context): Note | undefined {
  const enabled = enabledInCodex(name, context);
  if (codexVersion === undefined || context.target.introduce) return enabled;
  return enabled ? undefined : note('plugin-codex-version', codexVersion, `cc2codex apply --exclude ${id}`);
}

/** It is neither a loss nor a task, but a person should hear of it before they settle for a conversion. */
function codexVersionHints({ plugin, notes }: Item): Hint[] {
  return notes
    .filter(({ code }) => code === 'plugin-codex-version')
    .map(({ code, snippet }) => ({
      message: `The author of ${plugin} also ships a Codex version, which was not compared with the one converted.`,
      fix: definitionOf(code).fix,
      snippet,
    }));
}

/** A project cannot know what each person saved, but no one's sensitive values are in a file that we read. */
function missingOptions(plugin: Plugin, context: Context): string[] {
  const saved = savedValues(plugin, context);
  return Object.entries(plugin.options)
    .filter(([key, option]) => option.default === undefined && !saved.has(key))
    .filter(([, { isSensitive, isRequired }]) => isSensitive || (isRequired && !context.target.isShared))
    .map(([key]) => key);
}

function pluginRow(plugin: Plugin, { target }: Context): TablePlugin {
  const { name, key, ignoresSwitchIn, completesProject } = plugin;
  const options = unlessEmpty(Object.keys(plugin.options));
  const [root, defaults] = [target.pluginRoot(plugin), options && defaultValues(plugin)];
  return { name, key, ignoresSwitchIn, root, options, defaults, completesProject: completesProject || undefined };
}

/** The values in this scope's `pluginConfigs`. */
function savedOptions(setup: ScopeSetup): TablePluginOptions[] {
  const configs = isHeededIn(setup, 'pluginConfigs') ? valuesOfSetting([setup], 'pluginConfigs') : [];
  return configs.flatMap(pairsOf).flatMap(([id, config]) => {
    if (id.endsWith('@builtin') || !isJsonObject(config) || !isJsonObject(config.options)) return [];
    const plugin = setup.plugins.find(({ key }) => key === id)?.name ?? id.replace(/@[^@]*$/, '');
    return { plugin, values: asTexts(pairsOf(config.options)) };
  });
}

/** The saved values that this scope's output may hold. */
export function savedValues(plugin: Plugin, { setup, before }: Context): Map<string, string> {
  const setups = applying(before.user?.setup, setup);
  const saved = setups.flatMap(savedOptions).filter((options) => options.plugin === plugin.name);
  return new Map(saved.flatMap(({ values }) => Object.entries(values)));
}

export function defaultValues(plugin: Plugin): Record<string, string> {
  return asTexts(Object.entries(plugin.options).map(([key, option]) => [key, option.default]));
}

function asTexts(entries: [string, Json | undefined][]): Record<string, string> {
  const optionText = (value: Json): string => {
    if (Array.isArray(value)) return value.map(optionText).join(',');
    return textOrJson(value);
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
  const found = applying<{ existing: Existing }>(context, context.before.user)
    .flatMap(({ existing: { config, bundles } }) => pairsOf(config.plugins).filter(([key]) => !bundles?.includes(key)))
    .find(([key, entry]) => key.split('@')[0] === name && isJsonObject(entry) && entry.enabled !== false);
  const isAuthors = context.setup.plugins.some((plugin) => plugin.name === name && plugin.codexVersion !== undefined);
  return found && note(isAuthors ? 'plugin-codex-version-on' : 'plugin-enabled-in-codex', found[0]);
}
