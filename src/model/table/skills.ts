export interface TableSkill {
  /** Claude's name. */
  name: string;
  /** Its `SKILL.md` under Codex, as an output path. */
  file: string;
}
