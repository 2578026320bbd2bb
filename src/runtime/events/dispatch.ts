// Hands a Codex event to its handler, and fires the Claude events that need none. The handlers of the events that
// begin a context or a turn are here too.
import { type JsonObject, contentText } from '../../base/json.ts';
import {
  mergeVerdicts,
  verdictOf,
  type Verdict,
  isRefusedOrHalted,
  isRefused,
} from '../../claude/rules/hooks/verdict.ts';
import { type CodexEvent, codexEventsOf, type ClaudeEvent } from '../../model/hooks.ts';
import { DRILL_MODEL, DRILL_REFUSAL } from '../../model/protocol.ts';
import { keepSkillsRunning, noteTypedSkills } from '../approvals/decision.ts';
import { isAnswer, nobodyAnswers } from '../approvals/questions.ts';
import { afterClockTick } from '../hook-files/spans.ts';
import { withConfinementNotice } from '../hook-files/watch.ts';
import { noteSkillFiles } from '../hook-files/writes.ts';
import { beginShellEnv, checkShellEnv } from '../hooks/env-file.ts';
import { fire, collectMail } from '../hooks/fire.ts';
import { agentName, hasHooksFor, markSkillsMentioned } from '../hooks/select.ts';
import { instructionContext } from '../instructions/context.ts';
import { withGlossary } from '../instructions/glossary.ts';
import { fireInstructionsLoaded } from '../instructions/loaded.ts';
import { memoryContext } from '../instructions/memory.ts';
import { dismissRelay } from '../mcp/ask-client.ts';
import { refusedOnce } from '../open/entries.ts';
import type { Invocation } from '../open/invocation.ts';
import { typedSkill, asTypedInClaude, mentionedSkillFiles } from '../open/skills.ts';
import { withInlineShell, withoutInlineShell } from '../prompt/shell.ts';
import { takeForFork, expandPrompt } from '../prompt/typed.ts';
import { noteLeaving, sandboxNotices } from '../sandbox/notice.ts';
import { tooOldRefusal } from '../system/codex.ts';
import { taskAdditions } from '../tools/agents.ts';
import { recordIfEphemeral, recordRefusal, recordSubagent } from '../transcript/claude.ts';
import { compaction } from '../transcript/messages.ts';
import { promptMessage } from '../transcript/rollout.ts';
import { postToolUse } from './after-tool.ts';
import { permissionRequest } from './ask.ts';
import { preToolUse } from './before-tool.ts';
import { dropKeptFiles } from './changes.ts';
import { withRepositoryRoot } from './repository-root.ts';
import { stop, stopping, afterPlanApproval } from './stop.ts';

/** The Codex events on which the runtime has more to do than to fire a plain event. */
const HANDLERS: Partial<Record<CodexEvent, (invocation: Invocation) => Promise<Verdict> | Verdict>> = {
  SessionStart: sessionStart,
  UserPromptSubmit: userPromptSubmit,
  PreToolUse: (invocation) => withRepositoryRoot(invocation, judgeCall),
  PermissionRequest: beforeQuestion,
  PostToolUse: afterCall,
  PostCompact: postCompact,
  SubagentStart: subagentStart,
  SubagentStop: (invocation) => stopping(invocation, 'SubagentStop'),
  Stop: stop,
  SessionEnd: sessionEnd,
};

/**
 * The Claude events that need no handler. Each fires on the Codex events that its descriptor in `HOOK_EVENTS` names,
 * and gives its own input fields, or nothing when it does not happen this time.
 */
const INPUT_FIELDS: Partial<Record<ClaudeEvent, (invocation: Invocation) => JsonObject | undefined>> = {
  SubagentStart: (invocation) => ({ agent_type: agentName(invocation) }),
  PreCompact: ({ payload }) => ({ trigger: payload.trigger, custom_instructions: null }),
  PostCompact: ({ payload }) => ({ trigger: payload.trigger, compact_summary: '' }),
  SessionEnd: ({ payload }) => ({ reason: payload.reason ?? 'other' }),
  Interrupt: () => ({}),
  StopFailure: firstFailureOfTurn,
};

/** Claude's names for API errors, by what Codex's message says. */
const API_ERRORS: [RegExp, string][] = [
  [/\b429\b|rate.?limit|usage limit/i, 'rate_limit'],
  [/\b40[13]\b|unauthori[sz]ed/i, 'authentication_failed'],
  [/\b402\b|quota|billing/i, 'billing_error'],
  [/\b4\d\d\b|invalid.request/i, 'invalid_request'],
  [/\b5\d\d\b|overloaded|high demand/i, 'server_error'],
];

export async function dispatch(invocation: Invocation): Promise<Verdict> {
  if (invocation.own.length === 0) return verdictOf();
  if (invocation.payload.model === DRILL_MODEL) return verdictOf({ blocks: [DRILL_REFUSAL] });
  await afterClockTick(invocation.lastCallEnd ?? 0);
  const verdict = (await HANDLERS[invocation.payload.hook_event_name]?.(invocation)) ?? verdictOf();
  const whole = mergeVerdicts([verdict, ...(await firePlainEvents(invocation))]);
  await dismissRelay(invocation, whole);
  return withGlossary(invocation, withConfinementNotice(invocation, whole));
}

function firstFailureOfTurn({ payload, state, entry }: Invocation): JsonObject | undefined {
  if (payload.status !== 'failed' || !state.claim(`failed:${entry}:${payload.turn_id}`)) return undefined;
  const details = contentText(payload.error);
  const error = API_ERRORS.find(([pattern]) => pattern.test(details))?.[1] ?? 'unknown';
  return { error, error_details: details, last_assistant_message: details };
}

async function firePlainEvents(invocation: Invocation): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const event of Object.keys(INPUT_FIELDS) as ClaudeEvent[]) {
    if (!codexEventsOf(event).includes(invocation.payload.hook_event_name) || !hasHooksFor(invocation, event)) continue;
    const fields = INPUT_FIELDS[event]?.(invocation);
    if (fields) verdicts.push(await fire(invocation, event, fields));
  }
  return verdicts;
}

async function sessionStart(invocation: Invocation): Promise<Verdict> {
  beginShellEnv(invocation);
  return mergeVerdicts([
    verdictOf({ contexts: [...instructionContext(invocation), ...memoryContext(invocation)] }),
    await fireInstructionsLoaded(invocation),
    await fire(invocation, 'SessionStart', { source: invocation.payload.source }),
    await checkShellEnv(invocation),
  ]);
}

function sessionEnd({ state }: Invocation): Verdict {
  dropKeptFiles(state);
  return verdictOf();
}

async function judgeCall(invocation: Invocation): Promise<Verdict> {
  const verdict = await withInlineShell(invocation, await preToolUse(invocation));
  if (isRefused(verdict)) recordRefusal(invocation, verdict.blocks.join('\n'));
  return mergeVerdicts([refusedOnce(invocation, verdict), verdictOf({ contexts: nobodyAnswers(invocation) })]);
}

function beforeQuestion(invocation: Invocation): Promise<Verdict> {
  noteLeaving(invocation);
  return permissionRequest(invocation);
}

/** A picked skill's inline shell may meet the sandbox too. */
async function afterCall(invocation: Invocation): Promise<Verdict> {
  const verdict = await postToolUse(withoutInlineShell(invocation));
  return mergeVerdicts([verdict, verdictOf({ contexts: sandboxNotices(invocation) })]);
}

function postCompact(invocation: Invocation): Verdict {
  recordIfEphemeral(invocation, () => compaction(''));
  return verdictOf({ contexts: instructionContext(invocation) });
}

function subagentStart(invocation: Invocation): Verdict {
  recordSubagent(invocation, agentName(invocation));
  const sources = [instructionContext, memoryContext, takeForFork, taskAdditions];
  return verdictOf({ contexts: sources.flatMap((source) => source(invocation)) });
}

async function userPromptSubmit(invocation: Invocation): Promise<Verdict> {
  const { prompt = '', agent_id: agent } = invocation.payload;
  recordIfEphemeral(invocation, () => [promptMessage(invocation, prompt, agent)]);
  // A subagent's task is written by the model. Claude calls no prompt hook for it, and it must start no
  // inline shell, which runs outside the sandbox.
  if (agent !== undefined) return verdictOf();
  if (isAnswer(invocation, prompt)) {
    keepSkillsRunning(invocation);
    return verdictOf();
  }
  const tooOld = tooOldRefusal(invocation);
  if (tooOld) return verdictOf({ blocks: [tooOld] });
  const typed = typedSkill(invocation, prompt);
  const skill = typeof typed === 'string' ? undefined : typed;
  const submitted = fire(invocation, 'UserPromptSubmit', { prompt: skill ? asTypedInClaude(skill) : prompt });
  const verdict = mergeVerdicts(await Promise.all([submitted, expandPrompt(invocation, typed, submitted)]));
  if (isRefusedOrHalted(verdict)) return verdict;
  markSkillsMentioned(invocation, prompt);
  noteSkillFiles(invocation, mentionedSkillFiles(invocation, skill ? `$${skill.word} ${prompt}` : prompt));
  noteTypedSkills(invocation, prompt, () => skill?.name);
  const approved = await afterPlanApproval(invocation);
  return mergeVerdicts([verdict, approved, verdictOf({ contexts: collectMail(invocation) })]);
}
