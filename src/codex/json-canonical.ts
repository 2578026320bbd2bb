import { compareText } from '../base/collections.ts';
import { isJsonObject, type Json } from '../base/json.ts';

/** Compact JSON with sorted keys: equal values give equal text. */
export function canonicalJson(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const members = Object.entries(value)
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([name, child]) => (child === undefined ? [] : [`${JSON.stringify(name)}:${canonicalJson(child)}`]));
  return `{${members.join(',')}}`;
}
