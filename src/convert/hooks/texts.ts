import type { Hook } from '../../model/setup.ts';

/** Its command, and the scripts that the command names. */
export function textsOf({ handler, scripts }: Hook): string[] {
  const own = handler.type === 'command' ? [handler.command, ...(handler.args ?? [])] : [];
  return [...own, ...scripts.map(({ text }) => text ?? '')];
}

export function mentions(hook: Hook, pattern: RegExp): boolean {
  return textsOf(hook).some((text) => pattern.test(text));
}
