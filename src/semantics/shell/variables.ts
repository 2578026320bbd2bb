// How the commands of a script change the variables that later commands use.
import type { Assignment, Command } from 'unbash';
import { programOf } from './options.ts';
import type { ShellCommand, ShellWord } from './script.ts';
import { fieldsOf, wordOf, type Variables } from './words.ts';

/** A script can double a variable with every line. */
const MAX_VALUE_LENGTH = 100_000;
const DECLARATIONS = new Set(['export', 'declare', 'local', 'readonly', 'typeset']);

export function followVariables(node: Command, { words }: ShellCommand, variables: Variables): void {
  const program = programOf(words);
  if (program === 'read' || program === 'unset') for (const { value } of words) variables.delete(value);
  if (program === 'shift') setArguments(variables, []);
  if (program === 'set' && words[1]?.value === '--') setArguments(variables, words.slice(2));
  const declared = DECLARATIONS.has(program) ? node.args : [];
  for (const part of words.length === 0 ? node.prefix : declared) {
    if (part.type === 'Assignment') assign(part, variables);
  }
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

/** Sets `$1`, `$2`… and `$@`. Without words they become unknown. */
export function setArguments(variables: Variables, words: ShellWord[]): void {
  for (const name of variables.keys()) if (/^(\d+|@)$/.test(name)) variables.delete(name);
  if (words.length > 0) setVariable(variables, '@', words);
  for (const [index, word] of words.entries()) setVariable(variables, String(index + 1), [word]);
}
