// Claude's `prompt` and `agent` hooks, in which a model judges an event.
import type { ClaudeEvent } from '../../model/hook-events.ts';
import type { JudgedHandler } from '../../model/hook.ts';
import { isJsonObject, type JsonObject } from '../../base/json.ts';
import { isStopEvent } from './hook-answer.ts';

/**
 * What `ok: false` does, besides blocking the event with its reason. An event that is not listed takes no verdict.
 * `endsTurn` gives way to `continueOnBlock`, which an `agent` hook always has.
 */
const ON_REJECTION: Partial<Record<ClaudeEvent, 'blocks' | 'endsTurn'>> = {
  UserPromptSubmit: 'blocks',
  UserPromptExpansion: 'blocks',
  PreToolUse: 'endsTurn',
  PostToolUse: 'endsTurn',
  PostToolUseFailure: 'blocks',
  PostToolBatch: 'endsTurn',
  TaskCreated: 'blocks',
  TaskCompleted: 'blocks',
  Stop: 'blocks',
  SubagentStop: 'blocks',
};

export function takesVerdict(event: ClaudeEvent): boolean {
  return event in ON_REJECTION;
}

export function rejectionEndsTurn(event: ClaudeEvent, { type, continueOnBlock }: JudgedHandler): boolean {
  return ON_REJECTION[event] === 'endsTurn' && type === 'prompt' && !continueOnBlock;
}

/** The hook's input stands for `$ARGUMENTS`, or else follows the prompt. */
export function promptWithInput({ prompt }: JudgedHandler, input: string): string {
  return prompt.includes('$ARGUMENTS')
    ? prompt.replaceAll('$ARGUMENTS', () => input)
    : `${prompt}\n\nARGUMENTS: ${input}`;
}

/** The JSON with which a command hook would say the same as the model's `reply`. Nothing, if that is no verdict. */
export function answerFor(event: ClaudeEvent, handler: JudgedHandler, reply: string): JsonObject | undefined {
  const verdict = objectIn(reply);
  if (typeof verdict?.ok !== 'boolean') return undefined;
  if (verdict.ok) return {};
  const reason = `[${handler.prompt}]: ${typeof verdict.reason === 'string' ? verdict.reason : ''}`;
  if (verdict.impossible === true && isStopEvent(event)) return { systemMessage: `A ${event} hook gave up: ${reason}` };
  return {
    decision: 'block',
    reason,
    ...(rejectionEndsTurn(event, handler) && { continue: false, stopReason: reason }),
  };
}

/** A provider that ignores the schema may put the object in a code fence. */
function objectIn(reply: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(reply.trim().replace(/^```\w*|```$/g, ''));
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
