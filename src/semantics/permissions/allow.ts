import { meetsPathCondition, pathWithin, type Anchors } from './paths.ts';
import type { Rule } from './rule.ts';
import { parameterOf } from './tools.ts';

/** In an allow rule, Claude takes a wildcard only after the name of the server. */
const MCP_TOOLS = /^mcp__[^*]+?(?:__.+)?$/;

/** Whether Codex may ask about a call that this allow rule covers: a command, a change of a file or an MCP tool. */
export function answersQuestion(rule: Rule): boolean {
  const { tool, specifier } = rule;
  if (tool === 'Bash' || tool === 'Edit') return parameterOf(rule) === undefined;
  return specifier === undefined && (tool === 'Write' || MCP_TOOLS.test(tool));
}

/** Unlike a deny rule, `dir/**` is only the top one here, and a relative pattern ends at the project's edge. */
export function allowsPath({ specifier }: Rule, path: string, anchors: Anchors): boolean {
  if (specifier === undefined) return true;
  const isInReach = /^(\/|~\/)/.test(specifier) || pathWithin(anchors.cwd, path) !== undefined;
  return isInReach && meetsPathCondition(specifier, path, anchors);
}
