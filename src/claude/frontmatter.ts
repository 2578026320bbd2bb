import type { JsonObject } from '../base/json.ts';
import { splitFrontmatter } from './rules/instruction-text.ts';
import { LIMITS, type ReadProblem } from './source/limits.ts';
import { parseLooseYaml } from './source/loose-yaml.ts';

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

/** Splits a Markdown file as Claude does, which accepts much that strict YAML rejects. */
export function parseFrontmatter(fileText: string): Markdown {
  const { block, body } = splitFrontmatter(fileText);
  if (/^---[ \t]*\r/.test(body) && block === undefined) {
    return { frontmatter: {}, body, problem: { cause: 'its lines end in CR alone, not in LF or CRLF', line: 1 } };
  }
  if (block === undefined) return { frontmatter: {}, body };
  if (block.length > LIMITS.frontmatterLength) {
    const cause = `its frontmatter is longer than ${LIMITS.frontmatterLength} characters`;
    return { frontmatter: {}, body, problem: { cause, line: 1, isOverLimit: true } };
  }
  const parsed = parseLooseYaml(block);
  if ('cause' in parsed) return { frontmatter: {}, body, problem: { ...parsed, line: (parsed.line ?? 0) + 1 } };
  const hooksAt = block.search(/^hooks:/m);
  const hooksLine = hooksAt < 0 ? undefined : block.slice(0, hooksAt).split('\n').length + 1;
  return { frontmatter: parsed.value, body, hooksLine };
}
