// The shell syntax that Claude Code can check against a rule. It asks about all else, so only what is listed passes.
import { forEachChild, parse, type Command, type SyntaxNode, type Word, type WordPart } from 'unbash';
import type { ShellScript } from './script.ts';

/** What Claude Code makes of a script's syntax, before it holds the commands against any rule. */
interface SyntaxCheck {
  /** The first part whose effect Claude cannot tell before it runs, as written. */
  unchecked?: string;
  /** Not even a rule that spells out the whole script covers that part. */
  isBeyondRules: boolean;
  /** In a script with one, Claude wants a rule even for the commands that only read. */
  hasForLoop: boolean;
}

const PLAIN_NODES = new Set(
  `Script Statement CompoundList AndOr Pipeline Negation Time If Elif While Command Assignment Redirect HereString
   HereDoc HereDocDelimiter HereDocBody FileDescriptor TestCommand TestUnary TestBinary TestLogical TestNot`.split(
    /\s+/,
  ),
);

/** These may stand inside a quoted text. Only `$HOME` may be a word by itself. */
const SHELL_VARIABLE =
  /^\$(PWD|OLDPWD|USER|LOGNAME|SHELL|PATH|HOSTNAME|E?UID|PPID|RANDOM|SECONDS|LINENO|TMPDIR|BASH_VERSION|SHLVL|[?$#])$/;
const SUM_OF_NUMBERS = /^\$\(\([\d +*/%-]+\)\)$/;
const PIPE_OR_SEQUENCE = /(?<!\|)\|(?!\|)|;/;
const LIST_IN_BRACES = /\{(?:[^{}]|\{[^{}]*\})*(?:,|\.\.)(?:[^{}]|\{[^{}]*\})*\}/;
/** How a message of several lines is given to git and gh. */
const HERE_MESSAGE = /^"\$\(cat <<'(\w+)'\n(?!\s*-)(?:(?!\s*\1).*\n)+\1\n\s*\)"$/;
const MESSAGE_OPTION = /^(-m|--(message|body|title|notes))$/;

/** Characters that shells read differently, or that hide a part of the script from a person. */
const DECEPTIVE_TEXT =
  /(?![ \t\n])[\p{Cc}\p{Z}\u200b\ufeff]|\\[ \t]|[^ \t\n\\]\\\n|~\[|<\d*-\d*>|(?:^|[\s;&|])=[a-z_]/iu;
const DECEPTIVE_WORD = /\n[ \t]*#|\/proc\/.*\/environ/;
const QUOTED_TEXT = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs;

/** Claude reads every script as bash, also one that PowerShell will run. */
export function syntaxCheckOf({ source }: ShellScript): SyntaxCheck {
  const unchecked: string[] = [];
  const beyondRules = DECEPTIVE_TEXT.test(source) || hasQuoteInBraces(source) ? [source] : [];
  let hasForLoop = false;

  const visit = (node: SyntaxNode, parent?: SyntaxNode): void => {
    const text = source.slice(node.pos, node.end);
    if (node.type === 'Word') {
      if (parent?.type === 'Command' && isHereMessage(node, parent)) return;
      if (!isPlainWord(node)) unchecked.push(text);
      for (const script of substitutionsIn(node)) visit(script);
      return;
    }
    hasForLoop ||= node.type === 'For';
    if (isBeyondRules(node, source)) beyondRules.push(text);
    else if (!isPlainNode(node)) unchecked.push(text);
    forEachChild(node, (child) => visit(child, node));
  };
  visit(parse(source));
  return { unchecked: beyondRules[0] ?? unchecked[0], isBeyondRules: beyondRules.length > 0, hasForLoop };
}

/** Claude looks for this in the bare text, so also in a here-document. */
function hasQuoteInBraces(source: string): boolean {
  return /\{[^{}]*['"]/.test(source.replace(QUOTED_TEXT, (quoted) => quoted.replaceAll('{', ' ')));
}

function isBeyondRules(node: SyntaxNode, source: string): boolean {
  switch (node.type) {
    case 'Statement':
      return node.background === true;
    case 'Command':
      return node.name?.value === 'export' && node.redirects.length > 0;
    case 'HereDoc':
      return !node.delimiter?.quoted || source[node.delimiter.end] !== '\n' || !node.closing;
    case 'Time':
      return Boolean(node.posix ?? node.endOfOptions);
    default:
      return node.type === 'Subshell';
  }
}

function isPlainNode(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'Script':
      return !node.errors?.length;
    case 'For':
      // A name in capitals may be one that the shell or a program goes by.
      return /^[a-z]\w*$/.test(node.name.text) && !/^(cd|f|man)?path$/.test(node.name.text);
    case 'Redirect':
      return node.operator !== '<>' && node.target?.text !== '-';
    case 'TestUnary':
      return /^-[defLnrswxz]$/.test(node.operator);
    case 'TestBinary':
      return /^[=!]?=$/.test(node.operator);
    default:
      return PLAIN_NODES.has(node.type);
  }
}

function isHereMessage(word: Word, { args }: Command): boolean {
  return HERE_MESSAGE.test(word.text) && MESSAGE_OPTION.test(args[args.indexOf(word) - 1]?.text ?? '');
}

function isPlainWord({ text, value, parts = [] }: Word): boolean {
  const unquoted =
    parts.length === 0 ? text : parts.map((part) => (/Quoted/.test(part.type) ? '' : part.text)).join('');
  if (DECEPTIVE_WORD.test(value) || (unquoted.includes('{') && /,|\.\./.test(unquoted))) return false;
  // Quotes count only around the whole word: Claude asks about `--include='*.{a,b}'`.
  if (parts.length > 1 && LIST_IN_BRACES.test(text)) return false;
  const [first] = parts;
  // Text around it keeps an unknown value from being an option, or nothing at all.
  const isLabelled =
    parts.length === 1 &&
    first?.type === 'DoubleQuoted' &&
    !text.startsWith('"-') &&
    first.parts.some((part) => part.type === 'Literal' && /\S/.test(part.text) && part.text.length > 1);
  const isPlain = (part: WordPart): boolean => {
    if (part.type === 'DoubleQuoted') return part.parts.every(isPlain);
    if (['Literal', 'SingleQuoted', 'Glob'].includes(part.type)) return part.type !== 'Glob' || !/[$`]/.test(part.text);
    if (part.text === '$HOME' || SUM_OF_NUMBERS.test(part.text)) return true;
    if (part.type === 'CommandExpansion')
      return isLabelled && !PIPE_OR_SEQUENCE.test(part.text.replace(QUOTED_TEXT, ''));
    return isLabelled && SHELL_VARIABLE.test(part.text);
  };
  return parts.every(isPlain);
}

function substitutionsIn({ parts = [] }: Word): SyntaxNode[] {
  return parts
    .flatMap((part): readonly WordPart[] => (part.type === 'DoubleQuoted' ? part.parts : [part]))
    .flatMap((part) => (part.type === 'CommandExpansion' ? (part.script ?? []) : []));
}
