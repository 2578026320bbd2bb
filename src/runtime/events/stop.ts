import { STOP_CAP_VARIABLE } from '../../model/table/guards.ts';
import { mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { collectMail } from '../hooks/background.ts';
import { fire } from '../hooks/fire.ts';
import { agentName } from '../hooks/owners.ts';
import { hasHooksFor } from '../hooks/select.ts';
import type { Invocation } from '../invocation.ts';
import { tagRestorer, withEscapingExplained } from '../transcript/escaping.ts';
import { recordIfEphemeral } from '../transcript/claude.ts';
import { assistantMessage, stopFeedback, contentText } from '../transcript/messages.ts';
import { isUnattended } from '../transcript/codex.ts';
import { reviewPlan } from './plan-mode.ts';
import { earlierHalt, isPastStopCap } from './turn.ts';

export async function stop(invocation: Invocation): Promise<Verdict> {
  const verdict = await stopping(invocation, 'Stop');
  if (verdict.blocks.length > 0 && verdict.halt === undefined) return verdict;
  if (!hasHooksFor(invocation, 'Notification') || isUnattended(invocation.payload)) return verdict;
  const idle = { message: 'Codex is waiting for your input', notification_type: 'idle_prompt' };
  return mergeVerdicts([verdict, await fire(invocation, 'Notification', idle)]);
}

export function subagentStop(invocation: Invocation): Promise<Verdict> {
  return stopping(invocation, 'SubagentStop');
}

async function stopping(invocation: Invocation, event: 'Stop' | 'SubagentStop'): Promise<Verdict> {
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
