import { unique } from '../../base/collections.ts';
import { textsOf, type Json } from '../../base/json.ts';
import { expandBraces } from '../rules/wildcards.ts';
import { LIMITS, type ReadProblem } from '../source/limits.ts';

/** A rule's `paths` as plain patterns. Undefined when the rule applies everywhere. */
export function rulePaths(value: Json | undefined): string[] | ReadProblem | undefined {
  const patterns = expandBraces(textsOf(value).flatMap(splitOnCommas), LIMITS.pathPatterns);
  if (!patterns) return { cause: `its paths make more than ${LIMITS.pathPatterns} patterns`, isOverLimit: true };
  const named = unique(patterns).filter((pattern) => pattern !== '');
  return named.every((pattern) => pattern === '**' || pattern === '**/**') ? undefined : named;
}

function splitOnCommas(text: string): string[] {
  return (text.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []).map((part) => part.trim());
}
