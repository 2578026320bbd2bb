// JSON as text: edits that leave every other byte alone, and one canonical form to compare and hash.
import { isDeepStrictEqual } from 'node:util';
import { type JSONPath, type Node, parseTree } from 'jsonc-parser';
import { type Json, isJsonObject } from '../base/json.ts';
import { lineEndOf, type Splice, spliced } from './text.ts';

/**
 * Replaces the value at `path`, or adds it at the end of its parent, in the layout of its neighbours.
 * Like `removeJson`, it changes no other byte, and throws unless the result reads as intended.
 */
export function setJson(text: string, path: JSONPath, value: Json): string {
  const { parent, index } = locateNode(text, path);
  const child = parent.children?.[index];
  const splice = child ? replacement(text, valueOf(child), value) : addition(text, parent, path.at(-1), value);
  return verified(text, splice, path, value);
}

/** Removing what `setJson` added gives the original back. */
export function removeJson(text: string, path: JSONPath): string {
  const { parent, index } = locateNode(text, path);
  const [previous, child, next] = [index - 1, index, index + 1].map((at) => parent.children?.[at]);
  if (!child) return text;
  let [start, end] = [parent.offset + 1, endOf(child)];
  if (previous) start = endOf(previous);
  else if (next) [start, end] = [child.offset, next.offset];
  else if (text.startsWith(closingGap(text, parent), end)) end += closingGap(text, parent).length;
  return verified(text, { start, end, text: '' }, path, undefined);
}

function locateNode(text: string, path: JSONPath): { parent: Node; index: number } {
  let parent = parseTree(text);
  for (const step of path.slice(0, -1)) {
    const child = parent?.children?.[indexOf(parent, step)];
    parent = child && valueOf(child);
  }
  if (!parent?.children) throw new Error(`nothing holds ${path.join('.')}`);
  return { parent, index: indexOf(parent, path.at(-1)) };
}

/** Of two equal keys, the last one counts. */
function indexOf({ children = [] }: Node, step: string | number | undefined): number {
  return typeof step === 'number' ? step : children.findLastIndex((child) => child.children?.[0]?.value === step);
}

function valueOf(child: Node): Node {
  return (child.type === 'property' && child.children?.[1]) || child;
}

function replacement(text: string, node: Node, value: Json): Splice {
  const isFolded = text.slice(node.offset, endOf(node)).includes('\n');
  const written = isFolded ? foldedJson(text, value, indentAt(text, node.offset)) : JSON.stringify(value);
  return { start: node.offset, end: endOf(node), text: written };
}

function addition(text: string, parent: Node, name: string | number | undefined, value: Json): Splice {
  const label = parent.type === 'object' ? `${JSON.stringify(name)}: ` : '';
  const last = parent.children?.at(-1);
  const at = last ? endOf(last) : parent.offset + 1;
  const insert = (added: string): Splice => ({ start: at, end: at, text: added });
  if (last && !text.slice(parent.offset, last.offset).includes('\n'))
    return insert(`, ${label}${JSON.stringify(value)}`);
  const indent = last ? indentAt(text, last.offset) : indentAt(text, parent.offset) + indentUnit(text);
  const lines = lineEndOf(text) + indent + label + foldedJson(text, value, indent);
  return insert(last ? `,${lines}` : lines + closingGap(text, parent));
}

function closingGap(text: string, parent: Node): string {
  return lineEndOf(text) + indentAt(text, parent.offset);
}

function foldedJson(text: string, value: Json, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll('\n', lineEndOf(text) + indent);
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function verified(text: string, splice: Splice, path: JSONPath, value: Json | undefined): string {
  const result = spliced(text, [splice]);
  if (!isDeepStrictEqual(JSON.parse(result), changed(JSON.parse(text), path, value))) {
    throw new Error('an edit would alter other values');
  }
  return result;
}

function changed(root: unknown, [step, ...rest]: JSONPath, value: Json | undefined): unknown {
  if (step === undefined) return value;
  const child = changed((root as Record<string, unknown>)[step], rest, value);
  if (Array.isArray(root)) return root.toSpliced(Number(step), 1, ...(child === undefined ? [] : [child]));
  const entries = Object.entries({ ...(root as object), [step]: child });
  return Object.fromEntries(entries.filter(([, kept]) => kept !== undefined));
}

/** Compact JSON with sorted keys: equal values give equal text. */
export function canonicalJson(value: Json): string {
  if (Array.isArray(value)) return `[${value.map((one) => canonicalJson(one ?? null)).join(',')}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const names = Object.keys(value).filter((name) => value[name] !== undefined);
  const members = names.sort().map((name) => `${JSON.stringify(name)}:${canonicalJson(value[name] ?? null)}`);
  return `{${members.join(',')}}`;
}
