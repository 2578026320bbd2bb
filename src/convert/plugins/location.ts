import { posix } from 'node:path';
import { isJsonObject } from '../../model/json.ts';
import { CODEX_HOME, type OutputPath } from '../../model/layout.ts';
import type { Plugin } from '../../model/setup.ts';
import { pluginFolderName } from '../../model/table/plugins.ts';
import type { Context, PersonalContext } from '../converter.ts';

/** `CLAUDE_PLUGIN_ROOT` under Codex: an output path, or absolute for a personal plugin that runs in place. */
export function pluginRoot(plugin: Plugin, context: Context): OutputPath {
  if (plugin.files) return `${context.layout.plugins}/${pluginFolderName(plugin.name)}`;
  return context.personal ? absolutePath(plugin.folder, context.personal) : plugin.folder;
}

/** The absolute form of an output path or a source path. Only personal output may hold one. */
export function absolutePath(path: string, { home, codexHome, project }: PersonalContext): string {
  if (path.startsWith(`${CODEX_HOME}/`)) return codexHome + path.slice(CODEX_HOME.length);
  if (path.startsWith('~/')) return home + path.slice(1);
  return posix.resolve(project?.root ?? home, path);
}

/** The plugin's id in Codex, when Codex's own plugin system has it on and so loads its hooks, skills and servers. */
export function nativePluginKey(name: string | undefined, context: Context): string | undefined {
  const earlier = Object.values(context.personal?.before ?? {}).filter(({ setup }) => setup.scope === 'user');
  return [context, ...earlier]
    .flatMap(({ existing: { config } }) => (isJsonObject(config.plugins) ? Object.entries(config.plugins) : []))
    .find(([key, entry]) => key.split('@')[0] === name && isJsonObject(entry) && entry.enabled !== false)?.[0];
}
