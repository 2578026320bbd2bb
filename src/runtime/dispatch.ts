import { shortHash } from '../base/hash.ts';
import { mergeVerdicts, verdictOf, type Verdict } from '../claude/rules/hooks/verdict.ts';
import type { CodexEvent } from '../model/codex-events.ts';
import { DRILL_MODEL, DRILL_REFUSAL } from '../model/protocol.ts';
import { postToolUse } from './events/after-tool.ts';
import { preToolUse } from './events/before-tool.ts';
import { permissionRequest } from './events/permission-request.ts';
import { firePlainEvents } from './events/plain.ts';
import { instructions, sessionStart, subagentStart, userPromptSubmit } from './events/session.ts';
import { stop, subagentStop } from './events/stop.ts';
import { withGlossary } from './instructions/glossary.ts';
import type { Invocation } from './invocation.ts';
import { withInlineShell, withoutInlineShell } from './prompt/picked.ts';

/** The Codex events on which the runtime has more to do than to fire a plain event. */
const HANDLERS: Partial<Record<CodexEvent, (invocation: Invocation) => Promise<Verdict> | Verdict>> = {
  SessionStart: sessionStart,
  UserPromptSubmit: userPromptSubmit,
  PreToolUse: async (invocation) =>
    refusedOnce(invocation, await withInlineShell(invocation, await preToolUse(invocation))),
  PermissionRequest: permissionRequest,
  PostToolUse: (invocation) => postToolUse(withoutInlineShell(invocation)),
  PostCompact: instructions,
  SubagentStart: subagentStart,
  SubagentStop: subagentStop,
  Stop: stop,
};

/** Each entry checks the rules of every scope. Codex would show both refusals, and one is enough to stop the call. */
function refusedOnce(invocation: Invocation, verdict: Verdict): Verdict {
  const { all, own, payload } = invocation;
  if (all.length === own.length) return verdict;
  const isRefused = verdict.blocks.length > 0;
  // A call that passes is claimed too, so that the entries count alike when a model reuses its ids.
  const isFirst = invocation.claimForEvent(isRefused ? shortHash(JSON.stringify(payload.tool_input ?? '')) : 'passed');
  return isRefused && !isFirst ? verdictOf({ contexts: verdict.contexts, messages: verdict.messages }) : verdict;
}

export async function dispatch(invocation: Invocation): Promise<Verdict> {
  if (invocation.own.length === 0) return verdictOf();
  if (invocation.payload.model === DRILL_MODEL) return verdictOf({ blocks: [DRILL_REFUSAL] });
  const verdict = (await HANDLERS[invocation.payload.hook_event_name]?.(invocation)) ?? verdictOf();
  return withGlossary(invocation, mergeVerdicts([verdict, ...(await firePlainEvents(invocation))]));
}
