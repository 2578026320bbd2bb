// What a word of a bash script stands for, as far as its variables are known.
import type * as Tree from 'unbash';
import type { Span } from '../spans.ts';
import type { Variables } from './script.ts';
import { literalWord, type ShellWord, unknownWord } from './words.ts';

/** The words that one word becomes: a known array gives its items, and an unquoted variable is split at its spaces. */
export function expandWord(word: Tree.Word | Tree.Assignment, variables: Variables): ShellWord[] {
  const [, array, all] = /^"?\$(?:\{(\w+)\[[@*]\]\}|(@))"?$/.exec(word.text) ?? [];
  const items = variables.get(array ?? all ?? '');
  if (items) return items.map((item) => ({ ...item, text: word.text, isDynamic: false, spans: [] }));
  const whole = wordOf(word, variables);
  if (whole.isDynamic || !/^\$\{?\w+\}?$/.test(whole.text)) return [whole];
  return (whole.value.match(/\S+/g) ?? []).map((value) => ({ ...whole, value, isPattern: /[*?[]/.test(value) }));
}

export function wordOf(word: Tree.Word | Tree.Assignment, variables: Variables): ShellWord {
  if (word.type === 'Assignment') {
    if (word.value.type !== 'Word') return unknownWord(word.text);
    const assigned = wordOf(word.value, variables);
    return { ...assigned, text: word.text, value: `${word.name}=${assigned.value}`, start: word.pos };
  }
  const result = {
    ...literalWord(word.text),
    value: word.parts ? '' : word.value,
    start: word.pos,
    spans: plainSpans(word),
  };
  for (const part of word.parts ?? []) appendPart(result, part, variables);
  const home = variables.get('HOME')?.[0];
  if (home && /^~(\/|$)/.test(word.text)) result.value = home.value + result.value.slice(1);
  return result;
}

export function plainSpans(node: Tree.Word | Tree.HereDocBody | Tree.WordPart): Span[] {
  const { pos: start, end } = node;
  switch (node.type) {
    case 'Word':
    case 'HereDocBody':
    case 'DoubleQuoted':
      return node.parts?.flatMap(plainSpans) ?? [{ start, end }];
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [{ start: start + node.text.indexOf("'") + 1, end: end - 1 }];
    case 'Glob':
    case 'BraceExpansion':
      return /[$`'"]/.test(node.text) ? [] : [{ start, end }];
    default:
      return node.type === 'Literal' ? [{ start, end }] : [];
  }
}

export function hereText({ body, operator }: Tree.HereDoc, variables: Variables): string {
  const word = literalWord(body.parts ? '' : body.text);
  for (const part of body.parts ?? []) appendPart(word, part, variables);
  return operator === '<<-' ? word.value.replace(/^\t+/gm, '') : word.value;
}

function appendPart(word: ShellWord, part: Tree.WordPart, variables: Variables): void {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      word.value += part.value;
      return;
    case 'DoubleQuoted':
    case 'LocaleString':
      for (const child of part.parts) appendPart(word, child, variables);
      return;
    case 'Glob':
    case 'ExtendedGlob':
    case 'BraceExpansion':
      word.value += part.text;
      word.isPattern = true;
      word.isDynamic ||= /[$`]/.test(part.text);
      return;
    default: {
      const [, name = '', index = 0] = /^\$\{?(\w+)(?:\[(\d+)\])?\}?$/.exec(part.text) ?? [];
      const isOperation = part.type === 'ParameterExpansion' && part.operation !== undefined;
      const known = isOperation ? operated(part, variables) : variables.get(name)?.[Number(index)];
      word.value += known?.value ?? part.text;
      word.isPattern ||= known?.isPattern ?? false;
      word.isDynamic ||= known === undefined;
    }
  }
}

/** `${name:-fallback}`, `${name%suffix}` and `${name#prefix}`, where the variable is known and the operand is plain. */
function operated(
  { parameter, operation, prefix, index }: Tree.ParameterExpansionPart,
  variables: Variables,
): ShellWord | undefined {
  const known = prefix || index ? undefined : variables.get(parameter)?.[0];
  if (!known?.value) return undefined;
  if (operation?.type === 'Default') return operation.operator.endsWith('+') ? undefined : known;
  if (operation?.type !== 'Remove' || !/^[\w./-]+$/.test(operation.operand.text)) return undefined;
  const [{ value }, end] = [known, operation.operand.text];
  if (operation.operator.startsWith('#'))
    return value.startsWith(end) ? { ...known, value: value.slice(end.length) } : known;
  return value.endsWith(end) ? { ...known, value: value.slice(0, -end.length) } : known;
}
