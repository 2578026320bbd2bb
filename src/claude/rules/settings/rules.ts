import { ruleSlug } from '../../../model/item-id.ts';
import type { Json } from '../../../base/json.ts';
import type { PermissionRule } from '../../../model/setup.ts';
import { splitRule } from '../permissions/rule.ts';

const SPECIFIER_FAULTS: [tools: RegExp, specifier: RegExp, cause: string][] = [
  [/^(?:Bash|PowerShell)$/, /^:\*$/, 'a command must stand before :*'],
  [/^(?:Read|Edit|Write|Glob|NotebookEdit)$/, /:\*/, ':* is for Bash rules; a path takes * or **'],
  [/^WebFetch$/, /^(?!domain:)/, 'a WebFetch rule must be WebFetch(domain:HOST)'],
  [/^WebSearch$/, /[*?]/, 'a WebSearch rule takes no wildcards'],
];

export interface DeclaredRule extends Pick<PermissionRule, 'list' | 'rule'> {
  /** Its id after `permission/`. */
  slug: string;
  line?: number;
  /** Why Claude drops it. */
  fault?: string;
}

export function declareRule(list: PermissionRule['list'], value: Json, line: number | undefined): DeclaredRule {
  const rule = typeof value === 'string' ? value : JSON.stringify(value);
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
