// The words of one command: their values, its options, and the program inside its wrappers.
import { posix } from 'node:path';

export interface ShellWord {
  /** As written. */
  text: string;
  /** Without quotes, and with `~` and known variables replaced. Any other expansion stays as written. */
  value: string;
  /** The shell will replace some of it by text that is not known before it runs. */
  isDynamic: boolean;
  /** It holds an unquoted glob or brace list. */
  isPattern: boolean;
  /** Where `text` starts in the script that holds it. */
  start?: number;
}

export interface Arguments {
  /** Each option by itself (`-la` is `-l` and `-a`), with its value if it takes one. */
  options: { name: string; value?: ShellWord }[];
  operands: ShellWord[];
}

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

export const SHELLS = new Set(['sh', 'bash', 'zsh', 'dash', 'ksh']);

export function literalWord(value: string): ShellWord {
  return { text: value, value, isDynamic: false, isPattern: false };
}

/** A word whose value only the running script knows. */
export function unknownWord(text: string): ShellWord {
  return { ...literalWord(text), isDynamic: true };
}

export function asWritten(words: ShellWord[]): string {
  return words.map(({ text }) => text).join(' ');
}

export function wordValues(words: ShellWord[]): string[] {
  return words.map(({ value }) => value);
}

/** One shell word that stands for exactly this text. Codex's exec policy can read this quoting, but not `'\''`. */
export function quoteForShell(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
}

/** Where a path in a command leads from a folder. It may start with a drive letter, on whatever system this runs. */
export function pathFrom(folder: string, path: string): string {
  return /^(\/|[a-z]:[\\/])/i.test(path) ? path : posix.join(folder, path);
}

/**
 * Splits arguments as getopt would. `valued` lists the options that take a value, separated by spaces.
 * With `stopsAtOperand`, all words from the first operand on are operands, as for a program that starts another.
 */
export function splitArguments(words: ShellWord[], valued: string = '', stopsAtOperand: boolean = false): Arguments {
  const takesValue = new Set(valued.split(' '));
  const result: Arguments = { options: [], operands: [] };
  const rest = words.values();
  for (const word of rest) {
    const { value } = word;
    if (value === '--') break;
    if (!/^-./.test(value)) {
      result.operands.push(word);
      if (stopsAtOperand) break;
    } else if (value.startsWith('--')) {
      const name = value.replace(/=.*/s, '');
      if (name !== value) result.options.push({ name, value: { ...word, value: value.slice(name.length + 1) } });
      else result.options.push({ name, value: takesValue.has(name) ? rest.next().value : undefined });
    } else {
      for (let index = 1; index < value.length; index++) {
        const name = `-${value[index]}`;
        if (takesValue.has(name)) {
          const attached = value.slice(index + 1);
          result.options.push({ name, value: attached ? { ...word, value: attached } : rest.next().value });
          break;
        }
        result.options.push({ name });
      }
    }
  }
  return { options: result.options, operands: [...result.operands, ...rest] };
}

/** `names` are separated by spaces. */
export function hasOption({ options }: Arguments, names: string): boolean {
  const wanted = names.split(' ');
  return options.some(({ name }) => wanted.includes(name));
}

export function optionValues({ options }: Arguments, names: string): ShellWord[] {
  const wanted = names.split(' ');
  return options.flatMap(({ name, value }) => (value && wanted.includes(name) ? [value] : []));
}

/** The name of the program that these words start, without its folder. */
export function programOf(words: ShellWord[]): string {
  const path = words[0]?.value ?? '';
  return path.slice(path.lastIndexOf('/') + 1);
}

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

/** The program that a command starts in the end, and its arguments. */
export function programAndArgs({ words }: { words: ShellWord[] }): { program: string; args: ShellWord[] } {
  const own = unwrapped(words);
  return { program: programOf(own), args: own.slice(1) };
}

/** The arguments of a wrapper, with the command that it starts among the operands. */
export function wrapperArguments(words: ShellWord[]): Arguments {
  return splitArguments(words.slice(1), WRAPPERS.get(programOf(words))?.valued, true);
}

function wrappedBy(words: ShellWord[]): ShellWord[] {
  const wrapper = WRAPPERS.get(programOf(words));
  if (!wrapper) return [];
  const split = wrapperArguments(words);
  if (wrapper.describes && hasOption(split, wrapper.describes)) return [];
  const rest = split.operands.slice(wrapper.operands);
  const start = rest.findIndex(({ value }) => !/^(\w+=|--?$)/.test(value));
  return start < 0 ? [] : rest.slice(start);
}
