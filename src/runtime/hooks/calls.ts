// Fires hooks for the Claude calls that one Codex action stands for.
import type { JsonObject } from '../../base/json.ts';
import { isRefused, mergeVerdicts, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { withoutSteering } from '../guards/steering.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import type { Action } from '../tools/action.ts';
import { mcpServerOf, isTaskCall } from '../tools/twins.ts';
import { fire } from './fire.ts';

/** What the hooks said to the calls of one action. */
export interface CallAnswers {
  verdict: Verdict;
  updates: Map<ToolCall, JsonObject>;
  /** The calls that need an `allow` of their own, and got none. */
  unallowed: ToolCall[];
}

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

/** It is more than a part or another view of the same action's other calls. */
export function isCallOfItsOwn({ isPartOfShell, isForHooksOnly, restates }: ToolCall): boolean {
  return !isPartOfShell && !isForHooksOnly && !restates;
}

/** One call after another, as Claude makes its edits. The first that is refused stops the whole patch or command. */
export async function fireBeforeCalls(
  invocation: Invocation,
  event: 'PreToolUse' | 'PermissionRequest',
  action: Action,
): Promise<CallAnswers> {
  const { calls } = action;
  const verdicts: Verdict[] = [];
  const updates = new Map<ToolCall, JsonObject>();
  const unallowed: ToolCall[] = [];
  for (const call of calls) {
    const more = event === 'PermissionRequest' ? { permission_suggestions: [] } : {};
    const answer = await fire(invocation, event, { ...toolFields(invocation, calls, call), ...more }, call);
    const verdict = event === 'PreToolUse' ? withoutSteering(answer, call, action) : answer;
    verdicts.push(verdict);
    if (verdict.updatedInput) updates.set(call, verdict.updatedInput);
    // Allowing a file to be read does not allow the command that reads it.
    if (isCallOfItsOwn(call) && !verdict.isAllowed) unallowed.push(call);
    if (isRefused(verdict)) break;
  }
  const isAllowed = calls.length > 0 && unallowed.length === 0;
  return { verdict: { ...mergeVerdicts(verdicts), isAllowed, updatedInput: undefined }, updates, unallowed };
}

/** TaskCreated and TaskCompleted, before Codex takes the new list, so that a hook can still keep the old one. */
export async function fireTaskEvents(invocation: Invocation, calls: ToolCall[]): Promise<Verdict> {
  const verdicts: Verdict[] = [];
  for (const { name, input, task } of calls.filter(isTaskCall)) {
    const event = name === 'TaskCreate' ? 'TaskCreated' : input.status === 'completed' && 'TaskCompleted';
    if (!event) continue;
    const fields = { task_id: task.id, task_subject: task.subject, task_description: task.subject };
    const verdict = await fire(invocation, event, fields);
    const blocks = verdict.blocks.map((reason) => `${event} hook feedback on "${task.subject}":\n${reason}`);
    verdicts.push({ ...verdict, blocks });
  }
  return mergeVerdicts(verdicts);
}
