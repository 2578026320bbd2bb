// The small programs that `sed`, `awk` and `perl` take as an argument, and which lines of a file a command prints.
import type { ShellCommand } from './script.ts';
import { wordValues, byNames, programAndArgs, type ShellWord, splitArguments, type Arguments } from './words.ts';

/** Lines count from 1, and both ends are included. `last` is Infinity for the rest of the file. */
export interface LineRange {
  first: number;
  last: number;
}

/** The ranges that a command keeps of its input. `input` gives that text, for those that count from its end. */
type Cutter = (args: ShellWord[], input: () => string[]) => LineRange[] | undefined;

export const AWK_OPTIONS = '-f -F -v --file --field-separator --assign';

const ALL_LINES: LineRange[] = [{ first: 1, last: Infinity }];
const CUTTERS = byNames<Cutter>({ head: headLines, tail: tailLines, sed: sedLines, 'awk gawk': awkLines });

/** Text up to the delimiter that this group of an expression has matched. */
const upTo = (group: string): string => String.raw`(?:(?!\k<${group}>)[^\\]|\\[^])*\k<${group}>`;
const SLASHED = String.raw`/(?:[^/\\\n]|\\.)*/`;
const BRACED = String.raw`\{(?:[^{}\\]|\\[^]|\{[^{}]*\})*\}`;
/** One address or command that neither runs anything nor names a file, as `e`, `w` and `r` do. */
const EDITING_STEP = {
  sed: new RegExp(
    String.raw`[\s;\d$,+~!{}dDgGhHnNpPqx=]+|${SLASHED}I?|[sy](?<mark>[^\w\s\\])${upTo('mark')}${upTo('mark')}[gIimp\d]*|[aic](?:[^\\\n]|\\[^])*`,
    'gy',
  ),
  perl: new RegExp(
    String.raw`[\s;]+|(?:print|next|if|unless)\b|${SLASHED}i?|s(?:${BRACED}\s*${BRACED}|(?<mark>[/|#,@:~!%])${upTo('mark')}${upTo('mark')})[gimsx]*`,
    'gy',
  ),
};
/** Perl runs these inside a pattern or a string. */
const PERL_CODE = /[$@]\{\s*[^\w\s]|[$@]\{\w+[^\w}]|\(\?\??\{|\$\w+[[{]/;

/** Whether a script of `sed` or `perl` does nothing but pick and change lines. */
export function onlyEditsLines(program: 'sed' | 'perl', script: string): boolean {
  return script.replace(EDITING_STEP[program], '') === '' && !(program === 'perl' && PERL_CODE.test(script));
}

export function splitSedArguments(args: ShellWord[]): Arguments {
  // BSD sed takes the suffix of `-i` as a word of its own, usually an empty one; GNU sed takes it attached.
  const words = args.flatMap((word) =>
    word.value ? [{ ...word, value: word.value.replace(/^(-[a-zE]*?i).*/, '$1') }] : [],
  );
  return splitArguments(words, '-e -f -l --expression --file');
}

export function splitPerlArguments(args: ShellWord[]): Arguments {
  // What follows `-i` is the suffix of a backup, and no options.
  const words = args.map((word) => ({ ...word, value: word.value.replace(/^(-\w*?i)\..*/, '$1') }));
  return splitArguments(words, '-e -E -I -M');
}

/** The script of `sed` or `perl`: that of its `-e` options, or else its first operand. */
export function scriptOf(split: Arguments): string {
  return wordValues(split.scriptsAndFiles('-e -E --expression').scripts).join(';');
}

/** The condition of an `awk` program that does nothing but print lines. Undefined for any other program. */
export function awkLineCondition(args: ShellWord[]): string | undefined {
  const split = splitArguments(args, AWK_OPTIONS);
  const [program] = split.operands;
  if (!program || program.isDynamic || split.options.some(({ name }) => name !== '-F' && name !== '-v'))
    return undefined;
  const [, condition, action] =
    /^([^{}]*)(?:\{([^{}]*)\}\s*)?(?:;?\s*F?NR *[>=]+ *\d+ *\{ *exit *\} *)?$/.exec(program.value) ?? [];
  const printsLines = action === undefined || /^\s*(print|printf?\b[^>|]*\$0[^>|]*)[\s;]*$/.test(action);
  const canAct = /system|getline|@/.test(program.value);
  return printsLines && !canAct ? condition?.trim() : undefined;
}

/** The ranges of a file that are left after each command of a pipeline has cut it, as far as that can be told. */
export function linesShown(pipeline: ShellCommand[], fileLines: () => string[]): LineRange[] {
  let ranges = ALL_LINES;
  for (const command of pipeline) {
    const [range, another] = ranges;
    if (!range || another) break;
    const { program, args } = programAndArgs(command);
    const kept = CUTTERS.get(program)?.(args, () => fileLines().slice(range.first - 1, range.last));
    const shift = range.first - 1;
    ranges = (kept ?? ALL_LINES).map(({ first, last }) => ({
      first: first + shift,
      last: Math.min(last + shift, range.last),
    }));
  }
  return ranges;
}

function amountOf(args: ShellWord[]): { lines: string; bytes?: number } {
  const split = splitArguments(args, '-n -c --lines --bytes');
  const short = args.find(({ value }) => /^-\d+$/.test(value))?.value.slice(1);
  const bytes = split.valuesOf('-c --bytes')[0];
  return { lines: split.valuesOf('-n --lines')[0]?.value ?? short ?? '10', bytes: bytes && Number(bytes.value) };
}

/** How many of these lines it takes to fill the bytes. */
function linesFilling(bytes: number, lines: string[]): number {
  let left = bytes;
  return lines.findIndex((line) => (left -= line.length + 1) <= 0) + 1 || lines.length;
}

function headLines(args: ShellWord[], input: () => string[]): LineRange[] | undefined {
  const { lines, bytes } = amountOf(args);
  const count = bytes === undefined ? Number(lines) : bytes > 0 && linesFilling(bytes, input());
  return count && count > 0 ? [{ first: 1, last: count }] : undefined;
}

function tailLines(args: ShellWord[], input: () => string[]): LineRange[] | undefined {
  const { lines, bytes } = amountOf(args);
  if (/^\+\d+$/.test(lines)) return [{ first: Math.max(Number(lines), 1), last: Infinity }];
  const all = input();
  const count = bytes === undefined ? Math.abs(Number(lines)) : linesFilling(bytes, [...all].reverse());
  return count > 0 && all.length > 0 ? [{ first: Math.max(all.length - count, 0) + 1, last: all.length }] : undefined;
}

function sedLines(args: ShellWord[]): LineRange[] | undefined {
  const split = splitSedArguments(args);
  const script = scriptOf(split).replace(/ /g, '');
  if (!split.has('-n --quiet --silent')) {
    const [, last] = /^(\d+)q$/.exec(script) ?? [];
    return last ? [{ first: 1, last: Number(last) }] : undefined;
  }
  const steps = script
    .replace(/\{(=;)?p;?(q;?)?\}/g, 'p')
    .split(/[;\n]/)
    .filter((step) => !/^(\d+q)?$/.test(step));
  const ranges = steps.flatMap((step) => {
    const [, start, end = start] = /^(\d+)(?:,(\+?\d+|\$))?p$/.exec(step) ?? [];
    if (start === undefined || end === undefined) return [];
    const last = end === '$' ? Infinity : Number(end) + (end.startsWith('+') ? Number(start) : 0);
    return [{ first: Number(start), last: Math.max(last, Number(start)) }];
  });
  return ranges.length > 0 && ranges.length === steps.length ? ranges : undefined;
}

function awkLines(args: ShellWord[]): LineRange[] | undefined {
  const condition =
    awkLineCondition(args)
      ?.replace(/[\s()]/g, '')
      .replaceAll('FNR', 'NR') ?? '';
  const range = { first: 1, last: Infinity };
  for (const test of condition.replace(/^NR==(\d+),NR==/, 'NR>=$1&&NR<=').split('&&')) {
    const [, operator, line] = /^NR([<>]=?|==)(\d+)$/.exec(test) ?? [];
    if (operator === undefined) return undefined;
    const margin = operator.endsWith('=') ? 0 : 1;
    if (!operator.startsWith('<')) range.first = Number(line) + margin;
    if (!operator.startsWith('>')) range.last = Number(line) - margin;
  }
  return [range];
}
