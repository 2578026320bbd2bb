// Keeps the record of the files that a program opens, writes, moves and removes.
import { posix } from 'node:path';
import { cached } from '../../../base/collections.ts';
import { pathFrom } from '../shell/words.ts';
import {
  choiceOf,
  choicesIn,
  fromTexts,
  itemAt,
  knownText,
  listValue,
  textValue,
  unknownValue,
  type FileWrite,
  type ProgramRun,
  type Value,
} from './values.ts';

/** No file's name: several lines, a stream, or what the shell replaces before the program starts. */
const NOT_A_FILE = /^-?$|[\n\0]|^\/dev\/|\$[({A-Z]|`/;
const LONGEST_PATH = 1000;
const STEPS_OF_A_SEARCH = 100;

export function couldBePath(text: string): boolean {
  return text.length <= LONGEST_PATH && !NOT_A_FILE.test(text);
}

/** Each path that a value may be, from the folder that the program starts in. */
export function usedPaths(run: ProgramRun, value: Value): string[] {
  const texts = choicesIn(value).map(knownText);
  const paths = texts.flatMap((text) => (text !== undefined && couldBePath(text) ? pathFrom(run.folder, text) : []));
  run.isUnderstood &&= paths.length === texts.length;
  for (const path of paths) run.named.add(path);
  return paths;
}

export function madePath(run: ProgramRun, parts: Value[], make: (texts: string[]) => string): Value {
  const options = parts.find((part) => part.kind === 'unknown' && part.isChoice);
  if (options && run.steps-- > 0)
    return choiceOf(
      ...choicesIn(options).map((option) =>
        madePath(
          run,
          parts.map((part) => (part === options ? option : part)),
          make,
        ),
      ),
    );
  const path = parts.some((part) => !couldBePath(knownText(part) || '.')) ? unknownValue() : fromTexts(parts, make);
  if (path.kind === 'text') run.named.add(pathFrom(run.folder, path.text));
  return path.kind === 'text' ? path : unknownValue();
}

/** A mode is a text such as `r+`, or the `flag` among the options. */
export function modeIn(given: Value | undefined, usual: string): string {
  const options =
    given?.kind === 'list' ? ['flag', 'flags', 'mode'].map((key) => itemAt(given, textValue(key))) : [given];
  return options.map(knownText).find((text) => /^[rwax][bstx+]*$/.test(text ?? '')) ?? usual;
}

export function noteOpen(run: ProgramRun, path: Value, mode: string): Value {
  const isWritten = !mode.startsWith('r') || mode.includes('+');
  const start = mode.startsWith('r') ? [unknownValue(noteRead(run, path))] : [];
  const writes = isWritten ? startWrites(run, path, start, mode.startsWith('a')) : undefined;
  return { kind: 'handle', path, writes, doubts: run.doubts.length };
}

export function noteRead(run: ProgramRun, file: Value): Value {
  const paths = usedPaths(run, file.kind === 'handle' ? file.path : file);
  for (const path of paths) run.read.add(path);
  return { ...unknownValue(), file: paths.length === 1 ? paths[0] : undefined };
}

export function noteWrite(run: ProgramRun, file: Value, text: Value, isAppended: boolean): void {
  if (file.kind !== 'handle') return void startWrites(run, file, [text], isAppended);
  // In a branch or a loop, it is not known how often the text is written.
  for (const { parts } of file.writes ?? []) parts.push(run.doubts.length > file.doubts ? unknownValue(text) : text);
}

function startWrites(run: ProgramRun, path: Value, parts: Value[], isAppended: boolean): FileWrite[] {
  return usedPaths(run, path).map((each) => {
    const write = { isAppended, parts: [...parts] };
    run.removed.delete(each);
    cached(run.writes, each, () => []).push(write);
    return write;
  });
}

export function noteCopy(run: ProgramRun, from: Value, to: Value): void {
  noteWrite(run, placeFor(run, from, to), noteRead(run, from), false);
}

/** What the program writes to one file and then moves over another, it has written to that other. */
export function noteMove(run: ProgramRun, from: Value, to: Value): void {
  const staged = usedPaths(run, from).flatMap((path) => run.writes.get(path) ?? []);
  if (staged.length === 0) noteCopy(run, from, to);
  for (const { parts, isAppended } of staged) startWrites(run, to, parts, isAppended);
  noteRemoval(run, from);
}

/** In a folder, a file keeps its name. */
function placeFor(run: ProgramRun, from: Value, to: Value): Value {
  const isFolder =
    to.kind === 'text' &&
    couldBePath(to.text) &&
    (run.find?.(pathFrom(run.folder, to.text), '{*,.*}').length || to.text.endsWith('/'));
  return isFolder
    ? madePath(run, [to, from], ([folder = '', file = '']) => posix.join(folder, posix.basename(file)))
    : to;
}

export function noteRemoval(run: ProgramRun, file: Value): void {
  for (const path of usedPaths(run, file)) {
    run.writes.delete(path);
    run.removed.add(path);
  }
}

/** With `isBare`, the paths start inside the folder. Without a disk to ask, the glob stands for what it would find. */
export function foundFiles(run: ProgramRun, folder: Value, glob: string | undefined, { isBare = false } = {}): Value {
  const [start, another] = usedPaths(run, folder);
  if (start === undefined || another !== undefined || glob === undefined || (run.steps -= STEPS_OF_A_SEARCH) < 0)
    return unknownValue();
  const names = run.find?.(start, glob) ?? [glob];
  for (const name of names) run.found.add(pathFrom(start, name));
  run.named.add(glob);
  const items = names.map((name) => textValue(isBare ? name : pathFrom(knownText(folder) ?? '.', name)));
  return listValue(run, items, { isPartial: true });
}
