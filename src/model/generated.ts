import { join } from 'node:path';
import { inHome, layoutOf } from './layout.ts';
import type { Places } from './places.ts';

/** Where output lies among the sources. The reader is told, since reading it back would make each run feed the next. */
export interface Generated {
  /** The folder of the copies that `--plugin` makes, from the project. */
  pluginCopies: string;
  /** The same in the home, absolute. */
  usersPluginCopies: string;
  /** And for `--private`. */
  localPluginCopies: string;
  /** The names of folders that hold no source. */
  folders: string[];
  /** It holds the user's generated block, and may be a link to a source of another name. */
  usersBlockFile: string;
  isOutput(realPath: string): boolean;
}

export function generatedIn(places: Places): Generated {
  const { codexHome, project } = places;
  return {
    pluginCopies: layoutOf('project').plugins,
    usersPluginCopies: inHome(layoutOf('user').plugins, places),
    localPluginCopies: inHome(layoutOf('local', project?.root).plugins, places),
    folders: ['.codex', '.agents'],
    usersBlockFile: join(codexHome, 'AGENTS.md'),
    isOutput: (realPath) => /[\\/]\.codex[\\/](?:cc2codex[\\/]|MIGRATION\.md$)/.test(realPath),
  };
}
