// The rows of a table that decide what may run: hooks, rules, agents' limits, grants and their settings.
import { type ClaudeEvent, type HookHandler, isGuardHook, isJudged } from '../hooks.ts';

export interface TablePermission {
  /** Allow rules serve only the check of a command's inline shell. */
  list: 'allow' | 'ask' | 'deny';
  rule: string;
}

export function isGuardRule({ list }: { list: string }): boolean {
  return list === 'deny' || list === 'ask';
}

export interface TableAgent {
  /** Claude's name, which hooks see as `agent_type`. */
  name: string;
  /** Codex's name, where that differs. */
  role?: string;
  tools?: string[];
  disallowedTools?: string[];
  /** After this many rounds of tool calls it may make no more. */
  maxTurns?: number;
  /** The tier that it runs on, where a map has that and the spawn names no model. */
  model?: string;
  /** It has `isolation: worktree`, and so may change no file of the conversation's checkout. */
  hasWorktree?: true;
  /** The folder of its notes, from the project or from `~/.claude`. */
  memory?: string;
  /** For the role of a skill with `context: fork`: that skill's name. */
  skill?: string;
}

export function hasLimits({ tools, disallowedTools, maxTurns, hasWorktree }: TableAgent): boolean {
  return (tools ?? disallowedTools ?? maxTurns ?? hasWorktree) !== undefined;
}

/** The usual endings of a script. */
export const PROGRAM_FILE = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|lua|ps1|awk|jq)$/i;

/** The handlers that the runtime runs itself. */
export type RunnableHandler = Exclude<HookHandler, { type: 'mcp_tool' }>;

export interface TableHook {
  id: string;
  event: ClaudeEvent;
  matcher?: string;
  handler: RunnableHandler;
  /** Its scripts that were there at conversion. A guard that has lost one since, and not to git, refuses its calls. */
  scripts?: string[];
  /** The hyphenated MCP tool names that its command or scripts spell. */
  toolNames?: string[];
  plugin?: string;
  /** It runs only after that skill was invoked, or inside that agent. `name` is Claude's, `folder` a source path. */
  owner?: { kind: 'skill' | 'agent'; name: string; folder?: string };
}

/** It may answer `ask`, or has files that the model must ask before it changes. */
export function needsToAsk(hook: TableHook): boolean {
  const { event, handler, scripts } = hook;
  if (isJudged(handler)) return false;
  const namesFiles = scripts !== undefined || JSON.stringify(handler).includes('.claude');
  return namesFiles || (event === 'PreToolUse' && isGuardHook(hook));
}

/** The Claude settings that reach the runtime as they are. A name added here is checked, converted and followed. */
export const RUNTIME_FLAGS = ['disableAllHooks', 'disableSkillShellExecution'] as const;
export const RUNTIME_LISTS = ['allowedHttpHookUrls', 'httpHookAllowedEnvVars'] as const;
/** These count only in managed settings. */
export const MANAGED_FLAGS = ['allowManagedHooksOnly', 'allowManagedPermissionRulesOnly'] as const;

/** The settings that decide how hooks run. They merge across the tables as Claude merges its scopes. */
export interface TableSettings extends Partial<
  Record<(typeof RUNTIME_FLAGS | typeof MANAGED_FLAGS)[number], boolean> &
    Record<(typeof RUNTIME_LISTS)[number], string[]>
> {
  env?: Record<string, string>;
  enabledPlugins?: Record<string, boolean>;
  /** It counts only in the user's table. */
  denyInsteadOfPrompting?: true;
  /** It does not count in the project's table. */
  syncClaudeAiPlugins?: false;
  sandbox?: ClaudeSandbox;
}

/** The keys of Claude's `sandbox` that say which commands may leave it. */
export interface ClaudeSandbox {
  enabled?: boolean;
  allowUnsandboxedCommands?: boolean;
  excludedCommands?: string[];
}

/** The one variable of `env` that is for the runtime itself. */
export const STOP_CAP_VARIABLE = 'CLAUDE_CODE_STOP_HOOK_BLOCK_CAP';
/** Claude's own variables that the runtime obeys in its place. */
export const OBEYED_VARIABLES: string[] = [STOP_CAP_VARIABLE, 'CLAUDE_CODE_CERT_STORE'];

/** Allow rules that a person lets answer Codex's approval questions. Only a personal table's count. */
export interface TableGrant {
  rules: string[];
  /** They are the `allowed-tools` of this skill, and hold for the turn in which it runs. */
  skill?: GrantedSkill;
}

export interface GrantedSkill {
  /** Claude's name. */
  name: string;
  /** What is typed after `$`, where that differs. */
  codexName?: string;
  /** The model may pick it by itself. */
  isOffered: boolean;
  /** `CLAUDE_SKILL_DIR`, as an output path or absolute. */
  folder: string;
  plugin?: string;
}
