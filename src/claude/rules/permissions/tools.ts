import { textField, type JsonObject } from '../../../base/json.ts';
import { matchesWildcard } from '../wildcards.ts';
import type { Rule } from './rule.ts';

/** Codex turns the punctuation in an MCP tool's name into `_`, so names are compared in that spelling. */
export function codexSpelling(name: string): string {
  return name.replace(/[^\w*]/g, '_');
}

/** Whether a rule's tool part covers this tool: its name, a pattern with `*`, or the name of its MCP server. */
export function coversTool(pattern: string, tool: string): boolean {
  if (!tool.startsWith('mcp__')) return matchesWildcard(pattern, tool);
  const [wanted, name] = [codexSpelling(pattern), codexSpelling(tool)];
  return matchesWildcard(wanted, name) || (wanted.split('__').length === 2 && matchesWildcard(`${wanted}__*`, name));
}

/** The inputs that a `Tool(param:value)` rule can name, for the tools whose specifier also has another meaning. */
const PARAMETERS = new Map([
  ['Bash', ['description', 'timeout', 'run_in_background', 'dangerouslyDisableSandbox']],
  ['Agent', ['description', 'prompt', 'subagent_type', 'model', 'isolation', 'run_in_background', 'name', 'mode']],
  ['Read', ['offset', 'limit', 'pages']],
  ['Edit', ['old_string', 'new_string', 'replace_all']],
  ['Write', ['content']],
  ['Skill', []],
  ['WebFetch', []],
  ['PowerShell', ['description', 'timeout', 'run_in_background']],
]);

/** The two halves of a `Tool(param:value)` rule. */
export function parameterOf({ tool, specifier = '' }: Rule): { name: string; pattern: string } | undefined {
  const [, name, pattern] = /^(\w+)\s*:\s*(.+)$/s.exec(specifier) ?? [];
  if (name === undefined || pattern === undefined) return undefined;
  // `timeout` is also a program.
  if (tool === 'Bash' && specifier === 'timeout:*') return undefined;
  return (PARAMETERS.get(tool)?.includes(name) ?? true) ? { name, pattern } : undefined;
}

/** Matches all that a rule can say about a call, but a command or a path. */
export function matchesCall(rule: Rule, tool: string, input: JsonObject): boolean {
  if (!coversTool(rule.tool, tool)) return false;
  if (rule.specifier === undefined) return true;
  const parameter = parameterOf(rule);
  if (parameter) {
    const value = Object.hasOwn(input, parameter.name) ? input[parameter.name] : undefined;
    return value !== undefined && typeof value !== 'object' && matchesWildcard(parameter.pattern, String(value));
  }
  if (tool === 'WebFetch') return matchesDomain(rule.specifier, textField(input, 'url'));
  const { subagent_type: agent } = input;
  return tool === 'Agent' && typeof agent === 'string' && rule.specifier.toLowerCase() === agent.toLowerCase();
}

function matchesDomain(specifier: string, url: string): boolean {
  const host = URL.canParse(url) ? new URL(url).hostname.replace(/\.$/, '') : undefined;
  return host !== undefined && matchesWildcard(specifier.replace(/^domain:\s*/, '').toLowerCase(), host);
}

/** Whether a `Skill` rule covers the skill with this name, with whatever arguments. */
export function matchesSkill({ tool, specifier = '*' }: Rule, name: string): boolean {
  const pattern = specifier.replace(/^\/| .*$/gs, '');
  return coversTool(tool, 'Skill') && (pattern === `${name}:*` || matchesWildcard(pattern, name));
}
