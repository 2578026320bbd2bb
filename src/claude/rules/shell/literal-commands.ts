import { parseShell } from './parse.ts';
import { unwrapped } from './wrappers.ts';

/** Each command of a shell text, without its wrappers, as far as its words are known before it runs. */
export function literalCommands(
  source: string,
  variables?: Record<string, string>,
): { words: string[]; folder: string }[] {
  return parseShell(source, variables).commands.map(({ words, folder }) => {
    const all = unwrapped(words);
    const unknown = all.findIndex(({ isDynamic, isPattern }) => isDynamic || isPattern);
    return { words: (unknown < 0 ? all : all.slice(0, unknown)).map(({ value }) => value), folder };
  });
}
