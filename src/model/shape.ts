// Checks of JSON values for all that the runtime shares, which cannot afford to load a schema library.
import { isJsonObject, pairsOf, type Json, type JsonObject } from '../base/json.ts';

export interface Shape {
  /** Completes "must be". */
  name: string;
  fits: (value: Json) => boolean;
}

/** The keys that are checked in one kind of object. Any other key passes. */
export type FieldShapes = Record<string, Shape>;

export const ANYTHING: Shape = { name: 'anything', fits: () => true };
export const TEXT: Shape = { name: 'text', fits: (value) => typeof value === 'string' };
export const FLAG: Shape = { name: 'true or false', fits: (value) => typeof value === 'boolean' };
export const NUMBER: Shape = { name: 'a number', fits: Number.isFinite };
export const POSITIVE: Shape = { name: 'a number above 0', fits: (value) => NUMBER.fits(value) && Number(value) > 0 };
export const OBJECT: Shape = { name: 'an object', fits: isJsonObject };
export const LIST: Shape = { name: 'a list', fits: Array.isArray };
export const TEXT_LIST: Shape = { ...listWith(TEXT), name: 'a list of texts' };
export const TEXT_MAP: Shape = mapOf(TEXT);

export function oneOf(...words: string[]): Shape {
  return { name: `one of ${words.join(', ')}`, fits: (value) => words.some((word) => word === value) };
}

export function either(...shapes: Shape[]): Shape {
  return {
    name: shapes.map(({ name }) => name).join(', or '),
    fits: (value) => shapes.some(({ fits }) => fits(value)),
  };
}

export function listWith({ name, fits }: Shape): Shape {
  return { name: `a list whose items are ${name}`, fits: (value) => Array.isArray(value) && value.every(fits) };
}

/** As in Claude Code, the value of `__proto__` is not looked at. */
export function mapOf({ name, fits }: Shape): Shape {
  return {
    name: `an object whose values are ${name}`,
    fits: (value) => isJsonObject(value) && pairsOf(value).every(([key, inner]) => key === '__proto__' || fits(inner)),
  };
}

export function objectWith(fields: FieldShapes, required?: string[]): Shape {
  return { ...OBJECT, fits: (value) => isJsonObject(value) && !firstSchemaError(value, fields, required) };
}

/** The first key whose value has the wrong shape, or that is required and missing. */
export function firstSchemaError(
  object: JsonObject,
  fields: FieldShapes,
  required: string[] = [],
): { key: string; cause: string } | undefined {
  for (const [key, { name, fits }] of Object.entries(fields)) {
    const value = object[key];
    if (value === undefined && required.includes(key)) return { key, cause: `"${key}" is missing` };
    if (value !== undefined && !fits(value)) return { key, cause: `"${key}" must be ${name}` };
  }
  return undefined;
}

/** The object without the keys that `fields` does not list. */
export function knownFields(object: JsonObject, fields: FieldShapes): JsonObject {
  return Object.fromEntries(
    Object.keys(fields).flatMap((key) => (object[key] === undefined ? [] : [[key, object[key]]])),
  );
}
