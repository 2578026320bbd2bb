// Codex's XML escaping of what a Stop hook says, and its undoing in the model's replies.
import { unique } from '../../base/collections.ts';
import { textsOf } from '../../base/json.ts';
import type { Invocation } from '../open/invocation.ts';

const XML_ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };
const ESCAPING_NOTICE =
  '(This message is XML-escaped. Read each entity as its character, and write the plain characters yourself.)';

const TAGS_KEY = 'escaped-tags';

/**
 * The reasons, with a word to the model if Codex will change them. The tags in them are remembered. Codex hands a Stop
 * hook's reason to the model as XML, so `<promise>` arrives as `&lt;promise&gt;`. A model that copies it so would never
 * end the loop that waits for the plain text.
 */
export function withEscapingExplained({ state }: Invocation, reasons: string[]): string[] {
  const text = reasons.join('\n');
  const tags = text.match(/(?<=<)[A-Za-z][\w-]*(?=\/?>)/g);
  if (tags) state.write(TAGS_KEY, unique([...textsOf(state.read(TAGS_KEY)), ...tags]));
  return /[<>&]/.test(text) ? [...reasons, ESCAPING_NOTICE] : reasons;
}

/** Returns a function that undoes the escaping of those tags, and of what they enclose, in a reply of the model. */
export function tagRestorer({ state }: Invocation): (reply: string) => string {
  const names = textsOf(state.read(TAGS_KEY)).join('|');
  if (names === '') return (reply) => reply;
  const element = new RegExp(`(?:<|&lt;)(${names})/?(?:>|&gt;)(?:[^]*?(?:<|&lt;)/\\1(?:>|&gt;))?`, 'g');
  return (reply) =>
    reply.replace(element, (found) =>
      found.replace(/&(lt|gt|amp|quot|apos);/g, (whole, name: string) => XML_ENTITIES[name] ?? whole),
    );
}
