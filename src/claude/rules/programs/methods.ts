// What the methods of texts, paths, lists and open files do. Functions that do the same share their steps.
import { posix } from 'node:path';
import { byNames, pathFrom } from '../shell/words.ts';
import {
  noteMove,
  noteOpen,
  noteRead,
  noteRemoval,
  noteWrite,
  foundFiles,
  usedPaths,
  madePath,
  modeIn,
} from './file-access.ts';
import {
  anyHolds,
  applied,
  contains,
  fitsSimpleRegex,
  formatted,
  isOne,
  itemOr,
  itemsFrom,
  joinedItems,
  mapped,
  replaced,
  splitText,
  substituted,
} from './operations.ts';
import {
  addTo,
  concatenated,
  fromTexts,
  knownText,
  listValue,
  unknownPart,
  testedValue,
  textValue,
  unknownValue,
  type ListValue,
  type ProgramRun,
  type Value,
} from './values.ts';

/** A method gets its object as the first argument. One that returns nothing gives a value that is not known. */
export type Builtin = (run: ProgramRun, args: [Value, ...Value[]], named: Map<string, Value>) => Value | void;

export const joinPaths: Builtin = (run, args) => madePath(run, args, (parts) => parts.reduce(pathFrom, '.'));
export const unchanged: Builtin = (_, [value]) => value;
export const opensFile: Builtin = (run, [path, mode], named) =>
  noteOpen(run, path, modeIn(mode ?? named.get('mode'), 'r'));
export const readsFile: Builtin = (run, [path]) => noteRead(run, path);
export const writesFile: Builtin = (run, [path, text, options], named) => {
  const isAppended = modeIn(options ?? named.get('mode'), 'w').startsWith('a') && run.language !== 'python';
  noteWrite(run, path, text ?? named.get('data') ?? unknownValue(), isAppended);
};
export const movesFile: Builtin = (run, [from, to]) => noteMove(run, from, to ?? unknownValue());
export const removesFile: Builtin = (run, [path]) => noteRemoval(run, path);
export const looksAtFile: Builtin = (run, [path]) => void usedPaths(run, path);
export const listsPairs: Builtin = (run, [all]) => mapped(run, all, (item, key) => listValue(run, [key, item]));
export const listsKeys: Builtin = (run, [all]) => mapped(run, all, (_, key) => key);
export const listsItems: Builtin = (run, [all]) => mapped(run, all, (item) => item);
export const parentFolder = ofOneText((path) => posix.join(path, '..'));
export const homeFolder: Builtin = ({ home }) => (home === undefined ? undefined : textValue(home));
export const expandHome: Builtin = ({ home = '~' }, [path]) =>
  fromTexts([path], ([text = '']) => text.replace(/^~/, () => home));

export const PROPERTIES = byNames<Builtin>({
  parent: parentFolder,
  name: ofOneText((path) => posix.basename(path)),
  stem: ofOneText((path) => posix.parse(path).name),
  suffix: ofOneText((path) => posix.extname(path)),
  parents: (run, [path]) =>
    listValue(
      run,
      ['..', '../..', '../../..'].map((up) => joinPaths(run, [path, textValue(up)], new Map()) ?? path),
    ),
  parts: (run, [path]) => splitText(run, path, textValue('/')),
});

export const METHODS = byNames<Builtin>({
  'resolve absolute as_posix to_s toString encode decode copy': unchanged,
  expanduser: expandHome,
  joinpath: joinPaths,
  with_name: (run, [path, ...name]) => madePath(run, [path, textValue('..'), ...name], (parts) => posix.join(...parts)),
  with_suffix: (run, [path, suffix]) => suffix && withSuffix(run, path, suffix),
  relative_to: (_, args) =>
    fromTexts(args, ([path = '', folder = '.']) => (folder === '.' ? path : path.replace(`${folder}/`, ''))),

  open: opensFile,
  'read_text read_bytes read readlines readFile text json': (run, args, named) =>
    args[0].kind === 'unknown' && run.language !== 'python' ? unknownPart(args[0]) : readsFile(run, args, named),
  'write_text write_bytes writeFile': writesFile,
  'write writelines appendFile end print puts': (run, [file, text]) => {
    const whole = text?.kind === 'list' ? joinedItems(run, text, textValue('')) : text;
    if (whole) noteWrite(run, file, whole, file.kind === 'handle');
  },
  touch: (run, [path]) => noteWrite(run, path, textValue(''), true),
  rename: movesFile,
  unlink: removesFile,
  'exists is_file is_dir mkdir': looksAtFile,
  iterdir: (run, [folder]) => foundFiles(run, folder, '{*,.*}'),
  glob: (run, [folder, glob]) => foundFiles(run, folder, knownText(glob)),
  rglob: (run, [folder, glob]) => foundFiles(run, folder, knownText(glob && concatenated([textValue('**/'), glob]))),

  replace: (run, args, named) => {
    const [text, from, to, count] = args;
    if (!from || !to) return movesFile(run, args, named);
    const isGlobal = from.kind === 'text' && from.flags?.includes('g');
    return replaced(run, text, from, to, run.language === 'python' ? isOne(count ?? named.get('count')) : !isGlobal);
  },
  'replaceAll gsub': (run, [text, from, to]) => from && to && replaced(run, text, from, to, false),
  sub: (run, [self, one, other], named) =>
    one &&
    other &&
    (run.language === 'python' ? substituted(run, other, self, one, named) : replaced(run, self, one, other, true)),
  'strip trim': ofOneText((text) => text.trim()),
  'lstrip trimStart': ofOneText((text) => text.trimStart()),
  'rstrip trimEnd': ofOneText((text) => text.trimEnd()),
  'lower toLowerCase': ofOneText((text) => text.toLowerCase()),
  format: (_, [template, ...args], named) => formatted(template, /\{(\w*)\}/, args, named),
  split: (run, [text, separator, most]) => (most ? unknownValue(text) : splitText(run, text, separator)),
  splitlines: (run, [text, keepsEnds]) =>
    keepsEnds
      ? unknownValue(text)
      : splitText(run, text.kind === 'text' ? textValue(text.text.replace(/\n$/, '')) : text, textValue('\n')),
  join: (run, [self, other = textValue(',')]) =>
    run.language === 'python' ? joinedItems(run, other, self) : joinedItems(run, self, other),
  'startswith startsWith start_with?': textTest((text, part) => text.startsWith(part)),
  'endswith endsWith end_with?': textTest((text, part) => text.endsWith(part)),
  'includes include? has': (run, [all, part]) => part && contains(run, all, part),
  test: (_, [pattern, text]) => testedValue(fitsSimpleRegex(pattern, knownText(text))),

  'items entries': listsPairs,
  keys: listsKeys,
  values: listsItems,
  get: (_, [all, key, usual]) => key && itemOr(all, key, usual),
  'append push add': (run, [all, ...items]) => addTo(run, all, listValue(run, items)),
  'extend update': (run, [all, more], named) => {
    const given = more?.kind === 'list' ? more : listValue(run, [unknownValue(more)], { isPartial: true });
    addTo(run, all, more ? given : dictionaryOf(run, named));
  },
  'insert splice unshift setdefault': (run, [all, ...items]) =>
    addTo(run, all, listValue(run, items, { isPartial: true })),
  slice: (run, [all, start, end]) => (end ? unknownPart(all) : itemsFrom(run, all, start)),
  'forEach each map': (run, [all, work]) => work && mapped(run, all, (item, key) => applied(work, [item, key])),
  filter: (run, [all, test]) =>
    test &&
    mapped(
      run,
      all,
      (item) => item,
      (item) => applied(test, [item]),
    ),
  some: (run, [all, test]) => test && anyHolds(mapped(run, all, (item) => applied(test, [item]))),
  'then yield_self': (_, [value, work]) => work && applied(work, [value]),
});

/** With an argument, such as the characters to strip, the result is not known. */
export function ofOneText(make: (text: string) => string): Builtin {
  return (_, [value, more]) => (more ? unknownValue(value) : fromTexts([value], ([text = '']) => make(text)));
}

function textTest(holds: (text: string, part: string) => boolean): Builtin {
  return (run, [value, parts]) => {
    const tried = parts?.kind === 'list' ? parts : listValue(run, [parts ?? unknownValue()]);
    const outcome = (part: Value): Value =>
      testedValue(value.kind === 'text' && part.kind === 'text' ? holds(value.text, part.text) : undefined);
    return anyHolds(mapped(run, tried, outcome));
  };
}

export function dictionaryOf(run: ProgramRun, named: Map<string, Value>): ListValue {
  return listValue(run, [...named.values()], { keys: [...named.keys()].map(textValue) });
}

export function withSuffix(run: ProgramRun, path: Value, suffix: Value): Value {
  return madePath(
    run,
    [path, suffix],
    ([name = '', end]) => name.slice(0, name.length - posix.extname(name).length) + end,
  );
}
