/** A package below the table's project. Codex started there runs the entries of both, and Claude only some of ours. */
export interface TablePackage {
  /** From the project. */
  folder: string;
  /** It has a `settings.json`, so this table's hooks, rules and settings do not apply there. */
  hasSettings?: boolean;
  /** The names that its own skills and agents take over. */
  skills?: string[];
  agents?: string[];
}
