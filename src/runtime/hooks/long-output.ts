// What Claude Code does with a hook's long output: the model gets a part, and the path of a file with all of it.
import { writeFileSync } from 'node:fs';
import { shortHash } from '../../base/hash.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import type { SessionState } from '../invocation.ts';
import { OWNER_ONLY } from '../state.ts';

const MAX_CONTEXT = 10_000;
const CONTEXT_PREVIEW = 2000;
const MAX_REASON = 50_000;

export function withinLimits(state: SessionState, verdict: Verdict): Verdict {
  const context = (text: string): string =>
    text.length <= MAX_CONTEXT ? text : `${saved(state, text)}\n\nPreview:\n${text.slice(0, CONTEXT_PREVIEW)}`;
  const reason = (text: string): string =>
    text.length <= MAX_REASON ? text : `${bothEnds(text)}\n\n${saved(state, text)}`;
  return {
    ...verdict,
    contexts: verdict.contexts.map(context),
    blocks: verdict.blocks.map(reason),
    messages: verdict.messages.map(reason),
  };
}

function bothEnds(text: string): string {
  const half = MAX_REASON / 2;
  return `${text.slice(0, half)}\n\n... [${text.length - MAX_REASON} characters truncated] ...\n\n${text.slice(-half)}`;
}

function saved(state: SessionState, text: string): string {
  const tooLarge = `Output too large (${text.length} characters).`;
  const file = state.path(`output-${shortHash(text)}.txt`);
  try {
    writeFileSync(file, text, OWNER_ONLY);
    return `${tooLarge} Full output saved to: ${file}`;
  } catch {
    return `${tooLarge} It could not be saved.`;
  }
}
