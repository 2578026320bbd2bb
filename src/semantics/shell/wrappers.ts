import { hasOption, optionValues, programOf, splitArguments } from './options.ts';
import type { ShellCommand, ShellWord } from './script.ts';

interface Wrapper {
  /** Its options that take a value. */
  valued?: string;
  /** How many operands of its own come before the command. */
  operands?: number;
  /** The options with which it only describes the command. */
  describes?: string;
}

/** Programs that run the rest of their arguments as a command. */
const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: {},
    caffeinate: { valued: '-t -w' },
    chrt: { operands: 1 },
    command: { describes: '-v -V' },
    doas: { valued: '-u -C' },
    env: { valued: '-u -C -S -a --unset --chdir --split-string --argv0' },
    exec: { valued: '-a' },
    flock: { valued: '-w -E --timeout --wait --conflict-exit-code', operands: 1 },
    ionice: { valued: '-c -n --class --classdata' },
    nice: { valued: '-n --adjustment' },
    noglob: {},
    nohup: {},
    setsid: {},
    stdbuf: { valued: '-i -o -e --input --output --error' },
    strace: { valued: '-e -o -p -s -u -E' },
    sudo: { valued: '-u -g -h -p -r -t -C -D -R -T -U --user --group --host --prompt --chdir', describes: '-l --list' },
    taskset: { operands: 1 },
    time: { valued: '-f -o --format --output' },
    timeout: { valued: '-k -s --kill-after --signal', operands: 1 },
    watch: { valued: '-n --interval' },
    xargs: { valued: '-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-chars --max-procs' },
  }),
);

const SHELLS = new Set(['sh', 'bash', 'zsh', 'dash', 'ksh']);
const FIND_ACTIONS = new Set(['-exec', '-execdir', '-ok', '-okdir']);

/** A command's words, and then what is left as each wrapper such as `sudo` or `timeout 5` is taken off. */
export function layersOf(words: ShellWord[]): ShellWord[][] {
  const layers: ShellWord[][] = [];
  for (let layer = words; layer.length > 0; layer = wrappedBy(layer)) layers.push(layer);
  return layers;
}

/** The command that runs in the end, inside all wrappers. */
export function unwrapped(words: ShellWord[]): ShellWord[] {
  return layersOf(words).at(-1) ?? [];
}

function wrappedBy(words: ShellWord[]): ShellWord[] {
  const wrapper = WRAPPERS.get(programOf(words));
  if (!wrapper) return [];
  const split = splitArguments(words.slice(1), wrapper.valued, true);
  if (wrapper.describes && hasOption(split, wrapper.describes)) return [];
  const rest = split.operands.slice(wrapper.operands);
  const start = rest.findIndex(({ value }) => !/^(\w+=|--?$)/.test(value));
  return start < 0 ? [] : rest.slice(start);
}

/** The shell text that a command runs in its turn: the script of `bash -c`, `eval`, a piped `sh`, `find -exec`. */
export function scriptsRunBy(command: ShellCommand): string[] {
  const words = unwrapped(command.words);
  const program = programOf(words);
  const args = words.slice(1);
  if (program === 'eval') return [args.map(({ value }) => value).join(' ')];
  if (program === 'find') return findActions(args);
  if (program === 'env')
    return optionValues(splitArguments(args, '-S --split-string'), '-S --split-string').map(valueOf);
  if (!SHELLS.has(program)) return [];
  const split = splitArguments(args, '-o -O --rcfile --init-file', true);
  if (hasOption(split, '-n')) return [];
  if (hasOption(split, '-c')) return split.operands.slice(0, 1).map(valueOf);
  const input = split.operands.length === 0 || hasOption(split, '-s') ? knownInput(command) : undefined;
  return input === undefined ? [] : [input];
}

/** A command's standard input, where the script itself spells it out. */
export function knownInput({ inputText, pipedFrom }: ShellCommand): string | undefined {
  if (inputText !== undefined || !pipedFrom) return inputText;
  const program = programOf(pipedFrom.words);
  const args = pipedFrom.words.slice(1).map(valueOf);
  if (program === 'cat' && args.length === 0) return knownInput(pipedFrom);
  if (program === 'printf') return printed(args);
  if (program !== 'echo') return undefined;
  if (!/^-[neE]+$/.test(args[0] ?? '')) return args.join(' ');
  return args[0]?.includes('e') ? unescaped(args.slice(1).join(' ')) : args.slice(1).join(' ');
}

/** What `printf` prints. It uses its format again while values are left. */
function printed([format = '', ...values]: string[]): string {
  let text = '';
  let used = 0;
  do {
    text += unescaped(format).replace(/%([sb%])/g, (_, kind) => {
      if (kind === '%') return '%';
      const value = values[used++] ?? '';
      return kind === 'b' ? unescaped(value) : value;
    });
  } while (used > 0 && used < values.length);
  return text;
}

function unescaped(text: string): string {
  return text.replace(/\\([nt\\])/g, (_, letter: string) => ({ n: '\n', t: '\t' })[letter] ?? letter);
}

function findActions(args: ShellWord[]): string[] {
  const actions: string[][] = [];
  let open: string[] | undefined;
  for (const { text, value } of args) {
    if (value === ';' || value === '+') open = undefined;
    else if (open) open.push(text);
    else if (FIND_ACTIONS.has(value)) actions.push((open = []));
  }
  return actions.map((action) => action.join(' '));
}

function valueOf({ value }: ShellWord): string {
  return value;
}
