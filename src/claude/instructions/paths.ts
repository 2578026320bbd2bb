import { unique } from '../../model/collections.ts';
import type { Json } from '../../model/json.ts';
import { LIMITS, type Problem } from '../source/limits.ts';
import { textsOf } from '../source/shapes.ts';

/** A rule's `paths` as plain patterns. Undefined when the rule applies everywhere. */
export function rulePaths(value: Json | undefined): string[] | Problem | undefined {
  const pending = textsOf(value).flatMap(splitOnCommas).reverse();
  const patterns: string[] = [];
  for (let pattern = pending.pop(), steps = 0; pattern !== undefined; pattern = pending.pop()) {
    if (++steps > 2 * LIMITS.pathPatterns || patterns.length >= LIMITS.pathPatterns) {
      return { cause: `its paths make more than ${LIMITS.pathPatterns} patterns`, isOverLimit: true };
    }
    const braces = /\{([^{}]+)\}/.exec(pattern);
    if (!braces) {
      patterns.push(pattern);
      continue;
    }
    const [before, after] = [pattern.slice(0, braces.index), pattern.slice(braces.index + braces[0].length)];
    for (const choice of (braces[1] ?? '').split(',').reverse()) pending.push(before + choice.trim() + after);
  }
  const named = unique(patterns).filter((pattern) => pattern !== '');
  return named.every((pattern) => pattern === '**' || pattern === '**/**') ? undefined : named;
}

function splitOnCommas(text: string): string[] {
  return (text.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []).map((part) => part.trim());
}
