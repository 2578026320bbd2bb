// The end of a turn: Stop hooks and those that review a plan, the count of Stop blocks in a row, and a hook's
// `continue: false`.
import { attempt } from '../../base/errors.ts';
import { textField, type JsonObject, isJsonObject, contentText } from '../../base/json.ts';
import { mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { STOP_CAP_VARIABLE } from '../../model/table/guards.ts';
import { collectMail, fire } from '../hooks/fire.ts';
import { agentName, hasHooksFor } from '../hooks/select.ts';
import { sessionEnvironment } from '../hooks/variables.ts';
import { proposedPlan } from '../open/codex-transcript.ts';
import type { Invocation } from '../open/invocation.ts';
import { recordSubagent, recordIfEphemeral } from '../transcript/claude.ts';
import { tagRestorer, withEscapingExplained } from '../transcript/escaping.ts';
import { assistantMessage, stopFeedback } from '../transcript/messages.ts';
import { isUnattended } from '../transcript/turn.ts';

/** What Codex's terminal UI sends when the person accepts a plan. */
const APPROVAL = 'Implement the plan.';
const PLAN_FILE = 'plan.md';

const STOP_CAP = 8;

export async function stop(invocation: Invocation): Promise<Verdict> {
  const verdict = await stopping(invocation, 'Stop');
  if (verdict.blocks.length > 0 && verdict.halt === undefined) return verdict;
  if (!hasHooksFor(invocation, 'Notification') || isUnattended(invocation)) return verdict;
  const idle = { message: 'Codex is waiting for your input', notification_type: 'idle_prompt' };
  return mergeVerdicts([verdict, await fire(invocation, 'Notification', idle)]);
}

export async function stopping(invocation: Invocation, event: 'Stop' | 'SubagentStop'): Promise<Verdict> {
  const { payload } = invocation;
  const reply = tagRestorer(invocation)(contentText(payload.last_assistant_message));
  recordIfEphemeral(invocation, () => (reply ? [assistantMessage(reply)] : []));
  recordSubagent(invocation, agentName(invocation));
  if (earlierHalt(invocation) !== undefined) return verdictOf();

  const isPastCap = isPastStopCap(invocation);
  const review = event === 'Stop' && !isPastCap ? await reviewPlan(invocation) : verdictOf();
  if (review.blocks.length > 0) return review;
  const answer = await fire(invocation, event, {
    stop_hook_active: payload.stop_hook_active === true,
    last_assistant_message: reply,
    agent_type: agentName(invocation),
    background_tasks: [],
    session_crons: [],
  });
  const { blocks, contexts, messages, halt } = mergeVerdicts([review, answer]);
  if (halt !== undefined) return verdictOf({ halt, messages });
  if (isPastCap) {
    const overridden = `A ${event} hook blocked too many times in a row, so the turn ends. ${STOP_CAP_VARIABLE} sets the limit.`;
    return verdictOf({ messages: blocks.length + contexts.length > 0 ? [...messages, overridden] : messages });
  }
  // In Claude a Stop hook's context continues the turn too.
  const own = [...blocks, ...contexts];
  const mail = collectMail(invocation, { onlyIfWaking: own.length === 0 });
  const reasons = [...own, ...mail].map((reason) => `${event} hook feedback:\n${reason}`);
  if (reasons.length > 0) recordIfEphemeral(invocation, () => reasons.map(stopFeedback), invocation.entry);
  return verdictOf({ blocks: withEscapingExplained(invocation, reasons), messages });
}

function exitPlanFields({ state }: Invocation, plan: string): JsonObject {
  // Without the file, the hook still has the text in its input.
  attempt(() => state.save(PLAN_FILE, plan));
  return { tool_name: 'ExitPlanMode', tool_input: { plan, planFilePath: state.path(PLAN_FILE) } };
}

/**
 * Codex has no ExitPlanMode tool: a turn in plan mode ends with the plan, and the person approves it with a prompt. So
 * the hooks that Claude runs before it shows a plan run at Stop, and their refusal sends the model back to work.
 */
async function reviewPlan(invocation: Invocation): Promise<Verdict> {
  const { payload, state, entry } = invocation;
  const item = hasHooksFor(invocation, 'PreToolUse', 'PermissionRequest', 'PostToolUse') && proposedPlan(payload);
  if (!item || !state.claim(`plan:${entry}:${textField(item, 'id')}`)) return verdictOf();
  const plan = textField(item, 'text');
  const fields = { ...exitPlanFields(invocation, plan), permission_mode: 'plan', tool_use_id: item.id };
  const verdicts = [await fire(invocation, 'PreToolUse', fields)];
  if (verdicts[0]?.blocks.length === 0) verdicts.push(await fire(invocation, 'PermissionRequest', fields));
  const { blocks, messages, halt } = mergeVerdicts(verdicts);
  state.write(`plan:${entry}`, blocks.length === 0 && plan);
  const reasons = blocks.map((reason) => `A hook refused the plan. Revise it and propose it again:\n${reason}`);
  return verdictOf({ blocks: reasons, messages, halt });
}

/** At a prompt: the hooks that Claude runs once a plan is approved. */
export async function afterPlanApproval(invocation: Invocation): Promise<Verdict> {
  const { payload, state, entry } = invocation;
  const plan = payload.prompt?.trim() === APPROVAL && state.read(`plan:${entry}`);
  if (typeof plan !== 'string') return verdictOf();
  state.write(`plan:${entry}`, false);
  const response = { plan, isAgent: false, filePath: state.path(PLAN_FILE) };
  const fields = { ...exitPlanFields(invocation, plan), tool_response: response };
  const { blocks, contexts, messages } = await fire(invocation, 'PostToolUse', fields);
  return verdictOf({ contexts: [...contexts, ...blocks], messages });
}

/**
 * Codex cannot end a turn from a tool event. So `continue: false` there tells the model to stop, refuses each later
 * tool call of the turn and keeps Stop hooks from prolonging it.
 */
export function withHalt({ state, payload }: Invocation, verdict: Verdict): Verdict {
  if (verdict.halt === undefined) return verdict;
  state.write(`halt:${payload.turn_id}`, { reason: verdict.halt, call: payload.tool_use_id });
  return {
    ...verdict,
    contexts: [...verdict.contexts, haltNotice(verdict.halt)],
    messages: [...verdict.messages, verdict.halt],
  };
}

/** Why an earlier call's hook ended this turn. As in Claude, the call that it was asked about still runs. */
export function earlierHalt({ state, payload }: Invocation): string | undefined {
  const halt = state.read(`halt:${payload.turn_id}`);
  if (!isJsonObject(halt) || typeof halt.reason !== 'string') return undefined;
  const isSameCall = halt.call !== undefined && [payload.tool_use_id, payload.parent_tool_use_id].includes(halt.call);
  return isSameCall ? undefined : haltNotice(halt.reason);
}

function haltNotice(reason: string): string {
  return `A hook has ended this turn: ${reason}\nMake no more tool calls, and end your turn now.`;
}

function stopsKey(entry: string, agent: string = 'main'): string {
  return `stops:${entry}:${agent}`;
}

/** A tool call resets the count of Stop blocks in a row. */
export function noteToolCall({ state, entry, payload }: Invocation): void {
  const key = stopsKey(entry, payload.agent_id);
  if (state.read(key)) state.write(key, 0);
}

/** Counts this Stop, and says whether Claude would override a block now. Codex itself would go on for ever. */
function isPastStopCap(invocation: Invocation): boolean {
  const { state, payload } = invocation;
  const configured = Number.parseInt(sessionEnvironment(invocation)[STOP_CAP_VARIABLE] ?? '', 10);
  const cap = Number.isNaN(configured) ? STOP_CAP : configured;
  if (cap <= 0) return false;

  const key = stopsKey(invocation.entry, invocation.payload.agent_id);
  const isRepeat = payload.stop_hook_active === true;
  const count = isRepeat ? Number(state.read(key) ?? 0) + 1 : 1;
  state.write(key, count);
  // A count that cannot be kept would never reach the cap.
  return count > cap || (isRepeat && state.read(key) !== count);
}
