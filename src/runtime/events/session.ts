// The events that begin a context or a turn: SessionStart, SubagentStart, PostCompact and UserPromptSubmit.
import { isRefusedOrHalted, mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { noteTypedSkills } from '../approvals/decision.ts';
import { collectMail, fire } from '../hooks/fire.ts';
import { passLocalEnvOn } from '../hooks/run.ts';
import { markSkillsMentioned } from '../hooks/select.ts';
import { instructionContext } from '../instructions/context.ts';
import { fireInstructionsLoaded } from '../instructions/loaded.ts';
import { memoryContext } from '../instructions/memory.ts';
import type { Invocation } from '../open/invocation.ts';
import { typedSkill, asTypedInClaude } from '../prompt/lookup.ts';
import { takeForFork, expandPrompt } from '../prompt/typed.ts';
import { tooOldRefusal } from '../system/codex.ts';
import { taskAdditions } from '../tools/agents.ts';
import { recordIfEphemeral } from '../transcript/claude.ts';
import { userMessage } from '../transcript/messages.ts';
import { afterPlanApproval } from './stop.ts';

export async function sessionStart(invocation: Invocation): Promise<Verdict> {
  passLocalEnvOn(invocation);
  return mergeVerdicts([
    verdictOf({ contexts: [...instructionContext(invocation), ...memoryContext(invocation)] }),
    await fireInstructionsLoaded(invocation),
    await fire(invocation, 'SessionStart', { source: invocation.payload.source }),
  ]);
}

export function subagentStart(invocation: Invocation): Verdict {
  const sources = [instructionContext, memoryContext, takeForFork, taskAdditions];
  return verdictOf({ contexts: sources.flatMap((source) => source(invocation)) });
}

export async function userPromptSubmit(invocation: Invocation): Promise<Verdict> {
  const { prompt = '', agent_id: agent } = invocation.payload;
  recordIfEphemeral(invocation, () => [userMessage(prompt)]);
  // A subagent's task is written by the model. Claude calls no prompt hook for it, and it must start no
  // inline shell, which runs outside the sandbox.
  if (agent !== undefined) return verdictOf();
  const tooOld = await tooOldRefusal(invocation);
  if (tooOld) return verdictOf({ blocks: [tooOld] });
  const typed = typedSkill(invocation, prompt);
  const skill = typeof typed === 'string' ? undefined : typed;
  const submitted = fire(invocation, 'UserPromptSubmit', { prompt: skill ? asTypedInClaude(skill) : prompt });
  const verdict = mergeVerdicts(await Promise.all([submitted, expandPrompt(invocation, typed, submitted)]));
  if (isRefusedOrHalted(verdict)) return verdict;
  markSkillsMentioned(invocation, prompt);
  noteTypedSkills(invocation, prompt, () => skill?.name);
  const approved = await afterPlanApproval(invocation);
  return mergeVerdicts([verdict, approved, verdictOf({ contexts: collectMail(invocation) })]);
}
