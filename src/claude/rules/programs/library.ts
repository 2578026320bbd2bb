// What the functions and methods of the standard libraries do, as far as files and their text go.
import { posix } from 'node:path';
import { byNames, pathFrom } from '../shell/words.ts';
import {
  noteCopy,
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
  asJson,
  contains,
  countedList,
  dedented,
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
  itemAt,
  knownText,
  listValue,
  partOf,
  testedValue,
  textValue,
  unknownValue,
  type ListValue,
  type ProgramRun,
  type Value,
} from './values.ts';

export interface CallArguments {
  args: Value[];
  named: Map<string, Value>;
}

/** A method gets its object as the first argument. One that returns nothing gives a value that is not known. */
type Builtin = (run: ProgramRun, args: [Value, ...Value[]], named: Map<string, Value>) => Value | void;

const joinPaths: Builtin = (run, args) => madePath(run, args, (parts) => parts.reduce(pathFrom, '.'));
const unchanged: Builtin = (_, [value]) => value;
const opensFile: Builtin = (run, [path, mode], named) => noteOpen(run, path, modeIn(mode ?? named.get('mode'), 'r'));
const readsFile: Builtin = (run, [path]) => noteRead(run, path);
const writesFile: Builtin = (run, [path, text, options], named) => {
  const isAppended = modeIn(options ?? named.get('mode'), 'w').startsWith('a') && run.language !== 'python';
  noteWrite(run, path, text ?? named.get('data') ?? unknownValue(), isAppended);
};
const movesFile: Builtin = (run, [from, to]) => noteMove(run, from, to ?? unknownValue());
const removesFile: Builtin = (run, [path]) => noteRemoval(run, path);
const looksAtFile: Builtin = (run, [path]) => void usedPaths(run, path);
const pairsOf: Builtin = (run, [all]) => mapped(run, all, (item, key) => listValue(run, [key, item]));
const keysIn: Builtin = (run, [all]) => mapped(run, all, (_, key) => key);
const valuesIn: Builtin = (run, [all]) => mapped(run, all, (item) => item);
const parentFolder = ofOneText((path) => posix.join(path, '..'));
const homeFolder: Builtin = ({ home }) => (home === undefined ? undefined : textValue(home));
const expandHome: Builtin = ({ home = '~' }, [path]) =>
  fromTexts([path], ([text = '']) => text.replace(/^~/, () => home));

/** By dotted name, without `node:`, `pathlib.`, `promises` and `Sync`. */
const FUNCTIONS = byNames<Builtin>({
  'Path PurePath PosixPath os.path.join path.resolve Pathname Pathname.new': joinPaths,
  'path.join File.join': (run, args) => madePath(run, args, (parts) => posix.join(...parts)),
  'str String os.fspath os.path.abspath os.path.realpath os.path.normpath fs.realpath File.expand_path': unchanged,
  'Buffer.from Bun.file copy.deepcopy Promise.all Map URL': unchanged,
  'os.path.dirname path.dirname File.dirname': parentFolder,
  'os.path.basename File.basename': ofOneText(posix.basename),
  'path.basename': (_, args) => fromTexts(args, ([path = '', end]) => posix.basename(path, end)),
  'path.extname File.extname': ofOneText(posix.extname),
  'os.path.splitext': (run, [path]) =>
    listValue(run, [withSuffix(run, path, textValue('')), propertyOf(run, path, 'suffix')]),
  'os.path.expanduser': expandHome,
  'Path.home os.homedir Dir.home': homeFolder,
  'Path.cwd os.getcwd process.cwd Deno.cwd Dir.pwd': () => textValue('.'),
  'os.chdir process.chdir Dir.chdir chdir': (run, [path]) => void (run.folder = usedPaths(run, path)[0] ?? run.folder),

  'open io.open codecs.open fs.open File.open File.new': opensFile,

  'fs.close': () => {},
  'fs.createWriteStream': (run, [path, options]) => noteOpen(run, path, modeIn(options, 'w')),
  'fs.readFile Deno.readTextFile File.read File.readlines IO.read': readsFile,
  'fs.writeFile fs.write  Bun.write Deno.writeTextFile Deno.writeFile File.write IO.write': writesFile,
  'fs.appendFile': (run, [path, text]) => noteWrite(run, path, text ?? unknownValue(), true),
  'fs.truncate os.truncate': (run, [path]) => noteWrite(run, path, unknownValue(), false),
  'fileinput.input fileinput.FileInput': (run, [path], named) => {
    const given = named.get('files') ?? path;
    for (const one of given.kind === 'list' ? given.items : [given]) {
      const text = unknownValue(noteRead(run, one));
      if (named.has('inplace')) noteWrite(run, one, text, false);
    }
  },
  'shutil.copy shutil.copy2 shutil.copyfile fs.copyFile fs.cp Deno.copyFile FileUtils.cp': (run, [from, to]) =>
    noteCopy(run, from, to ?? unknownValue()),
  'shutil.move os.rename os.replace fs.rename Deno.rename File.rename FileUtils.mv rename': movesFile,
  'os.remove os.unlink shutil.rmtree fs.unlink fs.rm Deno.remove File.delete FileUtils.rm FileUtils.rm_rf unlink':
    removesFile,
  'os.makedirs os.mkdir os.path.exists os.path.isfile os.path.isdir fs.mkdir fs.exists fs.stat': looksAtFile,
  'os.listdir fs.readdir Dir.children': (run, [folder, options]) =>
    foundFiles(
      run,
      folder,
      options && itemAt(options, textValue('recursive')).kind === 'constant' ? '**/*' : '{*,.*}',
      { isBare: true },
    ),
  'glob.glob glob.iglob fs.glob Dir.glob glob': (run, [glob]) => foundFiles(run, textValue('.'), knownText(glob)),
  'os.walk': (run, [folder]) =>
    mapped(run, foundFiles(run, folder, '**/*'), (path) => {
      const names = listValue(run, [propertyOf(run, path, 'name')]);
      return listValue(run, [propertyOf(run, path, 'parent'), unknownValue(), names]);
    }),

  'json.dumps JSON.stringify JSON.pretty_generate': (run, [data, , indent], named) =>
    asJson(run, data, indent ?? named.get('indent')),
  'json.dump': (run, [data, file], named) => file && noteWrite(run, file, asJson(run, data, named.get('indent')), true),
  'json.load json.loads JSON.parse': (run, [text]) => unknownValue(text.kind === 'handle' ? noteRead(run, text) : text),
  'textwrap.dedent': (_, args) => fromTexts(args, ([text = '']) => dedented(text)),
  're.compile RegExp': (_, [pattern, flags]) =>
    pattern.kind === 'text' ? { ...pattern, flags: knownText(flags) ?? '' } : undefined,
  're.sub': (run, [pattern, to, text], named) => text && substituted(run, text, pattern, to, named),
  're.subn': (run, [pattern, to, text], named) =>
    text && listValue(run, [substituted(run, text, pattern, to, named), unknownValue()]),
  'list tuple set sorted reversed Set Array.from': (run, [all]) =>
    (all.kind === 'list' && all.keys ? keysIn : valuesIn)(run, [all], new Map()),
  'enumerate Object.entries': pairsOf,
  'Object.keys': keysIn,
  'Object.values': valuesIn,
  'Object.assign': (run, [target, ...more]) => (addTo(run, target, listValue(run, more)), target),
  map: (run, [work, all]) =>
    all && mapped(run, all, (item) => callValue(run, work, { args: [item], named: new Map() })),
  range: countedList,
  dict: (run, [given], named) => (given.kind === 'text' ? dictionaryOf(run, named) : unknownValue(given)),
  zip: (run, lists) =>
    mapped(run, lists[0], (_, key) =>
      listValue(
        run,
        lists.map((list) => itemAt(list, key)),
      ),
    ),
  'os.getenv os.environ.get Deno.env.get': (run, [name, usual]) =>
    itemOr(run.globals.get('ENV') ?? unknownValue(), name, usual),
  print: (run, args, named) => {
    const file = named.get('file');
    if (file?.kind === 'handle')
      noteWrite(run, file, concatenated([...args, named.get('end') ?? textValue('\n')]), true);
  },
});

/** These touch no file, start no program and reach no network. */
const HARMLESS =
  /^(len|int|float|bool|min|max|sum|any|all|next|iter|repr|isinstance|exit|Number|Boolean|Date|parseInt|undefined|__name__|\w*(Error|Exception|Exit)|sys\.(exit|std(out|err)(\.write)?)|process\.(exit|exitCode|std(out|err)\.write)|(re|textwrap|console|Math)\.\w+|Array\.isArray)$/;

/** Importing one of these runs nothing of the project's or a package's. */
export const STANDARD_MODULE =
  /^(os|os\.path|sys|re|json|glob|shutil|pathlib|textwrap|io|codecs|copy|fileinput|fs|path|process)$/;

const STARTS_PROGRAM = /^(system|popen|(posix_)?spawn|exec[lv]|fork|kill|binding|dlopen)/;

const PROPERTIES = byNames<Builtin>({
  parent: parentFolder,
  name: ofOneText(posix.basename),
  stem: ofOneText((path) => posix.parse(path).name),
  suffix: ofOneText(posix.extname),
  parents: (run, [path]) =>
    listValue(
      run,
      ['..', '../..', '../../..'].map((up) => joinPaths(run, [path, textValue(up)], new Map()) ?? path),
    ),
  parts: (run, [path]) => splitText(run, path, textValue('/')),
});

const METHODS = byNames<Builtin>({
  'resolve absolute as_posix to_s toString encode decode copy': unchanged,
  expanduser: expandHome,
  joinpath: joinPaths,
  with_name: (run, [path, ...name]) => madePath(run, [path, textValue('..'), ...name], (parts) => posix.join(...parts)),
  with_suffix: (run, [path, suffix]) => suffix && withSuffix(run, path, suffix),
  relative_to: (_, args) =>
    fromTexts(args, ([path = '', folder = '.']) => (folder === '.' ? path : path.replace(`${folder}/`, ''))),

  open: opensFile,
  'read_text read_bytes read readlines readFile text json': (run, args, named) =>
    args[0].kind === 'unknown' && run.language !== 'python' ? partOf(args[0]) : readsFile(run, args, named),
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

  'items entries': pairsOf,
  keys: keysIn,
  values: valuesIn,
  get: (_, [all, key, usual]) => key && itemOr(all, key, usual),
  'append push add': (run, [all, ...items]) => addTo(run, all, listValue(run, items)),
  'extend update': (run, [all, more], named) => {
    const given = more?.kind === 'list' ? more : listValue(run, [unknownValue(more)], { isPartial: true });
    addTo(run, all, more ? given : dictionaryOf(run, named));
  },
  'insert splice unshift setdefault': (run, [all, ...items]) =>
    addTo(run, all, listValue(run, items, { isPartial: true })),
  slice: (run, [all, start, end]) => (end ? partOf(all) : itemsFrom(run, all, start)),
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

/** One spelling for `node:fs/promises`, `fs.promises` and `fs`, and for a function and its `Sync` twin. */
export function outsideValue(name: string): Value {
  const plain = name.replace(/^(node:|pathlib\.|builtins\.)|[./](promises|default|posix)\b|Sync$/g, '');
  return { kind: 'outside', name: plain.replace(/^fs-extra\b/, 'fs') };
}

/** To name a function is enough, since the program may hand it on. */
export function noteUse(run: ProgramRun, { name }: { name: string }): void {
  run.isUnderstood &&= FUNCTIONS.has(name) || HARMLESS.test(name) || STANDARD_MODULE.test(name);
}

export function propertyOf(run: ProgramRun, value: Value, name: string): Value {
  if (value.kind === 'outside')
    return run.globals.get(`${value.name}.${name}`) ?? outsideValue(`${value.name}.${name}`);
  run.isUnderstood &&= !/^(constructor|__\w+__)$/.test(name);
  const known = value.kind === 'text' ? PROPERTIES.get(name)?.(run, [value], new Map()) : undefined;
  return known ?? (value.kind === 'list' && !value.keys ? unknownValue() : itemAt(value, textValue(name)));
}

export function callValue(run: ProgramRun, callee: Value, { args, named }: CallArguments): Value {
  if (callee.kind === 'function') return callee.call(args, named);
  if (callee.kind === 'outside') noteUse(run, callee);
  else run.isUnderstood = false;
  const builtin = callee.kind === 'outside' ? FUNCTIONS.get(callee.name) : undefined;
  if (!builtin) return unknownCall(run, undefined, { args, named });
  const [head = named.get('file') ?? textValue('.'), ...rest] = args;
  // Ruby hands an open file to a block.
  const block = run.language === 'ruby' && rest.at(-1)?.kind === 'function' ? rest.pop() : undefined;
  const result = builtin(run, [head, ...rest], named) ?? unknownValue();
  return block ? applied(block, [result]) : result;
}

export function callMethod(run: ProgramRun, self: Value, name: string, given: CallArguments): Value {
  const member = propertyOf(run, self, name);
  if (self.kind === 'outside' || member.kind === 'function') return callValue(run, member, given);
  const method = METHODS.get(name);

  if (method) return method(run, [self, ...given.args], given.named) ?? unknownValue();
  if (self.kind === 'list') self.isPartial = true;
  // A module or a function may have been put where its value is lost.
  run.isUnderstood &&= !STARTS_PROGRAM.test(name);
  // A path has more methods that change files than are listed here.
  if (self.kind === 'text')
    run.isUnderstood &&= /^(count|r?find|r?index|indexOf|search|match|is_?[A-Za-z]+)$/.test(name);
  return unknownCall(run, self.kind === 'text' ? undefined : self, given);
}

/** It may write to the open files that it is given, and return any of the rest but a name. */
function unknownCall(run: ProgramRun, self: Value | undefined, { args, named }: CallArguments): Value {
  const given = [...args, ...named.values()];
  const data = given.filter(({ kind }) => kind === 'unknown' || kind === 'list');
  for (const value of given) {
    if (value.kind === 'handle' && value.writes) noteWrite(run, value, unknownValue(...data), true);
  }
  return self ? partOf(self) : unknownValue(...data);
}

/** With an argument, such as the characters to strip, the result is not known. */
function ofOneText(make: (text: string) => string): Builtin {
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

function dictionaryOf(run: ProgramRun, named: Map<string, Value>): ListValue {
  return listValue(run, [...named.values()], { keys: [...named.keys()].map(textValue) });
}

function withSuffix(run: ProgramRun, path: Value, suffix: Value): Value {
  return madePath(
    run,
    [path, suffix],
    ([name = '', end]) => name.slice(0, name.length - posix.extname(name).length) + end,
  );
}
