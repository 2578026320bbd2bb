// The commands that do the work of Claude's Write and Edit tools.
import { filesOf, isStream } from './files.ts';
import { hasOption, programOf, splitArguments } from './options.ts';
import { knownInput, knownOutput } from './printed.ts';
import type { ShellCommand, ShellWord } from './script.ts';
import { scriptOf, splitPerlArguments, splitSedArguments } from './sed-and-awk.ts';
import { unwrapped } from './wrappers.ts';

/** Text that the model wrote, on its way into a file. */
export type TextChange = Pick<ShellWord, 'isPattern'> & { path: string } & (
    | { type: 'write' | 'append'; text: string }
    | { type: 'replace'; from: string; to: string }
  );

const SUBSTITUTION = /(?:^|[\s;{\d$/])s([/|#,@:~])((?:(?!\1)[^\\]|\\.)*)\1((?:(?!\1)[^\\]|\\.)*)\1/gs;

/** A program's output that goes to a file is none of these: Claude would run that command too. */
export function textChangesOf(command: ShellCommand): TextChange[] {
  return [...written(command), ...editedInPlace(command)].filter(({ path }) => !isStream(path));
}

function written(command: ShellCommand): TextChange[] {
  const words = unwrapped(command.words);
  const text = knownOutput(command);
  // `echo $? > status` records a value.
  if (
    text === undefined ||
    (knownInput(command) === undefined && words.slice(1).every(isOnlyValue) && words.length > 1)
  )
    return [];
  const split = splitArguments(words.slice(1));
  const teed = programOf(words) === 'tee' ? split.operands : [];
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
  const words = unwrapped(command.words);
  const program = programOf(words);
  if (program !== 'sed' && program !== 'perl') return [];
  const script = scriptOf((program === 'sed' ? splitSedArguments : splitPerlArguments)(words.slice(1)));
  const plain = (text: string = ''): string => text.replace(/\\(\W)/g, '$1').replaceAll('\\n', '\n');
  const found = [...script.matchAll(SUBSTITUTION)].map(([, , from, to]) => ({ from: plain(from), to: plain(to) }));
  const pairs = found.length > 0 ? found : [{ from: '', to: script.endsWith('d') ? '' : script }];
  return filesOf({ ...command, outputFiles: [] })
    .filter(({ access }) => access === 'write')
    .flatMap(({ path, isPattern }) => pairs.map((pair) => ({ type: 'replace', path, isPattern, ...pair })));
}
