// What Claude accepts as the value of a key. Each schema's message completes "must be".
import * as z from 'zod/mini';
import type { JsonObject } from '../../../model/json.ts';

export const TEXT = z.string('text');
export const FLAG = z.boolean('true or false');
export const NUMBER = z.number('a number');
export const POSITIVE = z.number('a number above 0').check(z.positive('a number above 0'));
export const OBJECT = z.object({}, 'an object');
export const LIST = z.array(z.unknown(), 'a list');
export const TEXT_LIST = z.array(z.string('a list of texts'), 'a list of texts');
export const TEXT_MAP = mapOf(z.string(), 'text');

export function mapOf(values: z.ZodMiniType, name: string): z.ZodMiniType {
  return named(z.record(z.string(), values), `an object whose values are ${name}`);
}

export function oneOf(...words: string[]): z.ZodMiniType {
  return z.enum(words, `one of ${words.join(', ')}`);
}

/** One message, whichever part of the value is wrong. */
export function named(schema: z.ZodMiniType, name: string): z.ZodMiniType {
  return z.custom((value) => schema.safeParse(value).success, name);
}

/** The keys that Claude checks in one kind of object. It ignores the others. */
export type Shape = Record<string, z.ZodMiniType>;

/** The first key whose value has the wrong shape, or that is required and missing. */
export function firstSchemaError(
  object: JsonObject,
  shape: Shape,
  required: string[] = [],
): { key: string; cause: string } | undefined {
  for (const [key, schema] of Object.entries(shape)) {
    const value = object[key];
    if (value === undefined && required.includes(key)) return { key, cause: `"${key}" is missing` };
    const issue = value === undefined ? undefined : schema.safeParse(value).error?.issues[0];
    if (issue) return { key, cause: `"${key}" must be ${issue.message}` };
  }
  return undefined;
}
