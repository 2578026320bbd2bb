import type { OutputPath } from '../../model/layout.ts';
import type { Plugin } from '../../model/setup.ts';
import { pluginFolderName } from '../../model/table/parts.ts';
import type { Context } from '../converter.ts';
import { pathForTable } from '../paths.ts';

/** `CLAUDE_PLUGIN_ROOT` under Codex: an output path, or absolute for a personal plugin that runs in place. */
export function pluginRoot(plugin: Plugin, context: Context): OutputPath {
  const { plugins } = context.layout;
  // A copy made with --plugin is its own source.
  if (plugin.folder.startsWith(`${plugins}/`)) return plugin.folder;
  if (plugin.files) return `${plugins}/${pluginFolderName(plugin.name)}`;
  return pathForTable(plugin.folder, context);
}
