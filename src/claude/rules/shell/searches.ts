// The commands that do the work of Claude's Grep and Glob tools.
import type { JsonObject } from '../../../base/json.ts';
import type { ShellCommand } from './script.ts';
import {
  wordValues,
  byNames,
  partOfWord,
  programAndArgs,
  splitArguments,
  type Arguments,
  type ShellWord,
} from './words.ts';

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

const FD_OPTIONS = '-e -t -d -E -S --extension --type --max-depth --exclude';
const LISTING_OPTIONS = '-I --ignore --hide';

/** The words of a search that say what to look for in the files, and which files to leave out. */
export const SEARCH_TERMS = byNames<(args: ShellWord[]) => ShellWord[]>({
  'grep egrep fgrep': (args) => searchTerms(splitSearchArguments('grep', args)),
  rg: (args) => searchTerms(splitSearchArguments('rg', args)),
  git: (words) => {
    const [subcommand, ...args] = words.slice(Number(words[0]?.value === '--no-pager'));
    const excluded = args.flatMap((word) => partOfWord(word, GIT_EXCLUSION.exec(word.value)?.[0].length ?? Infinity));
    return [...(subcommand?.value === 'grep' ? searchTerms(splitSearchArguments('grep', args)) : []), ...excluded];
  },
  find: findExclusions,
  'fd fdfind': (args) => splitArguments(args, FD_OPTIONS).valuesOf('-E --exclude'),
  'ls tree': (args) => splitArguments(args, LISTING_OPTIONS).valuesOf(LISTING_OPTIONS),
});

/** A pathspec that leaves files out: `:!x`, `:^x` or `:(exclude)x`. */
export const GIT_EXCLUSION = /^:(\/?[!^]|\([^)]*\bexclude\b[^)]*\))/;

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

function searchTerms(split: Arguments): ShellWord[] {
  // After `--files`, `-f` or any start of `--regexp`, the first operand is a file.
  const hasNoPattern = split.options.some(({ name }) => /^(-f|--files?|--reg(ex?)?)$/.test(name));
  const patterns = hasNoPattern ? [] : split.scriptsAndFiles('-e --regexp').scripts;
  const negated = split.valuesOf('-g --glob --iglob').filter(({ value }) => value.startsWith('!'));
  return [
    // The shell turns a pattern without quotes into the names of files.
    ...patterns.filter(({ isPattern }) => !isPattern),
    ...split.valuesOf('--exclude --exclude-dir'),
    ...negated.map((word) => partOfWord(word, 1)),
  ];
}

/** The names after `-not`, and those of the test or the bracket before `-prune -o`. */
function findExclusions(args: ShellWord[]): ShellWord[] {
  const values = wordValues(args);
  const isLeftOut = (first: number, last: number): boolean =>
    /^(!|-not)$/.test(values[first - 1] ?? '') ||
    /^(-type d )?-prune -or? /.test(`${values.slice(last + 1, last + 5).join(' ')} `);
  return args.filter((_, index) => {
    if (!/^-i?(name|path|wholename|regex)$/.test(values[index - 1] ?? '')) return false;
    const [open, close] = [values.lastIndexOf('(', index), values.indexOf(')', index)];
    const isInBracket = open > values.lastIndexOf(')', index);
    return isLeftOut(index - 1, index) !== (isInBracket && isLeftOut(open, close));
  });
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
  const split = splitArguments(args, FD_OPTIONS);
  if (split.has('-x -X --exec --exec-batch')) return undefined;
  const [name = '.'] = wordValues(split.operands);
  const named = split.has('-g --glob') ? name : `*${name}*`;
  const extensions = wordValues(split.valuesOf('-e --extension')).map((extension) => `*.${extension}`);
  return nameSearch(name === '.' ? extensions : [named], split.operands.slice(1));
}

/** Claude lists a folder with `ls` too. Only a pattern or a whole tree is work for Glob. */
function lsSearch(args: ShellWord[]): Search | undefined {
  const split = splitArguments(args, LISTING_OPTIONS);
  if (split.has('-R --recursive')) return nameSearch([], split.operands);
  const [pattern] = split.operands.filter(({ isPattern }) => isPattern);
  return pattern && { tool: 'Glob', input: { pattern: pattern.value }, places: [] };
}
