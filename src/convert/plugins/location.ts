import { posix } from 'node:path';
import type { Entry } from '../../model/item.ts';
import { isJsonObject } from '../../model/json.ts';
import { CODEX_HOME, type OutputPath } from '../../model/layout.ts';
import type { Plugin } from '../../model/setup.ts';
import { pluginFolderName } from '../../model/table/plugins.ts';
import type { Context, PersonalContext } from '../converter.ts';

/** `CLAUDE_PLUGIN_ROOT` under Codex: an output path, or absolute for a personal plugin that runs in place. */
export function pluginRoot(plugin: Plugin, context: Context): OutputPath {
  const { plugins } = context.layout;
  // A copy made with --plugin is its own source.
  if (plugin.folder.startsWith(`${plugins}/`)) return plugin.folder;
  if (plugin.files) return `${plugins}/${pluginFolderName(plugin.name)}`;
  return pathForTable(plugin.folder, context);
}

/** The absolute form of an output path or a source path. Only personal output may hold one. */
export function absolutePath(path: string, { home, codexHome, project }: PersonalContext): string {
  if (path.startsWith(`${CODEX_HOME}/`)) return codexHome + path.slice(CODEX_HOME.length);
  if (path.startsWith('~/')) return home + path.slice(1);
  return posix.resolve(project?.root ?? home, path);
}

/** A project's files hold no absolute path, so they leave it to the model's shell. Outside git, Codex starts in the root. */
export const REPOSITORY_ROOT = '$(git rev-parse --show-toplevel || pwd)';

/** An output path or a source path, spelt so that the model finds it from any folder. */
export function pathForModel(path: string, { personal, fromGitRoot }: Context): string {
  if (personal) return absolutePath(path, personal);
  if (path.startsWith(`${CODEX_HOME}/`)) return `\${CODEX_HOME:-$HOME/.codex}${path.slice(CODEX_HOME.length)}`;
  const inRepository = posix.join(fromGitRoot, path);
  return inRepository === '.' ? REPOSITORY_ROOT : `${REPOSITORY_ROOT}/${inRepository}`;
}

/** A source path as a table holds it: the home's entry runs in every project, so there it is absolute. */
export function pathForTable(path: string, { personal }: Context): string {
  return personal ? absolutePath(path, personal) : path;
}

/** Whether a scope that was converted earlier, and is always in force with this one, has the same plugin. */
export function isProvidedEarlier({ scope, plugin }: Entry, { personal }: Context): boolean {
  if (scope !== 'local' || plugin === undefined) return false;
  return Object.values(personal?.before ?? {}).some(({ setup }) => setup.plugins.some(({ name }) => name === plugin));
}

/** The plugin's id in Codex, when Codex's own plugin system has it on and so loads its hooks, skills and servers. */
export function nativePluginKey(name: string | undefined, context: Context): string | undefined {
  if (name === undefined) return undefined;
  const earlier = Object.values(context.personal?.before ?? {}).filter(({ setup }) => setup.scope === 'user');
  return [context, ...earlier]
    .flatMap(({ existing: { config } }) => (isJsonObject(config.plugins) ? Object.entries(config.plugins) : []))
    .find(([key, entry]) => key.split('@')[0] === name && isJsonObject(entry) && entry.enabled !== false)?.[0];
}
