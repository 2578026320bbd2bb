import type { JsonObject } from '../model/json.ts';
import { LIMITS, type Problem } from './source/limits.ts';
import { parseBlock } from './source/loose-yaml.ts';

export interface Markdown {
  /** Empty when there is none, or when it has a problem. */
  frontmatter: JsonObject;
  /** With LF line ends. */
  body: string;
  /** Claude then drops the block and goes on without it. */
  problem?: Problem;
  /** The line of the `hooks` key. */
  hooksLine?: number;
}

/** Splits a Markdown file as Claude does, which accepts much that strict YAML rejects. */
export function parseFrontmatter(fileText: string): Markdown {
  const text = normalizeText(fileText);
  const start = /^---[ \t]*\n/.exec(text)?.[0].length;
  if (start === undefined) return { frontmatter: {}, body: text };
  // Any three dashes close it, even within a line.
  const end = text.indexOf('---', start);
  if (end < 0) return { frontmatter: {}, body: text };

  const block = text.slice(start, end);
  const body = text.slice(end + 3).trimStart();
  if (block.length > LIMITS.frontmatterLength) {
    const cause = `its frontmatter is longer than ${LIMITS.frontmatterLength} characters`;
    return { frontmatter: {}, body, problem: { cause, line: 1, isOverLimit: true } };
  }
  const parsed = parseBlock(block);
  if ('cause' in parsed) return { frontmatter: {}, body, problem: { ...parsed, line: (parsed.line ?? 0) + 1 } };
  const hooksAt = block.search(/^hooks:/m);
  const hooksLine = hooksAt < 0 ? undefined : block.slice(0, hooksAt).split('\n').length + 1;
  return { frontmatter: parsed.value, body, hooksLine };
}

/** Without a byte order mark, and with LF line ends. */
function normalizeText(text: string): string {
  const bare = text.startsWith('\uFEFF') ? text.slice(1) : text;
  return bare.includes('\r') ? bare.replaceAll('\r\n', '\n') : bare;
}
