// A Markdown file's frontmatter, read as Claude reads it, which accepts much that strict YAML rejects.
import { Composer, type CST, Lexer, Parser, type ErrorCode } from 'yaml';
import { messageOf } from '../../base/errors.ts';
import { type JsonObject, isJsonObject } from '../../base/json.ts';
import { note, type Note } from '../../model/notes/index.ts';
import { splitFrontmatter } from '../rules/instruction-text.ts';
import { overLimit, LIMITS, type ReadProblem } from './limits.ts';

const TOO_DEEP = overLimit(`its frontmatter nests more than ${LIMITS.nesting} levels`);
const TOO_LONG = overLimit(`its frontmatter is longer than ${LIMITS.frontmatterLength} characters`);
const TOO_MANY_ALIASES = overLimit(`its frontmatter expands more than ${LIMITS.yamlAliases} YAML aliases`);

/** In place of the library's messages, which speak of YAML's grammar and may quote a secret. */
const YAML_CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'a backslash within double quotes must be doubled',
  BAD_INDENT: 'a line has the wrong indentation',
  BLOCK_AS_IMPLICIT_KEY: 'a value with a colon in it needs quotes',
  MULTILINE_IMPLICIT_KEY: 'a line is neither "key: value" nor indented',
  TAB_AS_INDENT: 'a line is indented with a tab',
};

const NOT_YAML = 'a line is not "key: value", or its quotes or brackets do not pair up';

const COLON_IN_PROSE = /^[A-Za-z_-]+: +[A-Za-z][^#\n]*?: /m;

type ParsedYaml = { value: JsonObject } | ReadProblem;

export interface Markdown {
  /** Empty when there is none, or when it has a problem. */
  frontmatter: JsonObject;
  /** With LF line ends. */
  body: string;
  /** Claude then drops the block and goes on without it. */
  problem?: ReadProblem;
  /** The line of the `hooks` key. */
  hooksLine?: number;
  /** The file as it is saved, where there is one. */
  fileText?: string;
}

export function parseFrontmatter(fileText: string): Markdown {
  const { block, body } = splitFrontmatter(fileText);
  if (/^---[ \t]*\r/.test(body) && block === undefined) {
    return { frontmatter: {}, body, problem: { cause: 'its lines end in CR alone, not in LF or CRLF', line: 1 } };
  }
  if (block === undefined) return { frontmatter: {}, body };
  const parsed = block.length > LIMITS.frontmatterLength ? TOO_LONG : parseLooseYaml(block);
  if ('cause' in parsed) return { frontmatter: {}, body, problem: { ...parsed, line: (parsed.line ?? 0) + 1 } };
  const hooksAt = block.search(/^hooks:/m);
  const hooksLine = hooksAt < 0 ? undefined : block.slice(0, hooksAt).split('\n').length + 1;
  return { frontmatter: parsed.value, body, hooksLine };
}

/** Like Claude, tries again with awkward values quoted and leading tabs as spaces. */
function parseLooseYaml(block: string): ParsedYaml {
  const strict = parseYaml(block);
  // To the parser, each colon in a long description is one more level.
  if ('value' in strict || (strict.isOverLimit && !COLON_IN_PROSE.test(block))) return strict;
  const mended = block.split('\n').map(mendLine).join('\n');
  return mended === block ? strict : parseYaml(mended);
}

function mendLine(line: string): string {
  const [, key, value] = /^([A-Za-z_-]+):[ \t]+(\S.*)$/.exec(line) ?? [];
  if (value === undefined) return line.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length));
  const isQuoted = /^(["']).*\1$/.test(value);
  if (isQuoted || !/[{}[\]*&#!|>%@`]|: /.test(value)) return line;
  const isList = /^\[.*\]$/.test(value) && 'value' in parseYaml(line);
  return isList ? line : `${key}: ${JSON.stringify(value)}`;
}

function parseYaml(block: string): ParsedYaml {
  const tokens = yamlTokens(block);
  if (!tokens) return TOO_DEEP;
  const lineAt = (offset: number): number => block.slice(0, offset).split('\n').length;
  try {
    const composer = new Composer({ uniqueKeys: false, logLevel: 'error', merge: true });
    const [document, second] = composer.compose(tokens, true, block.length);
    const [error] = document?.errors ?? [];
    if (error) return { cause: YAML_CAUSES[error.code] ?? NOT_YAML, line: lineAt(error.pos[0]) };
    if (second) return { cause: NOT_YAML, line: lineAt(second.range[0]) };
    const value: unknown = document?.toJS({ maxAliasCount: LIMITS.yamlAliases }) ?? {};
    if (!isJsonObject(value)) return { cause: 'it is not a list of "key: value" lines' };
    // An alias can make a value hold itself, and a tag can make one that JSON lacks.
    return isTooDeep(value, 0) ? TOO_DEEP : { value: JSON.parse(JSON.stringify(value)) as JsonObject };
  } catch (error) {
    const hasTooMany = messageOf(error).includes('Excessive alias count');
    return hasTooMany ? TOO_MANY_ALIASES : { cause: 'a value that starts with * needs quotes' };
  }
}

/** Undefined when they nest too deeply. The library builds values by recursion, and running out of stack can abort the process. */
function yamlTokens(block: string): CST.Token[] | undefined {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(block)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > 2 * LIMITS.nesting) return undefined;
  }
  return [...tokens, ...parser.end()];
}

function isTooDeep(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth >= LIMITS.nesting || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

export function frontmatterNotes({ problem }: Markdown): Note[] {
  return problem ? [note('source-frontmatter-ignored', problem.cause)] : [];
}
