/** Where the runtime keeps what it remembers, from `CODEX_HOME`. */
export const STATE_FOLDER = 'cc2codex/state';
/** Holds one folder for each conversation, named by its session id. */
export const SESSIONS_FOLDER = `${STATE_FOLDER}/sessions`;
/** In a conversation's folder: what the model's shell reads so as to get the variables of `CLAUDE_ENV_FILE`. */
export const SHELL_ENV_FILE = 'env.sh';
/** State that is older than two weeks is cleared away. */
export const KEPT_FOR_MS = 14 * 24 * 60 * 60 * 1000;
