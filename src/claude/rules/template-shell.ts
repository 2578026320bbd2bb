// Binds what a person typed to a command's inline shell, as parameters, so that no typed text can run.
import { quoteForShell } from './shell/words.ts';
import {
  withReplacements,
  slotsIn,
  type Bindings,
  type FilledSlot,
  argumentPlaceholders,
  type Span,
} from './template.ts';

/** One inline shell command, ready to run as `bash -c script bash ...parameters`. */
export interface BoundCommand {
  /** It holds no typed text. */
  script: string;
  parameters: string[];
  /** The same command with the values quoted in place, for hooks and messages. Never run. */
  shown: string;
  /** For the permission check: the same with plain spaces in the values, which as parameters can hide nothing. */
  checked: string;
  /** The command may read its arguments as code, and they hold characters that would then act. */
  wouldEvaluateArguments: boolean;
}

/** How bash reads the text at one place. `raw-heredoc` has a quoted delimiter and expands nothing. */
type Quoting = 'bare' | 'double' | 'single' | 'ansi' | 'heredoc' | 'raw-heredoc' | 'comment';

interface Heredoc {
  /** The word after `<<`, with its quotes. */
  opener: Span;
  delimiter: string;
  isRaw: boolean;
  body: Span;
}

interface Frame {
  quoting: Quoting;
  closer: string;
}

/** Constructs that parse a value a second time, where being a parameter protects nothing. */
const EVALUATORS = [
  /\(\(|\$\[|\$\{[^}]*(?:\[|:[^-=+?])|\w\[[^\]]*\]\+?=/,
  /\[\[[^]*\s-(?:eq|ne|lt|le|gt|ge|v)\s/,
  /(?:^|[\s;&|(`/])(?:eval|let|declare|typeset|local|trap|ssh|watch|su|(?:printf|test|\[) +-v)\s/,
  /(?:^|[\s;&|(`/])(?:ba|z|da|k)?sh(?: +-\S+)*(?: +-\w*c\b| *(?:$|[\n<;&|)]))/,
  /(?:^|[\s;&|(`/])(?:node|python[\d.]*|perl|ruby|php)(?: +-\S+)* +(?:-[cepr]\b|--eval|-? *<<)/,
];
const PLAIN_TEXT = /^[\w\xc0-\uffff .,:/=+@%-]*$/;

const HEREDOC = /<<-?[ \t]*((?:'[^'\n]*'|"[^"\n]*"|[^\s;&|<>()'"])+)/y;
const OPENERS: [opener: string, frame: Frame, within: Quoting[]][] = [
  ['$(', { quoting: 'bare', closer: ')' }, ['bare', 'double', 'heredoc']],
  ['`', { quoting: 'bare', closer: '`' }, ['bare', 'double', 'heredoc']],
  ['(', { quoting: 'bare', closer: ')' }, ['bare']],
  ["$'", { quoting: 'ansi', closer: "'" }, ['bare']],
  ["'", { quoting: 'single', closer: "'" }, ['bare']],
  ['"', { quoting: 'double', closer: '"' }, ['bare']],
];

export function bindCommand(command: string, bindings: Bindings): BoundCommand {
  const { quotings, heredocs } = quotingOf(command);
  const quotingAt = ({ start }: Span): Quoting => quotings[start] ?? 'bare';
  const slots = slotsIn(command, bindings).filter((slot) => quotingAt(slot) !== 'comment');
  const unescapes = argumentPlaceholders(command, bindings.argumentNames)
    .filter(({ isEscaped }) => isEscaped)
    .map(({ start }) => ({ start, end: start + 1, text: '' }));

  // A quoted here-document cannot take a parameter, so it becomes an unquoted one whose own text is escaped.
  const opened = heredocs
    .filter(({ isRaw, body }) => isRaw && slots.some(({ start }) => start >= body.start && start < body.end))
    .flatMap(({ opener, delimiter, body }) => [
      { ...opener, text: delimiter },
      ...[...command.slice(body.start, body.end).matchAll(/[\\$`]/g)].map(({ 0: char, index }) => ({
        start: body.start + index,
        end: body.start + index + 1,
        text: `\\${char}`,
      })),
    ]);
  const render = (valueOf: (slot: FilledSlot, index: number) => string): string =>
    withReplacements(command, [
      ...slots.map((slot, index) => ({ ...slot, text: valueOf(slot, index) })),
      ...unescapes,
      ...opened,
    ]);

  const values = slots.map((slot) => (quotingAt(slot) === 'bare' ? slot.words : [slot.text]));
  // Shifting leaves no parameter behind: in Claude, `${1}` and `$@` are empty.
  const preamble = values.map(
    ({ length }, index) => `${parameterName(index)}=("\${@:1:${length}}"); shift ${length}; `,
  );
  return {
    script: preamble.join('') + render((slot, index) => parameterReference(parameterName(index), quotingAt(slot))),
    parameters: values.flat(),
    shown: render((slot) => quotedValue(slot, quotingAt(slot))),
    checked: render((slot) => quotedValue(slot, quotingAt(slot)).replace(/\s/g, ' ')),
    wouldEvaluateArguments:
      slots.some(({ isTyped, words }) => isTyped && !PLAIN_TEXT.test(words.join(' '))) &&
      EVALUATORS.some((evaluator) => evaluator.test(command)),
  };
}

function parameterName(index: number): string {
  return `cc2codex_${index}`;
}

function parameterReference(name: string, quoting: Quoting): string {
  if (quoting === 'bare') return `"\${${name}[@]}"`;
  if (quoting === 'single') return `'"\${${name}}"'`;
  if (quoting === 'ansi') return `'"\${${name}}"$'`;
  return `\${${name}}`;
}

function quotedValue({ text, words }: FilledSlot, quoting: Quoting): string {
  if (quoting === 'bare') return words.map((word) => quoteForShell(word)).join(' ');
  if (quoting === 'single') return text.replaceAll("'", "'\\''");
  const special = quoting === 'ansi' ? /[\\']/g : quoting === 'double' ? /[\\$`"]/g : /[\\$`]/g;
  return text.replace(special, '\\$&');
}

/**
 * The quoting at each offset of a command that still holds its placeholders, and so need not parse yet. The parser's
 * tree would not serve either: inside backticks with an escape, its offsets are those of another text.
 * A wrong answer can garble an argument but cannot run it, since arguments never enter the script's text.
 */
function quotingOf(command: string): { quotings: Quoting[]; heredocs: Heredoc[] } {
  const quotings: Quoting[] = [];
  const heredocs: Heredoc[] = [];

  const scan = (from: number, to: number, outermost: Quoting): void => {
    const frames: Frame[] = [];
    let waiting: Omit<Heredoc, 'body'>[] = [];
    for (let at = from; at < to; at++) {
      const frame = frames.at(-1);
      const quoting = frame?.quoting ?? outermost;
      const char = command.charAt(at);
      const opened = OPENERS.find(([opener, , within]) => within.includes(quoting) && command.startsWith(opener, at));
      quotings[at] = quoting;
      if (quoting === 'raw-heredoc') continue;
      if (char === '\\' && quoting !== 'single' && quoting !== 'comment') {
        quotings[++at] = quoting;
      } else if (char === frame?.closer) {
        frames.pop();
        // The line end that closes a comment may also start a here-document.
        if (quoting === 'comment') at--;
      } else if (opened) {
        frames.push(opened[1]);
        at += opened[0].length - 1;
      } else if (quoting !== 'bare') {
        continue;
      } else if (char === '#' && /^[\s;&|(]?$/.test(command.charAt(at - 1))) {
        frames.push({ quoting: 'comment', closer: '\n' });
      } else if (char === '<' && command[at - 1] !== '<') {
        const heredoc = heredocAt(command, at);
        if (heredoc) waiting.push(heredoc);
        if (heredoc) at = heredoc.opener.end - 1;
      } else if (char === '\n') {
        for (const heredoc of waiting) {
          const { body, lineEnd } = bodyOf(command, at + 1, heredoc.delimiter);
          heredocs.push({ ...heredoc, body });
          scan(body.start, body.end, heredoc.isRaw ? 'raw-heredoc' : 'heredoc');
          at = lineEnd;
        }
        waiting = [];
      }
    }
  };
  scan(0, command.length, 'bare');
  return { quotings, heredocs };
}

function heredocAt(command: string, at: number): Omit<Heredoc, 'body'> | undefined {
  HEREDOC.lastIndex = at;
  const word = HEREDOC.exec(command)?.[1];
  if (word === undefined) return undefined;
  const delimiter = word.replace(/['"\\]/g, '');
  const end = HEREDOC.lastIndex;
  return { opener: { start: end - word.length, end }, delimiter, isRaw: delimiter !== word };
}

function bodyOf(command: string, start: number, delimiter: string): { body: Span; lineEnd: number } {
  let end = start;
  for (const line of command.slice(start).split('\n')) {
    if (line.replace(/^\t+/, '') === delimiter) return { body: { start, end }, lineEnd: end + line.length };
    end += line.length + 1;
  }
  return { body: { start, end: command.length }, lineEnd: command.length };
}
