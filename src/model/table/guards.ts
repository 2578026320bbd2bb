export interface TablePermission {
  list: 'ask' | 'deny';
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
