import { CLAUDE_EVENTS, type ClaudeEvent } from '../../model/hook-events.ts';
import type { HookHandler } from '../../model/hook.ts';
import { isJsonObject, type Json, type JsonObject } from '../../model/json.ts';
import type { LineFinder } from '../source/json.ts';
import type { Problem } from '../source/limits.ts';
import { FLAG, LIST, OBJECT, POSITIVE, TEXT, TEXT_LIST, TEXT_MAP } from '../source/shapes.ts';
import { misfitOf, oneOf, pairsOf, type Shape } from '../source/shapes.ts';

interface DeclaredHook {
  event: ClaudeEvent;
  matcher?: string;
  handler: HookHandler;
  unknownFields: string[];
  line?: number;
  /** The plugin's marketplace entry has hooks of its own for this event. */
  isReplaced?: boolean;
}

export interface DeclaredHooks {
  hooks: DeclaredHook[];
  rejected: (Problem & { event: string })[];
}

export const GUARD_EVENTS = ['PreToolUse', 'PermissionRequest'];

const OPTIONS: Record<string, Shape> = {
  if: TEXT,
  timeout: POSITIVE,
  onFailure: oneOf('continue', 'block'),
  async: FLAG,
  asyncRewake: FLAG,
  once: FLAG,
  statusMessage: TEXT,
};

const HANDLERS: Record<HookHandler['type'], { required: string[]; fields: Record<string, Shape> }> = {
  command: { required: ['command'], fields: { command: TEXT, args: TEXT_LIST, shell: oneOf('bash', 'powershell') } },
  http: { required: ['url'], fields: { url: TEXT, headers: TEXT_MAP, allowedEnvVars: TEXT_LIST } },
  mcp_tool: { required: ['server', 'tool'], fields: { server: TEXT, tool: TEXT, input: OBJECT } },
  prompt: { required: ['prompt'], fields: { prompt: TEXT } },
  agent: { required: ['prompt'], fields: { prompt: TEXT } },
};
const HANDLER_TYPE = { type: oneOf(...Object.keys(HANDLERS)) };

/** Fields that Claude knows and we have no use for, and the ones that people use as comments. */
const UNREMARKABLE = /^(?:model|continueOnBlock|rewakeMessage|rewakeSummary|description|id|name|[_$/].*|comment)$/;

/** Reads a map from events to matcher groups. */
export function parseHooks(events: Json | undefined, lineOf: LineFinder): DeclaredHooks {
  const declared: DeclaredHooks = { hooks: [], rejected: [] };
  for (const [name, groups] of pairsOf(events)) {
    if (groups === null) continue;
    const reject = (cause: string, ...path: (string | number)[]): void =>
      void declared.rejected.push({ event: name, cause, line: lineOf(name, ...path) });
    const event = CLAUDE_EVENTS.find((known) => known === name);
    if (!event) reject(`Claude has no event "${name}"`);
    else if (!Array.isArray(groups)) reject(`"${name}" must be a list of matcher groups`);
    if (!event || !Array.isArray(groups)) continue;

    groups.forEach((group, groupIndex) => {
      if (!isJsonObject(group)) return reject('a matcher group must be an object', groupIndex);
      const misfit = misfitOf(group, { matcher: TEXT, hooks: LIST }, ['hooks']);
      if (misfit) return reject(`in a matcher group, ${misfit.cause}`, groupIndex, misfit.key);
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
export function fatalProblem({ rejected }: DeclaredHooks): Problem | undefined {
  const guard = rejected.find(({ event }) => GUARD_EVENTS.includes(event));
  return guard && { cause: `under ${guard.event}, ${guard.cause}`, line: guard.line };
}

function parseHandler(value: Json): { handler: HookHandler; others: string[] } | string {
  if (!isJsonObject(value)) return 'an object is expected';
  const wrongType = misfitOf(value, HANDLER_TYPE, ['type']);
  if (wrongType) return wrongType.cause;
  const { required, fields } = HANDLERS[value.type as HookHandler['type']];
  const shapes = { ...HANDLER_TYPE, ...fields, ...OPTIONS };
  const misfit = misfitOf(value, shapes, required);
  if (misfit) return misfit.cause;
  const known = Object.keys(shapes).filter((key) => value[key] !== undefined);
  return {
    handler: Object.fromEntries(known.map((key) => [key, value[key]])) as unknown as HookHandler,
    others: Object.keys(value).filter((key) => !known.includes(key)),
  };
}
