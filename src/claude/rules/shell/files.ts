import { posix } from 'node:path';
import { pathFrom } from './folders.ts';
import { hasOption, optionValues, programOf, splitArguments, type Arguments } from './options.ts';
import { valuesOf, type ShellCommand, type ShellWord } from './script.ts';
import { findPlaces, splitSearchArguments } from './searches.ts';
import { AWK_OPTIONS, awkLineCondition, splitPerlArguments, splitSedArguments } from './sed-and-awk.ts';
import { unwrapped } from './wrappers.ts';

/**
 * - `show`: prints the file, which is what Claude's Read tool does.
 * - `read`: uses its content in another way.
 * - `list`: uses only its name or size.
 * - `write`: creates or changes it.
 * - `remove`: deletes it or moves it away, with all that lies below it.
 */
export type Access = 'show' | 'read' | 'list' | 'write' | 'remove';

export interface FileUse {
  /** As the command names it, so relative to the command's folder. */
  path: string;
  isPattern: boolean;
  access: Access;
}

type FilesOf = (args: ShellWord[]) => FileUse[];

const grep: FilesOf = (args) => scriptedFiles(splitSearchArguments('grep', args), 'read', true);
const move: FilesOf = (args) => transfer(args, ['read', 'remove']);
const awk: FilesOf = (args) => afterScript(awkLineCondition(args) === undefined ? 'read' : 'show', AWK_OPTIONS)(args);

/**
 * The programs whose file arguments Claude checks against Read and Edit rules, and a few more that plainly
 * read or write theirs.
 * Others, such as `node app.js` or `source .env`, are left alone there too.
 */
const PROGRAMS = new Map<string, FilesOf>([
  ...each('cat tac less more bat batcat', operands('show')),
  ...each('head tail', operands('show', '-n -c --lines --bytes')),
  ...each('nl', operands('show', '-b -d -f -h -i -l -n -s -v -w')),
  ...each('wc rev strings base32 base64 od hexdump xxd cmp comm fold fmt expand unexpand pr', operands('read')),
  ...each('md5sum sha1sum sha256sum sha512sum shasum cksum file uniq join', operands('read')),
  ...each('cut paste column', operands('read', '-d --delimiter --delimiters')),
  ...each('ls stat cd', operands('list', '-I --ignore --hide')),
  ['touch', operands('write', '-d -r -t')],
  ['mkdir', operands('write', '-m')],
  ['tee', operands('write')],
  ...each('rm rmdir unlink', operands('remove')),
  ...each('grep egrep fgrep', grep),
  ...each('awk gawk', awk),
  ['diff', operands('read', '-x -X -I -U -C -L --exclude --label')],
  ['rg', ripgrep],
  ['jq', afterScript('read', '-f --from-file --indent')],
  ['sed', sed],
  ['sort', sort],
  ['find', (args) => uses('list', findPlaces(args))],
  ['git', git],
  ['perl', perl],
  ['dd', dd],
  ['truncate', operands('write', '-s -r --size --reference')],
  ['ln', (args) => transfer(args, [])],
  ['cp', (args) => transfer(args, ['read'])],
  ['mv', move],
]);

const GIT_COMMANDS = new Map<string, FilesOf>([
  ['diff', operands('read', '-S -G -I')],
  ['grep', grep],
  ['mv', move],
  ['rm', (args) => (args.some(({ value }) => value === '--cached') ? [] : operands('remove')(args))],
]);

/** A pathspec that leaves files out: `:!x`, `:^x` or `:(exclude)x`. */
const GIT_EXCLUSION = /^:(\/?[!^]|\([^)]*\bexclude\b)/;

/** The files that a command names, in its arguments and redirects. */
export function filesOf(command: ShellCommand): FileUse[] {
  const words = unwrapped(command.words);
  const program = programOf(words);
  const isShown = ['', 'cat', 'head', 'tail', 'nl', 'sed'].includes(program);
  return [
    ...uses(isShown ? 'show' : 'read', command.inputFiles),
    ...(PROGRAMS.get(program)?.(words.slice(1)) ?? []),
    ...uses('write', command.outputFiles),
  ].filter(({ path }) => !isStream(path));
}

/** Whether a path stands for standard input or output, or for no file at all. */
export function isStream(path: string): boolean {
  return /^(-?|\/dev\/(null|std(in|out|err)|tty|fd\/\d+))$/.test(path);
}

function each(programs: string, files: FilesOf): [string, FilesOf][] {
  return programs.split(' ').map((program) => [program, files]);
}

function uses(access: Access, words: ShellWord[]): FileUse[] {
  return words.map(({ value, isPattern }) => ({ path: value, isPattern, access }));
}

function operands(access: Access, valued?: string): FilesOf {
  return (args) => uses(access, splitArguments(args, valued).operands);
}

/** For a program whose first operand is a pattern or a script, unless an option gives that. */
function afterScript(access: Access, valued: string): FilesOf {
  return (args) => scriptedFiles(splitArguments(args, valued), access, false);
}

function scriptedFiles(split: Arguments, access: Access, hasScriptOption: boolean): FileUse[] {
  const scriptFiles = optionValues(split, '-f --file --from-file');
  const isGiven = scriptFiles.length > 0 || (hasScriptOption && hasOption(split, '-e --regexp --expression'));
  return [...uses('read', scriptFiles), ...uses(access, split.operands.slice(isGiven ? 0 : 1))];
}

function ripgrep(args: ShellWord[]): FileUse[] {
  const split = splitSearchArguments('rg', args);
  if (hasOption(split, '--files')) return uses('list', split.operands);
  const chosen = optionValues(split, '-g --glob --iglob').filter(({ value }) => !value.startsWith('!'));
  return [...scriptedFiles(split, 'read', true), ...uses('read', chosen)];
}

function sed(args: ShellWord[]): FileUse[] {
  const split = splitSedArguments(args);
  if (!hasOption(split, '-i --in-place')) return scriptedFiles(split, 'show', true);
  return [...scriptedFiles(split, 'read', true), ...scriptedFiles(split, 'write', true)];
}

function perl(args: ShellWord[]): FileUse[] {
  const split = splitPerlArguments(args);
  const isInPlace = args.some(({ value }) => /^-[\dalnpw]*i/.test(value));
  return isInPlace ? uses('write', split.operands.slice(hasOption(split, '-e -E') ? 0 : 1)) : [];
}

function dd(args: ShellWord[]): FileUse[] {
  const named = (key: string): ShellWord[] =>
    args.flatMap((word) => (word.value.startsWith(key) ? [{ ...word, value: word.value.slice(key.length) }] : []));
  return [...uses('read', named('if=')), ...uses('write', named('of='))];
}

function sort(args: ShellWord[]): FileUse[] {
  const split = splitArguments(args, '-k -o -t -S -T --key --output --field-separator');
  return [...uses('read', split.operands), ...uses('write', optionValues(split, '-o --output'))];
}

function git(words: ShellWord[]): FileUse[] {
  const split = splitArguments(words, '-C -c --git-dir --work-tree', true);
  const [subcommand, ...args] = split.operands;
  const folder = valuesOf(optionValues(split, '-C')).reduce(pathFrom, '.');
  const files = GIT_COMMANDS.get(subcommand?.value ?? '')?.(args) ?? [];
  return files
    .filter(({ path }) => !GIT_EXCLUSION.test(path))
    .map((use) => ({ ...use, path: pathFrom(folder, use.path.replace(/^:(\([^)]*\)|\/)/, '')) }));
}

/** The target of `cp`, `mv` or `ln` may be a folder, in which each source keeps its name. */
function transfer(args: ShellWord[], sourceAccess: Access[]): FileUse[] {
  const split = splitArguments(args, '-t -S --target-directory --suffix');
  const sources = split.operands;
  const target = optionValues(split, '-t --target-directory')[0] ?? sources.pop();
  if (!target) return [];
  const inside = sources.map(({ value }) => ({ ...target, value: posix.join(target.value, posix.basename(value)) }));
  return [...sourceAccess.flatMap((access) => uses(access, sources)), ...uses('write', [target, ...inside])];
}
