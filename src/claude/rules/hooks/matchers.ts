// A hook's `matcher`: a list of names, or a regular expression.
import { attempt } from '../../../base/errors.ts';
import { HOOK_EVENTS, type ClaudeEvent } from '../../../model/hooks.ts';

export function isToolEvent(event: ClaudeEvent): boolean {
  return HOOK_EVENTS[event].matches === 'tool_name';
}

export function matchesEverything(matcher: string | undefined): matcher is undefined | '' | '*' {
  return matcher === undefined || matcher === '' || matcher === '*';
}

/** The exact names that a matcher lists, or nothing when Claude reads it as a regular expression. */
export function listedNames(matcher: string): string[] | undefined {
  if (!/^[\w\- ,|]+$/.test(matcher)) return undefined;
  return matcher
    .split(/[|,]/)
    .map((name) => name.trim())
    .filter(Boolean);
}

function matcherExpression(matcher: string): RegExp | undefined {
  return attempt(() => new RegExp(matcher));
}

export function isValidMatcher(matcher: string | undefined): boolean {
  return matchesEverything(matcher) || listedNames(matcher) !== undefined || matcherExpression(matcher) !== undefined;
}

/** The usual slips: a permission rule, a name in lower case, a retired tool, an MCP server without `.*`. */
export function namesNoTool(matcher: string | undefined): boolean {
  if (matchesEverything(matcher)) return false;
  const isNoTool = (name: string): boolean =>
    name.startsWith('mcp__') ? !/^mcp__.+__./.test(name) : /^[a-z]|^MultiEdit$/.test(name);
  const ruledTool = /^(Bash|Read|Edit|Write)\([^|]*\)$/.exec(matcher)?.[1];
  return listedNames(matcher)?.every(isNoTool) ?? (ruledTool !== undefined && !matches(matcher, ruledTool));
}

export function matches(matcher: string | undefined, value: string): boolean {
  if (matchesEverything(matcher)) return true;
  const names = listedNames(matcher);
  return names ? names.includes(value) : (matcherExpression(matcher)?.test(value) ?? false);
}

/** `Task` is the earlier name of the `Agent` tool, and still matches it. */
export function matchesTool(matcher: string | undefined, tool: string): boolean {
  return matches(matcher, tool) || (tool === 'Agent' && matches(matcher, 'Task'));
}

export function matchesEvent(event: ClaudeEvent, matcher: string | undefined, input: Record<string, unknown>): boolean {
  const field = HOOK_EVENTS[event].matches;
  if (field === undefined) return true;
  const value = typeof input[field] === 'string' ? input[field] : '';
  // This matcher lists the files to watch, so without one nothing is watched.
  if (event === 'FileChanged')
    return (matcher ?? '').split('|').some((name) => value.replaceAll('\\', '/').endsWith(`/${name.trim()}`));
  return field === 'tool_name' ? matchesTool(matcher, value) : matches(matcher, value);
}
