// Codex's `hooks.json`: its handlers, and edits that move none of them.
import { groupBy } from '../base/collections.ts';
import { attempt, messageOf } from '../base/errors.ts';
import { isJsonObject, objectAt, pairsOf, type Json, type JsonObject } from '../base/json.ts';
import { removeJson, setJson } from './json.ts';
import { valueAt } from './toml.ts';

export const EMPTY_HOOKS_FILE = '{}\n';

/** What Codex runs and trusts as one unit. */
export interface Handler {
  event: string;
  matcher?: string;
  fields: JsonObject;
}

/** Codex ties trust to these two positions. */
export interface PlacedHandler extends Handler {
  group: number;
  index: number;
}

/** Throws an error of one line when the text is no JSON object. */
export function parseHooksFile(text: string): JsonObject {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const line = position && `line ${text.slice(0, Number(position)).split('\n').length}: `;
    throw new Error(`${line ?? ''}not valid JSON`, { cause: error });
  }
  if (!isJsonObject(value)) throw new Error('not a JSON object');
  return value;
}

/** Why Codex would drop the whole file, our entries included. */
export function rejectionOf(file: JsonObject): string | undefined {
  const key = Object.keys(file).find((name) => name !== 'hooks' && name !== 'description');
  if (key !== undefined) return `it has the top-level key ${JSON.stringify(key)}`;
  const odd = handlersOf(file).find(({ fields }) => fields.type === undefined || fields.type === 'http');
  return odd && `a ${odd.event} hook has ${odd.fields.type ? 'the type "http"' : 'no type'}`;
}

/** The handlers of a `hooks.json` or a `config.toml`. */
export function handlersOf(file: JsonObject): PlacedHandler[] {
  return pairsOf(file.hooks).flatMap(([event, groups]) =>
    arrayOrNone(groups).flatMap((entry, group) => {
      const { matcher, hooks } = objectAt(entry);
      const place = { event, matcher: typeof matcher === 'string' ? matcher : undefined, group };
      return arrayOrNone(hooks).flatMap((fields, index) => (isJsonObject(fields) ? { ...place, fields, index } : []));
    }),
  );
}

/** The handlers that Codex loads from the text of a `hooks.json`: none, if it is broken. */
export function handlersIn(text: string | undefined): PlacedHandler[] {
  return text === undefined ? [] : (attempt(() => handlersOf(parseHooksFile(text))) ?? []);
}

function arrayOrNone(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

function groupsOf(text: string, event: string): Json[] {
  return arrayOrNone(valueAt(parseHooksFile(text), ['hooks', event]));
}

function groupFor({ matcher, fields }: Handler): JsonObject {
  return { ...(matcher !== undefined && { matcher }), hooks: [fields] };
}

/** Gives each a group of its own at the end of its event, so that no other hook moves. */
export function appendHandlers(text: string, handlers: Handler[]): string {
  if (handlers.length === 0 || parseHooksFile(text).hooks !== undefined) return handlers.reduce(appendHandler, text);
  const events = [...groupBy(handlers, ({ event }) => event)].map(
    ([event, own]) => [event, own.map(groupFor)] as const,
  );
  return setJson(text, ['hooks'], Object.fromEntries(events));
}

function appendHandler(text: string, handler: Handler): string {
  const { hooks } = parseHooksFile(text);
  const { event } = handler;
  if (valueAt(hooks, [event]) === undefined) return setJson(text, ['hooks', event], [groupFor(handler)]);
  return setJson(text, ['hooks', event, groupsOf(text, event).length], groupFor(handler));
}

export function replaceHandler(text: string, old: PlacedHandler, handler: Handler): string {
  const group = ['hooks', old.event, old.group];
  if (old.matcher === handler.matcher) return setJson(text, [...group, 'hooks', old.index], handler.fields);
  if (isAlone(text, old)) return setJson(text, group, groupFor(handler));
  return appendHandler(removeJson(text, [...group, 'hooks', old.index]), handler);
}

/**
 * A group with others after it is left empty, since they would lose their trust by moving up.
 * An event or a `hooks` object that ends up empty goes too, unless `isKept` says that it was there before us.
 */
export function removeHandler(text: string, old: PlacedHandler, isKept: (key: string[]) => boolean): string {
  const group = ['hooks', old.event, old.group];
  if (!isAlone(text, old)) return removeJson(text, [...group, 'hooks', old.index]);
  if (old.group < groupsOf(text, old.event).length - 1) return setJson(text, group, { hooks: [] });
  let result = removeJson(text, group);
  for (const key of [['hooks', old.event], ['hooks']]) {
    const isEmpty = Object.keys(valueAt(parseHooksFile(result), key) ?? {}).length === 0;
    if (isEmpty && !isKept(key)) result = removeJson(result, key);
  }
  return result;
}

function isAlone(text: string, { event, group }: PlacedHandler): boolean {
  return arrayOrNone(valueAt(groupsOf(text, event)[group], ['hooks'])).length === 1;
}
