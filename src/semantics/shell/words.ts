import type { Assignment, HereDoc, Word, WordPart } from 'unbash';
import type { ShellWord } from './script.ts';

export type Variables = Map<string, string>;

export function wordOf(word: Word | Assignment, variables: Variables): ShellWord {
  if (word.type === 'Assignment') {
    if (word.value.type !== 'Word') return { text: word.text, value: word.text, isDynamic: true, isPattern: false };
    const assigned = wordOf(word.value, variables);
    return { ...assigned, text: word.text, value: `${word.name}=${assigned.value}` };
  }
  const result = { text: word.text, value: word.parts ? '' : word.value, isDynamic: false, isPattern: false };
  for (const part of word.parts ?? []) append(result, part, variables);
  const home = variables.get('HOME');
  if (home !== undefined && /^~(\/|$)/.test(word.text)) result.value = home + result.value.slice(1);
  return result;
}

export function hereText({ body, operator }: HereDoc, variables: Variables): string {
  const word = { text: body.text, value: body.parts ? '' : body.text, isDynamic: false, isPattern: false };
  for (const part of body.parts ?? []) append(word, part, variables);
  return operator === '<<-' ? word.value.replace(/^\t+/gm, '') : word.value;
}

function append(word: ShellWord, part: WordPart, variables: Variables): void {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      word.value += part.value;
      return;
    case 'DoubleQuoted':
    case 'LocaleString':
      for (const child of part.parts) append(word, child, variables);
      return;
    case 'Glob':
    case 'ExtendedGlob':
    case 'BraceExpansion':
      word.value += part.text;
      word.isPattern = true;
      word.isDynamic ||= /[$`]/.test(part.text);
      return;
    default: {
      const known = variables.get(/^\$\{?(\w+)\}?$/.exec(part.text)?.[1] ?? '');
      word.value += known ?? part.text;
      word.isDynamic ||= known === undefined;
    }
  }
}

/** The words that one word becomes: an unquoted variable with a known value is split at its spaces. */
export function fieldsOf(word: Word | Assignment, variables: Variables): ShellWord[] {
  const whole = wordOf(word, variables);
  if (whole.isDynamic || !/^\$\{?\w+\}?$/.test(whole.text)) return [whole];
  return (whole.value.match(/\S+/g) ?? []).map((value) => ({ ...whole, value, isPattern: /[*?[]/.test(value) }));
}
