// Reads PowerShell text into pipelines of tokens. It knows quotes and brackets, and no keyword or operator.

export type Token = { text: string } & (
  | { type: 'word' | 'string'; parts: Part[] }
  /** `(…)`, `$(…)` or `@(…)`. `suffix` is an index or member that follows it at once. */
  | { type: 'group'; body: Pipeline[]; suffix: string }
  /** `{…}` or `@{…}`. */
  | { type: 'block'; body: Pipeline[] }
  | { type: 'redirect' | 'comma' | 'assign' }
);

/** Plain text, `$name`, or the script of a `$(…)` in a string. */
export type Part = string | { variable: string } | { body: Pipeline[]; text: string };

/** The tokens of each command or expression that `|` joins. */
export type Pipeline = Token[][];

interface Cursor {
  source: string;
  at: number;
  isValid: boolean;
}

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', 0: '\0' };

export function readPowerShell(source: string): { pipelines: Pipeline[]; isValid: boolean } {
  // PowerShell takes typographic quotes and dashes for plain ones.
  const plain = source
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/(?<=\s)[–—](?=\w)/g, '-');
  const cursor = { source: plain, at: 0, isValid: true };
  const pipelines = readPipelines(cursor, '');
  return { pipelines, isValid: cursor.isValid };
}

/** Moves past the pattern, which must be sticky, if it stands at the cursor. */
function take(cursor: Cursor, pattern: RegExp): RegExpExecArray | undefined {
  pattern.lastIndex = cursor.at;
  const match = pattern.exec(cursor.source) ?? undefined;
  cursor.at += match?.[0].length ?? 0;
  return match;
}

function readPipelines(cursor: Cursor, closer: string): Pipeline[] {
  let tokens: Token[] = [];
  const pipelines: Pipeline[] = [[tokens]];
  for (;;) {
    take(cursor, /(?:[^\S\n]+|`\r?\n|<#[^]*?#>|#.*)*/y);
    const end = take(cursor, /[)}]|$/y)?.[0];
    if (end !== undefined) {
      cursor.isValid &&= end === closer;
      if (end === closer || end === '') return pipelines.filter(([first]) => first?.length);
    } else if (take(cursor, /\s*\|(?!\|)\s*/y)) pipelines.at(-1)?.push((tokens = []));
    else if (take(cursor, /\n\s*(?=\{)/y)) continue;
    else if (take(cursor, /[;\n]|&&|\|\|/y) ?? (tokens.length > 0 && take(cursor, /&/y)))
      pipelines.push([(tokens = [])]);
    else tokens.push(readToken(cursor, tokens));
  }
}

function readToken(cursor: Cursor, earlier: Token[]): Token {
  const start = cursor.at;
  const text = (): string => cursor.source.slice(start, cursor.at);
  if (take(cursor, /,\s*/y)) return { type: 'comma', text: ',' };
  if (take(cursor, /[\d*]?>>?(?:&\d)?/y)) return { type: 'redirect', text: text() };
  const isAfterVariable = earlier.length === 1 && /^(\[.*\])?\$/.test(earlier[0]?.text ?? '');
  if (isAfterVariable && take(cursor, /[-+*/]?=\s*/y)) return { type: 'assign', text: text().trim() };
  if (take(cursor, /[$@]?\(/y)) {
    const body = readPipelines(cursor, ')');
    const suffix = take(cursor, /(?:\[[^\]\n]*\]|\.\w+)*/y)?.[0] ?? '';
    return { type: 'group', body, suffix, text: text() };
  }
  if (take(cursor, /@?\{/y)) return { type: 'block', body: readPipelines(cursor, '}'), text: text() };
  const here = take(cursor, /@(['"])[^\S\n]*\n(?:([^]*?)\r?\n)??\1@/y);
  if (here) {
    const body = { source: here[2] ?? '', at: 0, isValid: true };
    return { type: 'string', parts: here[1] === "'" ? [body.source] : readExpanding(body, /[^`$]+/y), text: text() };
  }
  // `<` is reserved, so this is likely a here-document for another shell.
  cursor.isValid &&= cursor.source[start] !== '<';
  const type = /['"]/.test(cursor.source.charAt(start)) ? 'string' : 'word';
  const parts = take(cursor, /&/y) ? ['&'] : readWord(cursor);
  return { type, parts, text: text() };
}

function readWord(cursor: Cursor): Part[] {
  const parts: Part[] = [];
  // `$name=value` needs no spaces.
  const assigned = take(cursor, /\$[\w:]+(?=[-+*/]?=)/y);
  if (assigned) return [{ variable: assigned[0].slice(1) }];
  for (let before = -1; cursor.at > before;) {
    before = cursor.at;
    parts.push(...readExpanding(cursor, /[^\s`$'"(){},;|&]+/y));
    if (take(cursor, /'/y)) {
      parts.push(take(cursor, /(?:[^']+|'')*/y)?.[0].replaceAll("''", "'") ?? '');
      cursor.isValid = take(cursor, /'/y) !== undefined && cursor.isValid;
    } else if (take(cursor, /"/y)) {
      do parts.push(...readExpanding(cursor, /[^`$"]+/y));
      while (take(cursor, /""/y) && parts.push('"'));
      cursor.isValid = take(cursor, /"/y) !== undefined && cursor.isValid;
    }
  }
  return parts;
}

/** Text in which `$` and the backtick mean something. `plain` matches the rest of it. */
function readExpanding(cursor: Cursor, plain: RegExp): Part[] {
  const parts: Part[] = [];
  for (;;) {
    const start = cursor.at;
    const escaped = take(cursor, /`([^]?)/y)?.[1];
    const variable = escaped === undefined ? take(cursor, /\$(?:\{([^}]*)\}|(\w+(?::\w+)?))/y) : undefined;
    if (escaped !== undefined) parts.push(ESCAPES[escaped] ?? escaped);
    else if (variable) parts.push({ variable: variable[1] ?? variable[2] ?? '' });
    else if (take(cursor, /\$\(/y))
      parts.push({ body: readPipelines(cursor, ')'), text: cursor.source.slice(start, cursor.at) });
    else if (take(cursor, plain) ?? take(cursor, /\$/y)) parts.push(cursor.source.slice(start, cursor.at));
    else return parts;
  }
}
