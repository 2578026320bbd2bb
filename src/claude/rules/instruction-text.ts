// What Claude loads of an instruction file, and of the index of the notes that it keeps for itself.
import { unique } from '../../base/collections.ts';
import { textsOf, type Json } from '../../base/json.ts';
import { BLOCK_END, BLOCK_START } from '../../model/output.ts';
import { expandBraces } from './wildcards.ts';

interface InstructionText {
  /** Without comments that stand as blocks of their own. */
  text: string;
  /** Each `@path` outside code and comments. */
  imports: string[];
}

export const MARKDOWN_FILE = /\.(md|markdown|mdx)$/i;

const FENCE = /^[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})(.*)$/;
const LIST_ITEM = /^ *(?:[-*+]|\d+[.)]) /;
/** Each starts HTML, which lasts until an empty line. The second cannot interrupt a paragraph. */
const HTML_BLOCK = /^ {0,3}<\/?(?:div|details|summary|table|p|section|ul|ol|h[1-6]|center|blockquote)(?:[\s>]|$)/i;
const LONE_TAG = /^ {0,3}<\/?[A-Za-z][\w-]*(?: [^<>]*)?> *$/;
const IMPORT = /(?:^|\s|\*\*)[*_[]{0,3}@((?:\\ |[^\s\\])+)/g;

/** Of one rule, with braces expanded. */
export const MAX_PATTERNS = 1000;

export const MEMORY_INDEX = 'MEMORY.md';
const MAX_INDEX_LINES = 200;
const MAX_INDEX_LENGTH = 25_000;

/** As Claude splits a Markdown file. Both parts have LF line ends. */
export function splitFrontmatter(fileText: string): { block?: string; body: string } {
  const text = fileText.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const start = /^---[ \t]*\n/.exec(text)?.[0].length;
  // Any three dashes close it, even within a line.
  const end = start === undefined ? -1 : text.indexOf('---', start);
  return end < 0 ? { body: text } : { block: text.slice(start, end), body: text.slice(end + 3).trimStart() };
}

/** Our block in an `AGENTS.md` is output. Reading it back would make each run feed the next. */
export function withoutOurBlock(text: string): string {
  if (!text.includes(BLOCK_START)) return text;
  const lines = text.split('\n');
  let start = lines.findIndex((line) => line.trimEnd() === BLOCK_START);
  let end = lines.findLastIndex((line) => line.trimEnd() === BLOCK_END);
  if (start < 0 || end < start) return text;
  // What a merge left around the block goes with it.
  while (/^(?:\s*$|<{7} |={7}$)/.test(lines[start - 1] ?? 'top')) start--;
  while (/^(?:\s*$|>{7} |={7}$)/.test(lines[end + 1] ?? 'bottom')) end++;
  return [...lines.slice(0, start), '', ...lines.slice(end + 1)].join('\n');
}

export function parseInstructionText(body: string): InstructionText {
  const lines = body.split('\n');
  const lastCommentEnd = lines.findLastIndex((line) => line.includes('-->'));
  const kept: string[] = [];
  const prose: string[] = [];
  let fence: string | undefined;
  let isInList = false;
  let isInHtml = false;
  let isIndentedCode = false;
  for (let index = 0; index < lines.length; index++) {
    let line = lines[index] ?? '';
    if (fence === undefined && /^ {0,3}<!--/.test(line) && index <= lastCommentEnd) {
      while (!line.includes('-->')) line = lines[++index] ?? '-->';
      line = withoutComments(line.slice(line.indexOf('-->') + 3));
      if (line.trim() === '') {
        while (lines[index + 1] === '' && kept.at(-1) === '') index++;
        continue;
      }
    }
    const [, marker, rest] = line.length < 1000 ? (FENCE.exec(line) ?? []) : [];
    if (fence !== undefined) {
      if (marker?.startsWith(fence) && rest?.trim() === '') fence = undefined;
    } else if (marker) fence = marker;
    else {
      if (/^\S/.test(line) || LIST_ITEM.test(line)) isInList = LIST_ITEM.test(line);
      isIndentedCode = /^(?: {4}|\t)/.test(line) && !isInList && (isIndentedCode || !kept.at(-1));
      isInHtml = line.trim() !== '' && (isInHtml || HTML_BLOCK.test(line) || (!kept.at(-1) && LONE_TAG.test(line)));
      if (!isIndentedCode && !isInHtml && line.includes('@')) prose.push(line);
    }
    kept.push(line);
  }
  return { text: kept.join('\n').trim(), imports: prose.flatMap(importsOf) };
}

function importsOf(line: string): string[] {
  const outsideCode = withoutComments(line.replace(/`+[^`]+`+|`+/g, ' '));
  return [...outsideCode.matchAll(IMPORT)].flatMap(([, written = '']) => {
    const path = written.replaceAll('\\ ', ' ').replace(/#.*/, '');
    return /^(?:[\w.-]|~\/|\/.)/.test(path) && path.length < 1000 ? [path] : [];
  });
}

function withoutComments(line: string): string {
  return line.replace(/<!--.*?(?:-->|$)/g, '');
}

/** A rule's `paths` as plain patterns. Undefined when the rule applies everywhere, and empty when they are too many. */
export function rulePaths(value: Json | undefined): string[] | undefined {
  const patterns = expandBraces(textsOf(value).flatMap(splitPatterns), MAX_PATTERNS);
  if (!patterns) return [];
  const named = unique(patterns).filter((pattern) => pattern !== '');
  return named.every((pattern) => pattern === '**' || pattern === '**/**') ? undefined : named;
}

function splitPatterns(text: string): string[] {
  return (text.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []).map((part) => part.trim());
}

/** The texts under `paths` in a frontmatter, as a list or on one line. It is for the runtime, which has no YAML library. */
export function writtenPaths(block: string = ''): string[] {
  const value = /^["']?paths["']? *:(?! *(?:null|~) *$)(.*(?:\n(?:[ \t#-].*)?)*)/m.exec(block)?.[1] ?? '';
  const bare = value.replace(/(?:^|\s)#.*/g, '').replace(/^\s*\[([^]*)\]\s*$/, '$1');
  return bare.split('\n').map((line) => line.replace(/^\s*- |["']/g, ''));
}

/** `settingAt` gives the strongest value of a dotted key. The switch holds for agents' memories too. */
export function isMemoryOff(settingAt: (key: string) => string | undefined): boolean {
  const isDisabled = /^(?:1|true|yes|on)$/i.test(settingAt('env.CLAUDE_CODE_DISABLE_AUTO_MEMORY') ?? '');
  return isDisabled || settingAt('autoMemoryEnabled') === 'false';
}

/** The part of an index that Claude loads: no frontmatter, no block comments, and whole lines up to its limits. */
export function loadedIndex(file: string): { text: string; isCut: boolean } {
  const whole = file
    .replace(/^\uFEFF|\r(?=\n)/g, '')
    .replace(/^---\n[^]*?\n---(?:\n|$)/, '')
    .replace(/^<!--[^]*?-->\n?/gm, '')
    .trim();
  const lines = whole.split('\n').slice(0, MAX_INDEX_LINES).join('\n');
  const lastBreak = lines.lastIndexOf('\n', MAX_INDEX_LENGTH);
  const text = lines.length <= MAX_INDEX_LENGTH ? lines : lines.slice(0, lastBreak > 0 ? lastBreak : MAX_INDEX_LENGTH);
  return { text, isCut: text !== whole };
}
