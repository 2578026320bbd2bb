// The rows of a table for skills, plugins, servers, packages and a bundle.
import { CODEX_HOME, type OutputPath, type Scope } from '../layout.ts';
import type { McpServer } from '../setup.ts';

/** A command or skill. An older table lists only those that do less without the runtime. */
export interface TableSkill {
  /** Claude's name. */
  name: string;
  /** What is typed after `$`, where that differs. */
  codexName?: string;
  /** Other names that the runtime accepts after `$`. */
  aliases?: string[];
  /** Its `SKILL.md` under Codex, as an output path. */
  file: string;
  /** `CLAUDE_SKILL_DIR`, as an output path or absolute. Commands have none. */
  folder?: string;
  plugin?: string;
  /** Its folder, from the plugin's root. */
  inPlugin?: string;
  /** It belongs to this package, and is listed here for those who start Codex above it. */
  package?: string;
  /** A project further out has a skill of this name, so Codex loads neither and the runtime gives the text. */
  hidesNamesake?: true;
  /** The names of its arguments, in order. */
  arguments?: string[];
  /** Its inline shell commands, as written. */
  shell?: string[];
  /** The rules of `allowed-tools`, which the inline shell is checked against. */
  allowedTools?: string[];
  /** What follows each `@` in its text. */
  mentions?: string[];
  /** The plugin options that its text uses. */
  options?: string[];
  /** The model may pick it, and its inline shell runs then too. */
  runsWhenPicked?: true;
  /** Its text is in a role, whose subagent gets what the runtime adds. */
  isForked?: true;
}

/** The folder that a skill gets unless it is taken. The runtime looks there for skills that no table lists. */
export function skillFolderName(name: string): string {
  return name.replace(/[^\w-]/g, '-');
}

export interface TablePlugin {
  name: string;
  /** `name@marketplace`. */
  key?: string;
  /** The scopes whose `enabledPlugins` cannot switch it off. */
  ignoresSwitchIn?: Scope[];
  /** `CLAUDE_PLUGIN_ROOT`, as an output path; absolute for a personal plugin that runs in place. */
  root: string;
  /** The keys of its options, and the defaults of those that have one. */
  options?: string[];
  defaults?: Record<string, string>;
  /** In a local table: the project's plugin runs from this root. If this table has hooks of it, they replace the project's. */
  completesProject?: true;
  /** Never stored. Where Codex has a bundle's plugin, when `root` is the working copy of that. */
  installedRoot?: string;
  /** Never stored. Why the npm packages of a bundle's plugin could not be installed. */
  packagesFault?: string;
}

/** The values that a person saved for a plugin's options. Only personal tables have them. */
export interface TablePluginOptions {
  /** The plugin's name. */
  plugin: string;
  values: Record<string, string>;
}

/** `CLAUDE_PLUGIN_DATA`. It goes by the name alone, so that a project's copy and the home's share one folder. */
export function pluginDataFolder(name: string): OutputPath {
  return `${CODEX_HOME}/cc2codex/plugin-data/${pluginFolderName(name)}`;
}

export function pluginFolderName(name: string): string {
  return name.replace(/^\.|[^\w.-]/g, '-');
}

export function optionVariable(key: string): string {
  return `CLAUDE_PLUGIN_OPTION_${key.replace(/\W/g, '_').toUpperCase()}`;
}

/** Codex spells a server's name differently in tool names; hooks and rules use Claude's spelling. */
export interface TableServer {
  /** `my-srv`, or `plugin:<plugin>:<server>`. */
  name: string;
  /** The key under `[mcp_servers]`. */
  codexName: string;
  /** Claude does not load this server of another scope here: the person disabled it, or a stronger one has its name. */
  isOff?: boolean;
  /** For a server that the launcher starts. */
  launch?: Launch;
}

/** Claude's definition, with its variables as written. */
export type Launch = McpServer['transport'] & { plugin?: string; headersHelper?: string };

/** A server that the launcher reaches through the relay. */
export type RemoteLaunch = Exclude<Launch, { type: 'stdio' }>;

/** The server's part of its tools' names in Codex, which adds `mcp__` only to a key that does not start so. */
export function spelling(key: string): string {
  return key.replace(/\W/g, '_').replace(/^mcp__/, '');
}

/** A package below the table's project. Codex started there runs the entries of both, and Claude only some of ours. */
export interface TablePackage {
  /** From the project. */
  folder: string;
  /** It has a `settings.json`, so this table's hooks, rules and settings do not apply there. */
  hasSettings?: boolean;
  /** The names that its own skills and agents take over. */
  skills?: string[];
  agents?: string[];
}

/** In the table of a bundle. */
export interface TableBundle {
  name: string;
  /** Where it expects to be installed. The table's paths start with it. */
  root: OutputPath;
  /** Where it really is. The runtime sets it. */
  installedIn?: string;
  agents?: BundledAgent[];
}

/** Codex loads no role from a plugin, so the runtime makes a plain subagent into this one. */
export interface BundledAgent {
  role: string;
  /** What the `task_name` of a spawn starts with, to ask for it. */
  taskName: string;
  /** Its role file. */
  file: OutputPath;
}

/** The first line of a task, which asks for an agent where `spawn_agent` has no `task_name`. */
export function agentMark(role: string): string {
  return `[agent ${role}]`;
}

/** Codex loads a skill for a `$name` anywhere in the prompt. */
export function mentionedNames(prompt: string): Set<string> {
  return new Set(prompt.match(/(?<=\$)[\w:-]*\w/g));
}
