// The options files, in which `apply` remembers its flags for each scope.
import { existsSync } from 'node:fs';
import { findNodeAtLocation, parseTree, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { sortedBy, unique } from '../base/collections.ts';
import { textAt } from '../base/disk.ts';
import { causeOf, UserError } from '../base/errors.ts';
import { isJsonObject } from '../base/json.ts';
import { realDisk } from '../base/source-disk.ts';
import type { PluginLocation } from '../model/added-plugins.ts';
import { layoutOf, type Layout, type OutputPath, type Scope, SCOPES } from '../model/layout.ts';
import { type Options, OPTION_ROWS } from '../model/options.ts';
import type { FileOutput } from '../model/output.ts';
import { absolutePathOf, type Places } from '../model/places.ts';
import type { RunRequest } from '../model/request.ts';
import { parseLock } from './plan/lock.ts';
import { textsOfBranches, hasMergeMarkers } from './plan/merge-markers.ts';
import * as z from 'zod/mini';

const MAX_OPTIONS_BYTES = 1 << 20;

/** The second has `pluginSources`. A file without those stays at the first, which a teammate's older release reads. */
const OPTIONS_VERSIONS = [1, 2] as const;

/** `docs/reference/options.schema.json` is made from this. */
export const optionsFileSchema = (): z.ZodMiniType<Record<string, unknown>> =>
  z.strictObject(
    {
      $schema: z.optional(z.string('must be the path or URL of a JSON schema')),
      version: z.optional(z.literal(OPTIONS_VERSIONS, 'must be 1 or 2; a higher one needs a newer cc2codex')),
      ...Object.fromEntries(OPTION_ROWS.map(([name, row]) => [name, z.optional(row.schema())])),
    },
    'must be an object',
  );

interface StoredOptions {
  path: OutputPath;
  text?: string;
  /** Its `$schema`, which is for editors. */
  schema?: string;
  options: Options;
}

/** Each scope has its own file, so a cloned project's options cannot switch off a person's guards. */
export function readOptions(
  scope: Scope,
  places: Places,
  { options: path }: Layout = layoutOf(scope, places.project?.root),
): StoredOptions {
  const text = optionsText(path, places);
  return { path, text, options: {}, ...(text !== undefined && parseOptions(path, text, scope)) };
}

/** The file keeps a person's formatting for as long as the options stay the same. */
export function optionsOutputs({ path, text, schema, options: stored }: StoredOptions, options: Options): FileOutput[] {
  const wanted = formatOptions(options, schema);
  const content = wanted === formatOptions(stored, schema) && !hasMergeMarkers(text ?? '') ? text : wanted;
  return content === undefined ? [] : [{ type: 'file', role: 'options', path, content }];
}

function optionsText(path: OutputPath, places: Places): string | undefined {
  const refuse = (cause: string): never => {
    throw new UserError(`${path} cannot be read: ${cause}.`, 'Make it a readable JSON file, or delete it.');
  };
  const found = realDisk.find(absolutePathOf(path, places));
  if (!found) return undefined;
  if (found.type !== 'file') refuse(found.cause ?? 'it is a folder');
  let content;
  try {
    content = realDisk.read(found, MAX_OPTIONS_BYTES);
  } catch (error) {
    refuse(causeOf(error));
  }
  return content ? Buffer.from(content.bytes).toString() : refuse('it is larger than 1 MiB');
}

/** Where a merge left its markers, the options of both branches hold. An option of another scope has no effect. */
function parseOptions(path: string, content: string, scope: Scope): Pick<StoredOptions, 'schema' | 'options'> {
  const sides = textsOfBranches(content).map((side) => parseOptionsSide(path, side));
  const rows = OPTION_ROWS.filter(([, { scopes }]) => scopes.includes(scope));
  const valueOf = (name: string): unknown => ofBothSides(sides[0]?.[name], sides[1]?.[name]);
  const options = Object.fromEntries(rows.map(([name]) => [name, valueOf(name)]));
  return { schema: valueOf('$schema') as string | undefined, options };
}

function ofBothSides(ours: unknown, theirs: unknown): unknown {
  if (Array.isArray(ours) && Array.isArray(theirs)) return unique([...ours, ...theirs]);
  return isJsonObject(ours) && isJsonObject(theirs) ? { ...theirs, ...ours } : (ours ?? theirs);
}

function parseOptionsSide(path: string, content: string): Record<string, unknown> {
  const text = content.replace(/^\uFEFF/, '');
  const refuse = (offset: number, cause: string): never => {
    const line = text.slice(0, offset).split('\n').length;
    throw new UserError(`${path}:${line}: ${cause}`, 'Mend the options file, or delete it to forget the options.');
  };
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { disallowComments: true });
  if (errors[0]) refuse(errors[0].offset, `not valid JSON (${printParseErrorCode(errors[0].error)})`);
  const result = optionsFileSchema().safeParse(JSON.parse(text));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const isUnknown = issue?.code === 'unrecognized_keys' && issue.path.length === 0;
  const key = isUnknown ? issue.keys[0] : issue?.path[0]?.toString();
  const offset = (tree && key && findNodeAtLocation(tree, [key])?.offset) || 0;
  return refuse(offset, `${key ? `"${key}"` : 'the file'} ${isUnknown ? 'is not an option' : issue?.message}`);
}

/** Undefined when there is nothing to remember. */
function formatOptions(options: Options, $schema?: string): string | undefined {
  const fields = OPTION_ROWS.map(([name]) => [name, inOrder(options[name])]).filter(([, value]) => value !== undefined);
  if (fields.length === 0 && $schema === undefined) return undefined;
  const version = OPTIONS_VERSIONS[inOrder(options.pluginSources) ? 1 : 0];
  return `${JSON.stringify({ $schema, version, ...Object.fromEntries(fields) }, null, 2)}\n`;
}

/** The same bytes in whatever order the flags came. An empty list or map says nothing. */
function inOrder(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? sortedBy(unique(value), String) : undefined;
  if (!isJsonObject(value)) return value;
  const fields = sortedBy(Object.entries(value), ([key]) => key);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

/** What earlier runs remembered for one scope. Going private, or back, moves the project's setup to another scope. */
export interface RememberedScope extends StoredOptions {
  scope: Scope;
  /** The project's setup is no longer converted in this scope. */
  isLeft: boolean;
  /** The options of the scope from which the project's setup moves here in this run. */
  arriving: Options;
  /** The ids of the last run's items. Only given where `exclude` names a hook that `excludedHooks` lacks. */
  earlierIds?: string[];
}

/** The requested scopes, and those before them in any case: later output must not take their names. */
export function readRemembered(request: RunRequest): RememberedScope[] {
  const { places, scopes } = request;
  const isNeeded = (scope: Scope): boolean =>
    scope === 'project' ? places.project !== undefined : scope === 'user' && scopes.includes('local');
  const stored = SCOPES.filter((scope) => scopes.includes(scope) || isNeeded(scope)).map((scope) => ({
    scope,
    ...readOptions(scope, places),
  }));
  const move = scopes.includes('project') ? moveOf(request) : undefined;
  const leaving = stored.find(({ scope }) => scope === move?.from)?.options ?? {};
  return stored.map((one) => ({
    ...one,
    isLeft: one.scope === move?.from || (one.scope === 'project' && places.project?.isAllLocal === true),
    arriving: one.scope === move?.to ? leaving : {},
    earlierIds: earlierIds(one.options, one.scope, places),
  }));
}

function earlierIds({ exclude = [], excludedHooks = {} }: Options, scope: Scope, places: Places): string[] | undefined {
  if (exclude.every((id) => !/^hook\/[^*?]+$/.test(id) || Object.hasOwn(excludedHooks, id))) return undefined;
  const lock = textAt(absolutePathOf(layoutOf(scope, places.project?.root).lock, places));
  return parseLock(lock ?? '')?.items.map(({ id }) => id);
}

/** A project's options count only with a lock that git does not track: a clone's must not switch off a person's guards. */
export function moveOf({ places, isPrivate, wasPrivate }: RunRequest): { from: Scope; to: Scope } | undefined {
  if (!places.project?.isAllLocal) return wasPrivate && !isPrivate ? { from: 'local', to: 'project' } : undefined;
  return existsSync(absolutePathOf(layoutOf('project').lock, places)) ? { from: 'project', to: 'local' } : undefined;
}

/** The copies of plugins that one scope keeps, and the names or folders from which this run makes new ones. */
export function pluginCopiesOf(
  scope: Scope,
  remembered: RememberedScope[],
  request: RunRequest,
): { plugins: string[]; refresh: (PluginLocation | string)[] } {
  const own = remembered.find((one) => one.scope === scope);
  if (!own) return { plugins: [], refresh: [] };
  const projectScope = request.isPrivate ? 'local' : 'project';
  const flagScope = request.scopes.includes(projectScope) ? projectScope : 'user';
  const named = scope === flagScope ? (request.flags.plugin ?? []) : [];
  const { places } = request;
  const { plugins: folder } = layoutOf(scope === 'local' ? 'project' : 'local', places.project?.root);
  const arriving = (own.arriving.plugins ?? []).map((name) => absolutePathOf(`${folder}/${name}`, places));
  const { added = [], removed = [] } = request.pluginChanges?.[scope] ?? {};
  const plugins = own.isLeft ? [] : (own.options.plugins ?? []).filter((name) => !removed.includes(name));
  return { plugins, refresh: [...arriving.filter((copy) => existsSync(copy)), ...named, ...added] };
}
