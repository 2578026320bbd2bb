// The answers of a hook that Codex cannot follow as Claude would. Only running a script shows whether it gives one.
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import type { Invocation } from '../open/invocation.ts';

const NOTICES = {
  halt: 'Codex lets no tool hook end a turn. The model is told to stop, and its later tool calls are refused.',
  steering:
    'a hook refused a command that only reads. Claude would have used a tool that Codex lacks, so that refusal does not count. Read hooks and rules still do.',
  summary:
    'what a PreCompact hook prints does not steer the summary in Codex. To keep the text, print it from a SessionStart hook with the matcher `compact`.',
};

/** Tells the person, once in a conversation. */
export function withNotice({ state }: Invocation, kind: keyof typeof NOTICES, verdict: Verdict): Verdict {
  if (!state.claim(`hook-notice:${kind}`)) return verdict;
  return { ...verdict, messages: [...verdict.messages, `cc2codex: ${NOTICES[kind]}`] };
}
