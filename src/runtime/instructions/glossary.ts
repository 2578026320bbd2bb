import { claudeToolsIn, glossaryOf, unexplained } from '../../claude/rules/claude-tools.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import type { Invocation } from '../invocation.ts';
import { heldByModel } from './held.ts';

/** Explains the tools of Claude's that a hook's context names, unless the model has been told of them. */
export function withGlossary({ payload, state, all }: Invocation, verdict: Verdict): Verdict {
  const context = verdict.contexts.join('\n');
  const named = claudeToolsIn(context);
  if (named.length === 0) return verdict;
  const { agentsMd, injected } = heldByModel(payload.transcript_path);
  // The other entry may be handing these over at this moment.
  const ofTables = all.flatMap(({ instructions = [] }) =>
    instructions.flatMap(({ file, lines = [] }) => (file ? [] : lines)),
  );
  // The transcript lags behind parallel calls, and an ephemeral conversation has none.
  const occasion = `glossary:${payload.agent_id}:${payload.transcript_path ? (payload.turn_id ?? payload.source) : ''}`;
  const due = unexplained(named, [context, agentsMd, injected, ...ofTables].join('\n')).filter(({ name }) =>
    state.claim(`${occasion}:${name}`),
  );
  return { ...verdict, contexts: [...verdict.contexts, ...glossaryOf(due)] };
}
