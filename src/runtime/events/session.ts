// The events that begin a context or a turn: SessionStart, SubagentStart, PostCompact and UserPromptSubmit.
import { isRefusedOrHalted, mergeVerdicts, verdictOf, type Verdict } from '../../claude/rules/hooks/verdict.ts';
import { noteTypedSkills } from '../approvals/decision.ts';
import { passLocalEnvOn } from '../hooks/run.ts';
import { collectMail, fire } from '../hooks/fire.ts';
import { markSkillsMentioned } from '../hooks/select.ts';
import { instructionContext } from '../instructions/context.ts';
import { fireInstructionsLoaded } from '../instructions/loaded.ts';
import { memoryContext } from '../instructions/memory.ts';
import type { Invocation } from '../open/invocation.ts';
import { typedCommandName, findCommand, typedCommand } from '../prompt/lookup.ts';
import { takeForFork, expandPrompt } from '../prompt/typed.ts';
import { tooOldRefusal } from '../system/codex.ts';
import { taskAdditions } from '../tools/agents.ts';
import { recordIfEphemeral } from '../transcript/claude.ts';
import { userMessage } from '../transcript/messages.ts';
import { afterPlanApproval } from './stop.ts';

/** A new context, a subagent's or one after compaction, needs the instructions again. */
export function instructionsDue(invocation: Invocation): Verdict {
  return verdictOf({ contexts: instructionContext(invocation, []) });
}

export async function sessionStart(invocation: Invocation): Promise<Verdict> {
  passLocalEnvOn(invocation);
  return mergeVerdicts([
    instructionsDue(invocation),
    verdictOf({ contexts: memoryContext(invocation) }),
    await fireInstructionsLoaded(invocation),
    await fire(invocation, 'SessionStart', { source: invocation.payload.source }),
  ]);
}

export function subagentStart(invocation: Invocation): Verdict {
  return mergeVerdicts([
    instructionsDue(invocation),
    verdictOf({ contexts: [...memoryContext(invocation), ...takeForFork(invocation), ...taskAdditions(invocation)] }),
  ]);
}

export async function userPromptSubmit(invocation: Invocation): Promise<Verdict> {
  const { prompt = '', agent_id: agent } = invocation.payload;
  recordIfEphemeral(invocation, () => [userMessage(prompt)]);
  // A subagent's task is written by the model. Claude calls no prompt hook for it, and it may expand nothing.
  if (agent !== undefined) return verdictOf();
  const tooOld = await tooOldRefusal(invocation);
  if (tooOld) return verdictOf({ blocks: [tooOld] });
  const submitted = fire(invocation, 'UserPromptSubmit', { prompt: asTypedInClaude(invocation, prompt) });
  const verdict = mergeVerdicts(await Promise.all([submitted, expandPrompt(invocation, submitted)]));
  if (isRefusedOrHalted(verdict)) return verdict;
  markSkillsMentioned(invocation, prompt);
  noteTypedSkills(invocation, prompt, () => typedCommandName(invocation, prompt));
  return mergeVerdicts([
    verdict,
    await afterPlanApproval(invocation),
    verdictOf({ contexts: collectMail(invocation) }),
  ]);
}

/** Prompt hooks tell a command from a question by its leading `/`. */
function asTypedInClaude(invocation: Invocation, prompt: string): string {
  const typed = typedCommand(prompt);
  const command = typed && findCommand(invocation, typed.word);
  return command && 'name' in command ? `/${command.name} ${typed.args}`.trimEnd() : prompt;
}
