// The `hooks` of a settings file, a plugin or a frontmatter: which of them Claude takes and why not the others, and
// what a `matcher`, which is a list of names or a regular expression, matches.
import { attempt } from '../../../base/errors.ts';
import { isJsonObject, pairsOf, type Json, type JsonObject, type LineFinder } from '../../../base/json.ts';
import { isGuardEvent, isClaudeEvent, type ClaudeEvent, type HookHandler, HOOK_EVENTS } from '../../../model/hooks.ts';
import {
  knownFields,
  FLAG,
  LIST,
  OBJECT,
  POSITIVE,
  TEXT,
  TEXT_LIST,
  TEXT_MAP,
  firstSchemaError,
  oneOf,
  type FieldShapes,
} from '../../../model/shape.ts';

/** Why Claude rejects something, and where. */
export interface Fault {
  cause: string;
  line?: number;
}

interface DeclaredHook {
  event: ClaudeEvent;
  matcher?: string;
  handler: HookHandler;
  unknownFields: string[];
  line?: number;
  /** The plugin's marketplace record has hooks of its own for this event. */
  isReplaced?: boolean;
}

export interface DeclaredHooks {
  hooks: DeclaredHook[];
  rejected: (Fault & { event: string })[];
}

const HANDLER_OPTIONS: FieldShapes = {
  if: TEXT,
  timeout: POSITIVE,
  onFailure: oneOf('continue', 'block'),
  async: FLAG,
  asyncRewake: FLAG,
  once: FLAG,
  statusMessage: TEXT,
};

const HANDLER_KINDS: Record<HookHandler['type'], { required: string[]; fields: FieldShapes }> = {
  command: { required: ['command'], fields: { command: TEXT, args: TEXT_LIST, shell: oneOf('bash', 'powershell') } },
  http: { required: ['url'], fields: { url: TEXT, headers: TEXT_MAP, allowedEnvVars: TEXT_LIST } },
  mcp_tool: { required: ['server', 'tool'], fields: { server: TEXT, tool: TEXT, input: OBJECT } },
  prompt: { required: ['prompt'], fields: { prompt: TEXT, continueOnBlock: FLAG } },
  agent: { required: ['prompt'], fields: { prompt: TEXT } },
};
const HANDLER_TYPE = { type: oneOf(...Object.keys(HANDLER_KINDS)) };

/** Fields that Claude knows and we have no use for, and the ones that people use as comments. */
const UNREMARKABLE = /^(?:model|continueOnBlock|rewakeMessage|rewakeSummary|description|id|name|[_$/].*|comment)$/;

/** Reads a map from events to matcher groups. */
export function parseHooks(events: Json | undefined, lineOf: LineFinder): DeclaredHooks {
  const declared: DeclaredHooks = { hooks: [], rejected: [] };
  for (const [name, groups] of pairsOf(events)) {
    if (groups === null) continue;
    const reject = (cause: string, ...path: (string | number)[]): void =>
      void declared.rejected.push({ event: name, cause, line: lineOf(name, ...path) });
    const event = isClaudeEvent(name) ? name : undefined;
    if (!event) reject(`Claude has no event "${name}"`);
    else if (!Array.isArray(groups)) reject(`"${name}" must be a list of matcher groups`);
    if (!event || !Array.isArray(groups)) continue;

    groups.forEach((group, groupIndex) => {
      if (!isJsonObject(group)) return reject('a matcher group must be an object', groupIndex);
      const error = firstSchemaError(group, { matcher: TEXT, hooks: LIST }, ['hooks']);
      if (error) return reject(`in a matcher group, ${error.cause}`, groupIndex, error.key);
      const { matcher, hooks, ...rest } = group as JsonObject & { matcher?: string; hooks: Json[] };
      hooks.forEach((value, index) => {
        const parsed = parseHandler(value);
        if (typeof parsed === 'string') return reject(`in a handler, ${parsed}`, groupIndex, 'hooks', index);
        const unknownFields = [...Object.keys(rest), ...parsed.others].filter((key) => !UNREMARKABLE.test(key));
        const line = lineOf(name, groupIndex, 'hooks', index);
        declared.hooks.push({ event, matcher, handler: parsed.handler, unknownFields, line });
      });
    });
  }
  return declared;
}

/** Claude would rather drop a whole file than run it with one of its guards missing. */
export function fatalProblem({ rejected }: DeclaredHooks): Fault | undefined {
  const guard = rejected.find(({ event }) => isGuardEvent(event));
  return guard && { cause: `under ${guard.event}, ${guard.cause}`, line: guard.line };
}

function parseHandler(value: Json): { handler: HookHandler; others: string[] } | string {
  if (!isJsonObject(value)) return 'an object is expected';
  const wrongType = firstSchemaError(value, HANDLER_TYPE, ['type']);
  if (wrongType) return wrongType.cause;
  const { required, fields } = HANDLER_KINDS[value.type as HookHandler['type']];
  const shapes = { ...HANDLER_TYPE, ...fields, ...HANDLER_OPTIONS };
  const error = firstSchemaError(value, shapes, required);
  if (error) return error.cause;
  return {
    handler: knownFields(value, shapes) as unknown as HookHandler,
    others: Object.keys(value).filter((key) => !Object.hasOwn(shapes, key)),
  };
}

export function isToolEvent(event: ClaudeEvent): boolean {
  return HOOK_EVENTS[event].matches === 'tool_name';
}

export function matchesEverything(matcher: string | undefined): matcher is undefined | '' | '*' {
  return matcher === undefined || matcher === '' || matcher === '*';
}

/** The exact names that a matcher lists, or nothing when Claude reads it as a regular expression. */
export function listedNames(matcher: string): string[] | undefined {
  if (!/^[\w\- ,|]+$/.test(matcher)) return undefined;
  return matcher
    .split(/[|,]/)
    .map((name) => name.trim())
    .filter(Boolean);
}

function matcherExpression(matcher: string): RegExp | undefined {
  return attempt(() => new RegExp(matcher));
}

export function isValidMatcher(matcher: string | undefined): boolean {
  return matchesEverything(matcher) || listedNames(matcher) !== undefined || matcherExpression(matcher) !== undefined;
}

/** The usual slips: a permission rule, a name in lower case, a retired tool, an MCP server without `.*`. */
export function namesNoTool(matcher: string | undefined): boolean {
  if (matchesEverything(matcher)) return false;
  const isNoTool = (name: string): boolean =>
    name.startsWith('mcp__') ? !/^mcp__.+__./.test(name) : /^[a-z]|^MultiEdit$/.test(name);
  const ruledTool = /^(Bash|Read|Edit|Write)\([^|]*\)$/.exec(matcher)?.[1];
  return listedNames(matcher)?.every(isNoTool) ?? (ruledTool !== undefined && !matches(matcher, ruledTool));
}

export function matches(matcher: string | undefined, value: string): boolean {
  if (matchesEverything(matcher)) return true;
  const names = listedNames(matcher);
  return names ? names.includes(value) : (matcherExpression(matcher)?.test(value) ?? false);
}

/** `Task` is the earlier name of the `Agent` tool, and still matches it. */
export function matchesTool(matcher: string | undefined, tool: string): boolean {
  return matches(matcher, tool) || (tool === 'Agent' && matches(matcher, 'Task'));
}

export function matchesEvent(event: ClaudeEvent, matcher: string | undefined, input: Record<string, unknown>): boolean {
  const field = HOOK_EVENTS[event].matches;
  if (field === undefined) return true;
  const value = typeof input[field] === 'string' ? input[field] : '';
  // This matcher lists the files to watch, so without one nothing is watched.
  if (event === 'FileChanged')
    return (matcher ?? '').split('|').some((name) => value.replaceAll('\\', '/').endsWith(`/${name.trim()}`));
  return field === 'tool_name' ? matchesTool(matcher, value) : matches(matcher, value);
}
