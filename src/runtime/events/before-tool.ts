import type { JsonObject } from '../../model/json.ts';
import { isHeld, mergeVerdicts, verdictOf, type Verdict } from '../../semantics/hook-verdict.ts';
import { asksFirst, refusal } from '../guards/index.ts';
import { collectMail } from '../hooks/background.ts';
import { fire } from '../hooks/fire.ts';
import { markSkillsRead } from '../hooks/owners.ts';
import { hasHooksFor } from '../hooks/select.ts';
import type { Invocation, ToolCall } from '../invocation.ts';
import { claimForEvent } from '../once.ts';
import { rewrittenInput, toolCalls } from '../tools/index.ts';
import { fireForCall } from './tool-fields.ts';
import { earlierHalt, noteToolCall, withHalt } from './turn.ts';

const UNCHECKED_REWRITE =
  'A hook changed this call, and a damaged table keeps cc2codex from checking it against every deny rule. Run `cc2codex apply`.';
const RIVAL_REWRITE =
  'Hooks of two scopes changed files of this patch, and Codex would keep the changes of only one. Send one file a patch.';

export async function preToolUse(invocation: Invocation): Promise<Verdict> {
  const halt = earlierHalt(invocation);
  if (halt !== undefined) return verdictOf({ blocks: [halt] });
  noteToolCall(invocation);

  const calls = toolCalls(invocation);
  const { verdict, updates } = await askHooks(invocation, 'PreToolUse', calls);
  const checked = isHeld(verdict) ? verdict : checkAgainstRules(invocation, calls, verdict, updates);
  if (!isHeld(checked)) markSkillsRead(invocation, calls);
  return withHalt(invocation, { ...checked, contexts: [...checked.contexts, ...collectMail(invocation)] });
}

/** One call after another, as Claude makes its edits. The first that is held stops the whole patch or command. */
async function askHooks(
  invocation: Invocation,
  event: 'PreToolUse' | 'PermissionRequest',
  calls: ToolCall[],
): Promise<{ verdict: Verdict; updates: Map<ToolCall, JsonObject> }> {
  const verdicts: Verdict[] = [];
  const updates = new Map<ToolCall, JsonObject>();
  let isAllowed = calls.length > 0;
  for (const call of calls) {
    const more = event === 'PermissionRequest' ? { permission_suggestions: [] } : {};
    const verdict = await fireForCall(invocation, event, { calls, call }, more);
    verdicts.push(verdict);
    if (verdict.updatedInput) updates.set(call, verdict.updatedInput);
    // Allowing a file to be read does not allow the command that reads it.
    if (!call.isPartOfShell) isAllowed &&= verdict.isAllowed === true;
    if (isHeld(verdict)) break;
  }
  return { verdict: { ...mergeVerdicts(verdicts), isAllowed, updatedInput: undefined }, updates };
}

/**
 * The rules judge what will run, which is the rewritten call. Of two entries' rewrites Codex takes the later, as Claude
 * does of two hooks', so each entry checks its own against the rules of every scope.
 */
function checkAgainstRules(
  original: Invocation,
  originalCalls: ToolCall[],
  verdict: Verdict,
  updates: Map<ToolCall, JsonObject>,
): Verdict {
  const deny = (reason: string): Verdict => ({ ...verdict, blocks: [reason] });
  const rewrite = rewriteOf(original, originalCalls, updates);
  if (typeof rewrite === 'string') return deny(rewrite);
  if (rewrite && original.isIncomplete) return deny(UNCHECKED_REWRITE);
  const isManyFiles = original.payload.tool_name === 'apply_patch' && originalCalls.length > 1;
  if (rewrite && isManyFiles && !claimForEvent(original, 'rewrite')) return deny(RIVAL_REWRITE);

  const invocation = rewrite ? { ...original, payload: { ...original.payload, tool_input: rewrite } } : original;
  const calls = rewrite ? toolCalls(invocation) : originalCalls;
  const reason = refusal(invocation, calls);
  if (reason !== undefined) return deny(reason);
  rememberApproval(invocation, verdict.isAllowed === true && !invocation.isIncomplete && !asksFirst(invocation, calls));
  return { ...verdict, updatedInput: rewrite };
}

/** Codex's new input, nothing when it stays as it is, or why Codex cannot take the change. */
function rewriteOf(
  invocation: Invocation,
  calls: ToolCall[],
  updates: Map<ToolCall, JsonObject>,
): JsonObject | string | undefined {
  if (updates.size === 0) return undefined;
  const result = rewrittenInput(invocation, calls, updates);
  if ('refusal' in result) return result.refusal;
  return subjectOf(result.input, invocation) === subjectOf(invocation.payload.tool_input, invocation)
    ? undefined
    : result.input;
}

/** What will run. A shell call's input also holds the model's justification when Codex asks. */
function subjectOf(input: JsonObject | undefined, { payload: { tool_name: tool } }: Invocation): string {
  return JSON.stringify(tool === 'Bash' || tool === 'apply_patch' ? [input?.command] : [input]);
}

/** Codex's PermissionRequest has no call id, so an approval is found again by what it approved. */
function approvalKey(invocation: Invocation): string {
  const { turn_id: turn, agent_id: agent, tool_name: tool, tool_input: input } = invocation.payload;
  return `approved:${turn}:${agent}:${tool}:${subjectOf(input, invocation)}`;
}

function rememberApproval(invocation: Invocation, isApproved: boolean): void {
  if (!hasHooksFor(invocation, 'PreToolUse')) return;
  const { state, payload } = invocation;
  const key = approvalKey(invocation);
  const earlier = state.read(key);
  if (isApproved) state.write(key, payload.tool_use_id ?? true);
  else if (earlier && earlier !== payload.tool_use_id) state.write(key, false);
}

export async function permissionRequest(invocation: Invocation): Promise<Verdict> {
  if (invocation.state.read(approvalKey(invocation))) return verdictOf({ isAllowed: true });

  const calls = toolCalls(invocation).filter(({ isPartOfShell }) => !isPartOfShell);
  const { verdict, updates } = await askHooks(invocation, 'PermissionRequest', calls);
  if (isHeld(verdict)) return withHalt(invocation, verdict);
  if (verdict.isAllowed) {
    const rewrite = rewriteOf(invocation, calls, updates);
    if (rewrite === undefined) return withHalt(invocation, verdict);
    // Codex takes no new input here, and the hook did not approve the original.
    const reason = `A hook approves only a changed form of this call. Make that one: ${JSON.stringify([...updates.values()])}`;
    return { ...verdict, blocks: [reason] };
  }
  const message = `Codex needs your permission to use ${calls[0]?.name ?? invocation.payload.tool_name}`;
  const notified = await fire(invocation, 'Notification', { message, notification_type: 'permission_prompt' });
  return withHalt(invocation, { ...verdict, messages: [...verdict.messages, ...notified.messages] });
}
