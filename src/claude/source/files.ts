import { causeOf } from '../../base/errors.ts';
import type { FileContent } from '../../base/source-disk.ts';
import { note } from '../../model/notes/index.ts';
import { parseFrontmatter, type Markdown } from './frontmatter.ts';
import { recordLost, recordUnloaded, type Subject } from './items.ts';
import { parseJsonObject, type JsonFile } from './json.ts';
import { LIMITS, megabytes, overLimit, type ReadProblem } from './limits.ts';
import { watchFile, list, type SourceFile } from './reading.ts';

export function contentOf(file: SourceFile, maxBytes: number): FileContent | ReadProblem {
  if (file.type !== 'file') return { cause: file.cause ?? 'it is a folder' };
  try {
    const content = file.origin.disk.read(file, maxBytes);
    return content ?? overLimit(`it is larger than ${megabytes(maxBytes)}`);
  } catch (error) {
    return { cause: causeOf(error) };
  }
}

/** Bytes that are not UTF-8 become U+FFFD, as in Claude. */
function decode(bytes: Uint8Array): string | ReadProblem {
  const hasWideMark = (bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] === 0xfe && bytes[1] === 0xff);
  const isWide = hasWideMark || (bytes[0] === 0 && bytes[2] === 0) || (bytes[1] === 0 && bytes[3] === 0);
  return isWide ? { cause: 'it is UTF-16 or binary; Claude reads UTF-8', line: 1 } : Buffer.from(bytes).toString();
}

/** Each of these readers records why, when it returns nothing. */
export function readText(
  file: SourceFile,
  subject: Subject,
  maxBytes: number = LIMITS.textFileBytes,
): string | undefined {
  const content = contentOf(file, maxBytes);
  if ('cause' in content) return recordLost(file, subject, content, 'source-unreadable');
  const text = keptText(file, content.bytes);
  if (typeof text !== 'string') return recordLost(file, subject, text);
  watchFile(file);
  return text;
}

/** Decodes text and counts it towards its scope's limits, unless it would pass one. */
export function keptText({ origin, scope }: SourceFile, bytes: Uint8Array): string | ReadProblem {
  const text = decode(bytes);
  if (typeof text !== 'string') return text;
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

export function readJson(file: SourceFile, subject: Subject): JsonFile | undefined {
  const text = readText(file, subject);
  if (text === undefined) return undefined;
  const parsed = parseJsonObject(text, LIMITS.jsonValues);
  return 'cause' in parsed ? recordLost(file, subject, parsed) : parsed;
}

export function readMarkdown(file: SourceFile, subject: Subject): Markdown | undefined {
  const text = readText(file, subject);
  if (text === undefined) return undefined;
  const markdown = parseFrontmatter(text);
  return markdown.problem?.isOverLimit ? recordLost(file, subject, markdown.problem) : { ...markdown, fileText: text };
}

export function readFolder(folder: SourceFile, subject: Subject): SourceFile[] {
  if (folder.type === 'file') {
    recordUnloaded(folder, subject, note('source-not-loaded', 'Claude expects a folder here.'));
    return [];
  }
  const listing = listingOf(folder);
  if (Array.isArray(listing)) return listing;
  recordLost(folder, subject, listing, 'source-unreadable');
  return [];
}

export function listingOf(folder: SourceFile): SourceFile[] | ReadProblem {
  if (folder.type !== 'folder') return { cause: folder.cause ?? 'it is not a folder' };
  try {
    const children = list(folder);
    if (children.length <= LIMITS.folderFiles) return children;
    return overLimit(`it holds more than ${LIMITS.folderFiles} entries`);
  } catch (error) {
    return { cause: causeOf(error) };
  }
}
