// A script as a list of simple commands, whichever shell reads it: the text that it spells out and hands on, and what
// following its variables, loops and folders takes.
import type { Span } from '../spans.ts';
import {
  asWritten,
  wordValues,
  layersOf,
  programAndArgs,
  quoteForShell,
  SHELLS,
  wrapperArguments,
  type ShellWord,
  programOf,
  splitArguments,
  literalWord,
  pathFrom,
} from './words.ts';

/** One simple command, from any depth of a script. */
export interface ShellCommand {
  /** The leading `NAME=value` words. */
  assignments: ShellWord[];
  /** The program and its arguments. Empty for a lone assignment, and for the redirects of a compound command. */
  words: ShellWord[];
  /** The files of its `<` redirects. */
  inputFiles: ShellWord[];
  /** The files of its `>` redirects. */
  outputFiles: ShellWord[];
  /** The file that its standard output goes to, by its own redirect or by that of a group around it. */
  stdout?: { file: ShellWord; appends: boolean };
  /** The script takes its output, as `$(…)` does. */
  isCaptured?: boolean;
  /** Its here-document or here-string. */
  inputText?: string;
  /** Its here-string as written, which Claude counts as part of the command. */
  hereString?: string;
  /** The command before it in a pipeline. */
  pipedFrom?: ShellCommand;
  /** The command that reads its output. */
  pipedTo?: ShellCommand;
  /** Where the `cd`s before it lead: absolute, or relative to the folder that the script starts in. */
  folder: string;
  /** Another command starts it, as `bash -c`, `eval` and `find -exec` do. Claude's own rules do not look that far. */
  isIndirect: boolean;
  /**
   * Set for a PowerShell command, whose `words` are those of the POSIX command that does the same: the command as
   * written, and with its cmdlet's full name.
   */
  powerShellTexts?: string[];
  /** What a PowerShell expression gives: its value, or its source where that is not known. */
  outputText?: string;
  /** Where the script spells out the plain text of `inputText` or `outputText`. */
  textSpans?: Span[];
  /**
   * Where the script that holds it starts in the command line, so where its spans count from. Undefined inside `$(…)`,
   * in a function, and in a script that the line does not hold letter for letter.
   */
  offset?: number;
}

export interface ShellScript {
  source: string;
  /** In running order: a substitution comes before the command that holds it. */
  commands: ShellCommand[];
  /** False after a syntax error. `commands` then holds what could be made out. */
  isValid: boolean;
  /** PowerShell may run it. In one of `readings`: this is how PowerShell reads it. */
  isPowerShell?: boolean;
  /** Where either shell may run it: as the usual one reads it, which `commands` has too, and as the other does. */
  readings?: ShellScript[];
  /** Nothing, where it holds no data. Most commands meet no guard that needs to know. */
  masked?(): MaskedScript | undefined;
}

/** A script as Bash guards are to see it: with placeholders for its data, and the text that each stands for. */
export interface MaskedScript {
  script: ShellScript;
  data: Map<string, string>;
}

/** Shell text that a command runs in its turn, with its `$1`, `$2`… */
export interface InnerScript {
  source: string;
  args?: ShellWord[];
  isInSameShell?: boolean;
  /** Where it starts, if it is written out among the command's words. */
  start?: number;
}

/** What these stand for after a backslash, or after PowerShell's backtick. */
export const ESCAPED_LETTERS: Record<string, string> = { n: '\n', t: '\t', r: '\r', 0: '\0' };

/** The values that are known. An array has several. */
export type Variables = Map<string, ShellWord[]>;

/** What a shell knows at one point of a script. */
export interface ShellState {
  script: ShellScript;
  variables: Variables;
  /** Where it is, where `cd -` leads, and what `pushd` has put aside. Replaced as a whole, so a subshell needs no copy. */
  folders: { current: string; last: string; pushed: string[] };
  /** What `$PWD` counts from, if that is known. With `.` it stays `.`, the folder that the script is in by then. */
  start?: string;
  /** The `offset` of the commands that it finds. */
  offset?: number;
}

/** Loops and functions multiply a script's commands. Past this many, their variables count as unknown. */
export const MAX_UNROLLED = 5000;
/** A script can double a variable with every line. */
const MAX_VALUE_LENGTH = 100_000;

/** A guard must pass each of these by itself, so that a wrong guess at the shell can only add a refusal. */
export function readingsOf<Read extends { readings?: Read[] }>(read: Read): Read[] {
  return read.readings ?? [read];
}

export function withoutData(script: ShellScript): ShellScript {
  return script.masked?.()?.script ?? script;
}

/** The commands that Claude's own rules see. */
export function directCommands({ commands }: ShellScript): ShellCommand[] {
  return commands.filter(({ isIndirect }) => !isIndirect);
}

/** A command, and those that its output passes through. */
export function pipelineFrom(command: ShellCommand): ShellCommand[] {
  const pipeline = [command];
  for (let next = command.pipedTo; next; next = next.pipedTo) pipeline.push(next);
  return pipeline;
}

/** A command's standard input, where the script itself spells it out. An unknown expansion stays as written. */
export function knownInput({ inputText, pipedFrom }: ShellCommand): string | undefined {
  return inputText ?? (pipedFrom && knownOutput(pipedFrom));
}

/** What a command prints, where the script itself spells it out. */
export function knownOutput(command: ShellCommand): string | undefined {
  if (command.outputText !== undefined) return command.outputText;
  const { program, args } = programAndArgs(command);
  const values = wordValues(args);
  const passesOn = program === 'cat' && splitArguments(args).operands.every(({ value }) => value === '-');
  if (passesOn || program === 'tee') return knownInput(command);
  if (program === 'printf') return printfOutput(values[0] === '--' ? values.slice(1) : values);
  if (program !== 'echo') return undefined;
  const options = /^-[neE]+$/.exec(values[0] ?? '')?.[0] ?? '';
  const text = values.slice(options ? 1 : 0).join(' ');
  return (options.includes('e') ? unescaped(text) : text) + (options.includes('n') ? '' : '\n');
}

/** `printf` uses its format again while values are left. */
function printfOutput([format = '', ...values]: string[]): string {
  let text = '';
  let used = 0;
  do {
    text += unescaped(format).replace(/%([sbd%])/g, (_, kind) => {
      if (kind === '%') return '%';
      const value = values[used++] ?? '';
      return kind === 'b' ? unescaped(value) : value;
    });
  } while (used > 0 && used < values.length);
  return text;
}

function unescaped(text: string): string {
  return text.replace(/\\([ntr0\\])/g, (_, letter: string) => ESCAPED_LETTERS[letter] ?? letter);
}

export function appliesPatch(command: ShellCommand): boolean {
  return /^apply_?patch$/.test(programAndArgs(command).program);
}

/** The script of `bash -c`, `eval`, a piped `sh`, `find -exec` or `xargs`. */
export function scriptsRunBy(command: ShellCommand): InnerScript[] {
  const input = knownInput(command);
  const asScripts = (sources: string[]): InnerScript[] => sources.map((source) => ({ source }));
  const xargs = layersOf(command.words).find((layer) => programOf(layer) === 'xargs');
  if (xargs && input?.trim()) return asScripts(fedCommands(xargs, input));
  const { program, args } = programAndArgs(command);
  if (program === 'eval') return [{ source: wordValues(args).join(' '), isInSameShell: true }];
  if (program === 'find') return findActions(args);
  if (program === 'env')
    return asScripts(wordValues(splitArguments(args, '-S --split-string').valuesOf('-S --split-string')));
  if (!SHELLS.has(program)) return [];
  const split = splitArguments(args, '-o -O --rcfile --init-file', true);
  if (split.has('-n')) return [];
  const [script, , ...rest] = split.operands;
  if (split.has('-c')) return script ? [{ source: script.value, args: rest, start: startInQuotes(script) }] : [];
  return input !== undefined && (!script || split.has('-s')) ? [{ source: input }] : [];
}

function startInQuotes({ value, spans = [] }: ShellWord): number | undefined {
  const [only] = spans;
  return only && spans.length === 1 && only.end - only.start === value.length ? only.start : undefined;
}

function fedCommands(xargs: ShellWord[], input: string): string[] {
  const [marker] = wordValues(wrapperArguments(xargs).valuesOf('-I'));
  const words = wordValues(layersOf(xargs)[1] ?? []);
  if (words.length === 0) return [];
  const commands = marker
    ? (input.match(/\S.*/g) ?? []).map((line) => words.map((word) => word.replaceAll(marker, () => line)))
    : [[...words, ...(input.match(/[^\s\0]+/g) ?? [])]];
  return commands.map((command) => command.map(quoteForShell).join(' '));
}

function findActions(args: ShellWord[]): InnerScript[] {
  const actions: ShellWord[][] = [];
  let open: ShellWord[] | undefined;
  for (const word of args) {
    if (word.value === ';' || word.value === '+') open = undefined;
    else if (open) open.push(word);
    else if (/^-(exec|ok)(dir)?$/.test(word.value)) actions.push((open = []));
  }
  return actions.map((action) => ({ source: asWritten(action), start: action[0]?.start }));
}

/** The script that `follow` fills with commands, from a shell that knows only these variables. */
export function followScript(
  source: string,
  known: Record<string, string | undefined>,
  follow: (state: ShellState) => void,
): ShellScript {
  const script: ShellScript = { source, commands: [], isValid: true };
  const variables: Variables = new Map();
  for (const [name, value] of Object.entries(known)) if (value !== undefined) variables.set(name, [literalWord(value)]);
  try {
    follow({ script, variables, folders: { current: '.', last: '.', pushed: [] }, start: known.PWD, offset: 0 });
  } catch (error) {
    // Thousands of nested brackets overflow the stack.
    if (!(error instanceof RangeError)) throw error;
    script.isValid = false;
  }
  return script;
}

export function emptyCommand({ folders: { current: folder }, offset }: ShellState): ShellCommand {
  return { assignments: [], words: [], inputFiles: [], outputFiles: [], folder, isIndirect: false, offset };
}

/** Without `items` the variable becomes unknown. */
export function setVariable(variables: Variables, name: string, items: ShellWord[] | undefined): void {
  if (items && items.reduce((sum, { value }) => sum + value.length + 1, 0) <= MAX_VALUE_LENGTH)
    variables.set(name, items);
  else variables.delete(name);
}

/** The value of a loop's variable in each round. One round with an unknown value stands for all that cannot be told. */
export function* loopRounds({ script }: ShellState, items: ShellWord[] = []): Generator<ShellWord[] | undefined> {
  if (items.length === 0) return yield undefined;
  for (const item of items) {
    if (script.commands.length > MAX_UNROLLED) return yield undefined;
    yield [item];
  }
}

/** Follows `cd`, `pushd` and `popd`. `bareTarget` is where one without an operand leads. */
export function followFolder(command: ShellCommand, state: ShellState, bareTarget: string): void {
  const { program, args } = programAndArgs(command);
  if (program !== 'cd' && program !== 'pushd' && program !== 'popd') return;
  const { current: left, last, pushed: earlier } = state.folders;
  const target = splitArguments(args).operands[0]?.value ?? bareTarget;
  const pushed = program === 'pushd' ? [...earlier, left] : [...earlier];
  const named = target === '-' ? last : pathFrom(left, target);
  const current = program === 'popd' ? (pushed.pop() ?? left) : named;
  state.folders = { current, last: left, pushed };

  if (state.start)
    state.variables.set('PWD', [literalWord(state.start === '.' ? '.' : pathFrom(state.start, current))]);
}
