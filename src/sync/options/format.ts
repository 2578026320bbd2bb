import { findNodeAtLocation, parseTree, printParseErrorCode, type ParseError } from 'jsonc-parser';
import * as z from 'zod/mini';
import { sortedBy, unique } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { isJsonObject } from '../../base/json.ts';
import { OPTION_ROWS, type Options } from '../../model/options.ts';
import type { Scope } from '../../model/scope.ts';
import { hasMergeMarkers, mergeSides } from '../plan/merge-markers.ts';

const OPTIONS_VERSION = 1;

const schema = z.strictObject(
  {
    version: z.optional(z.literal(OPTIONS_VERSION, `must be ${OPTIONS_VERSION}; a higher one needs a newer cc2codex`)),
    ...Object.fromEntries(OPTION_ROWS.map(([name, row]) => [name, z.optional(row.schema)])),
  },
  'must be an object',
);

/** Where a merge left its markers, the options of both branches hold. An option of another scope has no effect. */
export function parseOptions(path: string, content: string, scope: Scope): Options {
  const sides = (hasMergeMarkers(content) ? mergeSides(content) : [content]).map((side) => parseSide(path, side));
  const rows = OPTION_ROWS.filter(([, { scopes }]) => scopes.includes(scope));
  return Object.fromEntries(rows.map(([name]) => [name, joined(sides[0]?.[name], sides[1]?.[name])]));
}

function joined(ours: unknown, theirs: unknown): unknown {
  if (Array.isArray(ours) && Array.isArray(theirs)) return unique([...ours, ...theirs]);
  return isJsonObject(ours) && isJsonObject(theirs) ? { ...theirs, ...ours } : (ours ?? theirs);
}

function parseSide(path: string, content: string): Record<string, unknown> {
  const text = content.replace(/^\uFEFF/, '');
  const refuse = (offset: number, cause: string): never => {
    const line = text.slice(0, offset).split('\n').length;
    throw new UserError(`${path}:${line}: ${cause}`, 'Mend the options file, or delete it to forget the options.');
  };
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { disallowComments: true });
  if (errors[0]) refuse(errors[0].offset, `not valid JSON (${printParseErrorCode(errors[0].error)})`);
  const result = schema.safeParse(JSON.parse(text));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const isUnknown = issue?.code === 'unrecognized_keys';
  const key = isUnknown ? issue.keys[0] : issue?.path[0]?.toString();
  const offset = (tree && key && findNodeAtLocation(tree, [key])?.offset) || 0;
  return refuse(offset, `${key ? `"${key}"` : 'the file'} ${isUnknown ? 'is not an option' : issue?.message}`);
}

/** Undefined when there is nothing to remember. */
export function formatOptions(options: Options): string | undefined {
  const fields = OPTION_ROWS.map(([name]) => [name, inOrder(options[name])]).filter(([, value]) => value !== undefined);
  if (fields.length === 0) return undefined;
  return `${JSON.stringify({ version: OPTIONS_VERSION, ...Object.fromEntries(fields) }, null, 2)}\n`;
}

/** The same bytes in whatever order the flags came. An empty list or map says nothing. */
function inOrder(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? sortedBy(unique(value), String) : undefined;
  if (!isJsonObject(value)) return value;
  const fields = sortedBy(Object.entries(value), ([key]) => key);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}
