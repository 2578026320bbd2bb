import type { HookHandler } from '../../model/hook.ts';

/** A file that a hook's command runs. */
export interface ScriptMention {
  /** Without quotes; variables are as written. */
  path: string;
  /** It is the program itself, so it must be executable. */
  isProgram: boolean;
  args: string[];
}

const WORD_OR_BREAK = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|\$\([^()]*\)|[^\s;&|()<>"'\\])+|[<>]+&?|[;&|()\n]/gs;
const SCRIPT_NAME = /\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|lua|cmd)$/;
const RUNNER =
  /(?:^|\/)(?:(?:ba|z|da)?sh|python[\d.]*|node|bunx?|deno|tsx|ts-node|uvx?|npx|pnpm|ruby|perl|php|pwsh|source|\.)$/;
const PREFIX = /^(?:\w+=.*|if|then|else|do|!|\{|exec|env|nohup|time)$/s;
const ROOT_VARIABLE = /^\$\{?CLAUDE_/;
const MAX_COMMAND_LENGTH = 20_000;

/** A guess that serves names and notes. No decision of a guard rests on it. */
export function scriptMentions(handler: HookHandler): ScriptMention[] {
  if (handler.type !== 'command') return [];
  const commands = handler.args ? [[handler.command, ...handler.args]] : simpleCommands(handler.command);
  return commands.flatMap((all) => {
    const words = all.slice(
      Math.max(
        all.findIndex((word) => !PREFIX.test(word)),
        0,
      ),
    );
    const [program = ''] = words;
    const hasRunner = RUNNER.test(program);
    return words.flatMap((path, index) => {
      if (/[\n*;(]/.test(path.replace(/^\$\([^()]*\)/, '')) || /^-|:\/\//.test(path)) return [];
      const isProgram = index === 0 && !hasRunner && path.includes('/');
      const isHandedOver = index > 0 && (hasRunner || program.includes('/')) && SCRIPT_NAME.test(path);
      const isRunByName = index === 1 && hasRunner && ROOT_VARIABLE.test(path) && path.includes('/');
      return isProgram || isHandedOver || isRunByName ? [{ path, isProgram, args: words.slice(index + 1) }] : [];
    });
  });
}

function simpleCommands(text: string): string[][] {
  const commands: string[][] = [[]];
  let isRedirected = false;
  const code = text.slice(0, MAX_COMMAND_LENGTH).replace(/^[ \t]*#.*/gm, '');
  for (const word of code.replace(/ \d(?=>)/g, ' ').match(WORD_OR_BREAK) ?? []) {
    if (/^[;&|()\n]$/.test(word)) commands.push([]);
    else if (!isRedirected && !/^[<>]/.test(word)) commands.at(-1)?.push(word.replace(/\\( )|["']/g, '$1'));
    isRedirected = /^[<>]/.test(word);
  }
  return commands;
}
