// What Claude Code replaces in the text of a command or skill.
import { unique, uniqueBy } from '../../base/collections.ts';

interface Span {
  start: number;
  end: number;
}

export type Edit = Span & { text: string };

interface ArgumentPlaceholder extends Span {
  /** As written: `$ARGUMENTS`, `$0`, `$ARGUMENTS[1]`, `$issue`. */
  token: string;
  /** The word that it picks, from zero. Absent when it stands for all that was typed. */
  index?: number;
  /** A name from `arguments`. With too few words it is empty, where a number stays as written. */
  isNamed: boolean;
  /** After one backslash, which the span includes: it stands for the token itself. */
  isEscaped: boolean;
}

export type Spelling = Pick<ArgumentPlaceholder, 'token' | 'index' | 'isNamed'>;

/** What one typed command puts into its template. */
export interface Bindings {
  /** All that follows the name. */
  typed: string;
  argumentNames: string[];
  variables: Map<string, string>;
}

/** A placeholder with its value. */
export interface FilledSlot extends Edit {
  /** The same value where a shell would split it. */
  words: string[];
  /** It comes from the prompt, not from the setup. */
  isTyped: boolean;
}

const ARGUMENT = /\$(?:ARGUMENTS(?:\[(\d+)\])?|(0|[1-9]\d*)(?!\w|\.\d|,\d{3})|([A-Za-z_]\w*)(?![\w[]))/g;
/** The one form of awk program whose fields Claude leaves alone. */
const AWK_PRINT = /awk(?: +-F *(?:'[^'\n]*'|"[^"\n]*"|[^\s'"]+))? +'\{ *print +\$\d+(?:[ ,]+\$\d+)* *\}'/g;
const TEMPLATE_VARIABLE =
  /\$\{(CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|SKILL_DIR|PROJECT_DIR|SESSION_ID|EFFORT)|user_config\.[\w.-]+)\}/g;
const FENCED_SHELL = /```!([^]*?)```/g;
const INLINE_SHELL = /(?<=^|\s)!`([^`]+)`/g;
const CODE_SPAN = /`[^`\n]+`/g;
/** The punctuation after a path is no part of it. */
const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|(\S*[^\s.,;:!?)*'"`]))/g;

const PIECE = /\\([^])|"((?:[^"\\]|\\[^])*)"|(?<![\w\xc0-\uffff])'([^']*)'(?![\w\xc0-\uffff])|\S/g;
const WORD = new RegExp(`(?:${PIECE.source})+`, 'g');

export function argumentPlaceholders(text: string, names: string[]): ArgumentPlaceholder[] {
  const found: ArgumentPlaceholder[] = [];
  if (!text.includes('$')) return found;
  const searched = text.replace(AWK_PRINT, blank);
  for (const { 0: token, 1: subscript, 2: digits, 3: name, index: at } of searched.matchAll(ARGUMENT)) {
    if (name !== undefined && !names.includes(name)) continue;
    let backslashes = 0;
    while (text[at - backslashes - 1] === '\\') backslashes++;
    if (backslashes > 1 && backslashes % 2 === 1) continue;
    const isEscaped = backslashes === 1;
    const number = subscript ?? digits;
    const index = name === undefined ? (number === undefined ? undefined : Number(number)) : names.indexOf(name);
    const start = isEscaped ? at - 1 : at;
    found.push({ start, end: at + token.length, token, index, isNamed: name !== undefined, isEscaped });
  }
  return found;
}

/** The placeholders that are filled, one for each spelling. */
export function placeholderSpellings(text: string, names: string[]): Spelling[] {
  if (!text.includes('$')) return [];
  // Without an escape, a token means the same wherever it stands, and most texts repeat a few.
  const searched = text.includes('\\$') ? text : unique(text.replace(AWK_PRINT, blank).match(ARGUMENT) ?? []).join(' ');
  const filled = argumentPlaceholders(searched, names).filter(({ isEscaped }) => !isEscaped);
  return uniqueBy(filled, ({ token }) => token);
}

/** `name` is such as `CLAUDE_PLUGIN_ROOT` or `user_config.token`. */
export function variablePlaceholders(text: string): (Span & { name: string })[] {
  const found = [...text.matchAll(TEMPLATE_VARIABLE)];
  return found.map(({ 0: token, 1: name = '', index }) => ({ start: index, end: index + token.length, name }));
}

/** A variable for which `valueOf` has no value stays as written. */
export function fillVariables(text: string, valueOf: (name: string) => string | undefined): string {
  return text.replace(TEMPLATE_VARIABLE, (token, name: string) => valueOf(name) ?? token);
}

/** The commands whose output replaces them, in the order of the text. */
export function inlineShellCommands(body: string): string[] {
  if (!body.includes('!`') && !body.includes('```!')) return [];
  const outsideSpans = body
    .replace(FENCED_SHELL, blank)
    .replace(CODE_SPAN, (span, at: number) => (/[!`]/.test(body[at - 1] ?? '') ? span : `\`${blank(span).slice(2)}\``));
  return [...body.matchAll(FENCED_SHELL), ...outsideSpans.matchAll(INLINE_SHELL)]
    .sort((a, b) => a.index - b.index)
    .map((match) => match[1]?.trim() ?? '')
    .filter(Boolean);
}

/** What follows each `@` that starts a word. Claude attaches those that name a file or folder. */
export function fileMentionsIn(text: string): string[] {
  if (!text.includes('@')) return [];
  const found = [...text.matchAll(MENTION)].map(({ 1: quoted, 2: word }) => quoted ?? word);
  return unique(found.filter((path) => path !== undefined));
}

function blank(text: string): string {
  return ' '.repeat(text.length);
}

/** Splits as a shell would, expanding nothing. An apostrophe in a word and a quote with no partner are text. */
export function splitWords(typed: string): string[] {
  const unquoted = (piece: string, escaped?: string, double?: string, single?: string): string =>
    escaped ?? double?.replace(/\\(["\\$`])/g, '$1') ?? single ?? piece;
  return (typed.match(WORD) ?? []).map((word) => word.replace(PIECE, unquoted));
}

/** The placeholders of `template` that have a value, in order. An escaped one has none and is left to the shell. */
export function slotsIn(template: string, { typed, argumentNames, variables }: Bindings): FilledSlot[] {
  const words = splitWords(typed);
  const slotOf = ({ start, end, index, isNamed, isEscaped }: ArgumentPlaceholder): FilledSlot[] => {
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
  return withReplacements(template, slotsIn(template, bindings));
}

export function withReplacements(text: string, edits: Edit[]): string {
  let edited = '';
  let from = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    edited += text.slice(from, edit.start) + edit.text;
    from = edit.end;
  }
  return edited + text.slice(from);
}
