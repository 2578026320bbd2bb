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
