import { mergeVerdicts, verdictOf, type Verdict } from '../../semantics/hook-verdict.ts';
import { collectMail } from '../hooks/background.ts';
import { passLocalEnvOn } from '../hooks/env-file.ts';
import { fire } from '../hooks/fire.ts';
import { agentName, markSkillsMentioned } from '../hooks/owners.ts';
import { instructionContext } from '../instructions/index.ts';
import type { Invocation } from '../invocation.ts';
import { sessionNotices } from '../notices.ts';
import { expandPrompt } from '../prompt/index.ts';
import { findCommand, typedCommand } from '../prompt/lookup.ts';
import { recordIfEphemeral } from '../transcript/index.ts';
import { textOf, userMessage } from '../transcript/messages.ts';

/** Claude's names for API errors, by what Codex's message says. */
const API_ERRORS: [RegExp, string][] = [
  [/\b429\b|rate.?limit|usage limit/i, 'rate_limit'],
  [/\b40[13]\b|unauthori[sz]ed/i, 'authentication_failed'],
  [/\b402\b|quota|billing/i, 'billing_error'],
  [/\b4\d\d\b|invalid.request/i, 'invalid_request'],
  [/\b5\d\d\b|overloaded|high demand/i, 'server_error'],
];

function instructions(invocation: Invocation): Verdict {
  return verdictOf({ contexts: instructionContext(invocation, []) });
}

export async function sessionStart(invocation: Invocation): Promise<Verdict> {
  passLocalEnvOn(invocation);
  return mergeVerdicts([
    verdictOf({ messages: sessionNotices(invocation) }),
    instructions(invocation),
    await fire(invocation, 'SessionStart', { source: invocation.payload.source }),
  ]);
}

export async function userPromptSubmit(invocation: Invocation): Promise<Verdict> {
  const { prompt = '', agent_id: agent } = invocation.payload;
  recordIfEphemeral(invocation, () => [userMessage(prompt)]);
  // A subagent's task is written by the model. Claude calls no prompt hook for it, and it may expand nothing.
  if (agent !== undefined) return verdictOf();
  const submitted = fire(invocation, 'UserPromptSubmit', { prompt: asTypedInClaude(invocation, prompt) });
  const verdict = mergeVerdicts(await Promise.all([submitted, expandPrompt(invocation, submitted)]));
  if (verdict.blocks.length > 0 || verdict.halt !== undefined) return verdict;
  markSkillsMentioned(invocation, prompt);
  return mergeVerdicts([verdict, verdictOf({ contexts: collectMail(invocation) })]);
}

/** Prompt hooks tell a command from a question by its leading `/`. */
function asTypedInClaude(invocation: Invocation, prompt: string): string {
  const typed = typedCommand(prompt);
  const command = typed && findCommand(invocation, typed.word);
  return command && 'name' in command ? `/${command.name} ${typed.args}`.trimEnd() : prompt;
}

export async function subagentStart(invocation: Invocation): Promise<Verdict> {
  const verdict = await fire(invocation, 'SubagentStart', { agent_type: agentName(invocation) });
  return mergeVerdicts([instructions(invocation), verdict]);
}

export function preCompact(invocation: Invocation): Promise<Verdict> {
  return fire(invocation, 'PreCompact', { trigger: invocation.payload.trigger, custom_instructions: null });
}

export async function postCompact(invocation: Invocation): Promise<Verdict> {
  const fields = { trigger: invocation.payload.trigger, compact_summary: '' };
  return mergeVerdicts([instructions(invocation), await fire(invocation, 'PostCompact', fields)]);
}

export function sessionEnd(invocation: Invocation): Promise<Verdict> {
  return fire(invocation, 'SessionEnd', { reason: invocation.payload.reason ?? 'other' });
}

export function interrupt(invocation: Invocation): Promise<Verdict> {
  return fire(invocation, 'Interrupt', {});
}

export async function postModelRequest(invocation: Invocation): Promise<Verdict> {
  const { payload, state, entry } = invocation;
  if (payload.status !== 'failed' || !state.claim(`failed:${entry}:${payload.turn_id}`)) return verdictOf();
  const details = textOf(payload.error);
  const error = API_ERRORS.find(([pattern]) => pattern.test(details))?.[1] ?? 'unknown';
  return fire(invocation, 'StopFailure', { error, error_details: details, last_assistant_message: details });
}
