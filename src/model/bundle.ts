// A bundle: one Claude plugin, converted, as a plugin that Codex installs with its own commands.
import type { JsonObject } from '../base/json.ts';
import type { KeptOut } from './kept-out.ts';
import { CODEX_HOME, layoutIn, type Layout, type OutputPath } from './layout.ts';
import type { ScopeSetup } from './setup.ts';

/** Where Codex looks for a marketplace. All that `bundle` writes lies in here, which Claude Code never reads. */
export const MARKETPLACE_FOLDER = '.agents/plugins';
export const MARKETPLACE_FILE = `${MARKETPLACE_FOLDER}/marketplace.json`;
/** From a plugin's folder. */
export const CODEX_MANIFEST = '.codex-plugin/plugin.json';
export const CLAUDE_MANIFEST = '.claude-plugin/plugin.json';
/** From a marketplace's folder. */
export const CLAUDE_MARKETPLACE = '.claude-plugin/marketplace.json';
/** Codex installs a plugin into `<marketplace>/<plugin>/<version>` of this folder. */
export const PLUGIN_CACHE = `${CODEX_HOME}/plugins/cache`;

/** The folder of the installed versions of `plugin@marketplace`. */
export function pluginCacheOf(id: string): OutputPath {
  return `${PLUGIN_CACHE}/${id.split('@').reverse().join('/')}`;
}

/** What `bundle` is pointed at: a Claude marketplace, or one plugin as a marketplace of its own. */
export interface PluginCollection {
  name: string;
  plugins: CollectedPlugin[];
  /** The marketplace's records of the plugins whose files lie elsewhere. */
  remote: JsonObject[];
  /** Its `marketplace.json`, if that holds a credential. */
  keptOut: KeptOut[];
}

export interface CollectedPlugin {
  /** As its marketplace lists it. */
  name: string;
  /** Its folder, from the collection's. */
  folder: string;
  /** Its marketplace record, with its manifest over it. */
  details: JsonObject;
  /** The manifest that its author wrote for Codex. */
  codexManifest?: JsonObject;
  /** Of user scope, since it will hold in every project. It has no plugin when Claude would not load this one. */
  setup: ScopeSetup;
  /** Paths are from the plugin's folder. An item may still hold a credential of these: `bundle` must then refuse. */
  keptOut: KeptOut[];
}

/** One bundle, by the paths that it has once it is installed in `root`. */
export function bundleLayout(root: OutputPath): Layout {
  return {
    ...layoutIn(root),
    config: `${root}/${CODEX_MANIFEST}`,
    rules: undefined,
    skillRoots: [`${root}/skills`, `${root}/skills`],
    programsIn: 'plugin',
    isShared: true,
  };
}

/** The folder of all bundles, as it is written: one lock and one report. */
export function marketplaceLayout(): Layout {
  return {
    ...bundleLayout(`${MARKETPLACE_FOLDER}/.cc2codex`),
    own: MARKETPLACE_FOLDER,
    lock: `${MARKETPLACE_FOLDER}/.cc2codex/lock.json`,
    journal: `${MARKETPLACE_FOLDER}/.cc2codex/unfinished-run.jsonl`,
    options: `${MARKETPLACE_FOLDER}/cc2codex.json`,
    report: `${MARKETPLACE_FOLDER}/MIGRATION.md`,
  };
}
