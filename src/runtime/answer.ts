import type { CodexEvent } from '../model/codex-events.ts';
import type { JsonObject } from '../base/json.ts';
import type { Verdict } from '../claude/rules/hooks/verdict.ts';

/**
 * The verdict in the fields that Codex accepts on this event. Codex discards a whole answer, denial and all, for one
 * field too many or an empty reason. `updatedInput` must already be in Codex's terms.
 */
export function codexAnswer(event: CodexEvent, verdict: Verdict): JsonObject {
  const { halt, blocks, contexts, messages } = verdict;
  const additionalContext = joined(contexts);
  const reason = joined(blocks) ?? 'Blocked by hook';
  const systemMessage = joined(messages);
  const specific = (fields: JsonObject): JsonObject =>
    Object.values(fields).some((value) => value !== undefined)
      ? { systemMessage, hookSpecificOutput: { hookEventName: event, ...fields } }
      : { systemMessage };
  const stop = (why: string): JsonObject => ({ systemMessage, continue: false, stopReason: joined([why]) });
  const block = blocks.length > 0 ? { decision: 'block', reason } : undefined;

  switch (event) {
    case 'PreToolUse':
      return specific({ ...toolDecision(verdict, reason), additionalContext });
    case 'PermissionRequest':
      if (block) return specific({ decision: { behavior: 'deny', message: reason } });
      return specific({ decision: verdict.isAllowed ? { behavior: 'allow' } : undefined });
    case 'PostToolUse':
      return { ...specific({ additionalContext }), ...block };
    case 'UserPromptSubmit':
      if (halt !== undefined) return stop(halt);
      return block ? { systemMessage, ...block } : specific({ additionalContext });
    case 'SessionStart':
    case 'SubagentStart':
      return specific({ additionalContext });
    case 'Stop':
    case 'SubagentStop':
      return halt === undefined ? { systemMessage, ...block } : stop(halt);
    case 'PreCompact':
      return halt !== undefined || block ? stop(halt ?? reason) : { systemMessage };
    case 'PostCompact':
      return { systemMessage };
    default:
      return {};
  }
}

function toolDecision({ blocks, updatedInput }: Verdict, reason: string): JsonObject {
  if (blocks.length > 0) return { permissionDecision: 'deny', permissionDecisionReason: reason };
  // To Codex this `allow` only means "take the new input". It skips no approval.
  return updatedInput ? { permissionDecision: 'allow', updatedInput } : {};
}

/** Nothing when there is no text. Half a surrogate pair becomes U+FFFD, since Codex's JSON parser rejects it. */
function joined(texts: string[]): string | undefined {
  const text = texts.filter((part) => /[^\s\u0085]/.test(part)).join('\n\n');
  return text ? Buffer.from(text).toString() : undefined;
}
