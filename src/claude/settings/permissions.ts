import type { Json } from '../../model/json.ts';
import { note } from '../../model/notes/index.ts';
import type { PermissionRule } from '../../model/setup.ts';
import { maskTokens } from '../../model/tokens.ts';
import { entryOf, hashSuffix, setupOf, unload } from '../source/entries.ts';
import { shown, type Found } from '../source/origin.ts';

const MAX_SLUG_LENGTH = 60;

export function addPermissionRule(file: Found, list: PermissionRule['list'], value: Json, line?: number): void {
  const rule = typeof value === 'string' ? value : JSON.stringify(value);
  const subject = { kind: 'permission' as const, slug: `${list}/${ruleSlug(rule)}`, label: rule, line };
  const fault = typeof value === 'string' ? faultOf(rule) : 'a rule must be text';
  if (fault) return unload(file, subject, note('source-invalid-entry', fault));
  const winners = file.origin.reading.winners[file.scope];
  if (winners.has(`${list}\0${rule}`)) return unload(file, subject, note('source-repeated'));
  winners.set(`${list}\0${rule}`, shown(file));
  setupOf(file).permissions.push({ ...entryOf(file, subject), list, rule });
}

/** The rule itself where it is short, because rules often differ only in their punctuation. */
function ruleSlug(rule: string): string {
  const masked = maskTokens(rule);
  if (masked.length <= MAX_SLUG_LENGTH && !masked.includes('\n')) return masked;
  const start = /^[\w-]*(?:\([\w./-]{0,30})?/.exec(masked.slice(0, MAX_SLUG_LENGTH))?.[0] ?? '';
  return `${start.replace('(', '-')}-${hashSuffix(masked)}`;
}

function faultOf(rule: string): string | undefined {
  const [, tool, specifier] = /^([^()]+)(?:\((.*)\))?$/s.exec(rule.trim()) ?? [];
  if (tool === undefined) return 'a rule must be Tool or Tool(specifier)';
  if (specifier === '') return 'its brackets are empty';
  if (tool.startsWith('mcp__')) return specifier === undefined ? undefined : 'an MCP rule takes no brackets';
  if (/^[a-z]/.test(tool)) return 'the name of a tool starts with a capital';
  return undefined;
}
