import { basename } from 'node:path';
import { causeOf, realDisk, type FileContent } from '../../host/source-disk.ts';
import { shortHash } from '../../model/layout.ts';
import { note } from '../../model/notes/index.ts';
import { parseFrontmatter, type Markdown } from '../frontmatter.ts';
import { refuse, unload, type Subject } from './entries.ts';
import { parseJsonObject, type JsonFile } from './json.ts';
import { LIMITS, megabytes, overLimit, type Problem } from './limits.ts';
import { list, type Found } from './origin.ts';

/** The runtime hashes these files again at the start of each session. Settings and instructions are read first. */
const MAX_FINGERPRINTS = 100;
/** These change while the setup does not: Claude keeps them up to date, and we write to the last. */
const RESTLESS_FILES = ['.claude.json', 'known_marketplaces.json', 'marketplace.json', 'AGENTS.md'];

export function contentOf(file: Found, maxBytes: number): FileContent | Problem {
  if (file.type !== 'file') return { cause: file.cause ?? 'it is a folder' };
  try {
    const content = file.origin.disk.read(file, maxBytes);
    return content ?? overLimit(`it is larger than ${megabytes(maxBytes)}`);
  } catch (error) {
    return { cause: causeOf(error) };
  }
}

function peeked(file: Found): { bytes: Uint8Array } | Problem | undefined {
  try {
    const bytes = file.type === 'file' ? file.origin.disk.peek?.(file) : undefined;
    return bytes && { bytes };
  } catch (error) {
    return { cause: causeOf(error) };
  }
}

/** Bytes that are not UTF-8 become U+FFFD, as in Claude. */
function decode(bytes: Uint8Array): string | Problem {
  const buffer = Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes);
  const hasWideMark = (bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] === 0xfe && bytes[1] === 0xff);
  const isWide = hasWideMark || (bytes[0] === 0 && bytes[2] === 0) || (bytes[1] === 0 && bytes[3] === 0);
  return isWide ? { cause: 'it is UTF-16 or binary; Claude reads UTF-8', line: 1 } : buffer.toString('utf8');
}

/** Each of these readers records why, when it returns nothing. */
export function readText(file: Found, subject: Subject, maxBytes: number = LIMITS.textFileBytes): string | undefined {
  const content = peeked(file) ?? contentOf(file, maxBytes);
  if ('cause' in content) return refuse(file, subject, content, 'source-unreadable');
  const text = keptText(file, content.bytes);
  if (typeof text !== 'string') return refuse(file, subject, text);
  fingerprint(file, text);
  return text;
}

/** Decodes text and counts it towards its scope's limits, unless it would pass one. */
export function keptText({ origin, scope }: Found, bytes: Uint8Array): string | Problem {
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

export function readJson(file: Found, subject: Subject): JsonFile | undefined {
  const text = readText(file, subject);
  if (text === undefined) return undefined;
  const parsed = parseJsonObject(text, LIMITS.jsonValues);
  return 'cause' in parsed ? refuse(file, subject, parsed) : parsed;
}

export function readMarkdown(file: Found, subject: Subject): Markdown | undefined {
  const text = readText(file, subject);
  if (text === undefined) return undefined;
  const markdown = parseFrontmatter(text);
  return markdown.problem?.isOverLimit ? refuse(file, subject, markdown.problem) : markdown;
}

export function readFolder(folder: Found, subject: Subject): Found[] {
  if (folder.type === 'file') {
    unload(folder, subject, note('source-not-loaded', 'Claude expects a folder here.'));
    return [];
  }
  const listing = listingOf(folder);
  if (Array.isArray(listing)) return listing;
  refuse(folder, subject, listing, 'source-unreadable');
  return [];
}

export function listingOf(folder: Found): Found[] | Problem {
  if (folder.type !== 'folder') return { cause: folder.cause ?? 'it is not a folder' };
  try {
    const entries = list(folder);
    if (entries.length <= LIMITS.folderEntries) return entries;
    return overLimit(`it holds more than ${LIMITS.folderEntries} entries`);
  } catch (error) {
    return { cause: causeOf(error) };
  }
}

function fingerprint(file: Found, text: string): void {
  const { reading, disk } = file.origin;
  const fingerprints = reading.fingerprints[file.scope];
  if (file.scope === 'project' || disk !== realDisk || fingerprints.size >= MAX_FINGERPRINTS) return;
  if (!RESTLESS_FILES.includes(basename(file.real))) fingerprints.set(file.path, shortHash(text));
}
