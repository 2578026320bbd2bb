// A program's text as words, strings and nested groups. One scanner serves four languages, and rejects nothing.
import type { Span } from '../spans.ts';
export type Language = 'python' | 'javascript' | 'ruby' | 'perl';

export type ProgramToken =
  /** Each statement ends with the sign `;`, whatever ends it in the source. */
  | { type: 'keyword' | 'sign'; text: string }
  /** Or a number. It has no `text`, since one language's keyword is another's variable. */
  | { type: 'name'; text: ''; name: string }
  /** `flags` are those of a regular expression. */
  | { type: 'string'; text: ''; parts: (string | ProgramToken[])[]; flags?: string }
  /** `{}` is a block of statements, and `{` a dictionary. */
  | { type: 'group'; text: '(' | '[' | '{' | '{}'; items: ProgramToken[] };

export interface ScannedProgram {
  tokens: ProgramToken[];
  /** The text of its comments, and of its strings without what they interpolate. */
  prose: (Span & { text: string; isComment?: boolean })[];
}

interface ProgramScanner extends Pick<ScannedProgram, 'prose'> {
  source: string;
  language: Language;
  at: number;
}

interface Syntax {
  comment: RegExp;
  name: RegExp;
  /** Those that matter to the reader. */
  keyword: RegExp;
  /** The start of a string: its prefix, and its quote. */
  quote: RegExp;
}

const SYNTAX: Record<Language, Syntax> = {
  python: {
    keyword:
      /^(and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with)$/,
    comment: /#.*/y,
    name: /\d[\w.]*|[\w\x80-\uffff]+/y,
    quote: /([rbfu]{0,2})('''|"""|['"])/iy,
  },
  javascript: {
    keyword:
      /^(as|async|await|break|catch|class|const|continue|delete|do|else|export|finally|for|function|if|import|in|let|new|of|return|switch|throw|try|typeof|var|void|while)$/,
    comment: /\/\/.*|\/\*[^]*?(?:\*\/|$)/y,
    name: /\d[\w.]*|[\w$\x80-\uffff]+/y,
    quote: /(String\.raw)?(['"`])/y,
  },
  ruby: {
    keyword: /^(and|begin|case|class|def|do|else|elsif|end|for|if|in|not|or|raise|return|unless|while)$/,
    comment: /#.*/y,
    name: /[$@]?\w+(?:[?!](?!=))?/y,
    quote: /()(['"`])/y,
  },
  perl: {
    keyword: /^(and|do|else|elsif|eq|for|foreach|if|local|my|ne|not|open|or|our|print|return|sub|unless|while)$/,
    comment: /#.*/y,
    name: /[$@]?\w+|\$[^\s{]/y,
    quote: /()(['"`])/y,
  },
};

const SIGN = /\.\.\.|[=!]==?|=[>~]|->|[<>+*/.|-]=|&&|\|\||\?[.?]|\+\+|--|::|<<|\*\*|[^]/y;
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };
const ESCAPE = /\\(?:x([\da-f]{2})|u\{([\da-f]{1,5})\}|u([\da-f]{4})|\r?\n|([^]))/iy;
const CONTROL_LETTERS: Record<string, string> = { n: '\n', t: '\t', r: '\r', 0: '\0' };
const REGEX_LITERAL = /\/((?:[^\\/[\n]|\\.|\[(?:[^\\\]\n]|\\.){0,200}\])+)\/([a-z]*)/y;
const PERL_SUBSTITUTION = /s([/|#!])((?:(?!\1)[^\\]|\\[^])*)\1((?:(?!\1)[^\\]|\\[^])*)\1([a-z]*)/y;
const PYTHON_COMPOUND = /^(if|elif|else|for|while|with|def|class|try|except|finally|async|match|case)$/;
const RUBY_COMPOUND = /^(if|unless|while|for|def|begin|case|class)$/;
const BEFORE_BLOCK = /^(\(|=>|else|try|catch|finally|do)$/;
const BLANKS = /(?:[^\S\n]|\\\r?\n)*/y;
const STATEMENT_END: ProgramToken = { type: 'sign', text: ';' };

export function scanProgram(source: string, language: Language): ScannedProgram {
  const scanner: ProgramScanner = { source, language, at: 0, prose: [] };
  return {
    tokens: language === 'python' ? indentedBlocks(scanner) : scanUntil(scanner, '', true),
    prose: scanner.prose,
  };
}

function take(scanner: ProgramScanner, pattern: RegExp): RegExpExecArray | undefined {
  const match = peek(scanner, pattern);
  scanner.at += match?.[0].length ?? 0;
  return match;
}

function peek({ source, at }: ProgramScanner, pattern: RegExp): RegExpExecArray | undefined {
  pattern.lastIndex = at;
  return pattern.exec(source) ?? undefined;
}

/** Python's lines, with what belongs to a `for` or a `def` as a block after it. */
function indentedBlocks(scanner: ProgramScanner): ProgramToken[] {
  const all: ProgramToken[] = [];
  const open = [{ indent: -1, items: all }];
  while (scanner.at < scanner.source.length) {
    const indent = take(scanner, /[ \t]*/y)?.[0].length ?? 0;
    const line = scanUntil(scanner, '\n', false);
    if (line.length === 0) continue;
    while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    const outer = open.at(-1)?.items ?? all;
    const colon = PYTHON_COMPOUND.test(spellingOf(line[0])) ? line.findIndex(({ text }) => text === ':') : -1;
    if (colon >= 0) {
      const items = [...line.splice(colon).slice(1), STATEMENT_END];
      line.push({ type: 'group', text: '{}', items });
      open.push({ indent, items });
    }
    for (const token of [...line, STATEMENT_END]) outer.push(token);
  }
  return all;
}

function scanUntil(scanner: ProgramScanner, closer: string, hasStatements: boolean): ProgramToken[] {
  const { source, language } = scanner;
  const tokens: ProgramToken[] = [];
  for (take(scanner, BLANKS); scanner.at < source.length; take(scanner, BLANKS)) {
    const start = scanner.at;
    const comment = take(scanner, SYNTAX[language].comment)?.[0];
    if (comment !== undefined) {
      const text = comment.replace(/^(#|\/[/*])|\*\/$/g, '');
      const from = start + (comment.startsWith('#') ? 1 : 2);
      scanner.prose.push({ start: from, end: from + text.length, text, isComment: true });
      continue;
    }
    const token = nextToken(scanner, tokens);
    if (token.text !== '' && token.text === closer) break;
    if (token.text === '\n') {
      take(scanner, /\s*/y);
      if (hasStatements && language !== 'perl' && !continuesStatement(scanner, tokens)) tokens.push(STATEMENT_END);
      continue;
    }
    const isStatementStart = (tokens.at(-1) ?? STATEMENT_END).text === ';';
    const endsStatement = token.text === '{}' && language !== 'ruby' && tokens.at(-1)?.text !== '=>';
    tokens.push(token, ...(endsStatement && hasStatements ? [STATEMENT_END] : []));
    if (language === 'ruby' && isStatementStart && RUBY_COMPOUND.test(token.text)) {
      const [header] = take(scanner, /[^;\n]*/y) ?? [''];
      const items = scanUntil(scanner, 'end', true);
      tokens.push(...scanProgram(header.replace(/ do *$/, ''), language).tokens, { type: 'group', text: '{}', items });
    }
  }
  return tokens;
}

/** Perl's `@files` and `$files[0]` are one variable. */
function nameToken(name: string): ProgramToken {
  return { type: 'name', text: '', name: name.replace(/^@/, '$') };
}

function continuesStatement(scanner: ProgramScanner, tokens: ProgramToken[]): boolean {
  const last = tokens.at(-1);
  const isHeader = last?.text === 'else' || (last?.text === '(' && /^(if|for|while)$/.test(tokens.at(-2)?.text ?? ''));
  const isOpen = last?.type === 'sign' && !/^(\+\+|--|\|)$/.test(last.text);
  return isHeader || isOpen || peek(scanner, /[.?:&|{]|\+(?!\+)/y) !== undefined;
}

function nextToken(scanner: ProgramScanner, earlier: ProgramToken[]): ProgramToken {
  const { language } = scanner;
  const previous = earlier.at(-1);
  const [, prefix = '', quote] = take(scanner, SYNTAX[language].quote) ?? [];
  if (quote) return stringToken(scanner, prefix.toLowerCase(), quote);

  const expectsValue = !previous || previous.type === 'sign' || previous.text === 'return';
  const [, pattern, flags] = (language !== 'python' && expectsValue && take(scanner, REGEX_LITERAL)) || [];
  if (pattern !== undefined) {
    const end = scanner.at - (flags?.length ?? 0) - 1;
    scanner.prose.push({ start: end - pattern.length, end, text: pattern });
    return { type: 'string', text: '', parts: [pattern], flags };
  }
  const substitution = language === 'perl' && expectsValue && take(scanner, PERL_SUBSTITUTION);
  if (substitution) {
    const [, , from = '', to = '', options] = substitution;
    const next = stringToken({ ...scanner, source: to, at: 0, prose: [] }, '', '\0');
    const items: ProgramToken[] = [
      { type: 'string', text: '', parts: [from], flags: options },
      { type: 'sign', text: ',' },
      next,
    ];
    return { type: 'group', text: '[', items };
  }

  const name = take(scanner, SYNTAX[language].name)?.[0];
  if (language === 'ruby' && name === 'do')
    return { type: 'group', text: '{}', items: scanUntil(scanner, 'end', true) };
  if (name !== undefined) {
    const isMember = /^\??\.$/.test(previous?.text ?? '') || (language === 'javascript' && peek(scanner, /:/y));
    return !isMember && SYNTAX[language].keyword.test(name) ? { type: 'keyword', text: name } : nameToken(name);
  }
  const sign = take(scanner, SIGN)?.[0] ?? '';
  if (sign !== '(' && sign !== '[' && sign !== '{') return { type: 'sign', text: sign };
  const followsCall = language === 'ruby' && previous?.type === 'name';
  const isBlock = sign === '{' && language !== 'python' && (followsCall || BEFORE_BLOCK.test(previous?.text ?? ''));
  return { type: 'group', text: isBlock ? '{}' : sign, items: scanUntil(scanner, CLOSERS[sign] ?? '', isBlock) };
}

/** What starts a piece of code inside such a string. */
function interpolationIn(language: Language, prefix: string, quote: string): RegExp | undefined {
  if (language === 'python') return prefix.includes('f') ? /\{(?!\{)/y : undefined;
  if (language === 'javascript') return quote === '`' ? /\$\{/y : undefined;
  return quote === "'" ? undefined : language === 'ruby' ? /#\{/y : /\$\w+/y;
}

function stringToken(scanner: ProgramScanner, prefix: string, quote: string): ProgramToken {
  const { source, language } = scanner;
  const interpolation = interpolationIn(language, prefix, quote);
  const parts: (string | ProgramToken[])[] = [];
  let [start, text] = [scanner.at, ''];
  const endPart = (end: number): void => {
    parts.push(text);
    scanner.prose.push({ start, end, text });
  };
  while (scanner.at < source.length && !source.startsWith(quote, scanner.at)) {
    const { at } = scanner;
    const code = interpolation && take(scanner, interpolation)?.[0];
    if (code) {
      endPart(at);
      parts.push(code.endsWith('{') ? scanUntil(scanner, '}', false) : [nameToken(code)]);
      [start, text] = [scanner.at, ''];
    } else if (language === 'python' && interpolation && take(scanner, /\{\{|\}\}/y)) text += source[at];
    else text += escapedText(scanner, prefix, quote) ?? take(scanner, /[^\\'"`{}$#]+|[^]/y)?.[0];
  }
  endPart(scanner.at);
  scanner.at += quote.length;
  return { type: 'string', text: '', parts };
}

function escapedText(scanner: ProgramScanner, prefix: string, quote: string): string | undefined {
  const { language } = scanner;
  const [written, ...found] = take(scanner, ESCAPE) ?? [];
  if (written === undefined || prefix.includes('r')) return written;
  const [code, letter] = [found[0] ?? found[1] ?? found[2], found[3]];
  if (letter === '\\' || letter === quote) return letter;
  if (quote === "'" && (language === 'ruby' || language === 'perl')) return written;
  if (code) return String.fromCodePoint(parseInt(code, 16));
  if (letter === undefined) return '';
  return CONTROL_LETTERS[letter] ?? (language === 'python' && !`'"`.includes(letter) ? written : letter);
}

/** The runs of tokens between these signs or words. */
export function splitTokens(tokens: ProgramToken[], ...separators: string[]): ProgramToken[][] {
  let run: ProgramToken[] = [];
  const runs = [run];
  for (const token of tokens) {
    if (separators.includes(token.text)) runs.push((run = []));
    else run.push(token);
  }
  return runs;
}

/** What stands before the first of these signs or words, and what follows it, if there is one. */
export function cutTokens(tokens: ProgramToken[], ...separators: string[]): [ProgramToken[], ProgramToken[]?, string?] {
  const index = tokens.findIndex(({ text }) => separators.includes(text));
  return index < 0 ? [tokens] : [tokens.slice(0, index), tokens.slice(index + 1), tokens[index]?.text];
}

export function spellingOf(token: ProgramToken | undefined): string {
  return token?.type === 'name' ? token.name : (token?.text ?? '');
}

export function itemsOfGroup(token: ProgramToken | undefined): ProgramToken[] {
  return token?.type === 'group' ? token.items : [];
}
