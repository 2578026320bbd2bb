// The scripts that a hook's command runs, and the label and the id that a hook gets from them.
import { posix } from 'node:path';
import { unique } from '../../../base/collections.ts';
import { hashSuffix } from '../../../base/hash.ts';
import type { HookHandler } from '../../../model/hooks.ts';
import { maskTokens } from '../../../model/tokens.ts';
import { parseShell } from '../shell/bash.ts';
import { unwrapped, wordValues } from '../shell/words.ts';

/** A file that a hook's command runs. */
export interface ScriptMention {
  /** It may start with one of `ROOTS`. Any other variable is as written. */
  path: string;
  /** It is the program itself, so it must be executable. */
  isProgram: boolean;
  args: string[];
  /** The command tests for the file, so it expects that there may be none. */
  isOptional?: boolean;
}

/** How a mention spells the folders that a command can start from. */
export const ROOTS = {
  project: '${CLAUDE_PROJECT_DIR}',
  plugin: '${CLAUDE_PLUGIN_ROOT}',
  git: '${GIT_ROOT}',
  home: '~',
};

const ROOT_VARIABLES = {
  CLAUDE_PROJECT_DIR: ROOTS.project,
  CLAUDE_PLUGIN_ROOT: ROOTS.plugin,
  GIT_ROOT: ROOTS.git,
  HOME: ROOTS.home,
};

const SCRIPT_NAME = /\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|lua|cmd)$/;
const RUNNER =
  /(?:^|\/)(?:(?:ba|z|da)?sh|python[\d.]*|node|bunx?|deno|tsx|ts-node|uvx?|npx|pnpm|ruby|perl|php|pwsh|source|\.)$/;
const FILE_TESTS = ['[', 'test'];
/** An option, a URL, a pattern or inline code. */
const NOT_A_PATH = /^-|:\/\/|[\n*;(]/;
const INVENTED_VARIABLE = /(?<=\$\{?)(?:(?:CLAUDE_)?TOOL_(?:INPUT|OUTPUT|RESULT|NAME)\w*|CLAUDE_FILE_PATHS?)\b/g;
const MAX_COMMAND_LENGTH = 20_000;

const MAX_HOOK_SLUG_LENGTH = 48;
/** A longer word may be a token of a kind that the mask does not know. */
const MAX_WORD_LENGTH = 20;
const WORDS_BEFORE_HASH = 4;

/** A guess, since any program may run any of its arguments. */
export function scriptMentions(handler: HookHandler): ScriptMention[] {
  if (handler.type !== 'command') return [];
  if (handler.args) return scriptsAmong([handler.command, ...handler.args], '.');
  if (handler.command.length > MAX_COMMAND_LENGTH) return [];
  const plain = handler.command
    .replace(/\$\{(CLAUDE_\w+):?-[^{}]{0,99}\}/g, '${$1}')
    .replace(/\$\(git rev-parse --show-toplevel[^()]{0,99}\)/g, () => ROOTS.git)
    // To the parser, `[[` is no command.
    .replace(/\[\[ ((?:! )?-\w \S{1,999}) \]\]/g, '[ $1 ]');
  const { commands } = parseShell(plain, ROOT_VARIABLES);
  const tested = commands.flatMap(({ words, folder }) => {
    const [program = '', ...args] = wordValues(words);
    return FILE_TESTS.includes(program) ? args.map((word) => pathFrom(folder, word)) : [];
  });
  return commands
    .flatMap(({ words, folder }) => scriptsAmong(wordValues(unwrapped(words)), folder))
    .map((mention) => ({ ...mention, isOptional: tested.includes(mention.path) }));
}

/** The variables for a tool's input that people expect, and that Claude has never set. */
export function inventedVariables(handler: HookHandler): string[] {
  if (handler.type !== 'command' || handler.args) return [];
  const names = handler.command.match(INVENTED_VARIABLE) ?? [];
  return unique(names.slice(0, 50)).filter((name) => !handler.command.includes(`${name}=`));
}

function scriptsAmong(words: string[], folder: string): ScriptMention[] {
  const [program = ''] = words;
  const hasRunner = RUNNER.test(program);
  return words.slice(0, 50).flatMap((word, index) => {
    const isProgram = index === 0 && !hasRunner && word.includes('/');
    const isHandedOver = index > 0 && (hasRunner || program.includes('/')) && SCRIPT_NAME.test(word);
    const isRunByPath = index === 1 && hasRunner && word.startsWith('${CLAUDE_') && word.includes('/');
    const isInlineCode = /^-(?:l?c|e)$/.test(words[index - 1] ?? '');
    if (isInlineCode || NOT_A_PATH.test(word) || !(isProgram || isHandedOver || isRunByPath)) return [];
    return [{ path: pathFrom(folder, word), isProgram, args: words.slice(index + 1) }];
  });
}

function pathFrom(folder: string, word: string): string {
  return /^(?:[$~/]|\w:)/.test(word) ? word : posix.join(folder, word);
}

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
  if (whole !== '' && whole.length <= MAX_HOOK_SLUG_LENGTH && short.length === words.length) return whole;
  return [...short.slice(0, WORDS_BEFORE_HASH), hashSuffix(masked)].join('-');
}
