import { posix } from 'node:path';
import { unique } from '../../../base/collections.ts';
import type { HookHandler } from '../../../model/hook.ts';
import { parseShell } from '../shell/bash.ts';
import { unwrapped } from '../shell/words.ts';

/** A file that a hook's command runs. */
export interface ScriptMention {
  /** It may start with one of `ROOTS`. Any other variable is as written. */
  path: string;
  /** It is the program itself, so it must be executable. */
  isProgram: boolean;
  args: string[];
}

/** How a mention spells the folders that a command can start from. */
export const ROOTS = {
  project: '${CLAUDE_PROJECT_DIR}',
  plugin: '${CLAUDE_PLUGIN_ROOT}',
  git: '${GIT_ROOT}',
  home: '~',
};

const VARIABLES = {
  CLAUDE_PROJECT_DIR: ROOTS.project,
  CLAUDE_PLUGIN_ROOT: ROOTS.plugin,
  GIT_ROOT: ROOTS.git,
  HOME: ROOTS.home,
};

const SCRIPT_NAME = /\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|lua|cmd)$/;
const RUNNER =
  /(?:^|\/)(?:(?:ba|z|da)?sh|python[\d.]*|node|bunx?|deno|tsx|ts-node|uvx?|npx|pnpm|ruby|perl|php|pwsh|source|\.)$/;
/** An option, a URL, a pattern or inline code. */
const NOT_A_PATH = /^-|:\/\/|[\n*;(]/;
const INVENTED_VARIABLE = /(?<=\$\{?)(?:(?:CLAUDE_)?TOOL_(?:INPUT|OUTPUT|RESULT|NAME)\w*|CLAUDE_FILE_PATHS?)\b/g;
const MAX_COMMAND_LENGTH = 20_000;

/** A guess, since any program may run any of its arguments. */
export function scriptMentions(handler: HookHandler): ScriptMention[] {
  if (handler.type !== 'command') return [];
  if (handler.args) return mentionsIn([handler.command, ...handler.args], '.');
  return shellCommands(handler.command).flatMap(({ words, folder }) =>
    mentionsIn(
      unwrapped(words).map(({ value }) => value),
      folder,
    ),
  );
}

/** The variables for a tool's input that people expect, and that Claude has never set. */
export function inventedVariables(handler: HookHandler): string[] {
  if (handler.type !== 'command' || handler.args) return [];
  const names = handler.command.match(INVENTED_VARIABLE) ?? [];
  return unique(names.slice(0, 50)).filter((name) => !handler.command.includes(`${name}=`));
}

function shellCommands(command: string): ReturnType<typeof parseShell>['commands'] {
  if (command.length > MAX_COMMAND_LENGTH) return [];
  const plain = command
    .replace(/\$\{(CLAUDE_\w+):?-[^{}]{0,99}\}/g, '${$1}')
    .replace(/\$\(git rev-parse --show-toplevel[^()]{0,99}\)/g, () => ROOTS.git);
  return parseShell(plain, VARIABLES).commands;
}

function mentionsIn(words: string[], folder: string): ScriptMention[] {
  const [program = ''] = words;
  const hasRunner = RUNNER.test(program);
  return words.slice(0, 50).flatMap((word, index) => {
    const isProgram = index === 0 && !hasRunner && word.includes('/');
    const isHandedOver = index > 0 && (hasRunner || program.includes('/')) && SCRIPT_NAME.test(word);
    const isRunByPath = index === 1 && hasRunner && word.startsWith('${CLAUDE_') && word.includes('/');
    const isInlineCode = /^-(?:l?c|e)$/.test(words[index - 1] ?? '');
    if (isInlineCode || NOT_A_PATH.test(word) || !(isProgram || isHandedOver || isRunByPath)) return [];
    const path = /^(?:[$~/]|\w:)/.test(word) ? word : posix.join(folder, word);
    return [{ path, isProgram, args: words.slice(index + 1) }];
  });
}
