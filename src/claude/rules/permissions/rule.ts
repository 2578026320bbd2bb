// A permission rule: how it is written, which ones Claude drops, and what it says of a call but a command or a path.
import { type Json, textField, type JsonObject, textOrJson } from '../../../base/json.ts';
import { ruleSlug } from '../../../model/item-ids.ts';
import type { Scope } from '../../../model/layout.ts';
import type { PermissionRule } from '../../../model/setup.ts';
import { matchesWildcard } from '../wildcards.ts';

/** `Tool` or `Tool(specifier)`. */
export interface Rule {
  /** As written. */
  text: string;
  /** Today's name of the tool. It may hold `*`. */
  tool: string;
  /** Absent when the rule covers every use of the tool. */
  specifier?: string;
}

/** A rule, and the scope whose settings hold it. */
export type ScopedRule = Rule & { scope: Scope };

export interface DeclaredRule extends Pick<PermissionRule, 'list' | 'rule'> {
  /** Its id after `permission/`. */
  slug: string;
  line?: number;
  /** Why Claude drops it. */
  fault?: string;
}

const RENAMED_TOOLS = new Map([
  ['Task', 'Agent'],
  ['SlashCommand', 'Skill'],
]);

const SPECIFIER_FAULTS: [tools: RegExp, specifier: RegExp, cause: string][] = [
  [/^(?:Bash|PowerShell)$/, /^:\*$/, 'a command must stand before :*'],
  [/^(?:Read|Edit|Write|Glob|NotebookEdit)$/, /:\*/, ':* is for Bash rules; a path takes * or **'],
  [/^WebFetch$/, /^(?!domain:)/, 'a WebFetch rule must be WebFetch(domain:HOST)'],
  [/^WebSearch$/, /[*?]/, 'a WebSearch rule takes no wildcards'],
];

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

/** The two parts as written. The specifier runs to the last `)`, so `A(x)|B(y)` is one rule, as in Claude. */
function splitRule(text: string): (string | undefined)[] {
  return /^([^\s()][^()]*)(?:\((.*)\))?$/s.exec(text)?.slice(1) ?? [];
}

/** Undefined for text that is no rule. */
export function parseRule(text: string): Rule | undefined {
  const [name, inner] = splitRule(text.trim());
  if (name === undefined || /\s/.test(name)) return undefined;
  const tool = RENAMED_TOOLS.get(name) ?? name;
  if (inner === undefined || inner === '' || inner === '*') return { text, tool };
  return { text, tool, specifier: inner.replace(/\\([()\\])/g, '$1') };
}

/** Without the texts that are no rule. */
export function parseRules(texts: string[] = []): Rule[] {
  return texts.flatMap((text) => parseRule(text) ?? []);
}

export function scopedRules(texts: string[], scope: Scope): ScopedRule[] {
  return parseRules(texts).map((rule) => ({ ...rule, scope }));
}

export function declareRule(list: PermissionRule['list'], value: Json, line: number | undefined): DeclaredRule {
  const rule = textOrJson(value);
  const fault = typeof value === 'string' ? faultOf(rule, list) : 'a rule must be text';
  return { list, rule, slug: ruleSlug(list, rule), line, fault };
}

function faultOf(rule: string, list: PermissionRule['list']): string | undefined {
  const [tool, specifier] = splitRule(rule);
  if (tool === undefined) return 'a rule must be Tool or Tool(specifier)';
  if (specifier === '') return 'its brackets are empty';
  if (list === 'allow' && tool.includes('*') && !/^mcp__[^*]+__/.test(tool)) {
    return 'an allow rule must name its tool, or its MCP server';
  }
  if (tool.startsWith('mcp__')) {
    const isOneTool = list !== 'allow' && /^mcp__.+__[^*]+$/.test(tool) && specifier?.includes(':');
    return specifier === undefined || isOneTool
      ? undefined
      : 'only a deny or ask rule on one MCP tool takes (name:value)';
  }
  if (/^[a-z]/.test(tool)) return 'the name of a tool starts with a capital';
  if (specifier === undefined || specifier === '*') return undefined;
  return SPECIFIER_FAULTS.find(([tools, fault]) => tools.test(tool) && fault.test(specifier))?.[2];
}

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
