import { hashSuffix } from '../../../base/hash.ts';
import type { HookHandler } from '../../../model/hook.ts';
import { maskTokens } from '../../../model/tokens.ts';
import type { ScriptMention } from './script-mentions.ts';

const MAX_SLUG_LENGTH = 48;
/** A longer word may be a token of a kind that the mask does not know. */
const MAX_WORD_LENGTH = 20;
const WORDS_BEFORE_HASH = 4;

export function hookLabel(handler: HookHandler): string {
  switch (handler.type) {
    case 'command':
      return [handler.command, ...(handler.args ?? [])].join(' ');
    case 'http':
      return `POST ${handler.url}`;
    case 'mcp_tool':
      return `${handler.server}: ${handler.tool}`;
    default:
      return handler.prompt;
  }
}

/** From the hook alone: its script's name and arguments, or else its first words, and then its condition. */
export function hookSlug(handler: HookHandler, mentions: ScriptMention[]): string {
  const script = mentions.findLast(({ path }) => !path.includes('node_modules/'));
  const scriptName = script?.path.replace(/^.*[\\/]/, '').replace(/(?<=.)\.\w+$/, '');
  const name = script ? slugOf([scriptName, ...script.args].join(' ')) : slugOf(hookLabel(handler));
  return handler.if ? `${name}-if-${slugOf(handler.if)}` : name;
}

/** Where words are left out, a hash of the text tells it from others that start alike. */
function slugOf(text: string): string {
  const masked = maskTokens(text);
  const words = masked.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const short = words.filter((word) => word.length <= MAX_WORD_LENGTH);
  const whole = words.join('-');
  if (whole !== '' && whole.length <= MAX_SLUG_LENGTH && short.length === words.length) return whole;
  return [...short.slice(0, WORDS_BEFORE_HASH), hashSuffix(masked)].join('-');
}
