import type { Json, JsonObject } from '../../model/json.ts';

const PAIR = /^([A-Za-z][\w-]{0,99}):(?: +(.*))?$/;
const LIST_ITEM = /^( *)- +(.*)$/;
const SPECIAL_CHARACTER = /[\0-\t\v-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/;
const RESERVED_WORD = /^(?:true|false|null)$/i;
/** Starts as no number, indicator or quoted text does. */
const PLAIN_START = /^[A-Za-z/$(<_\u00a1-\uffff]/;
const ENDS_PLAIN_TEXT = /: | #|[: ]$/;
const SINGLE_QUOTED = /^'[^']*'$/;
const DOUBLE_QUOTED = /^"(?:[^"\\]|\\["\\n])*"$/;
const WHOLE_NUMBER = /^[1-9]\d{0,9}$/;
/** Items with no bracket, comma, colon or comment in them, unless in double quotes. */
const FLOW_ITEM = /"[^"\\]*"|[^\s,[\]{}:#"](?:[^,[\]{}:#"]*[^\s,[\]{}:#"])?/g;

/**
 * Reads the blocks that most files have, `key: value` lines and lists of single values, many times faster than
 * the YAML library does. Returns undefined for anything else.
 */
export function parsePlainYaml(block: string): JsonObject | undefined {
  if (SPECIAL_CHARACTER.test(block)) return undefined;
  const result: JsonObject = {};
  let open: { key: string; items: Json[]; indent?: string } | undefined;
  for (const line of block.split('\n')) {
    if (line === '') continue;
    const { 1: key, 2: text } = PAIR.exec(line) ?? [];
    if (key !== undefined) {
      const value = text ? (flowList(text) ?? scalar(text)) : null;
      if (value === undefined || RESERVED_WORD.test(key)) return undefined;
      result[key] = value;
      open = text ? undefined : { key, items: [] };
      continue;
    }
    const [, indent, itemText] = LIST_ITEM.exec(line) ?? [];
    const item = itemText ? scalar(itemText) : undefined;
    if (!open || item === undefined || (open.indent ??= indent) !== indent) return undefined;
    open.items.push(item);
    result[open.key] = open.items;
  }
  return result;
}

function flowList(text: string): Json[] | undefined {
  if (!text.startsWith('[') || text.length > 1000) return undefined;
  const written = text.match(FLOW_ITEM) ?? [];
  const items = written.map(scalar).filter((item) => item !== undefined);
  return items.length === written.length && `[${written.join(', ')}]` === text ? items : undefined;
}

function scalar(text: string): Json | undefined {
  if (text === 'true' || text === 'false') return text === 'true';
  if (PLAIN_START.test(text)) return RESERVED_WORD.test(text) || ENDS_PLAIN_TEXT.test(text) ? undefined : text;
  if (DOUBLE_QUOTED.test(text) || WHOLE_NUMBER.test(text)) return JSON.parse(text) as Json;
  return SINGLE_QUOTED.test(text) ? text.slice(1, -1) : undefined;
}
