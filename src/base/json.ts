import { attempt } from './errors.ts';

export type Json = null | boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json | undefined;
}

/** Undefined for what is not JSON. A byte order mark does no harm. */
export function parsedJson(text: string | undefined): Json | undefined {
  return text === undefined ? undefined : attempt(() => JSON.parse(text.trim()) as Json);
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Undefined for text that is not JSON, or holds another kind of value. */
export function parsedObject(text: string): JsonObject | undefined {
  const value = attempt(() => JSON.parse(text) as Json);
  return isJsonObject(value) ? value : undefined;
}

/** YAML makes a number of `name: 404`, and Claude makes text of it again. */
export function scalarText(value: Json | undefined): string | undefined {
  return value === undefined || typeof value === 'object' ? undefined : String(value).trim() || undefined;
}

/** A text as it is, and any other value as JSON. */
export function textOrJson(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export function textField(input: JsonObject, key: string): string {
  const value = input[key];
  return typeof value === 'string' ? value : '';
}

export function objectsIn(value: Json | undefined): JsonObject[] {
  return Array.isArray(value) ? value.filter(isJsonObject) : [];
}

/** The object at a path of keys, or an empty one. */
export function objectAt(value: Json | undefined, ...path: string[]): JsonObject {
  const [key, ...rest] = path;
  if (!isJsonObject(value)) return {};
  return key === undefined ? value : objectAt(Object.hasOwn(value, key) ? value[key] : undefined, ...rest);
}

export function pairsOf(value: Json | undefined): [string, Json][] {
  return Object.entries(objectAt(value)).filter((pair): pair is [string, Json] => pair[1] !== undefined);
}

/** A list as it is, and a single value as a list of one. */
export function listOf(value: Json | undefined): Json[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

export function textsOf(value: Json | undefined): string[] {
  return listOf(value).filter((item) => typeof item === 'string');
}

export function nonEmptyText(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** The line of the value at a path in a JSON file, or of the nearest value around it. */
export type LineFinder = (...path: (string | number)[]) => number | undefined;

export function mapTexts(value: Json, change: (text: string) => string): Json {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((one) => mapTexts(one, change));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, one]) => [key, one === undefined ? one : mapTexts(one, change)]),
  );
}

/** A string as it is, or the texts of a list of blocks. */
export function contentText(value: Json | undefined): string {
  if (!Array.isArray(value)) return typeof value === 'string' ? value : '';
  return value.flatMap((part) => (isJsonObject(part) && typeof part.text === 'string' ? [part.text] : [])).join('\n');
}

/** One code unit, as JSON, YAML and JavaScript escape it. */
export function unicodeEscape(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
