import { hash } from 'node:crypto';
import { canonicalJson } from '../codex/json-canonical.ts';
import type { Json } from '../model/json.ts';

type Content = string | Uint8Array;

const HASH_LENGTH = 24;
const CARRIAGE_RETURN = 13;

/** The same for LF and CRLF text, because git may check out either. */
export function contentHash(content: Content): string {
  return hash('sha256', withLf(content)).slice(0, HASH_LENGTH);
}

export function valueHash(value: Json): string {
  return contentHash(canonicalJson(value));
}

function withLf(content: Content): Content {
  if (typeof content === 'string') return content.includes('\0') ? content : content.replace(/\r+\n/g, '\n');
  if (!content.includes(CARRIAGE_RETURN) || content.includes(0)) return content;
  return Buffer.from(bufferOf(content).toString('latin1').replace(/\r+\n/g, '\n'), 'latin1');
}

export function bufferOf(content: Content): Buffer {
  return typeof content === 'string'
    ? Buffer.from(content)
    : Buffer.from(content.buffer, content.byteOffset, content.length);
}

export function textOf(content: Content): string {
  return typeof content === 'string' ? content : bufferOf(content).toString();
}
