import { quoteForShell } from './shell/words.ts';
import { slotsIn, type Bindings, type Slot } from './template-arguments.ts';
import { quotingOf, type Quoting } from './template-quoting.ts';
import { argumentPlaceholders, type Span } from './template.ts';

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

interface Edit extends Span {
  text: string;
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
  const render = (valueOf: (slot: Slot, index: number) => string): string =>
    applyEdits(command, [
      ...slots.map((slot, index) => ({ ...slot, text: valueOf(slot, index) })),
      ...unescapes,
      ...opened,
    ]);

  const values = slots.map((slot) => (quotingAt(slot) === 'bare' ? slot.words : [slot.text]));
  // Shifting leaves no parameter behind: in Claude, `${1}` and `$@` are empty.
  const preamble = values.map(({ length }, index) => `${variable(index)}=("\${@:1:${length}}"); shift ${length}; `);
  return {
    script: preamble.join('') + render((slot, index) => reference(variable(index), quotingAt(slot))),
    parameters: values.flat(),
    shown: render((slot) => literal(slot, quotingAt(slot))),
    checked: render((slot) => literal(slot, quotingAt(slot)).replace(/\s/g, ' ')),
    wouldEvaluateArguments:
      slots.some(({ isTyped, words }) => isTyped && !PLAIN_TEXT.test(words.join(' '))) &&
      EVALUATORS.some((evaluator) => evaluator.test(command)),
  };
}

function variable(index: number): string {
  return `cc2codex_${index}`;
}

function reference(name: string, quoting: Quoting): string {
  if (quoting === 'bare') return `"\${${name}[@]}"`;
  if (quoting === 'single') return `'"\${${name}}"'`;
  if (quoting === 'ansi') return `'"\${${name}}"$'`;
  return `\${${name}}`;
}

function literal({ text, words }: Slot, quoting: Quoting): string {
  if (quoting === 'bare') return words.map((word) => quoteForShell(word)).join(' ');
  if (quoting === 'single') return text.replaceAll("'", "'\\''");
  const special = quoting === 'ansi' ? /[\\']/g : quoting === 'double' ? /[\\$`"]/g : /[\\$`]/g;
  return text.replace(special, '\\$&');
}

/** Of two edits that overlap, the one listed first counts. */
function applyEdits(text: string, edits: Edit[]): string {
  let edited = '';
  let from = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    if (edit.start < from) continue;
    edited += text.slice(from, edit.start) + edit.text;
    from = edit.end;
  }
  return edited + text.slice(from);
}
