import { unique } from '../../base/collections.ts';
import { isToolEvent } from '../../claude/rules/hooks/matchers.ts';
import type { Hook, Plugin } from '../../model/setup.ts';
import type { RunnableHandler, TableHook } from '../../model/table/guards.ts';
import type { Context } from '../converter.ts';
import { textsOf } from './texts.ts';

const MCP_NAME = /\bmcp__[\w.*-]{1,128}/g;

/** What the runtime's table holds of one hook. */
export function rowOf(hook: Hook, handler: RunnableHandler, context: Context, plugin?: Plugin): TableHook {
  const { id, event, matcher, owner } = hook;
  const underCodex = (path: string): string =>
    plugin && path.startsWith(`${plugin.folder}/`)
      ? context.target.pluginRoot(plugin) + path.slice(plugin.folder.length)
      : context.target.forTable(path);
  const scripts = hook.scripts.filter(({ text }) => text !== undefined).map(({ path }) => underCodex(path));
  const mcpNames = isToolEvent(event) ? textsOf(hook).flatMap((text) => text.match(MCP_NAME) ?? []) : [];
  const toolNames = unique(mcpNames.filter((name) => name.includes('-')));
  return {
    id,
    event,
    matcher,
    handler,
    scripts: scripts.length > 0 ? scripts : undefined,
    toolNames: toolNames.length > 0 ? toolNames : undefined,
    plugin: hook.plugin,
    // A plugin's skill gets the plugin's root instead of its own folder.
    owner: owner && {
      kind: owner.kind === 'agent' ? 'agent' : 'skill',
      name: owner.name,
      folder: hook.plugin === undefined ? owner.folder && context.target.forTable(owner.folder) : undefined,
    },
  };
}
