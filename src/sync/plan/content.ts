import { hash } from 'node:crypto';
import { parse as parseLoosely } from 'jsonc-parser';
import { attempt } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { canonicalJson } from '../../codex/json.ts';

type Content = string | Uint8Array;

const HASH_LENGTH = 24;
const SHORT_HASH_LENGTH = 12;
const CARRIAGE_RETURN = 13;

/** About how many passages a long text has at most. Instructions are what two branches most often edit at once. */
export const INSTRUCTION_PASSAGES = 256;
const FILE_PASSAGES = 20;

/** The same for LF and CRLF text, because git may check out either. */
export function contentHash(content: Content): string {
  return hash('sha256', withLf(content)).slice(0, HASH_LENGTH);
}

export function shortContentHash(text: string): string {
  return contentHash(text).slice(0, SHORT_HASH_LENGTH);
}

/**
 * One hash for each passage of a text, joined by spaces. Whether a line ends a passage depends on that line alone,
 * so an edit changes only the hashes near it, and where git merges two edits it can merge their hashes too.
 */
export function passageHashes(text: string, most: number): string {
  const plain = lfText(text);
  const lines = plain.split('\n');
  // A power of two, so that few edits change it.
  const meanLines = 2 ** Math.max(1, Math.ceil(Math.log2(lines.length / most)));
  const hashes: string[] = [];
  let [start, end] = [0, -1];
  for (const line of lines) {
    end += line.length + 1;
    if (line.trim() === '' || Number.parseInt(shortDigest(line), 16) % meanLines !== 0) continue;
    hashes.push(shortDigest(plain.slice(start, end)));
    start = end + 1;
  }
  return [...hashes, shortDigest(plain.slice(start))].join(' ');
}

function shortDigest(text: string): string {
  return hash('sha256', text).slice(0, SHORT_HASH_LENGTH);
}

/** What a lock keeps of a file. Converted text goes by passage, and a copy has one hash. */
export function fileHash(content: Content): string {
  return typeof content === 'string' ? passageHashes(content, FILE_PASSAGES) : contentHash(content);
}

/** Whether the two have one hash, which takes longer to find out. */
export function isSameContent(one: Content, other: Content): boolean {
  return asBuffer(withLf(one)).equals(asBuffer(withLf(other)));
}

export function isHashOf(fileHashes: string | undefined, bytes: Uint8Array): boolean {
  return fileHashes === contentHash(bytes) || fileHashes === fileHash(asText(bytes));
}

export function valueHash(value: Json): string {
  return contentHash(canonicalJson(value));
}

function withLf(content: Content): Content {
  if (typeof content === 'string') return content.includes('\0') ? content : lfText(content);
  const bytes = asBuffer(content);
  if (!bytes.includes(CARRIAGE_RETURN) || bytes.includes(0)) return bytes;
  return Buffer.from(lfText(bytes.toString('latin1')), 'latin1');
}

function lfText(text: string): string {
  return text.includes('\r') ? text.replace(/\r+\n/g, '\n') : text;
}

export function asBuffer(content: Content): Buffer {
  return typeof content === 'string'
    ? Buffer.from(content)
    : Buffer.from(content.buffer, content.byteOffset, content.length);
}

export function asText(content: Content): string {
  return typeof content === 'string' ? content : asBuffer(content).toString();
}

export function isStrictJson(source: string): boolean {
  return attempt((): unknown => JSON.parse(source)) !== undefined;
}

/** As much as can be read of JSON that a merge or an editor has damaged. */
export function looseJson(source: string): unknown {
  // It throws where values nest too deeply.
  return attempt((): unknown => parseLoosely(source.replace(/^\uFEFF/, '')));
}
