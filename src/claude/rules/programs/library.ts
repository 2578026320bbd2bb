// What a call does: the functions of the standard libraries, as far as files and their text go, and all others.
import { posix } from 'node:path';
import { byNames } from '../shell/words.ts';
import { noteCopy, noteOpen, noteRead, noteWrite, foundFiles, usedPaths, madePath, modeIn } from './file-access.ts';
import { applied, dumpedJson, countedList, dedented, itemOr, mapped, substituted } from './operations.ts';
import {
  addTo,
  concatenated,
  fromTexts,
  itemAt,
  knownText,
  listValue,
  unknownPart,
  textValue,
  unknownValue,
  type ProgramRun,
  type Value,
} from './values.ts';

import {
  type Builtin,
  joinPaths,
  unchanged,
  opensFile,
  readsFile,
  writesFile,
  movesFile,
  removesFile,
  looksAtFile,
  listsPairs,
  listsKeys,
  listsItems,
  parentFolder,
  homeFolder,
  expandHome,
  PROPERTIES,
  METHODS,
  ofOneText,
  dictionaryOf,
  withSuffix,
} from './methods.ts';

export interface CallArguments {
  args: Value[];
  named: Map<string, Value>;
}

/** By dotted name, without `node:`, `pathlib.`, `promises` and `Sync`. */
const FUNCTIONS = byNames<Builtin>({
  'Path PurePath PosixPath os.path.join path.resolve Pathname Pathname.new': joinPaths,
  'path.join File.join': (run, args) => madePath(run, args, (parts) => posix.join(...parts)),
  'str String os.fspath os.path.abspath os.path.realpath os.path.normpath fs.realpath File.expand_path': unchanged,
  'Buffer.from Bun.file copy.deepcopy Promise.all Map URL': unchanged,
  'os.path.dirname path.dirname File.dirname': parentFolder,
  'os.path.basename File.basename': ofOneText((path) => posix.basename(path)),
  'path.basename': (_, args) => fromTexts(args, ([path = '', end]) => posix.basename(path, end)),
  'path.extname File.extname': ofOneText((path) => posix.extname(path)),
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
  'fs.writeFile fs.write Bun.write Deno.writeTextFile Deno.writeFile File.write IO.write': writesFile,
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
    dumpedJson(run, data, indent ?? named.get('indent')),
  'json.dump': (run, [data, file], named) =>
    file && noteWrite(run, file, dumpedJson(run, data, named.get('indent')), true),
  'json.load json.loads JSON.parse': (run, [text]) => unknownValue(text.kind === 'handle' ? noteRead(run, text) : text),
  'textwrap.dedent': (_, args) => fromTexts(args, ([text = '']) => dedented(text)),
  're.compile RegExp': (_, [pattern, flags]) =>
    pattern.kind === 'text' ? { ...pattern, flags: knownText(flags) ?? '' } : undefined,
  're.sub': (run, [pattern, to, text], named) => text && substituted(run, text, pattern, to, named),
  're.subn': (run, [pattern, to, text], named) =>
    text && listValue(run, [substituted(run, text, pattern, to, named), unknownValue()]),
  'list tuple set sorted reversed Set Array.from': (run, [all]) =>
    (all.kind === 'list' && all.keys ? listsKeys : listsItems)(run, [all], new Map()),
  'enumerate Object.entries': listsPairs,
  'Object.keys': listsKeys,
  'Object.values': listsItems,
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
  if (!builtin) {
    const result = unknownCall(run, undefined, { args, named });
    // What `subprocess.run` is given is no part of what it returns.
    return callee.kind === 'outside' && /dump|stringify/.test(callee.name)
      ? result
      : unknownValue(...args.filter(({ kind }) => kind === 'unknown'));
  }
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
  for (const value of given) if (value.kind === 'handle') noteWrite(run, value, unknownValue(...data), true);
  return self ? unknownPart(self) : unknownValue(...data);
}
