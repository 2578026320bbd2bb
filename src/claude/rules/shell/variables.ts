// How the commands of a script change the variables that later commands use.
import type { Assignment, Command, SyntaxNode } from 'unbash';
import { hasOption, programOf, splitArguments } from './options.ts';
import type { ShellCommand, ShellWord } from './script.ts';
import { fieldsOf, wordOf, type Variables } from './words.ts';

/** A script can double a variable with every line. */
const MAX_VALUE_LENGTH = 100_000;
const LOCAL_DECLARATIONS = ['declare', 'local', 'typeset'];
const DECLARATIONS = new Set([...LOCAL_DECLARATIONS, 'export', 'readonly']);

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
  const given = isArray ? value.elements.flatMap((item) => fieldsOf(item, variables)) : [wordOf(value, variables)];
  const earlier = append ? variables.get(name) : [];
  if (index || !earlier || (append && !isArray)) variables.delete(name);
  else setVariable(variables, name, [...earlier, ...given]);
}

export function setVariable(
  variables: Variables,
  name: string,
  items: (Pick<ShellWord, 'value' | 'isPattern'> & { isDynamic?: boolean })[],
): void {
  const length = items.reduce((sum, { value }) => sum + value.length + 1, 0);
  if (length > MAX_VALUE_LENGTH || items.some(({ isDynamic }) => isDynamic)) variables.delete(name);
  else variables.set(name, items);
}

export function isArgument(name: string): boolean {
  return /^(\d+|@)$/.test(name);
}

/** Sets `$1`, `$2`… and `$@`. Without words they become unknown. */
export function setArguments(variables: Variables, words: ShellWord[]): void {
  for (const name of variables.keys()) if (isArgument(name)) variables.delete(name);
  if (words.length > 0) setVariable(variables, '@', words);
  for (const [index, word] of words.entries()) setVariable(variables, String(index + 1), [word]);
}
