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
}
