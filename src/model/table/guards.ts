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
}

/** Codex prompts for a command that starts with these words, so any command can be put to a person behind them. */
export const ASK_PREFIX = ['env', 'CC2CODEX_ASK=1'];

/** What a hook can run or load. Its logs and state files have other endings. */
export const PROGRAM_FILE = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|lua|ps1|awk|jq)$/i;
