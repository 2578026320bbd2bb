// What the model has in its context already, so that it is told nothing twice.
import { forEachLine } from '../../base/disk.ts';
import { parsedJson, objectAt, isJsonObject, type Json } from '../../base/json.ts';
import { claudeToolsIn, glossaryOf, unexplained } from '../../claude/rules/claude-tools.ts';
import type { Verdict } from '../../claude/rules/hooks/verdict.ts';
import type { Invocation } from '../open/invocation.ts';

/** What the model has in its context, by where it came from. */
interface ModelContext {
  agentsMd: string;
  /** Developer messages, as which all hook context arrives. */
  injected: string;
}

interface HeldMessage {
  role: Json | undefined;
  text: string;
}

const COMPACTION = '"type":"compacted"';
const AGENTS_MD_MESSAGE = '# AGENTS.md instructions';

/**
 * Read from Codex's transcript, since its last compaction. That covers every way for a text to be there already:
 * the `AGENTS.md` files down to the start folder, fallback names, a resumed session and a subagent's inherited turns.
 */
export function heldByModel(transcriptPath: string | null | undefined): ModelContext {
  const messages = recentMessages(transcriptPath);
  const textsOf = (role: string): string[] => messages.filter((one) => one.role === role).map(({ text }) => text);
  return {
    agentsMd: textsOf('user').findLast((text) => text.startsWith(AGENTS_MD_MESSAGE)) ?? '',
    injected: textsOf('developer').join('\n'),
  };
}

function recentMessages(path: string | null | undefined): HeldMessage[] {
  let messages: HeldMessage[] = [];
  try {
    forEachLine(path ?? '', 0, (line) => {
      if (line.includes(COMPACTION)) messages = [];
      if (line.includes('"role":"developer"') || line.includes(AGENTS_MD_MESSAGE))
        messages.push(...messagesIn(line.toString()));
    });
  } catch {
    // An ephemeral session has no transcript.
  }
  return messages;
}

function messagesIn(line: string): HeldMessage[] {
  // Codex may be in the middle of writing the last line.
  const { payload } = objectAt(parsedJson(line));
  const items = isJsonObject(payload) && Array.isArray(payload.replacement_history) ? payload.replacement_history : [];
  return [payload, ...items].filter(isJsonObject).flatMap(({ role, content }) => {
    const parts = Array.isArray(content) ? content.filter(isJsonObject) : [];
    return parts.flatMap(({ text }) => (typeof text === 'string' ? [{ role, text }] : []));
  });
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
