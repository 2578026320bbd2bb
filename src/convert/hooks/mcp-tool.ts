import type { Json } from '../../base/json.ts';
import { isToolEvent, listedNames, matchesEverything } from '../../claude/rules/hooks/matchers.ts';
import type { CodexHook } from '../../model/converted.ts';
import { HOOK_EVENTS, type HookHandler } from '../../model/hooks.ts';
import type { Hook } from '../../model/setup.ts';
import type { Context } from '../converter.ts';

type McpHandler = Extract<HookHandler, { type: 'mcp_tool' }>;

const COMMON_FIELDS = ['session_id', 'cwd', 'hook_event_name'];

/** Only Codex holds the connection to a server, so such a hook is an entry of its own. A string says why it cannot be. */
export function mcpToolEntry(
  hook: Hook,
  handler: McpHandler,
  serverKey: string | undefined,
  { target }: Context,
): CodexHook | string {
  const { id, event, matcher } = hook;
  const { sameFields } = HOOK_EVENTS[event];
  const option = (['if', 'async', 'asyncRewake'] as const).find((key) => handler[key]);
  if (!sameFields) return `Codex has no ${event} event with the same meaning.`;
  if (option) return `Codex would ignore "${option}".`;
  // Codex would drop the whole hooks.json, with every other guard in it.
  if (holdsNull(handler.input)) return 'Codex takes no null in "input".';
  if (hook.owner || !target.hasOwnConfig) return 'Codex would run it everywhere, not only where it applies.';
  if (!/^[\w-]+$/.test(handler.server)) return `The server ${handler.server} has another name in Codex.`;

  let codexMatcher =
    event === 'SessionStart' && !matchesEverything(matcher) ? (listedNames(matcher)?.join('|') ?? matcher) : undefined;
  const fields = [...COMMON_FIELDS, ...sameFields];
  if (isToolEvent(event) && !matchesEverything(matcher)) {
    const tools = listedNames(matcher)?.filter((tool) => tool !== 'MultiEdit');
    if (!tools?.every((tool) => /^(?:Bash|Edit|Write|mcp__.+)$/.test(tool)))
      return 'Codex names these tools differently.';
    if (tools.every((tool) => tool === 'Bash')) fields.push('tool_name', 'tool_input.command');
    else if (tools.every((tool) => tool.startsWith('mcp__'))) fields.push('tool_input');
    codexMatcher = tools.join('|').replaceAll('-', '_');
  }
  const used = [...JSON.stringify(handler.input ?? {}).matchAll(/\$\{([^}]+)\}/g)].map(([, field]) => field);
  const foreign = used.find((field) => !fields.some((same) => field === same || field?.startsWith(`${same}.`)));
  if (foreign) return `Codex would not fill \${${foreign}} as Claude does.`;

  const { type, server, tool, input, timeout, statusMessage, onFailure } = handler;
  const codexHandler = {
    type,
    server: serverKey ?? server,
    tool,
    ...(input && { input }),
    ...(timeout && { timeout: Math.ceil(timeout) }),
    ...(statusMessage && { statusMessage }),
    // Codex has no Stop cap, so a failure that blocked there would loop.
    ...(onFailure === 'block' && event !== 'Stop' && { onFailure }),
  };
  const group = { ...(codexMatcher && { matcher: codexMatcher }), hooks: [codexHandler] };
  return { item: id, event, group };
}

function holdsNull(value: Json | undefined): boolean {
  return value === null || (typeof value === 'object' && Object.values(value).some(holdsNull));
}
