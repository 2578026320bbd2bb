// How an item's id is spelled.
import { hashSuffix } from '../base/hash.ts';
import type { Kind } from './item.ts';
import { maskTokens } from './tokens.ts';

const MAX_LABEL_LENGTH = 400;
const MAX_SLUG_LENGTH = 60;

export function itemId(kind: Kind, slug: string): string {
  return `${kind}/${oneLine(slug)}`;
}

export function ruleId(list: string, rule: string): string {
  return itemId('permission', ruleSlug(list, rule));
}

/** The rule itself where it is short, because rules often differ only in their punctuation. */
export function ruleSlug(list: string, rule: string): string {
  const masked = maskTokens(rule);
  if (masked.length <= MAX_SLUG_LENGTH && !masked.includes('\n')) return `${list}/${masked}`;
  const start = /^[\w-]*(?:\([\w./-]{0,30})?/.exec(masked.slice(0, MAX_SLUG_LENGTH))?.[0] ?? '';
  return `${list}/${start.replace('(', '-')}-${hashSuffix(masked)}`;
}

export function oneLine(text: string): string {
  const line = text.replace(/[\s\0-\x1f\x7f-\x9f]{2,}|[\0-\x1f\x7f-\x9f\u2028\u2029]/g, ' ').trim();
  if (line.length <= MAX_LABEL_LENGTH) return line;
  // Cut between words: half a token would no longer be recognised and masked.
  return `${line.slice(0, Math.max(line.lastIndexOf(' ', MAX_LABEL_LENGTH), 0))} …`.trim();
}
