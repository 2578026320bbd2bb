// Reads PowerShell text into pipelines of tokens. It knows quotes and brackets, and no keyword or operator.
import type { Span } from '../spans.ts';
import { ESCAPED_LETTERS } from './script.ts';

export type Token = { text: string } & (
  | { type: 'word' | 'string'; parts: WordPiece[]; spans: Span[] }
  /** `(…)`, `$(…)` or `@(…)`. `suffix` is an index or member that follows it at once. */
  | { type: 'group'; body: Pipeline[]; suffix: string }
  /** `{…}` or `@{…}`. */
  | { type: 'block'; body: Pipeline[] }
  | { type: 'redirect' | 'comma' | 'assign' }
);

/** Plain text, `$name`, or the script of a `$(…)` in a string. */
export type WordPiece = string | { variable: string } | { body: Pipeline[]; text: string };

/** The tokens of each command or expression that `|` joins. */
export type Pipeline = Token[][];

interface Scanner {
  source: string;
  at: number;
  isValid: boolean;
}

export function readPowerShell(source: string): { pipelines: Pipeline[]; isValid: boolean } {
  // PowerShell takes typographic quotes and dashes for plain ones.
  const plain = source
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/(?<=\s)[–—](?=\w)/g, '-');
  const scanner = { source: plain, at: 0, isValid: true };
  const pipelines = readPipelines(scanner, '');
  return { pipelines, isValid: scanner.isValid };
}

/** Moves past the pattern, which must be sticky, if it stands next. */
function consume(scanner: Scanner, pattern: RegExp): RegExpExecArray | undefined {
  pattern.lastIndex = scanner.at;
  const match = pattern.exec(scanner.source) ?? undefined;
  scanner.at += match?.[0].length ?? 0;
  return match;
}

function readPipelines(scanner: Scanner, closer: string): Pipeline[] {
  let tokens: Token[] = [];
  const pipelines: Pipeline[] = [[tokens]];
  for (;;) {
    consume(scanner, /(?:[^\S\n]+|`\r?\n|<#[^]*?#>|#.*)*/y);
    const end = consume(scanner, /[)}]|$/y)?.[0];
    if (end !== undefined) {
      scanner.isValid &&= end === closer;
      if (end === closer || end === '') return pipelines.filter(([first]) => first?.length);
    } else if (consume(scanner, /\s*\|(?!\|)\s*/y)) pipelines.at(-1)?.push((tokens = []));
    else if (consume(scanner, /\n\s*(?=\{)/y)) continue;
    else if (consume(scanner, /[;\n]|&&|\|\|/y) ?? (tokens.length > 0 && consume(scanner, /&/y)))
      pipelines.push([(tokens = [])]);
    else tokens.push(readToken(scanner, tokens));
  }
}

function readToken(scanner: Scanner, earlier: Token[]): Token {
  const start = scanner.at;
  const text = (): string => scanner.source.slice(start, scanner.at);
  if (consume(scanner, /,\s*/y)) return { type: 'comma', text: ',' };
  if (consume(scanner, /[\d*]?>>?(?:&\d)?/y)) return { type: 'redirect', text: text() };
  const isAfterVariable = earlier.length === 1 && /^(\[.*\])?\$/.test(earlier[0]?.text ?? '');
  if (isAfterVariable && consume(scanner, /[-+*/]?=\s*/y)) return { type: 'assign', text: text().trim() };
  if (consume(scanner, /[$@]?\(/y)) {
    const body = readPipelines(scanner, ')');
    const suffix = consume(scanner, /(?:\[[^\]\n]*\]|\.\w+)*/y)?.[0] ?? '';
    return { type: 'group', body, suffix, text: text() };
  }
  if (consume(scanner, /@?\{/y)) return { type: 'block', body: readPipelines(scanner, '}'), text: text() };
  const here = consume(scanner, /@(['"])[^\S\n]*\n(?:([^]*?)\r?\n)??\1@/y);
  const spans: Span[] = [];
  if (here) {
    const [whole, quote, content = ''] = here;
    const at = start + whole.indexOf('\n') + 1;
    const body = { source: scanner.source.slice(0, at + content.length), at, isValid: true };
    if (quote === "'") spans.push({ start: at, end: body.source.length });
    const parts = quote === "'" ? [content] : readExpanding(body, /[^`$]+/y, spans);
    return { type: 'string', parts, spans, text: text() };
  }
  // `<` is reserved, so this is likely a here-document for another shell.
  scanner.isValid &&= scanner.source[start] !== '<';
  const type = /['"]/.test(scanner.source.charAt(start)) ? 'string' : 'word';
  const parts = consume(scanner, /&/y) ? ['&'] : readWord(scanner, spans);
  return { type, parts, spans, text: text() };
}

function readWord(scanner: Scanner, spans: Span[]): WordPiece[] {
  const parts: WordPiece[] = [];
  // `$name=value` needs no spaces.
  const assigned = consume(scanner, /\$[\w:]+(?=[-+*/]?=)/y);
  if (assigned) return [{ variable: assigned[0].slice(1) }];
  for (let before = -1; scanner.at > before;) {
    before = scanner.at;
    parts.push(...readExpanding(scanner, /[^\s`$'"(){},;|&]+/y, spans));
    if (consume(scanner, /'/y)) {
      const start = scanner.at;
      parts.push(consume(scanner, /(?:[^']+|'')*/y)?.[0].replaceAll("''", "'") ?? '');
      spans.push({ start, end: scanner.at });
      scanner.isValid = consume(scanner, /'/y) !== undefined && scanner.isValid;
    } else if (consume(scanner, /"/y)) {
      do parts.push(...readExpanding(scanner, /[^`$"]+/y, spans));
      while (consume(scanner, /""/y) && parts.push('"'));
      scanner.isValid = consume(scanner, /"/y) !== undefined && scanner.isValid;
    }
  }
  return parts;
}

/** Text in which `$` and the backtick mean something. `plain` matches the rest of it, whose places go to `spans`. */
function readExpanding(scanner: Scanner, plain: RegExp, spans: Span[]): WordPiece[] {
  const parts: WordPiece[] = [];
  for (;;) {
    const start = scanner.at;
    const escaped = consume(scanner, /`([^]?)/y)?.[1];
    const variable = escaped === undefined ? consume(scanner, /\$(?:\{([^}]*)\}|(\w+(?::\w+)?))/y) : undefined;
    if (escaped !== undefined) parts.push(ESCAPED_LETTERS[escaped] ?? escaped);
    else if (variable) parts.push({ variable: variable[1] ?? variable[2] ?? '' });
    else if (consume(scanner, /\$\(/y))
      parts.push({ body: readPipelines(scanner, ')'), text: scanner.source.slice(start, scanner.at) });
    else if (consume(scanner, plain) ?? consume(scanner, /\$/y)) parts.push(scanner.source.slice(start, scanner.at));
    else return parts;
    if (typeof parts.at(-1) === 'string') spans.push({ start, end: scanner.at });
  }
}
