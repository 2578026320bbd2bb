import type { HookHandler } from '../../model/hook.ts';
import { maskTokens } from '../../model/tokens.ts';
import { hashSuffix } from '../source/entries.ts';
import type { ScriptMention } from './mentions.ts';

const MAX_WORDS = 4;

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
export function hookSlug(handler: HookHandler, script: ScriptMention | undefined): string {
  const scriptName = script?.path.replace(/^.*[\\/]/, '').replace(/(?<=.)\.\w+$/, '');
  const name = script ? slugOf([scriptName, ...script.args].join(' ')) : slugOf(hookLabel(handler));
  return handler.if ? `${name}-if-${slugOf(handler.if)}` : name;
}

/** Where words are left out, a hash of the text tells it from others that start alike. */
function slugOf(text: string): string {
  const masked = maskTokens(text);
  const words = masked.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const kept = words.filter((word) => word.length <= 20).slice(0, MAX_WORDS);
  if (kept.length > 0 && (kept.length === words.length || /^[\w.-]{1,60}$/.test(masked))) {
    return words.join('-');
  }
  return [...kept, hashSuffix(masked)].join('-');
}
