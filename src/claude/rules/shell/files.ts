// The files that a command names, and the text that it puts into them as Claude's Write and Edit tools would.
import { posix } from 'node:path';
import { AWK_OPTIONS, awkLineCondition, splitPerlArguments, splitSedArguments, scriptOf } from './lines.ts';
import { type ShellCommand, knownInput, knownOutput } from './script.ts';
import { chosenGlobs, GIT_EXCLUSION, placesOfFind, splitSearchArguments } from './searches.ts';
import {
  wordValues,
  byNames,
  partOfWord,
  programAndArgs,
  type ShellWord,
  pathFrom,
  splitArguments,
  type Arguments,
} from './words.ts';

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

type FileFinder = (args: ShellWord[]) => FileUse[];

/** Text that the model wrote, on its way into a file. */
type TextChange = Pick<ShellWord, 'isPattern'> & { path: string } & (
    | { type: 'write' | 'append'; text: string }
    | { type: 'replace'; from: string; to: string }
  );

const grepFiles: FileFinder = (args) => scriptedFiles(splitSearchArguments('grep', args), 'read');

/**
 * The programs whose file arguments Claude checks against Read and Edit rules, and a few more that plainly
 * read or write theirs. Others, such as `node app.js` or `source .env`, are left alone there too.
 */
const FILES_BY_PROGRAM = byNames<FileFinder>({
  'cat tac less more bat batcat': operands('show'),
  'head tail': operands('show', '-n -c --lines --bytes'),
  nl: operands('show', '-b -d -f -h -i -l -n -s -v -w'),
  'wc rev strings base32 base64 od hexdump xxd cmp comm fold fmt expand unexpand pr': operands('read'),
  'md5sum sha1sum sha256sum sha512sum shasum cksum file uniq join': operands('read'),
  'cut paste column': operands('read', '-d --delimiter --delimiters'),
  diff: operands('read', '-x -X -I -U -C -L --exclude --label'),
  'ls stat cd': operands('list', '-I --ignore --hide'),
  touch: operands('write', '-d -r -t'),
  mkdir: operands('write', '-m'),
  tee: operands('write'),
  truncate: operands('write', '-s -r --size --reference'),
  'rm rmdir unlink': operands('remove'),
  ln: transfer(),
  cp: transfer('read'),
  mv: transfer('read', 'remove'),
  'grep egrep fgrep': grepFiles,
  rg: ripgrepFiles,
  'awk gawk': (args) =>
    scriptedFiles(splitArguments(args, AWK_OPTIONS), awkLineCondition(args) === undefined ? 'read' : 'show'),
  jq: (args) => scriptedFiles(splitArguments(args, '-f --from-file --indent'), 'read'),
  sed: sedFiles,
  perl: perlFiles,
  sort: sortFiles,
  find: (args) => fileUses('list', placesOfFind(args)),
  git: gitFiles,
  dd: ddFiles,
});

const FILES_BY_GIT_COMMAND = byNames<FileFinder>({
  diff: operands('read', '-S -G -I'),
  grep: grepFiles,
  mv: transfer('read', 'remove'),
  rm: (args) => (wordValues(args).includes('--cached') ? [] : operands('remove')(args)),
});

/** Standard input or output, or no file at all. */
const STREAM = /^(-?|\/dev\/(null|std(in|out|err)|tty|fd\/\d+))$/;
const SUBSTITUTION = /(?:^|[\s;{\d$/])s([/|#,@:~])((?:(?!\1)[^\\]|\\.)*)\1((?:(?!\1)[^\\]|\\.)*)\1/gs;

/** The files that a command names, in its arguments and redirects. */
export function filesNamedBy(command: ShellCommand): FileUse[] {
  const { program, args } = programAndArgs(command);
  const isShown = ['', 'cat', 'head', 'tail', 'nl', 'sed'].includes(program);
  return [
    ...fileUses(isShown ? 'show' : 'read', command.inputFiles),
    ...(FILES_BY_PROGRAM.get(program)?.(args) ?? []),
    ...fileUses('write', command.outputFiles),
  ].filter(({ path }) => !STREAM.test(path));
}

export function isChanged({ access }: Pick<FileUse, 'access'>): boolean {
  return access === 'write' || access === 'remove';
}

export function fileUses(access: Access, words: ShellWord[]): FileUse[] {
  return words.map(({ value, isPattern }) => ({ path: value, isPattern, access }));
}

function operands(access: Access, valued?: string): FileFinder {
  return (args) => fileUses(access, splitArguments(args, valued).operands);
}

/** For a program that takes a pattern or a script, which may itself lie in a file. */
function scriptedFiles(split: Arguments, ...accesses: Access[]): FileUse[] {
  const { files } = split.scriptsAndFiles('-e --regexp --expression -f --file --from-file');
  const scripts = fileUses('read', split.valuesOf('-f --file --from-file'));
  return [...scripts, ...accesses.flatMap((access) => fileUses(access, files))];
}

function ripgrepFiles(args: ShellWord[]): FileUse[] {
  const split = splitSearchArguments('rg', args);
  if (split.has('--files')) return fileUses('list', split.operands);
  return [...scriptedFiles(split, 'read'), ...fileUses('read', chosenGlobs(split))];
}

function sedFiles(args: ShellWord[]): FileUse[] {
  const split = splitSedArguments(args);
  return split.has('-i --in-place') ? scriptedFiles(split, 'read', 'write') : scriptedFiles(split, 'show');
}

function perlFiles(args: ShellWord[]): FileUse[] {
  const isInPlace = args.some(({ value }) => /^-[\dalnpw]*i/.test(value));
  return isInPlace ? fileUses('write', splitPerlArguments(args).scriptsAndFiles('-e -E').files) : [];
}

function ddFiles(args: ShellWord[]): FileUse[] {
  const named = (key: string): ShellWord[] =>
    args.flatMap((word) => (word.value.startsWith(key) ? partOfWord(word, key.length) : []));
  return [...fileUses('read', named('if=')), ...fileUses('write', named('of='))];
}

function sortFiles(args: ShellWord[]): FileUse[] {
  const split = splitArguments(args, '-k -o -t -S -T --key --output --field-separator');
  return [...fileUses('read', split.operands), ...fileUses('write', split.valuesOf('-o --output'))];
}

function gitFiles(words: ShellWord[]): FileUse[] {
  const split = splitArguments(words, '-C -c --git-dir --work-tree', true);
  const [subcommand, ...args] = split.operands;
  const folder = wordValues(split.valuesOf('-C')).reduce(pathFrom, '.');
  const files = FILES_BY_GIT_COMMAND.get(subcommand?.value ?? '')?.(args) ?? [];
  return files
    .filter(({ path }) => !GIT_EXCLUSION.test(path))
    .map((use) => ({ ...use, path: pathFrom(folder, use.path.replace(/^:(\([^)]*\)|\/)/, '')) }));
}

/** The target of `cp`, `mv` or `ln` may be a folder, in which each source keeps its name. */
function transfer(...sourceAccess: Access[]): FileFinder {
  return (args) => {
    const split = splitArguments(args, '-t -S --target-directory --suffix');
    const sources = split.operands;
    const target = split.valuesOf('-t --target-directory')[0] ?? sources.pop();
    if (!target) return [];
    const inside = sources.map(({ value }) => ({ ...target, value: posix.join(target.value, posix.basename(value)) }));
    return [...sourceAccess.flatMap((access) => fileUses(access, sources)), ...fileUses('write', [target, ...inside])];
  };
}

/** A program's output that goes to a file is none of these: Claude would run that command too. */
export function textChangesOf(command: ShellCommand): TextChange[] {
  return [...writtenTexts(command), ...editedInPlace(command)].filter(({ path }) => !STREAM.test(path));
}

function writtenTexts(command: ShellCommand): TextChange[] {
  const { program, args } = programAndArgs(command);
  const text = knownOutput(command);
  // `echo $? > status` records a value.
  const hasOnlyValues = args.length > 0 && args.every((arg) => arg.isDynamic && /^"?\$/.test(arg.text));
  if (text === undefined || (hasOnlyValues && knownInput(command) === undefined)) return [];
  const split = splitArguments(args);
  const teed = program === 'tee' ? split.operands : [];
  const targets = teed.map((file) => ({ file, appends: split.has('-a --append') }));
  return [...targets, ...(command.stdout ? [command.stdout] : [])]
    .filter(({ file }) => !file.isDynamic)
    .map(({ file, appends }) => ({ type: appends ? 'append' : 'write', path: file.value, isPattern: false, text }));
}

/** `sed -i` and `perl -i`. A script without a substitution, such as `3a text`, stands as the new text. */
function editedInPlace(command: ShellCommand): TextChange[] {
  const { program, args } = programAndArgs(command);
  if (program !== 'sed' && program !== 'perl') return [];
  const script = scriptOf((program === 'sed' ? splitSedArguments : splitPerlArguments)(args));
  const plain = (text: string = ''): string => text.replace(/\\(\W)/g, '$1').replaceAll('\\n', '\n');
  const found = [...script.matchAll(SUBSTITUTION)].map(([, , from, to]) => ({ from: plain(from), to: plain(to) }));
  const pairs = found.length > 0 ? found : [{ from: '', to: script.endsWith('d') ? '' : script }];
  return filesNamedBy({ ...command, outputFiles: [] })
    .filter(({ access }) => access === 'write')
    .flatMap(({ path, isPattern }) => pairs.map((pair) => ({ type: 'replace', path, isPattern, ...pair })));
}
