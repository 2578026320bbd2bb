// Codex has no ExitPlanMode tool. A turn in plan mode ends with the plan, and the person approves it with a prompt.
import { writeFileSync } from 'node:fs';
import { textField, type JsonObject } from '../../base/json.ts';
import { mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { fire } from '../hooks/fire.ts';
import { hasHooksFor } from '../hooks/select.ts';
import type { Invocation } from '../invocation.ts';
import { OWNER_ONLY } from '../state.ts';
import { proposedPlan } from '../transcript/codex.ts';

/** What Codex's terminal UI sends when the person accepts a plan. */
const APPROVAL = 'Implement the plan.';

function callFields({ state }: Invocation, plan: string): JsonObject {
  const planFilePath = state.path('plan.md');
  try {
    writeFileSync(planFilePath, plan, OWNER_ONLY);
  } catch {
    // The hook still has the text in its input.
  }
  return { tool_name: 'ExitPlanMode', tool_input: { plan, planFilePath }, permission_mode: 'plan' };
}

/** At Stop: the hooks that Claude runs before it shows a plan. Their refusal sends the model back to work. */
export async function reviewPlan(invocation: Invocation): Promise<Verdict> {
  const { payload, state, entry } = invocation;
  const item = hasHooksFor(invocation, 'PreToolUse', 'PermissionRequest', 'PostToolUse') && proposedPlan(payload);
  if (!item || !state.claim(`plan:${entry}:${textField(item, 'id')}`)) return verdictOf();
  const plan = textField(item, 'text');
  const fields = { ...callFields(invocation, plan), tool_use_id: item.id };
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
  const response = { plan, isAgent: false, filePath: state.path('plan.md') };
  const fields = { ...callFields(invocation, plan), permission_mode: payload.permission_mode, tool_response: response };
  const { blocks, contexts, messages } = await fire(invocation, 'PostToolUse', fields);
  return verdictOf({ contexts: [...contexts, ...blocks], messages });
}
