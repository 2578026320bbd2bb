// The files that a command names, and the text that it puts into them as Claude's Write and Edit tools would.
import { posix } from 'node:path';
import { AWK_OPTIONS, awkLineCondition, splitPerlArguments, splitSedArguments, scriptOf } from './lines.ts';
import { type ShellCommand, knownInput, knownOutput } from './script.ts';
import { placesOfFind, splitSearchArguments } from './searches.ts';
import {
  wordValues,
  programAndArgs,
  type ShellWord,
  pathFrom,
  hasOption,
  optionValues,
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
export type TextChange = Pick<ShellWord, 'isPattern'> & { path: string } & (
    | { type: 'write' | 'append'; text: string }
    | { type: 'replace'; from: string; to: string }
  );

const grepFiles: FileFinder = (args) => scriptedFiles(splitSearchArguments('grep', args), 'read', true);
const moveFiles: FileFinder = (args) => transfer(args, ['read', 'remove']);
const awkFiles: FileFinder = (args) =>
  afterScript(awkLineCondition(args) === undefined ? 'read' : 'show', AWK_OPTIONS)(args);

/**
 * The programs whose file arguments Claude checks against Read and Edit rules, and a few more that plainly
 * read or write theirs.
 * Others, such as `node app.js` or `source .env`, are left alone there too.
 */
const FILES_BY_PROGRAM = new Map<string, FileFinder>([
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
  ...each('grep egrep fgrep', grepFiles),
  ...each('awk gawk', awkFiles),
  ['diff', operands('read', '-x -X -I -U -C -L --exclude --label')],
  ['rg', ripgrepFiles],
  ['jq', afterScript('read', '-f --from-file --indent')],
  ['sed', sedFiles],
  ['sort', sortFiles],
  ['find', (args) => fileUses('list', placesOfFind(args))],
  ['git', gitFiles],
  ['perl', perlFiles],
  ['dd', ddFiles],
  ['truncate', operands('write', '-s -r --size --reference')],
  ['ln', (args) => transfer(args, [])],
  ['cp', (args) => transfer(args, ['read'])],
  ['mv', moveFiles],
]);

const FILES_BY_GIT_COMMAND = new Map<string, FileFinder>([
  ['diff', operands('read', '-S -G -I')],
  ['grep', grepFiles],
  ['mv', moveFiles],
  ['rm', (args) => (args.some(({ value }) => value === '--cached') ? [] : operands('remove')(args))],
]);

/** A pathspec that leaves files out: `:!x`, `:^x` or `:(exclude)x`. */
const GIT_EXCLUSION = /^:(\/?[!^]|\([^)]*\bexclude\b)/;

const SUBSTITUTION = /(?:^|[\s;{\d$/])s([/|#,@:~])((?:(?!\1)[^\\]|\\.)*)\1((?:(?!\1)[^\\]|\\.)*)\1/gs;

/** The files that a command names, in its arguments and redirects. */
export function filesNamedBy(command: ShellCommand): FileUse[] {
  const { program, args } = programAndArgs(command);
  const isShown = ['', 'cat', 'head', 'tail', 'nl', 'sed'].includes(program);
  return [
    ...fileUses(isShown ? 'show' : 'read', command.inputFiles),
    ...(FILES_BY_PROGRAM.get(program)?.(args) ?? []),
    ...fileUses('write', command.outputFiles),
  ].filter(({ path }) => !isStream(path));
}

export function isChanged({ access }: Pick<FileUse, 'access'>): boolean {
  return access === 'write' || access === 'remove';
}

/** Whether a path stands for standard input or output, or for no file at all. */
function isStream(path: string): boolean {
  return /^(-?|\/dev\/(null|std(in|out|err)|tty|fd\/\d+))$/.test(path);
}

function each(programs: string, files: FileFinder): [string, FileFinder][] {
  return programs.split(' ').map((program) => [program, files]);
}

export function fileUses(access: Access, words: ShellWord[]): FileUse[] {
  return words.map(({ value, isPattern }) => ({ path: value, isPattern, access }));
}

function operands(access: Access, valued?: string): FileFinder {
  return (args) => fileUses(access, splitArguments(args, valued).operands);
}

/** For a program whose first operand is a pattern or a script, unless an option gives that. */
function afterScript(access: Access, valued: string): FileFinder {
  return (args) => scriptedFiles(splitArguments(args, valued), access, false);
}

function scriptedFiles(split: Arguments, access: Access, hasScriptOption: boolean): FileUse[] {
  const scriptFiles = optionValues(split, '-f --file --from-file');
  const isGiven = scriptFiles.length > 0 || (hasScriptOption && hasOption(split, '-e --regexp --expression'));
  return [...fileUses('read', scriptFiles), ...fileUses(access, split.operands.slice(isGiven ? 0 : 1))];
}

function ripgrepFiles(args: ShellWord[]): FileUse[] {
  const split = splitSearchArguments('rg', args);
  if (hasOption(split, '--files')) return fileUses('list', split.operands);
  const chosen = optionValues(split, '-g --glob --iglob').filter(({ value }) => !value.startsWith('!'));
  return [...scriptedFiles(split, 'read', true), ...fileUses('read', chosen)];
}

function sedFiles(args: ShellWord[]): FileUse[] {
  const split = splitSedArguments(args);
  if (!hasOption(split, '-i --in-place')) return scriptedFiles(split, 'show', true);
  return [...scriptedFiles(split, 'read', true), ...scriptedFiles(split, 'write', true)];
}

function perlFiles(args: ShellWord[]): FileUse[] {
  const split = splitPerlArguments(args);
  const isInPlace = args.some(({ value }) => /^-[\dalnpw]*i/.test(value));
  return isInPlace ? fileUses('write', split.operands.slice(hasOption(split, '-e -E') ? 0 : 1)) : [];
}

function ddFiles(args: ShellWord[]): FileUse[] {
  const named = (key: string): ShellWord[] =>
    args.flatMap((word) => (word.value.startsWith(key) ? [{ ...word, value: word.value.slice(key.length) }] : []));
  return [...fileUses('read', named('if=')), ...fileUses('write', named('of='))];
}

function sortFiles(args: ShellWord[]): FileUse[] {
  const split = splitArguments(args, '-k -o -t -S -T --key --output --field-separator');
  return [...fileUses('read', split.operands), ...fileUses('write', optionValues(split, '-o --output'))];
}

function gitFiles(words: ShellWord[]): FileUse[] {
  const split = splitArguments(words, '-C -c --git-dir --work-tree', true);
  const [subcommand, ...args] = split.operands;
  const folder = wordValues(optionValues(split, '-C')).reduce(pathFrom, '.');
  const files = FILES_BY_GIT_COMMAND.get(subcommand?.value ?? '')?.(args) ?? [];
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
  return [...sourceAccess.flatMap((access) => fileUses(access, sources)), ...fileUses('write', [target, ...inside])];
}

/** A program's output that goes to a file is none of these: Claude would run that command too. */
export function textChangesOf(command: ShellCommand): TextChange[] {
  return [...writtenTexts(command), ...editedInPlace(command)].filter(({ path }) => !isStream(path));
}

function writtenTexts(command: ShellCommand): TextChange[] {
  const { program, args } = programAndArgs(command);
  const text = knownOutput(command);
  // `echo $? > status` records a value.
  const isValue = knownInput(command) === undefined && args.length > 0 && args.every(isOnlyValue);
  if (text === undefined || isValue) return [];
  const split = splitArguments(args);
  const teed = program === 'tee' ? split.operands : [];
  const targets = teed.map((file) => ({ file, appends: hasOption(split, '-a --append') }));
  return [...targets, ...(command.stdout ? [command.stdout] : [])]
    .filter(({ file }) => !file.isDynamic)
    .map(({ file, appends }) => ({ type: appends ? 'append' : 'write', path: file.value, isPattern: false, text }));
}

function isOnlyValue({ text, isDynamic }: ShellWord): boolean {
  return isDynamic && text.replace(/^"/, '').startsWith('$');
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
