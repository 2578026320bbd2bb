// Variables of the environment: those that only Claude Code reads, and `${NAME}` in the definition of an MCP server.
const SIGN_IN =
  /^(ANTHROPIC_(\w+_)?(API_KEY|AUTH_TOKEN|CUSTOM_HEADERS)|CLAUDE_CODE_(OAUTH|CLIENT)_\w+|AWS_BEARER_TOKEN_BEDROCK)$/;

/** Families of names that Claude Code reads itself. A plain `CLAUDE_` name may well be a hook's own. */
const CLAUDE_ONLY = [
  /^(ANTHROPIC|CLAUDE_CODE|CLAUDE_(AGENT_SDK|AUTOCOMPACT|BASH)|VERTEX_REGION|BASH_(DEFAULT|MAX))_/,
  /^(CLAUDECODE|CLAUDE_CONFIG_DIR|CLAUDE_ENV_FILE|CLOUD_ML_REGION|API_TIMEOUT_MS|USE_BUILTIN_RIPGREP)$/,
  /^(MAX_(THINKING|MCP_OUTPUT)_TOKENS|MCP_(TOOL_)?TIMEOUT|SLASH_COMMAND_TOOL_CHAR_BUDGET|FORCE_AUTOUPDATE_PLUGINS)$/,
  /^ENABLE_(TOOL_SEARCH|LSP_TOOLS?|BACKGROUND_TASKS|CLAUDEAI_MCP_SERVERS|EXPERIMENTAL_MCP_CLI|PROMPT_CACHING\w*)$/,
  /^DISABLE_(AUTOUPDATER|(AUTO_|MICRO)?COMPACT|COST_WARNINGS|ERROR_REPORTING|TELEMETRY|INTERLEAVED_THINKING)$/,
  /^DISABLE_(\w+_COMMAND|PROMPT_CACHING\w*|NON_ESSENTIAL_MODEL_CALLS|INSTALLATION_CHECKS)$/,
];

const SERVER_VARIABLE = /\$\{([^${}:]+)(?::-([^}]*))?\}/g;

/** A credential with which Claude Code signs in. */
export function isSignInVariable(name: string): boolean {
  return SIGN_IN.test(name);
}

/** A variable of `env` that configures Claude Code, and means nothing to the programs that it starts. */
export function isClaudeOnlyVariable(name: string): boolean {
  return CLAUDE_ONLY.some((family) => family.test(name));
}

/** Claude's rules: a default serves only an unset name, and an unset name with no default stays as written. */
export function expandVariables(text: string, valueOf: (name: string) => string | undefined): string {
  return text.replace(
    SERVER_VARIABLE,
    (written, name: string, fallback?: string) => valueOf(name) ?? fallback ?? written,
  );
}

export function variablesIn(text: string): string[] {
  return [...text.matchAll(SERVER_VARIABLE)].map(([, name = '']) => name);
}
