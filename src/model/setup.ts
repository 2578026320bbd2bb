import type { Json, JsonObject } from '../base/json.ts';
import type { ClaudeEvent, HookHandler } from './hooks.ts';
import type { SourceItem } from './item.ts';
import type { Scope } from './layout.ts';

/** What Claude Code would load. A scope that was not read is empty. */
export type Setup = Record<Scope, ScopeSetup>;

/** The project's part never depends on anything personal, so a project item that a personal one hides is still here. */
export interface ScopeSetup {
  scope: Scope;
  hooks: Hook[];
  plugins: Plugin[];
  /** In Claude's load order. */
  instructions: Instruction[];
  permissions: PermissionRule[];
  skills: Skill[];
  agents: Agent[];
  servers: McpServer[];
  settings: Setting[];
  outputStyles: OutputStyle[];
  /** At most one, in local scope. */
  memories: AutoMemory[];
  packages: Package[];
  unloaded: Unloaded[];
}

/** A folder below the project with a Claude setup of its own, which is read and converted by itself. */
export interface Package extends SourceItem {
  kind: 'package';
  /** From the project. */
  folder: string;
  /** It has a `settings.json`. */
  hasSettings: boolean;
}

/** A file of a skill or plugin, with links resolved. */
export interface TreeFile {
  /** From the top of the tree, with `/`. */
  path: string;
  bytes: Uint8Array;
  isExecutable: boolean;
  /** The gate keeps it from shared output. */
  isPrivate?: boolean;
}

export interface Hook extends SourceItem {
  kind: 'hook';
  event: ClaudeEvent;
  matcher?: string;
  handler: HookHandler;
  /** The command, skill or agent whose frontmatter declares it. */
  owner?: { id: string; kind: 'command' | 'skill' | 'agent'; name: string; folder?: string };
  /** The files that its command names, where they lie within its scope. */
  scripts: HookScript[];
}

export interface HookScript {
  /** Written like a source path. */
  path: string;
  /** Absent when the file is missing, or is not text. */
  text?: string;
}

export interface Plugin extends SourceItem {
  kind: 'plugin';
  /** The manifest's name, which prefixes its components. */
  name: string;
  /** `name@marketplace`, as in `enabledPlugins`. Absent for a copy made with `--plugin`. */
  key?: string;
  /** The scopes whose `enabledPlugins` cannot switch it off. */
  ignoresSwitchIn?: Scope[];
  /** Written like a source path. */
  folder: string;
  /** The tree to copy, since Claude deletes old versions. Absent for a plugin inside the repository, which runs in place. */
  files?: TreeFile[];
  /** For a copy of a plugin that lies in the repository: that folder, from the project. */
  original?: string;
  /** `userConfig`. Values are personal: they reach a project's plugin through the `pluginConfigs` setting. */
  options: Record<string, { default?: Json; isSensitive: boolean; isRequired: boolean }>;
  /** Parts that are no item of their own: `lspServers`, `monitors`, `modules`, `bin`, `channels`, unknown keys. */
  otherParts: string[];
  /** The plugins that it needs, where Claude Code has not seen to them. */
  dependencies?: string[];
  /** The manifest or marketplace file by which its author offers a version for Codex. */
  codexVersion?: string;
  /** In local scope: the project's plugin as this person has it. Only its parts that differ are items here. */
  completesProject?: boolean;
}

/** One file of instructions: a `CLAUDE.md`, a rule, an `AGENTS.md` that Claude reads, or a file that one imports. */
export interface Instruction extends SourceItem {
  kind: 'instruction' | 'rule';
  /** As the model gets it: without frontmatter and block comments, with LF, and without a block that we wrote. */
  text: string;
  /** The source path with links resolved. */
  realPath: string;
  /** The id of the item that imports it. An import inherits `folder`, but not `paths`. */
  importedBy?: string;
  /** For a nested file: the project folder whose files bring it in. */
  folder?: string;
  /** For a path-scoped rule: gitignore-style patterns from `folder` or the project, with braces expanded. */
  paths?: string[];
}

/** The notes that Claude keeps about a project. Its source is their index, whose text is never read here. */
interface AutoMemory extends SourceItem {
  kind: 'instruction';
}

export interface PermissionRule extends SourceItem {
  kind: 'permission';
  list: 'allow' | 'ask' | 'deny';
  /** `Tool` or `Tool(specifier)`. */
  rule: string;
}

/** A skill or a command: Claude treats the two alike once it has found them. */
export interface Skill extends SourceItem {
  kind: 'command' | 'skill';
  /** As typed after `/`: `db:migrate`, `plugin:name`. */
  name: string;
  /** Other names that Claude accepts for it. */
  aliases: string[];
  /** From the frontmatter, or else the body's first line. */
  description: string;
  frontmatter: JsonObject;
  body: string;
  /** For a skill: its folder, written like a source path, and the same with links resolved. */
  folder?: { path: string; realPath: string };
  /** Everything in that folder but `SKILL.md`. */
  files: TreeFile[];
  /** Its `SKILL.md` as it is saved, unless a link leads to that file. */
  plainFile?: string;
  /** For one in a nested `.claude/skills`: the project folder whose files bring it in. */
  nestedIn?: string;
}

export interface Agent extends SourceItem {
  kind: 'agent';
  /** `name`, or `plugin:name`. */
  name: string;
  description: string;
  prompt: string;
  frontmatter: JsonObject;
}

export interface McpServer extends SourceItem {
  kind: 'mcp';
  /** The key in its file; Claude calls a plugin's server `plugin:<plugin>:<name>`. */
  name: string;
  /** As written: no variable is expanded. */
  transport:
    | { type: 'stdio'; command: string; args: string[]; env: Record<string, string> }
    | { type: 'http' | 'sse' | 'ws'; url: string; headers: Record<string, string> };
  /** Its other keys, such as `timeout`, `headersHelper` and `oauth`. */
  rest: JsonObject;
}

/**
 * One top-level key, or one key of `env` or `permissions`. Hooks and permission lists are items of their own kinds.
 * The per-project MCP lists of `~/.claude.json` appear as local settings.
 */
export interface Setting extends SourceItem {
  kind: 'setting';
  /** `['model']`, `['env', 'STAGE']`, `['permissions', 'defaultMode']`. */
  key: [string, ...string[]];
  value: Json;
}

export interface OutputStyle extends SourceItem {
  kind: 'setting';
  name: string;
  frontmatter: JsonObject;
  body: string;
}

/** Something that Claude does not load in this scope, or rejects. Its notes say why. */
interface Unloaded extends SourceItem {
  outcome: 'skipped' | 'invalid' | 'manual';
  /** True when a whole file or folder could not be read or parsed, so that all it held is missing. */
  isWholeSource?: boolean;
}

export function emptyScopeSetup(scope: Scope): ScopeSetup {
  return {
    scope,
    hooks: [],
    plugins: [],
    instructions: [],
    permissions: [],
    skills: [],
    agents: [],
    servers: [],
    settings: [],
    outputStyles: [],
    memories: [],
    packages: [],
    unloaded: [],
  };
}

export function sourceItemsOf({ scope: _scope, ...lists }: ScopeSetup): SourceItem[] {
  return Object.values<SourceItem[]>(lists).flat();
}

export function filterSourceItems({ scope, ...lists }: ScopeSetup, keep: (item: SourceItem) => boolean): ScopeSetup {
  const kept = Object.entries<SourceItem[]>(lists).map(([name, items]) => [name, items.filter(keep)]);
  return { scope, ...Object.fromEntries(kept) };
}

/** Every value that these scopes give a setting. Of two files, the later is the stronger. */
export function valuesOfSetting(setups: ScopeSetup[], ...key: string[]): Json[] {
  const isIt = ({ key: own }: Setting): boolean => own[0] === key[0] && own.join('\0') === key.join('\0');
  return setups.flatMap(({ settings }) => settings.filter(isIt).map(({ value }) => value));
}

/** The one that counts in one scope. */
export function settingValue(setup: ScopeSetup, ...key: string[]): Json | undefined {
  return valuesOfSetting([setup], ...key).at(-1);
}

/** The settings that Claude heeds in some scopes only. */
const HEEDED_IN: Record<string, Scope[]> = {
  'permissions.denyInsteadOfPrompting': ['user'],
  pluginConfigs: ['user', 'local'],
  syncClaudeAiPlugins: ['user', 'local'],
};

export function isHeededIn({ scope }: ScopeSetup, dottedKey: string): boolean {
  return HEEDED_IN[dottedKey]?.includes(scope) ?? true;
}

/** Whether it belongs to a plugin that is kept somewhere else. One that needs no copy lies in the repository. */
export function isForeign({ plugin }: SourceItem, { plugins }: ScopeSetup): boolean {
  return plugin !== undefined && !plugins.some(({ name, files }) => name === plugin && !files);
}
