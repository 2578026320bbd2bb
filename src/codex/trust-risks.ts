/** Root keys that decide what Codex may do without asking. We never write them, and trust none that others wrote. */
export const PERMISSION_KEYS = [
  'approval_policy',
  'approvals_reviewer',
  'default_permissions',
  'permissions',
  'sandbox_mode',
  'sandbox_workspace_write',
];

/** Keys of an MCP server that can only hold it back. */
export const HARMLESS_SERVER_KEYS = new Set([
  'disabled_tools',
  'enabled_tools',
  'startup_timeout_sec',
  'tool_timeout_sec',
]);

const STRING_OR_COMMENT = /"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#[^\n]*/g;
const RESTRICTING_RULE = /\bprefix_rule\([^()]*?\bdecision=<restricts>(?:,[^()]*)?\)/g;

/**
 * Whether a rules file may let a command leave the sandbox. `allow` is the default decision and Starlark can compute
 * one, so only a plain list of rules that forbid or prompt counts as safe.
 */
export function mayAllow(rules: string): boolean {
  const code = rules
    .replace(STRING_OR_COMMENT, (token) => (/^["'](forbidden|prompt)["']$/.test(token) ? '<restricts>' : ''))
    .replace(/\s+/g, '');
  return code.replace(RESTRICTING_RULE, '') !== '';
}
