// The words of one command: their values, its options, and the program inside its wrappers.
import { posix } from 'node:path';
import type { Span } from '../spans.ts';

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
  /** Where that script spells out its plain text: all but quotes and expansions. */
  spans?: Span[];
}

export interface Arguments {
  /** Each option by itself (`-la` is `-l` and `-a`), with its value if it takes one. */
  options: { name: string; value?: ShellWord }[];
  operands: ShellWord[];
  /** In all three, `names` are those of options, separated by spaces. */
  has(names: string): boolean;
  valuesOf(names: string): ShellWord[];
  /** For a program whose first operand is its script or pattern, unless one of these options gives that. */
  scriptsAndFiles(names: string): { scripts: ShellWord[]; files: ShellWord[] };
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
const WRAPPERS = byNames<Wrapper>({
  'builtin noglob nohup setsid': {},
  caffeinate: { valued: '-t -w' },
  'chrt taskset': { operands: 1 },
  command: { describes: '-v -V' },
  doas: { valued: '-u -C' },
  env: { valued: '-u -C -S -a --unset --chdir --split-string --argv0' },
  exec: { valued: '-a' },
  flock: { valued: '-w -E --timeout --wait --conflict-exit-code', operands: 1 },
  ionice: { valued: '-c -n --class --classdata' },
  nice: { valued: '-n --adjustment' },
  stdbuf: { valued: '-i -o -e --input --output --error' },
  strace: { valued: '-e -o -p -s -u -E' },
  sudo: { valued: '-u -g -h -p -r -t -C -D -R -T -U --user --group --host --prompt --chdir', describes: '-l --list' },
  time: { valued: '-f -o --format --output' },
  timeout: { valued: '-k -s --kill-after --signal', operands: 1 },
  watch: { valued: '-n --interval' },
  xargs: { valued: '-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-chars --max-procs' },
});

export const SHELLS = new Set(['sh', 'bash', 'zsh', 'dash', 'ksh']);

/** A table in which one row can have several names, separated by spaces. */
export function byNames<Row>(rows: Record<string, Row>): Map<string, Row> {
  return new Map(Object.entries(rows).flatMap(([names, row]) => names.split(' ').map((name) => [name, row])));
}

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

export function spansOfWords(words: ShellWord[]): Span[] {
  return words.flatMap(({ spans = [] }) => spans);
}

/** One shell word that stands for exactly this text. Codex's exec policy can read this quoting, but not `'\''`. */
export function quoteForShell(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
}

/** The environment takes more names than a shell can set. */
export function isShellVariable(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name);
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
  const options: Arguments['options'] = [];
  const operands: ShellWord[] = [];
  const rest = words.values();
  for (const word of rest) {
    const { value } = word;
    if (value === '--') break;
    if (!/^-./.test(value)) {
      operands.push(word);
      if (stopsAtOperand) break;
    } else if (value.startsWith('--')) {
      const name = value.replace(/=.*/s, '');
      if (name !== value) options.push({ name, value: partOfWord(word, name.length + 1) });
      else options.push({ name, value: takesValue.has(name) ? rest.next().value : undefined });
    } else {
      for (let index = 1; index < value.length; index++) {
        const name = `-${value[index]}`;
        if (takesValue.has(name)) {
          options.push({ name, value: index + 1 < value.length ? partOfWord(word, index + 1) : rest.next().value });
          break;
        }
        options.push({ name });
      }
    }
  }
  for (const word of rest) operands.push(word);

  const named = (names: string): typeof options => options.filter(({ name }) => names.split(' ').includes(name));
  const valuesOf = (names: string): ShellWord[] => named(names).flatMap(({ value }) => value ?? []);
  const scriptsAndFiles: Arguments['scriptsAndFiles'] = (names) => ({
    scripts: valuesOf(names).length > 0 ? valuesOf(names) : operands.slice(0, 1),
    files: operands.slice(named(names).some(({ name }) => takesValue.has(name)) ? 0 : 1),
  });
  return { options, operands, has: (names) => named(names).length > 0, valuesOf, scriptsAndFiles };
}

/** What follows a start such as `--file=`. */
export function partOfWord(word: ShellWord, from: number): ShellWord {
  let left = from;
  const spans = word.spans?.flatMap(({ start, end }) => {
    const cut = Math.min(left, end - start);
    left -= cut;
    return start + cut < end ? { start: start + cut, end } : [];
  });
  return { ...word, value: word.value.slice(from), spans };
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
  if (split.has(wrapper.describes ?? '')) return [];
  const rest = split.operands.slice(wrapper.operands);
  const start = rest.findIndex(({ value }) => !/^(\w+=|--?$)/.test(value));
  return start < 0 ? [] : rest.slice(start);
}
