import { isJsonObject, type Json, type JsonObject } from '../../model/json.ts';

/** What Claude accepts as the value of a key. */
export interface Shape {
  /** Completes "must be". */
  name: string;
  fits: (value: Json) => boolean;
}

export const TEXT: Shape = { name: 'text', fits: (value) => typeof value === 'string' };
export const FLAG: Shape = { name: 'true or false', fits: (value) => typeof value === 'boolean' };
export const NUMBER: Shape = { name: 'a number', fits: (value) => typeof value === 'number' };
export const POSITIVE: Shape = { name: 'a number above 0', fits: (value) => typeof value === 'number' && value > 0 };
export const OBJECT: Shape = { name: 'an object', fits: isJsonObject };
export const LIST: Shape = { name: 'a list', fits: Array.isArray };
export const TEXT_LIST: Shape = {
  name: 'a list of texts',
  fits: (value) => Array.isArray(value) && value.every(TEXT.fits),
};
export const TEXT_MAP: Shape = mapOf(TEXT);

export function mapOf({ name, fits }: Shape): Shape {
  return {
    name: `an object whose values are ${name}`,
    fits: (value) => isJsonObject(value) && pairsOf(value).every(([, inner]) => fits(inner)),
  };
}

export function either(first: Shape, second: Shape): Shape {
  return { name: `${first.name}, or ${second.name}`, fits: (value) => first.fits(value) || second.fits(value) };
}

export function oneOf(...words: string[]): Shape {
  return { name: `one of ${words.join(', ')}`, fits: (value) => typeof value === 'string' && words.includes(value) };
}

/** The first key whose value has the wrong shape, or that is required and missing. */
export function misfitOf(
  object: JsonObject,
  shapes: Record<string, Shape>,
  required: string[] = [],
): { key: string; cause: string } | undefined {
  for (const [key, shape] of Object.entries(shapes)) {
    const value = object[key];
    if (value === undefined && required.includes(key)) return { key, cause: `"${key}" is missing` };
    if (value !== undefined && !shape.fits(value)) return { key, cause: `"${key}" must be ${shape.name}` };
  }
  return undefined;
}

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

export function textOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}
