import type { Json } from '../../model/json.ts';
import { hashSuffix } from '../../model/layout.ts';
import { note } from '../../model/notes/index.ts';
import type { PermissionRule } from '../../model/setup.ts';
import { maskTokens } from '../../model/tokens.ts';
import { entryOf, setupOf, unload } from '../source/entries.ts';
import { shown, type Found } from '../source/origin.ts';

const MAX_SLUG_LENGTH = 60;

const SPECIFIER_FAULTS: [tools: RegExp, specifier: RegExp, cause: string][] = [
  [/^Bash$/, /^:\*$/, 'a command must stand before :*'],
  [/^(?:Read|Edit|Write|Glob|NotebookEdit)$/, /:\*/, ':* is for Bash rules; a path takes * or **'],
  [/^WebFetch$/, /^(?!domain:)/, 'a WebFetch rule must be WebFetch(domain:HOST)'],
  [/^WebSearch$/, /[*?]/, 'a WebSearch rule takes no wildcards'],
];

export function addPermissionRule(file: Found, list: PermissionRule['list'], value: Json, line?: number): void {
  const rule = typeof value === 'string' ? value : JSON.stringify(value);
  const subject = { kind: 'permission' as const, slug: `${list}/${ruleSlug(rule)}`, label: rule, line };
  const fault = typeof value === 'string' ? faultOf(rule, list) : 'a rule must be text';
  if (fault) return unload(file, subject, note('source-invalid-entry', fault));
  const winners = file.origin.reading.winners[file.scope];
  if (winners.has(`${list}\0${rule}`)) return unload(file, subject, note('source-repeated'));
  winners.set(`${list}\0${rule}`, shown(file));
  setupOf(file).permissions.push(entryOf(file, subject, { list, rule }));
}

/** The rule itself where it is short, because rules often differ only in their punctuation. */
function ruleSlug(rule: string): string {
  const masked = maskTokens(rule);
  if (masked.length <= MAX_SLUG_LENGTH && !masked.includes('\n')) return masked;
  const start = /^[\w-]*(?:\([\w./-]{0,30})?/.exec(masked.slice(0, MAX_SLUG_LENGTH))?.[0] ?? '';
  return `${start.replace('(', '-')}-${hashSuffix(masked)}`;
}

function faultOf(rule: string, list: PermissionRule['list']): string | undefined {
  const [, tool, specifier] = /^([^\s()][^()]*)(?:\((.*)\))?$/s.exec(rule) ?? [];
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
