// Binds what a person typed to a command's inline shell, as parameters, so that no typed text can run.
import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { quoteForShell } from './shell/words.ts';
import {
  withReplacements,
  slotsIn,
  type Bindings,
  type FilledSlot,
  argumentPlaceholders,
  type Edit,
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

/** How bash reads the text at one place. `default` is as in `"${name:-default}"`. */
type Quoting = 'bare' | 'double' | 'single' | 'ansi' | 'heredoc' | 'default';

/** The nodes of the parser's tree that start a quoting. */
const QUOTING_IN: Partial<Record<SyntaxNode['type'], Quoting>> = {
  Script: 'bare',
  DoubleQuoted: 'double',
  LocaleString: 'double',
  SingleQuoted: 'single',
  AnsiCQuoted: 'ansi',
  HereDocBody: 'heredoc',
};

/** A slot's index, while the command is parsed. Unicode keeps the character around it free for such a use. */
const SLOT_MARK = /\ufdd0(\d+)\ufdd0/g;

const PARAMETER = 'cc2codex_';
const HEREDOC_SPECIAL = /[\\$`]/g;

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
  const slots = slotsIn(command, bindings);
  const marks = slots.map((slot, index) => ({ ...slot, text: `\ufdd0${index}\ufdd0` }));
  const unescapes = argumentPlaceholders(command, bindings.argumentNames)
    .filter(({ isEscaped }) => isEscaped)
    .map(({ start }) => ({ start, end: start + 1, text: '' }));
  const quotings: Quoting[] = [];
  const marked = placeMarks(withReplacements(command, [...marks, ...unescapes]), quotings);

  // A slot with no quoting lies in a comment, and stays as written.
  const render = (textOf: (slot: FilledSlot, quoting: Quoting, index: number) => string): string =>
    marked.replace(SLOT_MARK, (mark, index: number) => {
      const [slot, quoting] = [slots[index], quotings[index]];
      if (!slot) return mark;
      return quoting ? textOf(slot, quoting, index) : command.slice(slot.start, slot.end);
    });
  const values = slots.map(({ words, text }, index) => (quotings[index] === 'bare' ? words : [text]));
  // Shifting leaves no parameter behind: in Claude, `${1}` and `$@` are empty.
  const preamble = values.map(({ length }, index) => `${PARAMETER}${index}=("\${@:1:${length}}"); shift ${length}; `);
  return {
    script: preamble.join('') + render((_, quoting, index) => parameterReference(PARAMETER + index, quoting)),
    parameters: values.flat(),
    shown: render(quotedValue),
    checked: render((slot, quoting) => quotedValue(slot, quoting).replace(/\s/g, ' ')),
    wouldEvaluateArguments:
      slots.some(({ isTyped, words }, index) => isTyped && quotings[index] && !PLAIN_TEXT.test(words.join(' '))) &&
      EVALUATORS.some((evaluator) => evaluator.test(command)),
  };
}

function parameterReference(name: string, quoting: Quoting): string {
  if (quoting === 'bare') return `"\${${name}[@]}"`;
  if (quoting === 'single') return `'"\${${name}}"'`;
  if (quoting === 'ansi') return `'"\${${name}}"$'`;
  return `\${${name}}`;
}

function quotedValue(slot: FilledSlot, quoting: Quoting): string {
  if (quoting === 'bare') return slot.words.map(quoteForShell).join(' ');
  if (quoting === 'single') return slot.text.replaceAll("'", "'\\''");
  if (quoting === 'default') return `"${quotedValue(slot, 'double')}"`;
  return slot.text.replace({ ansi: /[\\']/g, double: /[\\$`"]/g, heredoc: HEREDOC_SPECIAL }[quoting], '\\$&');
}

/**
 * Notes the quoting around each mark, and returns the script in a form that takes a parameter at each. A wrong answer
 * can garble an argument but cannot run it, since arguments never enter the script's text.
 */
function placeMarks(source: string, quotings: Quoting[]): string {
  const edits: Edit[] = [];
  const replace = ({ pos, end }: SyntaxNode, text: string): void => void edits.push({ start: pos, end, text });
  const visit = (node: SyntaxNode, outer: Quoting): void => {
    // Backticks would undo the escapes that a here-document gets below.
    if (node.type === 'CommandExpansion' && /^`[^]*<<[^]*\ufdd0/.test(node.text))
      return replace(node, `$( ${placeMarks(node.script?.source ?? node.text.slice(1, -1), quotings)}\n)`);
    // A quoted here-document expands nothing, so it becomes an unquoted one whose own text is escaped.
    if (node.type === 'HereDoc' && node.delimiter?.quoted && node.body.text.match(SLOT_MARK)) {
      replace(node.delimiter, node.delimiter.value);
      replace(node.body, node.body.text.replace(HEREDOC_SPECIAL, '\\$&'));
    }
    const quoting = node.type === 'Default' && outer !== 'bare' ? 'default' : (QUOTING_IN[node.type] ?? outer);
    const children: SyntaxNode[] = [];
    forEachChild(node, (child) => children.push(child));
    for (const child of children) visit(child, quoting);
    if (children.length > 0 || !('text' in node || node.type === 'ArithmeticWord')) return;
    for (const [, index] of ('text' in node ? node.text : node.value).matchAll(SLOT_MARK))
      quotings[Number(index)] = quoting;
  };
  visit(parse(source), 'bare');
  return withReplacements(source, edits);
}
