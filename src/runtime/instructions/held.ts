import { readFileSync } from 'node:fs';
import { isJsonObject, type Json } from '../../model/json.ts';

const COMPACTION = '"type":"compacted"';
const AGENTS_MD_MESSAGE = '# AGENTS.md instructions';

/** What the model has in its context, by where it came from. */
export interface Held {
  agentsMd: string;
  /** Developer messages, as which all hook context arrives. */
  injected: string;
}

/**
 * Read from Codex's transcript, since its last compaction. That covers every way for a text to be there already:
 * the `AGENTS.md` files down to the start folder, fallback names, a resumed session and a subagent's inherited turns.
 */
export function heldByModel(transcriptPath: string | null | undefined): Held {
  const messages = recentLines(transcriptPath).flatMap(messagesIn);
  const textsOf = (role: string): string[] => messages.filter((one) => one.role === role).map(({ text }) => text);
  return {
    agentsMd: textsOf('user').findLast((text) => text.startsWith(AGENTS_MD_MESSAGE)) ?? '',
    injected: textsOf('developer').join('\n'),
  };
}

function recentLines(path: string | null | undefined): string[] {
  try {
    const bytes = readFileSync(path ?? '');
    const start = bytes.lastIndexOf('\n', Math.max(bytes.lastIndexOf(COMPACTION), 0)) + 1;
    return bytes.toString('utf8', start).split('\n');
  } catch {
    // An ephemeral session has no transcript.
    return [];
  }
}

function messagesIn(line: string): { role: Json | undefined; text: string }[] {
  if (!line.includes('"role":"developer"') && !line.includes(AGENTS_MD_MESSAGE)) return [];
  const payload = payloadOf(line);
  const items = isJsonObject(payload) && Array.isArray(payload.replacement_history) ? payload.replacement_history : [];
  return [payload, ...items].filter(isJsonObject).flatMap(({ role, content }) => {
    const parts = Array.isArray(content) ? content.filter(isJsonObject) : [];
    return parts.flatMap(({ text }) => (typeof text === 'string' ? [{ role, text }] : []));
  });
}

function payloadOf(line: string): Json | undefined {
  try {
    const record: unknown = JSON.parse(line);
    return isJsonObject(record) ? record.payload : undefined;
  } catch {
    // Codex may be in the middle of writing the last line.
    return undefined;
  }
}
