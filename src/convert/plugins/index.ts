import { itemOf, type Item } from '../../model/item.ts';
import { note, type Note } from '../../model/notes/index.ts';
import { sourceItemsOf, type Plugin, type ScopeSetup } from '../../model/setup.ts';
import type { TablePlugin } from '../../model/table/parts.ts';
import type { Context, Converted } from '../converter.ts';
import { nativePluginKey } from './elsewhere.ts';
import { defaultValues, savedOptions, savedValues } from './options.ts';

const PARTS_WITH_OWN_NOTE = ['bin', 'dependencies', 'lspServers', 'modules'];

/** Places each plugin's files. Its hooks, commands, skills, agents and servers are converted with their kinds. */
export function convertPlugins(setup: ScopeSetup, context: Context): Converted {
  const parts = sourceItemsOf(setup).filter(({ kind }) => kind !== 'plugin');
  const withParts = new Set(parts.map(({ plugin }) => plugin));
  const pluginOptions = savedOptions(setup);
  return {
    items: setup.plugins.map((plugin) => pluginItem(plugin, withParts.has(plugin.name), setup, context)),
    plugins: setup.plugins.filter(({ files }) => files),
    table: {
      ...(setup.plugins.length > 0 && { plugins: setup.plugins.map((plugin) => tableRow(plugin, context)) }),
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

function pluginItem(plugin: Plugin, hasParts: boolean, setup: ScopeSetup, context: Context): Item {
  const nativeKey = nativePluginKey(plugin.name, context);
  const missing = missingOptions(plugin, setup, context);
  const notes = [
    ...(nativeKey === undefined ? [] : [note('plugin-enabled-in-codex', nativeKey)]),
    ...(missing.length > 0 ? [note('plugin-option-missing', missing.join(', '))] : []),
    ...partNotes(plugin, hasParts),
  ];
  const needsRuntime = setup.hooks.some((hook) => hook.plugin === plugin.name);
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
function missingOptions(plugin: Plugin, setup: ScopeSetup, context: Context): string[] {
  const saved = savedValues(plugin, setup, context);
  return Object.entries(plugin.options)
    .filter(([key, option]) => option.default === undefined && !saved.has(key))
    .filter(([, { isSensitive, isRequired }]) => isSensitive || (isRequired && !context.target.isShared))
    .map(([key]) => key);
}

function tableRow(plugin: Plugin, context: Context): TablePlugin {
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
