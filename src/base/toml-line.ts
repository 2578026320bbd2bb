// Writes TOML one key a line: for an edit of somebody's file, and for a file that only Codex reads.
import { pairsOf, type Json, type JsonObject } from './json.ts';

export function tomlPair(key: string[], value: Json): string {
  return `${tomlKey(key)} = ${tomlValue(value)}`;
}

export function tomlKey(key: string[]): string {
  return key.map((name) => (/^[\w-]+$/.test(name) ? name : tomlValue(name))).join('.');
}

/** The value on one line. */
export function tomlValue(value: Json): string {
  if (typeof value === 'string') return JSON.stringify(wellFormed(value)).replaceAll('\x7f', '\\u007f');
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return `[${value.map(tomlValue).join(', ')}]`;
  return `{ ${tomlPairs(value).join(', ')} }`;
}

export function tomlPairs(table: JsonObject): string[] {
  return pairsOf(table).map(([name, value]) => tomlPair([name], value));
}

/** Codex's files are UTF-8, which has no way to say half of a surrogate pair. */
export function wellFormed(text: string): string {
  return text.toWellFormed();
}
