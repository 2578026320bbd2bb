// A Markdown file's frontmatter, read as Claude reads it, which accepts much that strict YAML rejects.
import { type JsonObject, isJsonObject, unicodeEscape } from '../../base/json.ts';
import { ALIASES_OVERFLOW, readYaml, type YamlFault } from '../../base/yaml.ts';
import { note, type Note } from '../../model/notes/index.ts';
import { splitFrontmatter } from '../rules/instruction-text.ts';
import { overLimit, LIMITS, type ReadProblem } from './limits.ts';

const TOO_DEEP = overLimit(`its frontmatter nests more than ${LIMITS.nesting} levels`);
const TOO_LONG = overLimit(`its frontmatter is longer than ${LIMITS.frontmatterLength} characters`);
const TOO_MANY_ALIASES = overLimit('the YAML aliases in its frontmatter repeat too much');

/** Claude accepts these, and YAML does not. While a block is parsed, private characters stand for them. */
const UNPRINTABLE = /(?![\0\t\n\r])\p{Cc}/gu;
const STAND_INS = /[\u{10ff00}-\u{10ff9f}]/gu;
const FIRST_STAND_IN = 0x10ff00;

const standIn = (sign: string): string => String.fromCodePoint(FIRST_STAND_IN + sign.charCodeAt(0));
const escapedOriginal = (sign: string): string =>
  unicodeEscape(String.fromCharCode((sign.codePointAt(0) ?? 0) - FIRST_STAND_IN));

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
  if ('value' in strict || strict.isOverLimit) return strict;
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
  const printable = block.replace(UNPRINTABLE, standIn);
  const reading = readYaml(printable, { repeatsKeys: true });
  if ('reason' in reading) return problemOf(reading, block);
  const value = reading.value ?? {};
  if (!isJsonObject(value)) return { cause: 'it is not a list of "key: value" lines' };
  if (isTooDeep(value, 0)) return TOO_DEEP;
  // YAML has numbers that JSON lacks.
  const json = JSON.stringify(value);
  return { value: JSON.parse(printable === block ? json : json.replace(STAND_INS, escapedOriginal)) as JsonObject };
}

/** In place of the library's reasons, which speak of YAML's grammar and may quote a secret. */
function problemOf({ reason, line, before, after }: YamlFault, block: string): ReadProblem {
  const at = (cause: string): ReadProblem => ({ cause, line });
  if (reason.startsWith('nesting exceeded')) return TOO_DEEP;
  if (reason === ALIASES_OVERFLOW) return TOO_MANY_ALIASES;
  if (/^unknown escape|^expected hex/.test(reason)) return at('a backslash within double quotes must be doubled');
  if (reason.includes('alias')) return at('a value that starts with * needs quotes');
  if (before.startsWith('\t') || (!before && after.startsWith('\t'))) return at('a line is indented with a tab');
  if (/multiline key|^expected ':'/.test(reason)) {
    // The library notices it only at the next key.
    const keyless = block.split('\n', line).findLastIndex((text) => /^[^\s#]/.test(text) && !/:(?:\s|$)/.test(text));
    return { cause: 'a line is neither "key: value" nor indented', line: keyless + 1 || line };
  }
  if (after.startsWith(':')) return at('a value with a colon in it needs quotes');
  if (reason.includes('indentation') && after && !before.trim()) return at('a line has the wrong indentation');
  return at('a line is not "key: value", or its quotes or brackets do not pair up');
}

function isTooDeep(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth >= LIMITS.nesting || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

export function frontmatterNotes({ problem }: Markdown): Note[] {
  return problem ? [note('source-frontmatter-ignored', problem.cause)] : [];
}
