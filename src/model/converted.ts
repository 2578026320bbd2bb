// What converters return. It says what Codex is to get, and leaves it to a target to make files of that.
import { groupBy, unique } from '../base/collections.ts';
import type { CodexEvent } from './hooks.ts';
import type { Existing } from './existing.ts';
import type { Item } from './item.ts';
import type { Scope } from './layout.ts';
import type { Options } from './options.ts';
import type { HookEntryOutput, KeyOutput, Output, TomlValue } from './output.ts';
import type { Hint } from './plan.ts';
import type { Plugin, ScopeSetup, Skill, TreeFile } from './setup.ts';
import type { Follows } from './table/follows.ts';
import type { TableSkill } from './table/parts.ts';
import type { TableParts } from './table/table.ts';

export interface Values {
  items: Item[];
  skills: CodexSkill[];
  agents: CodexAgent[];
  servers: CodexServer[];
  /** The plugins that need a copy of their files. */
  plugins: Plugin[];
  /** Keys of `config.toml`, besides the servers. */
  config: ConfigKey[];
  /** The hooks that Codex runs by itself. */
  hooks: CodexHook[];
  /** The commands that Codex refuses by itself. */
  prefixRules: PrefixRule[];
  /** What `AGENTS.md` is to say. Absent where the runtime or a file of the user's says it all. */
  agentsMd?: AgentsMdText;
  /** What the runtime is to do. */
  table: TableParts;
  /** The Codex events on which the runtime must run for that. */
  events: CodexEvent[];
  /** Paragraphs of our own for the model. They are part of `agentsMd` or the table too. */
  guidance: string[];
  /** The ids of the user items that gave up their name to this project's. */
  yielded: string[];
  /** For the person who runs the command, where no item could carry a note. */
  hints: Hint[];
}

/** One scope, as converted. */
export interface ConvertedScope extends Values {
  setup: ScopeSetup;
  existing: Existing;
  options: Options;
  /** Other people get its output. */
  isShared: boolean;
  /** What the table was made from, so that the runtime can follow later edits. */
  follows: Follows;
  /** One of `servers` is the relay that puts a guard's question to the person. */
  hasAskRelay: boolean;
}

/** One scope, as rendered by a target. Its items name their files. */
export interface RenderedScope extends ConvertedScope {
  outputs: Output[];
}

/** What later steps need of that, and an ejected scope still has. */
export type ScopeOutput = Pick<RenderedScope, 'setup' | 'options' | 'items' | 'outputs' | 'table'>;

/** One scope of another project of a monorepo. */
export interface Neighbour {
  /** The way to it from this project. */
  folder: string;
  scope: Scope;
  /** Every clone has it. */
  isCommitted: boolean;
  /** Absent while it is not converted yet. */
  converted?: ConvertedScope;
}

/** A command or skill that Codex can load. */
export interface CodexSkill {
  source: Skill;
  /** What is typed after `$`. */
  name: string;
  row: TableSkill;
  /** Absent when the model is not to pick it. */
  description?: string;
  /** Absent where Codex has the skill already. */
  folder?: SkillFolder;
}

export interface SkillFolder {
  name: string;
  /** Its `SKILL.md`. Absent where the whole folder is a link. */
  page?: { frontmatter: Record<string, string>; text: string; isPrivate: boolean };
  files: (SkillFile | SkillLink)[];
}

export type SkillFile = Omit<TreeFile, 'bytes'> & { bytes: Uint8Array | string };

interface SkillLink {
  /** From the skill's folder, and empty for that folder itself. */
  path: string;
  /** The file or folder of the source, written as in the table. */
  leadsTo: string;
}

/** A role that the model can spawn. */
export interface CodexAgent {
  /** The id of the agent, or of the skill with `context: fork`. */
  item: string;
  origin: 'agent' | 'fork';
  /** Without its ending. Those of forks are in the subfolder `FORKS_FOLDER`. */
  fileName: string;
  role: AgentRole;
  /** It holds a literal personal value. */
  isPrivate: boolean;
}

export const FORKS_FOLDER = 'skills';

export interface AgentRole {
  name: string;
  description: string;
  instructions: string;
  model?: string;
  effort?: string;
}

/** A key of `config.toml`, with all below it. It stands for an item, or else says why it is set. */
export type ConfigKey = Pick<KeyOutput, 'key' | 'value' | 'item' | 'isPrivate'> &
  ({ item: string } | Pick<KeyOutput, 'reason'>);

/** One table under `[mcp_servers]`. */
export interface CodexServer extends Pick<ConfigKey, 'item' | 'isPrivate'> {
  name: string;
  keys: Record<string, TomlValue>;
}

type CodexHook = Pick<HookEntryOutput, 'event' | 'group'> & { item: string };

/** A rule of Codex's exec policy: it decides for every command that starts with these words. */
export interface PrefixRule {
  pattern: string[];
  decision: 'allow' | 'prompt' | 'forbidden';
  /** Shown to the model, or to the person who is asked. */
  justification: string;
}

export interface AgentsMdText {
  /** Each file's text, with its source path. */
  sections: { file?: string; text: string }[];
  /** The files that the runtime brings later, each with the files that bring it. */
  later: { file: string; reach: string }[];
  paragraphs: string[];
}

/** The values of several converters, in their order. A row that two of them need is listed once. */
export function allValues(parts: Partial<Values>[]): Values {
  const byName = groupBy(
    parts.flatMap((part) => Object.entries(part.table ?? {})),
    ([name]) => name,
  );
  const table = [...byName].map(([name, entries]) => {
    const values = entries.flatMap(([, value]) => (value === undefined ? [] : [value]));
    return [name, Array.isArray(values[0]) ? unique(values.flat()) : values.at(-1)];
  });
  return {
    items: parts.flatMap((part) => part.items ?? []),
    skills: parts.flatMap((part) => part.skills ?? []),
    agents: parts.flatMap((part) => part.agents ?? []),
    servers: parts.flatMap((part) => part.servers ?? []),
    plugins: parts.flatMap((part) => part.plugins ?? []),
    config: parts.flatMap((part) => part.config ?? []),
    hooks: parts.flatMap((part) => part.hooks ?? []),
    prefixRules: parts.flatMap((part) => part.prefixRules ?? []),
    agentsMd: parts.findLast((part) => part.agentsMd)?.agentsMd,
    table: Object.fromEntries(table),
    events: parts.flatMap((part) => part.events ?? []),
    guidance: parts.flatMap((part) => part.guidance ?? []),
    yielded: parts.flatMap((part) => part.yielded ?? []),
    hints: parts.flatMap((part) => part.hints ?? []),
  };
}

/** What the model is told of skills that Codex does not list. `pathOf` spells a skill's file for it. */
export function skillList(lead: string, skills: CodexSkill[], pathOf: (file: string) => string): string[] {
  const lines = skills.flatMap(({ row: { name, file }, description }) =>
    description === undefined ? [] : [`- ${name}: ${description.replace(/\s+/g, ' ')} (file: ${pathOf(file)})`],
  );
  return lines.length === 0 ? [] : [`${lead} To use one, read its file and follow it.`, '', ...lines];
}
