// What the model has in its context already, so that it is told nothing twice.
import { forEachLine } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { objectsIn, textField, type JsonObject, parsedJson, objectAt } from '../../base/json.ts';
import { claudeToolsIn, glossaryOf, unexplained } from '../../claude/rules/claude-tools.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import type { Invocation } from '../open/invocation.ts';

/** What the model has in its context, by where it came from. */
interface ModelContext {
  agentsMd: string;
  /** Developer messages, as which all hook context arrives. */
  injected: string;
}

const COMPACTION = '"type":"compacted"';
const AGENTS_MD_MESSAGE = '# AGENTS.md instructions';

/**
 * Read from Codex's transcript, since its last compaction. That covers every way for a text to be there already:
 * the `AGENTS.md` files down to the start folder, fallback names, a resumed session and a subagent's inherited turns.
 */
export function heldByModel(transcriptPath: string | null | undefined): ModelContext {
  let messages: JsonObject[] = [];
  const take = (line: Buffer): void => {
    if (line.includes(COMPACTION)) messages = [];
    if (!line.includes('"role":"developer"') && !line.includes(AGENTS_MD_MESSAGE)) return;
    const payload = objectAt(parsedJson(line.toString()), 'payload');
    messages.push(payload, ...objectsIn(payload.replacement_history));
  };
  // An ephemeral session has no transcript.
  attempt(() => forEachLine(transcriptPath ?? '', 0, take));
  const textsFrom = (author: string): string[] =>
    messages
      .flatMap(({ role, content }) => (role === author ? objectsIn(content) : []))
      .map((part) => textField(part, 'text'));
  return {
    agentsMd: textsFrom('user').findLast((text) => text.startsWith(AGENTS_MD_MESSAGE)) ?? '',
    injected: textsFrom('developer').join('\n'),
  };
}

/** Explains the tools of Claude's that a hook's context names, unless the model has been told of them. */
export function withGlossary({ payload, state, all }: Invocation, verdict: Verdict): Verdict {
  const context = verdict.contexts.join('\n');
  const named = claudeToolsIn(context);
  if (named.length === 0) return verdict;
  const { agentsMd, injected } = heldByModel(payload.transcript_path);
  // Another entry may be handing these over at this moment.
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
