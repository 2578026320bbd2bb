// What Claude Code replaces in the text of a command or skill. Its inline shell gets what a person typed as
// parameters, so that no typed text can run.
import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { unique, uniqueBy } from '../../base/collections.ts';
import { quoteForShell } from './shell/words.ts';
import type { Span } from './spans.ts';

type Edit = Span & { text: string };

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
interface FilledSlot extends Edit {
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

/** One inline shell command, ready to run as `bash -c script bash ...parameters`. */
export interface BoundCommand {
  /** It holds no typed text. */
  script: string;
  parameters: string[];
  /** The same command with the values quoted in place, for hooks and messages. Never run. */
  shown: string;
  /** For the permission check: the same with plain spaces in the values, which as parameters can hide nothing. */
  checked: string;
  /** The command may read its arguments as code, and they hold characters that would then act. */
  wouldEvaluateArguments: boolean;
}

/** How bash reads the text at one place. `default` is as in `"${name:-default}"`. */
type Quoting = 'bare' | 'double' | 'single' | 'ansi' | 'heredoc' | 'default';

/** The nodes of the parser's tree that start a quoting. */
const QUOTING_IN: Partial<Record<SyntaxNode['type'], Quoting>> = {
  Script: 'bare',
  DoubleQuoted: 'double',
  LocaleString: 'double',
  SingleQuoted: 'single',
  AnsiCQuoted: 'ansi',
  HereDocBody: 'heredoc',
};

/** A slot's index, while the command is parsed. Unicode keeps the character around it free for such a use. */
const SLOT_MARK = /\ufdd0(\d+)\ufdd0/g;

const PARAMETER = 'cc2codex_';
const HEREDOC_SPECIAL = /[\\$`]/g;

/** Constructs that parse a value a second time, where being a parameter protects nothing. */
const EVALUATORS = [
  /\(\(|\$\[|\$\{[^}]*(?:\[|:[^-=+?])|\w\[[^\]]*\]\+?=/,
  /\[\[[^]*\s-(?:eq|ne|lt|le|gt|ge|v)\s/,
  /(?:^|[\s;&|(`/])(?:eval|let|declare|typeset|local|trap|ssh|watch|su|(?:printf|test|\[) +-v)\s/,
  /(?:^|[\s;&|(`/])(?:ba|z|da|k)?sh(?: +-\S+)*(?: +-\w*c\b| *(?:$|[\n<;&|)]))/,
  /(?:^|[\s;&|(`/])(?:node|python[\d.]*|perl|ruby|php)(?: +-\S+)* +(?:-[cepr]\b|--eval|-? *<<)/,
];
const PLAIN_TEXT = /^[\w\xc0-\uffff .,:/=+@%-]*$/;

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
function slotsIn(template: string, { typed, argumentNames, variables }: Bindings): FilledSlot[] {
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

function withReplacements(text: string, edits: Edit[]): string {
  let edited = '';
  let from = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    edited += text.slice(from, edit.start) + edit.text;
    from = edit.end;
  }
  return edited + text.slice(from);
}

export function bindCommand(command: string, bindings: Bindings): BoundCommand {
  const slots = slotsIn(command, bindings);
  const marks = slots.map((slot, index) => ({ ...slot, text: `\ufdd0${index}\ufdd0` }));
  const unescapes = argumentPlaceholders(command, bindings.argumentNames)
    .filter(({ isEscaped }) => isEscaped)
    .map(({ start }) => ({ start, end: start + 1, text: '' }));
  const quotings: Quoting[] = [];
  const marked = placeMarks(withReplacements(command, [...marks, ...unescapes]), quotings);

  // A slot with no quoting lies in a comment, and stays as written.
  const render = (textOf: (slot: FilledSlot, quoting: Quoting, index: number) => string): string =>
    marked.replace(SLOT_MARK, (mark, index: number) => {
      const [slot, quoting] = [slots[index], quotings[index]];
      if (!slot) return mark;
      return quoting ? textOf(slot, quoting, index) : command.slice(slot.start, slot.end);
    });
  const values = slots.map(({ words, text }, index) => (quotings[index] === 'bare' ? words : [text]));
  // Shifting leaves no parameter behind: in Claude, `${1}` and `$@` are empty.
  const preamble = values.map(({ length }, index) => `${PARAMETER}${index}=("\${@:1:${length}}"); shift ${length}; `);
  return {
    script: preamble.join('') + render((_, quoting, index) => parameterReference(PARAMETER + index, quoting)),
    parameters: values.flat(),
    shown: render(quotedValue),
    checked: render((slot, quoting) => quotedValue(slot, quoting).replace(/\s/g, ' ')),
    wouldEvaluateArguments:
      slots.some(({ isTyped, words }, index) => isTyped && quotings[index] && !PLAIN_TEXT.test(words.join(' '))) &&
      EVALUATORS.some((evaluator) => evaluator.test(command)),
  };
}

function parameterReference(name: string, quoting: Quoting): string {
  if (quoting === 'bare') return `"\${${name}[@]}"`;
  if (quoting === 'single') return `'"\${${name}}"'`;
  if (quoting === 'ansi') return `'"\${${name}}"$'`;
  return `\${${name}}`;
}

function quotedValue(slot: FilledSlot, quoting: Quoting): string {
  if (quoting === 'bare') return slot.words.map(quoteForShell).join(' ');
  if (quoting === 'single') return slot.text.replaceAll("'", "'\\''");
  if (quoting === 'default') return `"${quotedValue(slot, 'double')}"`;
  return slot.text.replace({ ansi: /[\\']/g, double: /[\\$`"]/g, heredoc: HEREDOC_SPECIAL }[quoting], '\\$&');
}

/**
 * Notes the quoting around each mark, and returns the script in a form that takes a parameter at each. A wrong answer
 * can garble an argument but cannot run it, since arguments never enter the script's text.
 */
function placeMarks(source: string, quotings: Quoting[]): string {
  const edits: Edit[] = [];
  const replace = ({ pos, end }: SyntaxNode, text: string): void => void edits.push({ start: pos, end, text });
  const visit = (node: SyntaxNode, outer: Quoting): void => {
    // Backticks would undo the escapes that a here-document gets below.
    if (node.type === 'CommandExpansion' && /^`[^]*<<[^]*\ufdd0/.test(node.text))
      return replace(node, `$( ${placeMarks(node.script?.source ?? node.text.slice(1, -1), quotings)}\n)`);
    // A quoted here-document expands nothing, so it becomes an unquoted one whose own text is escaped.
    if (node.type === 'HereDoc' && node.delimiter?.quoted && node.body.text.match(SLOT_MARK)) {
      replace(node.delimiter, node.delimiter.value);
      replace(node.body, node.body.text.replace(HEREDOC_SPECIAL, '\\$&'));
    }
    const quoting = node.type === 'Default' && outer !== 'bare' ? 'default' : (QUOTING_IN[node.type] ?? outer);
    const children: SyntaxNode[] = [];
    forEachChild(node, (child) => children.push(child));
    for (const child of children) visit(child, quoting);
    if (children.length > 0 || !('text' in node || node.type === 'ArithmeticWord')) return;
    for (const [, index] of ('text' in node ? node.text : node.value).matchAll(SLOT_MARK))
      quotings[Number(index)] = quoting;
  };
  visit(parse(source), 'bare');
  return withReplacements(source, edits);
}
