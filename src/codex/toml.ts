// TOML as values: reading it, writing a whole file, and finding the way by keys.
import { isDeepStrictEqual } from 'node:util';
import stringify from '@iarna/toml/stringify.js';
import { parse, TomlError } from 'smol-toml';
import { remembering } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import { isJsonObject, mapTexts, type Json, type JsonObject } from '../base/json.ts';
import { wellFormed } from '../base/toml-line.ts';
import type { TomlValue } from '../model/output.ts';

/** A value that is no table, with the whole key that leads to it. */
export interface Leaf<Value = Json> {
  key: string[];
  value: Value;
}

/** Reads TOML 1.1, as Codex does. Throws an error of one line that names the line and the cause. */
export function parseToml(text: string): JsonObject {
  try {
    return asJson(parse(text.replace(/^\uFEFF/, ''), { integersAsBigInt: 'asNeeded' })) as JsonObject;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = messageOf(error).replace(/^Invalid TOML document: |\n[^]*/g, '');
    throw new Error(`line ${error.line}: ${cause}`, { cause: error });
  }
}

/** For a `config.toml`, which many steps look at. The home's grows with each private project. */
export const parseConfig: (text: string) => JsonObject = remembering(6, parseToml);

/** Dates and huge integers become text, and tables ordinary objects, so that values compare and hash as JSON. */
function asJson(value: unknown): Json {
  if (value instanceof Date) return value.toISOString();
  if (typeof value === 'bigint') return String(value);
  if (Array.isArray(value)) return value.map(asJson);
  if (!isJsonObject(value)) return value as Json;
  return Object.fromEntries(Object.entries(value).map(([name, child]) => [name, asJson(child)]));
}

// @iarna/toml leaves these control characters raw, which is invalid. So each passes through it as a form feed, which
// makes it choose a string with escapes, and half a surrogate pair, which no well-formed text holds.
const LEFT_RAW = /[\0-\x07\v\x0e-\x1f\x7f]/g;
const MASKED = /\\f(\p{Surrogate})/gu;
const mask = (char: string): string => `\f${String.fromCharCode(0xd800 + char.charCodeAt(0))}`;
const escapeMasked = (_: string, half: string): string => `\\u00${half.charCodeAt(0).toString(16).slice(2)}`;

/** A file that people read too, with headers and texts of several lines. It throws unless that reads back as `value`. */
export function tomlFile(value: Record<string, TomlValue>): string {
  const masked = mapTexts(value, (text) => wellFormed(text).replace(LEFT_RAW, mask));
  const text = stringify(masked as Parameters<typeof stringify>[0]).replace(MASKED, escapeMasked);
  if (!isDeepStrictEqual(parseToml(text), asReadBack(value))) throw new Error('TOML would not hold these values');
  return text;
}

/** What Codex reads when `value` is written. */
export function asReadBack(value: TomlValue): Json {
  return mapTexts(value, wellFormed);
}

/** An array is one leaf, and an empty table has none. */
export function leavesOf<Value extends Json>(value: Value | undefined, key: string[] = []): Leaf<Value>[] {
  if (value === undefined) return [];
  if (!isJsonObject(value)) return [{ key, value }];
  return Object.entries(value).flatMap(([name, child]) => leavesOf(child as Value, [...key, name]));
}

export function valueAt(root: Json | undefined, key: string[]): Json | undefined {
  let value = root;
  for (const name of key) value = isJsonObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
  return value;
}

/** A key as one string, for sets and maps. */
export function keyId(key: readonly (string | number)[]): string {
  return JSON.stringify(key);
}

/** Whether `key`, or a table above it, is one of `ids`. */
export function isUnder(key: readonly (string | number)[], ids: Set<string>): boolean {
  return key.some((_, index) => ids.has(keyId(key.slice(0, index + 1))));
}

/** A copy without those keys, and without the tables that this leaves empty. */
export function withoutKeys(table: JsonObject, ids: Set<string>, above: string[] = []): JsonObject {
  const entries = Object.entries(table).flatMap(([name, value]): [string, Json | undefined][] => {
    const key = [...above, name];
    if (ids.has(keyId(key))) return [];
    if (!isJsonObject(value)) return [[name, value]];
    const rest = withoutKeys(value, ids, key);
    return Object.keys(rest).length > 0 ? [[name, rest]] : [];
  });
  return Object.fromEntries(entries);
}
