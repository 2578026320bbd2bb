// The commands that do the work of Claude's Grep and Glob tools.
import type { JsonObject } from '../../../base/json.ts';
import type { ShellCommand } from './script.ts';
import { wordValues, byNames, programAndArgs, splitArguments, type Arguments, type ShellWord } from './words.ts';

interface Search {
  tool: 'Grep' | 'Glob';
  /** Claude's input, but for `path`. */
  input: JsonObject;
  /** Where it searches. None means the command's folder. */
  places: ShellWord[];
}

const SHARED_OPTIONS = '-e -f -m -A -B -C --regexp --file --max-count --after-context --before-context --context';
const OWN_OPTIONS = {
  grep: '-d -D --include --exclude --exclude-dir --exclude-from --label',
  rg: '-g -t -T -r -j -M -d -E --glob --iglob --type --type-not --type-add --replace --max-depth --max-columns --max-filesize --ignore-file --color --sort',
};

const SEARCHERS = byNames<(args: ShellWord[], isFed: boolean) => Search | undefined>({
  'grep egrep fgrep': grepSearch,
  rg: ripgrepSearch,
  git: ([subcommand, ...args]) => (subcommand?.value === 'grep' ? grepSearch(args, false) : undefined),
  find: findSearch,
  'fd fdfind': fdSearch,
  ls: lsSearch,
});

export function splitSearchArguments(program: 'grep' | 'rg', args: ShellWord[]): Arguments {
  return splitArguments(args, `${SHARED_OPTIONS} ${OWN_OPTIONS[program]}`);
}

/** Undefined for a command that searches no files, such as a `grep` that filters another command's output. */
export function searchOf(command: ShellCommand): Search | undefined {
  const { words, pipedFrom, inputText, inputFiles } = command;
  const { program, args } = programAndArgs(command);
  const isFed = (pipedFrom !== undefined || inputText !== undefined) && !wordValues(words).includes('xargs');
  return SEARCHERS.get(program)?.([...args, ...inputFiles], isFed);
}

function grepSearch(args: ShellWord[], isFed: boolean): Search | undefined {
  const split = splitSearchArguments('grep', args);
  return contentSearch(split, isFed && !split.has('-r -R --recursive'));
}

function ripgrepSearch(args: ShellWord[], isFed: boolean): Search | undefined {
  const split = splitSearchArguments('rg', args);
  if (split.has('--files')) return nameSearch(wordValues(chosenGlobs(split)), split.operands);
  return contentSearch(split, isFed, split.valuesOf('-t --type')[0]?.value || undefined);
}

function contentSearch(split: Arguments, isFed: boolean, type?: string): Search | undefined {
  const { scripts: patterns, files } = split.scriptsAndFiles('-e --regexp -f --file');
  const places = files.filter(({ value }) => !/^(-$|:[!^(])/.test(value));
  if (patterns.length === 0 || (isFed && places.length === 0)) return undefined;
  const count = (names: string): number | undefined => Number(split.valuesOf(names)[0]?.value) || undefined;
  const mode = split.has('-c --count') ? 'count' : 'content';
  const input = {
    pattern: wordValues(patterns).join('|'),
    glob: wordValues(chosenGlobs(split)).join(',') || undefined,
    output_mode: split.has('-l --files-with-matches') ? 'files_with_matches' : mode,
    '-i': split.has('-i --ignore-case') || undefined,
    '-n': split.has('-n --line-number') || undefined,
    '-A': count('-A --after-context'),
    '-B': count('-B --before-context'),
    '-C': count('-C --context'),
    type,
  };
  return { tool: 'Grep', input, places };
}

/** An exclusion names what is not searched. */
export function chosenGlobs(split: Arguments): ShellWord[] {
  return split.valuesOf('-g --glob --iglob --include').filter(({ value }) => !value.startsWith('!'));
}

/** A name without a folder is looked for at any depth. */
function nameSearch(names: string[], places: ShellWord[]): Search {
  const globs = (names.length > 0 ? names : ['*']).map((name) => (name.includes('/') ? name : `**/${name}`));
  return { tool: 'Glob', input: { pattern: globs.length > 1 ? `{${globs.join(',')}}` : globs[0] }, places };
}

export function placesOfFind(args: ShellWord[]): ShellWord[] {
  const words = args.filter(({ value }) => !/^-[HLP]$/.test(value));
  const end = words.findIndex(({ value }) => /^[-(!]/.test(value));
  return end < 0 ? words : words.slice(0, end);
}

function findSearch(args: ShellWord[]): Search | undefined {
  const values = wordValues(args);
  if (values.includes('-delete')) return undefined;
  // The tests before `-prune` name what is left out.
  const tests = values.slice(values.lastIndexOf('-prune') + 1);
  const names = tests.filter(
    (_, index) => /^-i?(name|path)$/.test(tests[index - 1] ?? '') && !/^(!|-not)$/.test(tests[index - 2] ?? ''),
  );
  return nameSearch(names, placesOfFind(args));
}

function fdSearch(args: ShellWord[]): Search | undefined {
  const split = splitArguments(args, '-e -t -d -E -S --extension --type --max-depth --exclude');
  if (split.has('-x -X --exec --exec-batch')) return undefined;
  const [name = '.'] = wordValues(split.operands);
  const named = split.has('-g --glob') ? name : `*${name}*`;
  const extensions = wordValues(split.valuesOf('-e --extension')).map((extension) => `*.${extension}`);
  return nameSearch(name === '.' ? extensions : [named], split.operands.slice(1));
}

/** Claude lists a folder with `ls` too. Only a pattern or a whole tree is work for Glob. */
function lsSearch(args: ShellWord[]): Search | undefined {
  const split = splitArguments(args, '-I --ignore --hide');
  if (split.has('-R --recursive')) return nameSearch([], split.operands);
  const [pattern] = split.operands.filter(({ isPattern }) => isPattern);
  return pattern && { tool: 'Glob', input: { pattern: pattern.value }, places: [] };
}
