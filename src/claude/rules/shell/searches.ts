// The commands that do the work of Claude's Grep and Glob tools.
import type { JsonObject } from '../../../base/json.ts';
import { hasOption, optionValues, programOf, splitArguments, type Arguments } from './options.ts';
import { valuesOf, type ShellCommand, type ShellWord } from './script.ts';
import { unwrapped } from './wrappers.ts';

export interface Search {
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

const SEARCHERS = new Map<string, (args: ShellWord[], isFed: boolean) => Search | undefined>([
  ['grep', grep],
  ['egrep', grep],
  ['fgrep', grep],
  ['rg', ripgrep],
  ['git', git],
  ['find', find],
  ['fd', fd],
  ['fdfind', fd],
  ['ls', ls],
]);

export function splitSearchArguments(program: 'grep' | 'rg', args: ShellWord[]): Arguments {
  return splitArguments(args, `${SHARED_OPTIONS} ${OWN_OPTIONS[program]}`);
}

/** Undefined for a command that searches no files, such as a `grep` that filters another command's output. */
export function searchOf({ words, pipedFrom, inputText, inputFiles }: ShellCommand): Search | undefined {
  const own = unwrapped(words);
  const isFed = (pipedFrom !== undefined || inputText !== undefined) && !valuesOf(words).includes('xargs');
  return SEARCHERS.get(programOf(own))?.([...own.slice(1), ...inputFiles], isFed);
}

function grep(args: ShellWord[], isFed: boolean): Search | undefined {
  const split = splitSearchArguments('grep', args);
  return contentSearch(split, isFed && !hasOption(split, '-r -R --recursive'), '--include');
}

function ripgrep(args: ShellWord[], isFed: boolean): Search | undefined {
  const split = splitSearchArguments('rg', args);
  if (hasOption(split, '--files')) return nameSearch(globsIn(split, '-g --glob --iglob'), split.operands);
  const search = contentSearch(split, isFed, '-g --glob --iglob');
  const [type] = valuesOf(optionValues(split, '-t --type'));
  return search && type ? { ...search, input: { ...search.input, type } } : search;
}

function contentSearch(split: Arguments, isFed: boolean, globOptions: string): Search | undefined {
  const given = optionValues(split, '-e --regexp -f --file');
  const patterns = given.length > 0 ? given : split.operands.slice(0, 1);
  const places = split.operands.slice(given.length > 0 ? 0 : 1).filter(({ value }) => !/^(-$|:[!^(])/.test(value));
  if (patterns.length === 0 || (isFed && places.length === 0)) return undefined;
  const count = (names: string): number | undefined => Number(optionValues(split, names)[0]?.value) || undefined;
  const mode = hasOption(split, '-c --count') ? 'count' : 'content';
  const input = {
    pattern: valuesOf(patterns).join('|'),
    glob: globsIn(split, globOptions).join(',') || undefined,
    output_mode: hasOption(split, '-l --files-with-matches') ? 'files_with_matches' : mode,
    '-i': hasOption(split, '-i --ignore-case') || undefined,
    '-n': hasOption(split, '-n --line-number') || undefined,
    '-A': count('-A --after-context'),
    '-B': count('-B --before-context'),
    '-C': count('-C --context'),
  };
  return { tool: 'Grep', input, places };
}

/** An exclusion names what is not searched. */
function globsIn(split: Arguments, names: string): string[] {
  return valuesOf(optionValues(split, names)).filter((glob) => !glob.startsWith('!'));
}

/** A name without a folder is looked for at any depth. */
function nameSearch(names: string[], places: ShellWord[]): Search {
  const globs = (names.length > 0 ? names : ['*']).map((name) => (name.includes('/') ? name : `**/${name}`));
  return { tool: 'Glob', input: { pattern: globs.length > 1 ? `{${globs.join(',')}}` : globs[0] }, places };
}

function git([subcommand, ...args]: ShellWord[]): Search | undefined {
  return subcommand?.value === 'grep' ? grep(args, false) : undefined;
}

export function findPlaces(args: ShellWord[]): ShellWord[] {
  const words = args.filter(({ value }) => !/^-[HLP]$/.test(value));
  const end = words.findIndex(({ value }) => /^[-(!]/.test(value));
  return end < 0 ? words : words.slice(0, end);
}

function find(args: ShellWord[]): Search | undefined {
  const values = valuesOf(args);
  if (values.includes('-delete')) return undefined;
  // The tests before `-prune` name what is left out.
  const tests = values.slice(values.lastIndexOf('-prune') + 1);
  const isWanted = (index: number): boolean =>
    /^-i?(name|path)$/.test(tests[index - 1] ?? '') && !/^(!|-not)$/.test(tests[index - 2] ?? '');
  return nameSearch(
    tests.filter((_, index) => isWanted(index)),
    findPlaces(args),
  );
}

function fd(args: ShellWord[]): Search | undefined {
  const split = splitArguments(args, '-e -t -d -E -S --extension --type --max-depth --exclude');
  if (hasOption(split, '-x -X --exec --exec-batch')) return undefined;
  const [name = '.'] = valuesOf(split.operands);
  const named = hasOption(split, '-g --glob') ? name : `*${name}*`;
  const extensions = valuesOf(optionValues(split, '-e --extension')).map((extension) => `*.${extension}`);
  return nameSearch(name === '.' ? extensions : [named], split.operands.slice(1));
}

/** Claude lists a folder with `ls` too. Only a pattern or a whole tree is work for Glob. */
function ls(args: ShellWord[]): Search | undefined {
  const split = splitArguments(args, '-I --ignore --hide');
  if (hasOption(split, '-R --recursive')) return nameSearch([], split.operands);
  const [pattern] = split.operands.filter(({ isPattern }) => isPattern);
  return pattern && { tool: 'Glob', input: { pattern: pattern.value }, places: [] };
}
