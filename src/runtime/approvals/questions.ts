// Codex's `request_user_input_async` returns at once, and the person's answer comes later, as a prompt. In Claude the
// answer is the result of AskUserQuestion: no prompt hook sees it, and a running skill goes on.
import { hasCalled } from '../open/codex-transcript.ts';
import type { Invocation } from '../open/invocation.ts';
import { looksLikeAnswer } from '../transcript/messages.ts';
import { isUnattended } from '../transcript/turn.ts';

const ASYNC_QUESTION = 'request_user_input_async';

/** The look alone must not take a prompt past its hooks, so there must be a question, and a person to answer it. */
export function isAnswer(invocation: Invocation, prompt: string): boolean {
  return looksLikeAnswer(prompt) && !isUnattended(invocation) && hasCalled(invocation.payload, ASYNC_QUESTION);
}

/** For PreToolUse. `codex exec` accepts the question, and would let the model wait in vain. */
export function nobodyAnswers(invocation: Invocation): string[] {
  return invocation.payload.tool_name === ASYNC_QUESTION &&
    isUnattended(invocation) &&
    invocation.claimForEvent('question')
    ? [
        'Nobody can answer in this run, so do not wait. Go on if you safely can, or else end your turn with the question.',
      ]
    : [];
}
