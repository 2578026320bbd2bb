// Puts a known value in place of a command substitution.
import { forEachChild, parse } from 'unbash';
import type { SyntaxNode } from 'unbash';
import { quoteForShell } from './words.ts';

/** Only where the shell would run `substitution`. In single quotes or a quoted here-document it is text, and stays. */
export function withSubstitutionFilled(source: string, substitution: string, value: string): string {
  if (!source.includes(substitution)) return source;
  const quoted = quoteForShell(value);
  const spellingIn: Partial<Record<SyntaxNode['type'], string>> = {
    CommandExpansion: quoted,
    DoubleQuoted: value.replace(/["$`\\]/g, '\\$&'),
    HereDocBody: value.replace(/[$`\\]/g, '\\$&'),
    // Shells differ in how they read quotes there.
    ParameterExpansion: quoted === value ? value : `$(printf %s ${quoted})`,
  };
  const fills = new Map<number, string>();
  const visit = (node: SyntaxNode, spelt: string): void => {
    if (node.type === 'CommandExpansion' && source.startsWith(substitution, node.pos)) fills.set(node.pos, spelt);
    else forEachChild(node, (child) => visit(child, spellingIn[node.type] ?? spelt));
  };
  visit(parse(source), quoted);
  return [...fills]
    .sort(([a], [b]) => b - a)
    .reduce((text, [at, spelt]) => text.slice(0, at) + spelt + text.slice(at + substitution.length), source);
}
