// What a target's place holds already, besides our output.
import type { JsonObject } from '../base/json.ts';
import type { OutputPath, Layout } from './layout.ts';
import type { HookEntryOutput } from './output.ts';

/** What Codex already has in one scope that cc2codex did not write. For the project: only what git would commit. */
export interface Existing {
  configPath: OutputPath;
  /** That file without this scope's keys. In the home, it has those that other scopes' locks claim. */
  config: JsonObject;
  /** The keys in `config` that we wrote for another scope. Wanting one too, with the same value, shares it. */
  sharedKeys?: string[][];
  /** The home's `config.toml` lies where git would commit it, as in a dotfiles repository, so it must get no token. */
  isConfigInDotfiles?: boolean;
  /** The keys of `[plugins]` that are bundles of ours. The runtime keeps their parts from coming twice. */
  bundles?: string[];
  /** From `hooks.json` and `config.toml`. */
  hooks: ExistingHook[];
  entries?: StoredEntries;
  /** No entry can be added to its `hooks.json`: it is damaged, or may not be written. */
  isHooksFileClosed?: boolean;
  /** The same for a server and the home's `config.toml`. */
  isConfigClosed?: boolean;
  /** From both skill roots, at any depth that Codex scans. */
  skills: ExistingSkill[];
  /** Where skills go: `.agents/skills`, or `.codex/skills` when the first is a link or a Claude source resolves there. */
  skillsRoot: OutputPath;
  /** That one is a link too, so no skill can be written. */
  isSkillsRootForeign?: boolean;
  /** Codex calls a skill in `skillsRoot` `<prefix>:<name>` when a folder above it is a plugin. */
  skillPrefix?: string;
  /** The names in `skillsRoot` that are not ours, whether skills or not. */
  takenSkillFolders: string[];
  /** Whether the project's `.gitignore` hides a folder of that name in `skillsRoot`, as `build/` does. */
  isHiddenSkillFolder?: (name: string) => boolean;
  agents: { name?: string; path: OutputPath; text: string }[];
  agentsMd?: {
    /** Without our block. */
    text: string;
    /** When it is a link: its real path, written like a source path. */
    linksTo?: string;
  };
  /** The text of `AGENTS.override.md` beside it. */
  agentsOverride?: string;
  /** The `AGENTS.md` files from the git root down to the project's parent, and below the project: path to bytes. */
  otherAgentsMdSizes: Record<string, number>;
}

/** What earlier runs left of the hook entries that stand for no item. */
export interface StoredEntries {
  /** Those on which this scope has had the runtime called. */
  events: string[];
  /** As `hooks.json` has them. In the home, those of every scope. */
  found: HookEntryOutput[];
  /** The file holds more than ours, and will after any run. */
  isShared?: boolean;
}

/** For a target whose place is empty. */
export function nothingExisting({ config: configPath, skillRoots: [skillsRoot] }: Layout): Existing {
  return {
    configPath,
    config: {},
    hooks: [],
    skills: [],
    skillsRoot,
    takenSkillFolders: [],
    agents: [],
    otherAgentsMdSizes: {},
  };
}

export interface ExistingHook {
  path: OutputPath;
  event: string;
  matcher?: string;
  command: string;
}

export interface ExistingSkill {
  /** As Codex names it. */
  name: string;
  folder: OutputPath;
  /** With links resolved, written like a source path. */
  realPath: string;
  /** Its `SKILL.md`. */
  text: string;
  /** Its `agents/openai.yaml` keeps it from the model. */
  isManualOnly?: boolean;
}

/** What the repository has committed for its formatters and linters. */
export interface ToolConfigs {
  /** In the project's folder, and in those above it up to the git root, nearest first. */
  files: ToolConfig[];
  /** The files of `TOOL_FILES` that cannot take our lines: links, and configs that somebody else wrote. */
  unwritable: OutputPath[];
  /** What other people have written in each list of `TOOL_FILES`. */
  theirLines: Record<OutputPath, string | undefined>;
}

export interface ToolConfig {
  name: string;
  /** Without a block of ours. */
  text: string;
  /** The project's path from the file's folder, with a closing `/`. Empty for the project's own. */
  toProject: string;
}

export const TOOL_CONFIG_NAME =
  /^(?:package\.json|\.pre-commit-config\.yaml|\.?(?:prettier|oxfmt|biome|eslint|markdownlint)[\w.-]*)$/;

/** The project's folders that hold output. */
export const OUTPUT_FOLDERS = ['.agents', '.codex'] as const;

const inOutputFolders = (name: string): OutputPath[] => OUTPUT_FOLDERS.map((folder) => `${folder}/${name}`);

/** Where a project tells forges and tools to leave the output alone: in a block of a shared list, or in a whole file. */
export const TOOL_FILES = {
  lists: [...inOutputFolders('.gitattributes'), '.gitattributes', '.prettierignore', '.markdownlintignore'],
  configs: [...inOutputFolders('biome.jsonc'), ...inOutputFolders('.markdownlint-cli2.jsonc')],
};

export const TOOL_FILE_MARK = '// Generated by cc2codex';
