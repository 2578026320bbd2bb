export interface TablePermission {
  /** Allow rules serve only the check of a command's inline shell. */
  list: 'allow' | 'ask' | 'deny';
  rule: string;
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
  /** The folder of its notes, from the project or from `~/.claude`. */
  memory?: string;
  /** For the role of a skill with `context: fork`: that skill's name. */
  skill?: string;
}

/** What a hook can run or load. Its logs and state files have other endings. */
export const PROGRAM_FILE = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|lua|ps1|awk|jq)$/i;
