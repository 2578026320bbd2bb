import { argumentPlaceholders, variablePlaceholders, type ArgumentPlaceholder, type Span } from './template.ts';

/** What one typed command puts into its template. */
export interface Bindings {
  /** All that follows the name. */
  typed: string;
  argumentNames: string[];
  variables: Map<string, string>;
}

/** A placeholder with its value. */
export interface Slot extends Span {
  text: string;
  /** The same value where a shell would split it. */
  words: string[];
  /** It comes from the prompt, not from the setup. */
  isTyped: boolean;
}

const PIECE = /\\([^])|"((?:[^"\\]|\\[^])*)"|(?<![\w\xc0-\uffff])'([^']*)'(?![\w\xc0-\uffff])|(\s+)|[^]/g;

/** Splits as a shell would, expanding nothing. An apostrophe in a word and a quote with no partner are text. */
export function splitWords(typed: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (const { 0: piece, 1: escaped, 2: double, 3: single, 4: space } of typed.matchAll(PIECE)) {
    if (space === undefined) {
      word = (word ?? '') + (escaped ?? double?.replace(/\\(["\\$`])/g, '$1') ?? single ?? piece);
    } else if (word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  return word === undefined ? words : [...words, word];
}

/** The placeholders of `template` that have a value, in order. An escaped one has none and is left to the shell. */
export function slotsIn(template: string, { typed, argumentNames, variables }: Bindings): Slot[] {
  const words = splitWords(typed);
  const slotOf = ({ start, end, index, isNamed, isEscaped }: ArgumentPlaceholder): Slot[] => {
    if (isEscaped) return [];
    if (index === undefined) return [{ start, end, text: typed, words, isTyped: true }];
    const text = words[index] ?? (isNamed ? '' : undefined);
    // Claude pastes a word without its quotes, so it splits again.
    return text === undefined ? [] : [{ start, end, text, words: text.split(/\s+/).filter(Boolean), isTyped: true }];
  };
  const fixed = variablePlaceholders(template).flatMap(({ start, end, name }) => {
    const text = variables.get(name);
    if (text === undefined) return [];
    return { start, end, text, words: name.startsWith('CLAUDE_') ? [text] : splitWords(text), isTyped: false };
  });
  const placeholders = argumentPlaceholders(template, argumentNames);
  return [...placeholders.flatMap(slotOf), ...fixed].sort((a, b) => a.start - b.start);
}

/** For text that no shell reads. Inserted values are not searched again. */
export function fillTemplate(template: string, bindings: Bindings): string {
  let filled = '';
  let from = 0;
  for (const { start, end, text } of slotsIn(template, bindings)) {
    filled += template.slice(from, start) + text;
    from = end;
  }
  return filled + template.slice(from);
}
