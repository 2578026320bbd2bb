import { hasOption, optionValues, programOf, splitArguments } from './options.ts';
import { quoteForShell } from './quote.ts';
import { valuesOf, type ShellCommand, type ShellWord } from './script.ts';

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

/** Shell text that a command runs in its turn, with its `$1`, `$2`… */
interface InnerScript {
  source: string;
  args?: ShellWord[];
  isInSameShell?: boolean;
}

/** The script of `bash -c`, `eval`, a piped `sh`, `find -exec` or `xargs`. `input` is the command's, where known. */
export function scriptsRunBy(command: ShellCommand, input: string | undefined): InnerScript[] {
  const asScripts = (sources: string[]): InnerScript[] => sources.map((source) => ({ source }));
  const xargs = layersOf(command.words).find((layer) => programOf(layer) === 'xargs');
  if (xargs && input?.trim()) return asScripts(fedCommands(xargs, input));
  const words = unwrapped(command.words);
  const program = programOf(words);
  const args = words.slice(1);
  if (program === 'eval') return [{ source: valuesOf(args).join(' '), isInSameShell: true }];
  if (program === 'find') return asScripts(findActions(args));
  if (program === 'env')
    return asScripts(valuesOf(optionValues(splitArguments(args, '-S --split-string'), '-S --split-string')));
  if (!SHELLS.has(program)) return [];
  const split = splitArguments(args, '-o -O --rcfile --init-file', true);
  if (hasOption(split, '-n')) return [];
  const [script, , ...rest] = split.operands;
  if (hasOption(split, '-c')) return script ? [{ source: script.value, args: rest }] : [];
  return input !== undefined && (!script || hasOption(split, '-s')) ? [{ source: input }] : [];
}

function fedCommands(xargs: ShellWord[], input: string): string[] {
  const [marker] = valuesOf(optionValues(splitArguments(xargs.slice(1), WRAPPERS.get('xargs')?.valued, true), '-I'));
  const words = valuesOf(wrappedBy(xargs));
  if (words.length === 0) return [];
  const commands = marker
    ? (input.match(/\S.*/g) ?? []).map((line) => words.map((word) => word.replaceAll(marker, () => line)))
    : [[...words, ...(input.match(/[^\s\0]+/g) ?? [])]];
  return commands.map((command) => command.map(quoteForShell).join(' '));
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
