// Each cmdlet that works on files, as the POSIX command that does the same.
import type { ShellCommand } from './script.ts';
import { spansOfWords, wordValues, byNames, literalWord, type ShellWord } from './words.ts';

export interface Translation extends Partial<Pick<ShellCommand, 'inputText' | 'outputText' | 'textSpans' | 'stdout'>> {
  words: ShellWord[];
  /** The paths that it hands down a pipeline. */
  items?: ShellWord[];
}

type Translator = (bound: Bound) => Translation;

/** `valued` are the parameters that take a value here, and are switches in other cmdlets. */
type Cmdlet = [translate: Translator, positional?: string, valued?: string];

/** One argument of a cmdlet. A list such as `a,b` has several values. */
export interface Argument {
  values: ShellWord[];
  /** The name, if it is written as `-Name`. */
  parameter?: string;
}

/** The values of a cmdlet's parameters, by their names in lower case. A switch has none. */
type Bound = Map<string, ShellWord[]>;

const SILENT = { file: literalWord('/dev/null'), appends: false };
const passesOn = (): Translation => asPosix('cat');

/** By each cmdlet's name, and then its aliases. */
const CMDLETS: Record<string, Cmdlet> = {
  'Get-Content gc type cat': [getContent, 'path'],
  'Select-String sls': [selectString, 'pattern path'],
  'Get-ChildItem gci dir ls': [getChildItem, 'path filter'],
  'Get-Item gi': [(bound) => ({ ...asPosix('stat', boundPaths(bound)), items: boundPaths(bound) }), 'path'],
  'Resolve-Path rvpa': [(bound) => ({ ...asPosix('realpath'), items: boundPaths(bound) }), 'path'],
  'Join-Path': [joinPath, 'path childpath'],
  'Import-Csv ipcsv': [onPaths('cat'), 'path'],
  'Format-Hex fhx': [onPaths('od'), 'path'],
  'Get-FileHash': [onPaths('sha256sum'), 'path algorithm'],
  'Set-Content sc': [setContent, 'path value'],
  'Add-Content ac': [(bound) => setContent(bound.set('append', [])), 'path value'],
  'Clear-Content clc': [onPaths('truncate -s 0'), 'path'],
  'Out-File': [setContent, 'path encoding'],
  'Export-Csv epcsv': [setContent, 'path'],
  'Tee-Object tee': [(bound) => ({ ...setContent(bound), stdout: undefined }), 'path', 'variable'],
  'New-Item ni': [newItem, 'path', 'name target'],
  'mkdir md': [onPaths('mkdir'), 'path'],
  'Copy-Item cpi copy cp': [copying('cp'), 'path destination'],
  'Move-Item mi move mv': [copying('mv'), 'path destination'],
  'Rename-Item rni ren': [renameItem, 'path newname'],
  'Remove-Item ri del erase rd rm rmdir': [removeItem, 'path'],
  'Set-Location sl chdir cd': [onPaths('cd'), 'path'],
  'Push-Location pushd': [onPaths('pushd'), 'path'],
  'Pop-Location popd': [() => asPosix('popd')],
  'Get-Location gl pwd': [() => asPosix('pwd')],
  'Get-Date': [() => asPosix('date')],
  'Test-Path': [() => asPosix('test')],
  'Write-Output write echo': [(bound) => asPosix('echo', bound.get('value')), 'value'],
  'Write-Host': [() => asPosix('true')],
  'Select-Object select': [selectObject, 'property'],
  'Measure-Object measure': [() => asPosix('wc')],
  'Out-Null': [() => ({ ...asPosix('true'), stdout: SILENT })],
  'ForEach-Object % foreach': [forEachObject, 'process'],
  'Where-Object ? where': [passesOn],
  'Sort-Object sort': [passesOn],
  'Format-Table ft': [passesOn],
  'Format-List fl': [passesOn],
  'Out-String': [passesOn],
  'ConvertFrom-Json': [passesOn],
  'ConvertTo-Json': [passesOn],
  'Invoke-Expression iex': [(bound) => asPosix('pwsh -Command', bound.get('command')), 'command'],
  'Invoke-WebRequest iwr': [download, 'uri', 'outfile'],
  'Invoke-RestMethod irm': [download, 'uri', 'outfile'],
};

const BY_ANY_NAME = new Map<string, { name: string; cmdlet: Cmdlet }>();
for (const [names, cmdlet] of Object.entries(CMDLETS))
  for (const name of names.toLowerCase().split(' ')) BY_ANY_NAME.set(name, { name: names.replace(/ .*/, ''), cmdlet });

const SWITCHES =
  'recurse force raw append nonewline list quiet wait casesensitive simplematch allmatches notmatch noclobber passthru file directory name hidden whatif confirm verbose asbytestream';
const VALUED =
  'path literalpath pspath lp filepath destination newname value inputobject totalcount head first last tail skip pattern filter include exclude context depth encoding itemtype type delimiter readcount childpath property expandproperty attributes width erroraction ea warningaction outvariable';
const SYNONYMS = byNames({
  'literalpath pspath lp filepath': 'path',
  inputobject: 'value',
  'totalcount head': 'first',
  tail: 'last',
  type: 'itemtype',
});

/** The full name of a cmdlet or alias, in any letter case. Undefined for other programs. */
export function cmdletName(written: string): string | undefined {
  return BY_ANY_NAME.get(written.toLowerCase().replace(/^[\w.]+\\(?=\w+-)/, ''))?.name;
}

/** `piped` are the paths that the command before it hands on. */
export function translateCmdlet(name: string, args: Argument[], piped: ShellWord[] = []): Translation | undefined {
  const [translate, positional, valued] = BY_ANY_NAME.get(name.toLowerCase())?.cmdlet ?? [];
  const takesPiped =
    piped.length > 0 && /^(Get-Content|Select-String|(Copy|Move|Remove|Rename)-Item|Clear-Content)$/.test(name);
  const given = takesPiped ? [{ parameter: 'path', values: piped }, ...args] : args;
  return translate?.(bindParameters(given, positional?.split(' '), valued?.split(' ')));
}

/** A static method of `[IO.File]`, with its arguments. */
export function translateFileMethod(method: string, [path, other]: ShellWord[]): Translation | undefined {
  const bound: Bound = new Map(
    Object.entries({ path, value: other, destination: other }).map(([name, word]) => [name, word ? [word] : []]),
  );
  if (/^(read|opentext|openread)/i.test(method)) return getContent(bound);
  if (/^append/i.test(method)) bound.set('append', []);
  if (/^(write|append)/i.test(method)) return setContent(bound.set('nonewline', []));
  if (/^delete$/i.test(method)) return asPosix('rm', boundPaths(bound));
  return /^(copy|move)$/i.test(method) ? copying(/^c/i.test(method) ? 'cp' : 'mv')(bound) : undefined;
}

export function asPosix(start: string, ...lists: (ShellWord[] | undefined)[]): Translation {
  return { words: [...start.split(' ').map(literalWord), ...lists.flatMap((list) => list ?? [])] };
}

export function joinedLines(lines: ShellWord[], end: string = '\n'): string {
  return lines.map(({ value }) => value + end).join('');
}

function onPaths(start: string): Translator {
  return (bound) => asPosix(start, boundPaths(bound));
}

function copying(program: string): Translator {
  return (bound) =>
    asPosix(program, boundFlags(bound, { recurse: 'r' }), boundPaths(bound), boundPaths(bound, 'destination', '.'));
}

function removeItem(bound: Bound): Translation {
  return asPosix('rm', boundFlags(bound, { recurse: 'r', force: 'f' }), filteredPaths(bound));
}

function boundFlags(bound: Bound, letters: Record<string, string>): ShellWord[] {
  const given = Object.entries(letters).flatMap(([name, letter]) => (bound.has(name) ? [letter] : []));
  return given.length > 0 ? [literalWord(`-${given.join('')}`)] : [];
}

/** A cmdlet expands wildcards itself, also in quotes, and takes a backslash as a separator on every system. */
export function asPath(word: ShellWord): ShellWord {
  const value = word.value.replaceAll('\\', '/').replace(/^-/, './-');
  return { ...word, text: value, value, isPattern: /[*?]/.test(value) };
}

function boundPaths(bound: Bound, name: string = 'path', fallback?: string): ShellWord[] {
  return (bound.get(name) ?? (fallback ? [literalWord(fallback)] : [])).map(asPath);
}

function pathsBelow(folders: ShellWord[], names: ShellWord[]): ShellWord[] {
  return folders.flatMap((folder) =>
    names.map((name) =>
      asPath({ ...folder, value: `${folder.value}/${name.value}`, isDynamic: folder.isDynamic || name.isDynamic }),
    ),
  );
}

function nameFilters(bound: Bound): ShellWord[] {
  return [...(bound.get('filter') ?? []), ...(bound.get('include') ?? [])];
}

/** The paths, narrowed by `-Filter` or `-Include`. */
function filteredPaths(bound: Bound): ShellWord[] {
  const names = nameFilters(bound);
  const asFolder = (path: ShellWord): ShellWord => ({ ...path, value: path.value.replace(/(^|\/)\*$/, '$1.') });
  return names.length > 0 ? pathsBelow(boundPaths(bound, 'path', '.').map(asFolder), names) : boundPaths(bound);
}

function getContent(bound: Bound): Translation {
  const [first, last] = [bound.get('first'), bound.get('last')];
  if (bound.has('wait')) return asPosix('tail -f', filteredPaths(bound));
  return asPosix(first ? 'head -n' : last ? 'tail -n' : 'cat', first ?? last, filteredPaths(bound));
}

function selectObject(bound: Bound): Translation {
  const [first, last, skip = 0] = ['first', 'last', 'skip'].map(
    (name) => Number(bound.get(name)?.[0]?.value) || undefined,
  );
  if (last) return asPosix(`tail -n ${last}`);
  return first || skip ? asPosix(`sed -n ${skip + 1},${first ? skip + first : '$'}p`) : passesOn();
}

/** Without a script block it calls a member of each object, which can do anything. */
function forEachObject(bound: Bound): Translation {
  const members = (bound.get('process') ?? []).filter(({ text }) => !/^\{|Name$/i.test(text));
  return members.length > 0 ? asPosix('ForEach-Object', members) : passesOn();
}

function selectString(bound: Bound): Translation {
  const patterns = (bound.get('pattern') ?? []).flatMap((pattern) => [literalWord('-e'), pattern]);
  return asPosix(
    bound.has('casesensitive') ? 'grep -n' : 'grep -n -i',
    patterns,
    exclusions(bound, '--exclude'),
    boundPaths(bound),
  );
}

function getChildItem(bound: Bound): Translation {
  const places = boundPaths(bound, 'path', '.');
  const names = nameFilters(bound);
  // Any path may be a folder, whose files are the items.
  const items =
    names.length > 0
      ? filteredPaths(bound)
      : [...places.filter(({ value }) => value !== '.'), ...pathsBelow(places, [literalWord('*')])];
  if (!bound.has('recurse') && !bound.has('depth'))
    return { ...asPosix('ls', exclusions(bound, '-I'), filteredPaths(bound)), items };
  const tests = names.flatMap((name) => [literalWord('-name'), name]);
  return { ...asPosix('find', places, tests, exclusions(bound, '-not -name')), items };
}

/** Each name of `-Exclude`, after the POSIX option that leaves it out. */
function exclusions(bound: Bound, option: string): ShellWord[] {
  return (bound.get('exclude') ?? []).flatMap((name) => asPosix(option, [name]).words);
}

function joinPath(bound: Bound): Translation {
  const parts = boundPaths(bound, 'childpath').map((part) => [part]);
  return { ...asPosix('true'), items: parts.reduce(pathsBelow, boundPaths(bound)) };
}

function setContent(bound: Bound): Translation {
  const lines = bound.get('value');
  const inputText = lines && joinedLines(lines, bound.has('nonewline') ? '' : '\n');
  const tee = asPosix('tee', boundFlags(bound, { append: 'a' }), boundPaths(bound));
  return { ...tee, inputText, textSpans: spansOfWords(lines ?? []), stdout: SILENT };
}

function newItem(bound: Bound): Translation {
  const name = bound.get('name');
  if (name) bound.set('path', pathsBelow(boundPaths(bound, 'path', '.'), name));
  const [type = 'file'] = wordValues(bound.get('itemtype') ?? []);
  if (/^d/i.test(type)) return asPosix('mkdir', boundPaths(bound));
  return /^f/i.test(type) && bound.has('value')
    ? setContent(bound.set('nonewline', []))
    : asPosix('touch', boundPaths(bound));
}

function renameItem(bound: Bound): Translation {
  const folders = boundPaths(bound)
    .slice(0, 1)
    .map((path) => ({ ...path, value: path.value.replace(/[^/]*$/, '.') }));
  return asPosix('mv', boundPaths(bound), pathsBelow(folders, boundPaths(bound, 'newname')));
}

function download(bound: Bound): Translation {
  const [file] = boundPaths(bound, 'outfile');
  return { ...asPosix('curl', bound.get('uri')), stdout: file && { file, appends: false } };
}

/**
 * Binds arguments as PowerShell does: by any start of a name, and the rest to `positional` in order. `own` lists the
 * parameters that take a value in this cmdlet alone.
 */
function bindParameters(args: Argument[], positional: string[] = [], own: string[] = []): Bound {
  const valued = [...positional, ...own, ...VALUED.split(' ')];
  const names = [...own, ...SWITCHES.split(' '), ...valued];
  const bound: Bound = new Map();
  const unnamed: ShellWord[][] = [];
  const rest = args.values();
  for (const { parameter, values } of rest) {
    if (parameter === undefined) {
      unnamed.push(values);
      continue;
    }
    const written = parameter.toLowerCase();
    const starts = (name: string): boolean => name.startsWith(written);
    const name = names.includes(written) ? written : (positional.find(starts) ?? names.find(starts) ?? written);
    const given = values.length === 0 && valued.includes(name) ? (rest.next().value?.values ?? []) : values;
    if (given[0]?.text.toLowerCase().endsWith('$false')) continue;
    bound.set(SYNONYMS.get(name) ?? name, given);
  }
  const open = positional.filter((name) => !bound.has(name));
  // What is left over goes to the last, as the words of `echo a b` and the files of a POSIX `rm a b` do.
  for (const [index, name] of open.entries()) {
    const values = unnamed.slice(index, index === open.length - 1 ? undefined : index + 1).flat();
    if (values.length > 0) bound.set(name, values);
  }
  return bound;
}
