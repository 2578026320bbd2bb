// Claude's `${…}` variables in the text of a skill or an agent.
import { posix } from 'node:path';
import { unique } from '../base/collections.ts';
import { fillVariables } from '../claude/rules/template.ts';
import type { SourceItem } from '../model/item.ts';
import { REPOSITORY_ROOT } from '../model/layout.ts';
import type { Plugin, ScopeSetup, Skill } from '../model/setup.ts';
import { pluginDataFolder } from '../model/table/parts.ts';
import type { Context } from './converter.ts';
import { defaultValues, savedValues } from './plugins.ts';

/** A text for the model with its variables replaced. */
export interface Resolved {
  text: string;
  /** Sentences for the model about what is left for it to fill in. */
  bindings: string[];
  /** The plugin options that stay placeholders, since only the runtime knows each person's value. */
  openOptions: string[];
  holdsSavedValue: boolean;
}

const OPTION = 'user_config.';

export function pluginOf(owner: SourceItem, setup: ScopeSetup): Plugin | undefined {
  return setup.plugins.find(({ name }) => name === owner.plugin);
}

/** Where a skill's folder stands among its own neighbours: in the plugin's copy, or else at its source. */
export function folderInPlace(skill: Skill, context: Context): string | undefined {
  if (!skill.folder) return undefined;
  const plugin = pluginOf(skill, context.setup);
  if (!plugin) return context.target.forTable(skill.folder.path);
  return posix.join(context.target.pluginRoot(plugin), folderInPlugin(skill, context.setup) ?? '.');
}

export function folderInPlugin(skill: Skill, setup: ScopeSetup): string | undefined {
  const plugin = pluginOf(skill, setup);
  return plugin && skill.folder && posix.relative(`/${plugin.folder}`, `/${skill.folder.path}`);
}

/** `folder` is `CLAUDE_SKILL_DIR`. */
export function resolveVariables(template: string, owner: SourceItem, context: Context, folder?: string): Resolved {
  const { target } = context;
  const plugin = pluginOf(owner, context.setup);
  const bindings: string[] = [];
  const openOptions: string[] = [];
  let holdsSavedValue = false;

  const optionValue = (owner: Plugin, key: string): string | undefined => {
    if (!Object.hasOwn(owner.options, key) || owner.options[key]?.isSensitive) return undefined;
    const fallback = new Map(Object.entries(defaultValues(owner))).get(key);
    const saved = savedValues(owner, context).get(key);
    holdsSavedValue ||= saved !== undefined;
    if (!target.isShared) return saved ?? fallback;
    openOptions.push(key);
    const otherwise = fallback === undefined ? 'ask the user for it' : `it is ${JSON.stringify(fallback)}`;
    bindings.push(`\`\${${OPTION}${key}}\` is a plugin option. Unless this turn gives its value, ${otherwise}.`);
    return undefined;
  };

  const text = fillVariables(template, (name) => {
    if (name === 'CLAUDE_SESSION_ID') {
      bindings.push('`${CODEX_SESSION_ID}` is the id of this conversation, which your shell has in that variable.');
      return '${CODEX_SESSION_ID}';
    }
    if (name === 'CLAUDE_EFFORT') bindings.push('`${CLAUDE_EFFORT}` stands for your current reasoning effort.');
    if (name === 'CLAUDE_PROJECT_DIR') return target.isEverywhere ? '${PWD}' : target.forModel('.');
    if (name === 'CLAUDE_SKILL_DIR') return folder && target.forModel(folder);
    if (!plugin) return undefined;
    if (name === 'CLAUDE_PLUGIN_ROOT') return target.forModel(target.pluginRoot(plugin));
    if (name === 'CLAUDE_PLUGIN_DATA') return target.forModel(pluginDataFolder(plugin.name));
    return name.startsWith(OPTION) ? optionValue(plugin, name.slice(OPTION.length)) : undefined;
  });
  if (text.includes(REPOSITORY_ROOT)) {
    bindings.push(
      `\`${REPOSITORY_ROOT}\` is this repository's root. Where no shell expands it, or inside a submodule, write that path.`,
    );
  }
  if (target.isEverywhere && template.includes('${CLAUDE_PROJECT_DIR}')) {
    bindings.push('`${PWD}` stands for the folder in which this conversation started.');
  }
  return { text, bindings: unique(bindings), openOptions: unique(openOptions), holdsSavedValue };
}
