import type { ClaudeEvent } from '../../model/hook-events.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Verdict } from '../../semantics/hook-verdict.ts';
import { fire } from '../hooks/fire.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { mcpServerOf } from '../tools/index.ts';

/** The fields that name one of the calls. Each gets an id of its own, which is the same before and after it runs. */
export function toolFields(invocation: Invocation, calls: ToolCall[], call: ToolCall): JsonObject {
  const { tool_use_id: id } = invocation.payload;
  const index = calls.indexOf(call);
  const server = call.name.startsWith('mcp__') ? mcpServerOf(invocation) : undefined;
  return {
    tool_name: call.name,
    tool_input: call.input,
    tool_use_id: id === undefined || index === 0 ? id : `${id}_${index}`,
    mcp_server: server && { name: server.name },
  };
}

export function fireForCall(
  invocation: Invocation,
  event: ClaudeEvent,
  { calls, call }: { calls: ToolCall[]; call: ToolCall },
  more: JsonObject = {},
): Promise<Verdict> {
  const shell = call.isPartOfShell ? calls[0] : undefined;
  return fire(invocation, event, { ...toolFields(invocation, calls, call), ...more }, { call, shell });
}
