// The plugins that a scope keeps its own copy of: where one lies, where it came from, and what a run changes.
import type { JsonObject } from '../base/json.ts';
import type { Scope } from './layout.ts';

/** In a project's copy of a plugin that lies in the repository: `folder` names the original, from the project's root. */
export const ORIGINAL_FILE = '.claude-plugin/original.json';

/** What the options file remembers of a copy, for `plugin update`. */
export interface PluginOrigin {
  /** A git URL, `owner/repo`, or in personal options an absolute folder. It holds the plugin, or a marketplace. */
  source: string;
  ref?: string;
  /** Of the repository that has the plugin's files. */
  commit?: string;
}

/** Where a plugin lies, with what its marketplace declares for it. */
export interface PluginLocation {
  name: string;
  folder: string;
  marketplaceRecord: JsonObject;
  /** The marketplace's folder. */
  marketplace?: string;
  origin?: PluginOrigin;
}

/** What `plugin add`, `update` or `remove` asks of a run. */
export interface PluginChange {
  added: PluginLocation[];
  /** The names of copies. */
  removed: string[];
}

export interface AddedPlugin extends Partial<PluginOrigin> {
  name: string;
  scope: Scope;
  /** From its manifest. */
  version?: string;
  /** For a copy of a plugin that lies in the repository: that folder, from the project. */
  original?: string;
  /** The absolute folder of the copy. */
  folder: string;
  lacksPackages: boolean;
}

export function packagesCommand(scope: Scope): string {
  return `cc2codex plugin update --packages --scope ${scope === 'user' ? 'user' : 'project'}`;
}

/** For a text that starts with an output path within a plugin's copy: the copy's name, and what follows it on that line. */
export function inPluginCopy(text: string): { name: string; rest: string } | undefined {
  const [, name, rest = ''] = /^\S*\/cc2codex\/(?:projects\/[^/]+\/)?plugins\/([^/]+)\/(.*)/.exec(text) ?? [];
  return name === undefined ? undefined : { name, rest };
}
