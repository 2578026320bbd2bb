// Frontmatter values, in each spelling that Claude accepts.
import { scalarText, type Json } from '../base/json.ts';

export function flagOf(value: Json | undefined): boolean | undefined {
  if (value === undefined) return undefined;
  const word = scalarText(value)?.toLowerCase() ?? '';
  if (['true', 'yes', 'on', '1'].includes(word)) return true;
  return ['false', 'no', 'off', '0'].includes(word) ? false : undefined;
}

/** A list, or a string split at the commas and spaces outside brackets: `Bash(git add:*), Read`. */
export function listField(value: Json | undefined): string[] {
  if (value === undefined) return [];
  if (Array.isArray(value)) return value.flatMap(listField);
  const entries = [''];
  let depth = 0;
  for (const char of scalarText(value) ?? '') {
    if (char === '(' || char === '{') depth++;
    if (char === ')' || char === '}') depth = Math.max(0, depth - 1);
    if (depth === 0 && /[\s,]/.test(char)) entries.push('');
    else entries.push(entries.pop() + char);
  }
  return entries.filter(Boolean);
}
