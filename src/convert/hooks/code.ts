// What a hook's command and scripts show of it. These are searches of text, so they can be wrong either way.
import type { Hook } from '../../model/setup.ts';

const KEY_VARIABLE = 'ANTHROPIC_(?:API_KEY|AUTH_TOKEN)';

/** A call that counts on Claude Code's sign-in. A secret scanner names the variables too, but in quotes or in a pattern. */
export const CALLS_ANTHROPIC = new RegExp(
  [
    String.raw`(?:environ|[Ee]nv|ENV)[\w.]*[[(]\s*["']${KEY_VARIABLE}`,
    String.raw`(?:\$\{?|\benv\.|^[ \t]*)${KEY_VARIABLE}\b(?![|=])`,
    String.raw`api\.anthropic\.com/v1|claude[_-]agent[_-]sdk|@anthropic-ai/sdk|^[ \t]*(?:import|from) anthropic\b`,
    String.raw`(?:^|[|;&(] ?)[ \t]*claude (?:-p|--print)\b`,
  ].join('|'),
  'm',
);

/** Its command, and the scripts that the command names. */
export function hookTexts({ handler, scripts }: Hook): string[] {
  const own = handler.type === 'command' ? [handler.command, ...(handler.args ?? [])] : [];
  return [...own, ...scripts.map(({ text }) => text ?? '')];
}

export function mentions(hook: Hook, pattern: RegExp): boolean {
  return hookTexts(hook).some((text) => pattern.test(text));
}
