// What the words of a bash script stand for, and how its commands change the variables in them.
import type { Assignment, HereDoc, ParameterExpansionPart, Word, WordPart, Command, SyntaxNode } from 'unbash';
import type { ShellCommand } from './script.ts';
import { setVariable, type Variables } from './state.ts';
import { unknownWord, hasOption, programOf, splitArguments, literalWord, type ShellWord } from './words.ts';

const LOCAL_DECLARATIONS = ['declare', 'local', 'typeset'];
const DECLARATIONS = new Set([...LOCAL_DECLARATIONS, 'export', 'readonly']);

export function wordOf(word: Word | Assignment, variables: Variables): ShellWord {
  if (word.type === 'Assignment') {
    if (word.value.type !== 'Word') return unknownWord(word.text);
    const assigned = wordOf(word.value, variables);
    return { ...assigned, text: word.text, value: `${word.name}=${assigned.value}`, start: word.pos };
  }
  const result = { ...literalWord(word.text), value: word.parts ? '' : word.value, start: word.pos };
  for (const part of word.parts ?? []) appendPart(result, part, variables);
  const home = variables.get('HOME')?.[0];
  if (home && /^~(\/|$)/.test(word.text)) result.value = home.value + result.value.slice(1);
  return result;
}

export function hereText({ body, operator }: HereDoc, variables: Variables): string {
  const word = literalWord(body.parts ? '' : body.text);
  for (const part of body.parts ?? []) appendPart(word, part, variables);
  return operator === '<<-' ? word.value.replace(/^\t+/gm, '') : word.value;
}

function appendPart(word: ShellWord, part: WordPart, variables: Variables): void {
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
  { parameter, operation, prefix, index }: ParameterExpansionPart,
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

/** The words that one word becomes: a known array gives its items, and an unquoted variable is split at its spaces. */
export function expandWord(word: Word | Assignment, variables: Variables): ShellWord[] {
  const [, array, all] = /^"?\$(?:\{(\w+)\[[@*]\]\}|(@))"?$/.exec(word.text) ?? [];
  const items = variables.get(array ?? all ?? '');
  if (items) return items.map((item) => ({ ...item, text: word.text, isDynamic: false }));
  const whole = wordOf(word, variables);
  if (whole.isDynamic || !/^\$\{?\w+\}?$/.test(whole.text)) return [whole];
  return (whole.value.match(/\S+/g) ?? []).map((value) => ({ ...whole, value, isPattern: /[*?[]/.test(value) }));
}

export function followVariables(node: Command, { words }: ShellCommand, variables: Variables): void {
  const program = programOf(words);
  if (program === 'read' || program === 'unset') for (const { value } of words) variables.delete(value);
  if (program === 'shift') setArguments(variables, []);
  if (program === 'set' && words[1]?.value === '--') setArguments(variables, words.slice(2));
  const declared = DECLARATIONS.has(program) ? node.args : [];
  assignAll(words.length === 0 ? node.prefix : declared, variables);
}

/** The variables that the command, inside a function, makes that function's own. */
export function localsDeclaredBy({ words }: ShellCommand): string[] {
  if (!LOCAL_DECLARATIONS.includes(programOf(words))) return [];
  const split = splitArguments(words.slice(1));
  return hasOption(split, '-g') ? [] : split.operands.map(({ value }) => value.replace(/\W.*/s, ''));
}

export function assignAll(parts: readonly SyntaxNode[], variables: Variables): void {
  for (const part of parts) if (part.type === 'Assignment') assign(part, variables);
}

function assign({ name, value, append, index }: Assignment, variables: Variables): void {
  const isArray = value.type === 'ArrayValue';
  const given = isArray ? value.elements.flatMap((item) => expandWord(item, variables)) : [wordOf(value, variables)];
  const earlier = append ? variables.get(name) : [];
  if (index || !earlier || (append && !isArray)) variables.delete(name);
  else setIfKnown(variables, name, [...earlier, ...given]);
}

/** A value of which a part is unknown is unknown. */
export function setIfKnown(variables: Variables, name: string, items: ShellWord[] | undefined): void {
  setVariable(variables, name, items?.some(({ isDynamic }) => isDynamic) ? undefined : items);
}

export function isArgument(name: string): boolean {
  return /^(\d+|@)$/.test(name);
}

/** Sets `$1`, `$2`… and `$@`. Without words they become unknown. */
export function setArguments(variables: Variables, words: ShellWord[]): void {
  for (const name of variables.keys()) if (isArgument(name)) variables.delete(name);
  if (words.length > 0) setIfKnown(variables, '@', words);
  for (const [index, word] of words.entries()) setIfKnown(variables, String(index + 1), [word]);
}
