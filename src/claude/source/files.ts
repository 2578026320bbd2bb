// Reads one file within the limits. A `read…` function that returns nothing has recorded why.
import { causeOf } from '../../base/errors.ts';
import { objectAt } from '../../base/json.ts';
import type { FileContent } from '../../base/source-disk.ts';
import type { TreeFile } from '../../model/setup.ts';
import { parseFrontmatter, type Markdown } from './frontmatter.ts';
import { recordLost, type About } from './items.ts';
import { type LocatedJson, parseJsonObject } from './json.ts';
import { LIMITS, megabytes, overLimit, type ReadProblem } from './limits.ts';
import { watchFile, type SourceFile } from './reading.ts';

/** A JSON file, or one object in it. */
export interface JsonSource extends LocatedJson {
  file: SourceFile;
}

/** Nothing is recorded for a file that is not there. */
export function readJson(file: SourceFile | undefined, about: About, limits = LIMITS.json): JsonSource | undefined {
  const text = file && readSourceText(file, about, limits.bytes);
  if (!file || text === undefined) return undefined;
  const parsed = parseJsonObject(text, limits.values);
  return 'cause' in parsed ? recordLost(file, about, parsed) : { ...parsed, file };
}

/** The object at a path of keys, or an empty one. */
export function partOf({ file, value, lineOf }: JsonSource, ...keys: string[]): JsonSource {
  return { file, value: objectAt(value, ...keys), lineOf: (...path) => lineOf(...keys, ...path) };
}

export function readMarkdown(file: SourceFile, about: About): Markdown | undefined {
  const text = readSourceText(file, about);
  if (text === undefined) return undefined;
  const markdown = parseFrontmatter(text);
  return markdown.problem?.isOverLimit ? recordLost(file, about, markdown.problem) : { ...markdown, fileText: text };
}

/** The file as it would lie at `path` in a copy. Undefined for one that is missing or cannot be read. */
export function copyOf(file: SourceFile | undefined, path: string): TreeFile | undefined {
  const content = file && contentOf(file, LIMITS.treeBytes);
  return content && 'bytes' in content ? { path, ...content } : undefined;
}

export function contentOf(file: SourceFile, maxBytes: number): FileContent | ReadProblem {
  if (file.type !== 'file') return { cause: file.cause ?? 'it is a folder' };
  try {
    const content = file.origin.disk.read(file, maxBytes);
    return content ?? overLimit(`it is larger than ${megabytes(maxBytes)}`);
  } catch (error) {
    return { cause: causeOf(error) };
  }
}

function readSourceText(file: SourceFile, about: About, maxBytes: number = LIMITS.textFileBytes): string | undefined {
  const content = contentOf(file, maxBytes);
  if ('cause' in content) return recordLost(file, about, content, 'source-unreadable');
  const text = keptText(file, content.bytes);
  if (typeof text !== 'string') return recordLost(file, about, text);
  watchFile(file);
  return text;
}

/** Decodes text and counts it towards its scope's limits, unless it would pass one. */
export function keptText({ origin, scope }: SourceFile, bytes: Uint8Array): string | ReadProblem {
  const hasWideMark = (bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] === 0xfe && bytes[1] === 0xff);
  const isWide = hasWideMark || (bytes[0] === 0 && bytes[2] === 0) || (bytes[1] === 0 && bytes[3] === 0);
  if (isWide) return { cause: 'it is UTF-16 or binary; Claude reads UTF-8', line: 1 };
  // Bytes that are not UTF-8 become U+FFFD, as in Claude.
  const text = Buffer.from(bytes).toString();
  const used = origin.reading.used[scope];
  // One sign outside ASCII can double a text's size in memory. `.claude.json` may be larger, but is not kept.
  const size = Math.min(text.length === bytes.length ? text.length : 2 * text.length, 2 * LIMITS.textFileBytes);
  if (used.files >= LIMITS.textFilesPerScope) return overLimit(`its scope holds more than ${used.files} files`);
  if (used.text + size > LIMITS.textBytesPerScope) {
    return overLimit(`its scope holds more than ${megabytes(LIMITS.textBytesPerScope)} of text`);
  }
  used.files++;
  used.text += size;
  return text;
}
