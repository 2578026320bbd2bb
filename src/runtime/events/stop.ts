// The end of a turn: Stop hooks, and those that review a plan.
import { attempt } from '../../base/errors.ts';
import { textField, type JsonObject } from '../../base/json.ts';
import { mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { STOP_CAP_VARIABLE } from '../../model/table/guards.ts';
import { collectMail, fire } from '../hooks/fire.ts';
import { agentName, hasHooksFor } from '../hooks/select.ts';
import type { Invocation } from '../open/invocation.ts';
import { recordIfEphemeral, tagRestorer, withEscapingExplained } from '../transcript/claude.ts';
import { isUnattended, proposedPlan } from '../transcript/codex.ts';
import { assistantMessage, stopFeedback, contentText } from '../transcript/messages.ts';
import { earlierHalt, isPastStopCap } from './turn.ts';

/** What Codex's terminal UI sends when the person accepts a plan. */
const APPROVAL = 'Implement the plan.';
const PLAN_FILE = 'plan.md';

export async function stop(invocation: Invocation): Promise<Verdict> {
  const verdict = await stopping(invocation, 'Stop');
  if (verdict.blocks.length > 0 && verdict.halt === undefined) return verdict;
  if (!hasHooksFor(invocation, 'Notification') || isUnattended(invocation.payload)) return verdict;
  const idle = { message: 'Codex is waiting for your input', notification_type: 'idle_prompt' };
  return mergeVerdicts([verdict, await fire(invocation, 'Notification', idle)]);
}

export async function stopping(invocation: Invocation, event: 'Stop' | 'SubagentStop'): Promise<Verdict> {
  const { payload } = invocation;
  const reply = tagRestorer(invocation)(contentText(payload.last_assistant_message));
  recordIfEphemeral(invocation, () => (reply ? [assistantMessage(reply)] : []));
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

function planFields({ state }: Invocation, plan: string): JsonObject {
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
  const fields = { ...planFields(invocation, plan), permission_mode: 'plan', tool_use_id: item.id };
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
  const fields = { ...planFields(invocation, plan), tool_response: response };
  const { blocks, contexts, messages } = await fire(invocation, 'PostToolUse', fields);
  return verdictOf({ contexts: [...contexts, ...blocks], messages });
}
