/** The folders of one run. All are absolute. */
export interface Places {
  home: string;
  /** `$CLAUDE_CONFIG_DIR`, or `~/.claude`. */
  claudeHome: string;
  /** `.claude.json`, which moves with `$CLAUDE_CONFIG_DIR`. */
  claudeState: string;
  /** `$CLAUDE_CODE_PLUGIN_CACHE_DIR`, or `plugins` in `claudeHome`. */
  claudePlugins: string;
  /** `$CODEX_HOME`, or `~/.codex`. */
  codexHome: string;
  /** Absent in `$HOME`, where there is only user scope. */
  project?: Project;
}

export interface Project {
  /** The real path. */
  root: string;
  gitRoot?: string;
  /** The project's path from the git root: `.` or `apps/web`. */
  fromGitRoot: string;
  /** The same project in the main checkout, when `root` lies in a linked worktree. */
  mainCheckout?: string;
}
