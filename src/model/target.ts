// A target is a place for converted values: the repository, the home, one person's view of a project, a bundle, or
// any of the first three as `eject` leaves it.
import type { ConvertedScope, RenderedScope, Values } from './converted.ts';
import type { Layout, OutputPath } from './layout.ts';
import type { Output } from './output.ts';
import type { Hint } from './plan.ts';
import type { Plugin } from './setup.ts';

/** All that a converter may know of a target. */
export interface TargetTraits {
  /** Other people get the output, so it holds no absolute path and no personal value. */
  isShared: boolean;
  /** The output holds in every project. */
  isEverywhere: boolean;
  /** Its config keys and hook entries hold just where it does. Otherwise it borrows the home's, which hold everywhere. */
  hasOwnConfig: boolean;
  /** Codex reads a file of prefix rules from it. */
  takesPrefixRules: boolean;
  /** The instruction file that Codex reads from it, if any. */
  agentsMd?: OutputPath;
  /** Codex puts this and a colon before the name of each skill, since they lie in a plugin. */
  skillPrefix?: string;
  /** The names that no skill's folder may get. */
  takenSkillFolders: string[];
  /** Where Codex neither describes its skills nor loads its agents: the paragraphs that tell the model of them. */
  introduce?: (values: Pick<Values, 'skills' | 'agents'>) => string[];

  // A text for the model, or a row for the runtime, may have to say where something will be.
  skillFolder(name: string): OutputPath;
  agentFile(name: string): OutputPath;
  /** `CLAUDE_PLUGIN_ROOT`: the plugin's copy, or its own folder if it needs none. */
  pluginRoot(plugin: Plugin): OutputPath;
  /** An output path or a source path, spelt so that the model finds it from any folder. */
  forModel(path: string): string;
  /** The same for the table. Two spellings of one file become equal. */
  forTable(path: string): string;
  /** What starts the MCP launcher for this server. */
  launcher(server: string): CommandLine;
}

export interface CommandLine {
  command: string;
  args: string[];
}

export interface Target extends TargetTraits {
  layout: Layout;
  /** Makes files, keys and entries of the values. */
  render(converted: ConvertedScope): RenderedScope;
  /**
   * Adds the files that describe the output. `described` is what `render` gave, with the options file and the report,
   * which is made from it.
   */
  finish?(converted: ConvertedScope, described: Output[]): Finished;
}

export interface Finished {
  outputs: Output[];
  hints: Hint[];
}
