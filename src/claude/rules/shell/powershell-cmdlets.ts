// Each cmdlet that works on files, as the POSIX command that does the same.
import type { ShellCommand } from './script.ts';
import { wordValues, literalWord, type ShellWord } from './words.ts';

export interface Translation extends Partial<Pick<ShellCommand, 'inputText' | 'outputText' | 'stdout'>> {
  words: ShellWord[];
  /** The paths that it hands down a pipeline. */
  items?: ShellWord[];
}

interface Cmdlet {
  aliases: string;
  positional: string;
  /** Parameters that take a value here, and are switches in other cmdlets. */
  valued?: string;
  translate(bound: Bound): Translation;
}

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
const copying =
  (program: string): Cmdlet['translate'] =>
  (bound) =>
    asPosix(program, boundFlags(bound, { recurse: 'r' }), boundPaths(bound), boundPaths(bound, 'destination', '.'));

const CMDLETS: Record<string, Cmdlet> = {
  'Get-Content': { aliases: 'gc type cat', positional: 'path', translate: getContent },
  'Select-String': { aliases: 'sls', positional: 'pattern path', translate: selectString },
  'Get-ChildItem': { aliases: 'gci dir ls', positional: 'path filter', translate: getChildItem },
  'Get-Item': {
    aliases: 'gi',
    positional: 'path',
    translate: (bound) => ({ ...asPosix('stat', boundPaths(bound)), items: boundPaths(bound) }),
  },
  'Resolve-Path': {
    aliases: 'rvpa',
    positional: 'path',
    translate: (bound) => ({ ...asPosix('realpath'), items: boundPaths(bound) }),
  },
  'Join-Path': { aliases: '', positional: 'path childpath', translate: joinPath },
  'Import-Csv': { aliases: 'ipcsv', positional: 'path', translate: (bound) => asPosix('cat', boundPaths(bound)) },
  'Format-Hex': { aliases: 'fhx', positional: 'path', translate: (bound) => asPosix('od', boundPaths(bound)) },
  'Get-FileHash': {
    aliases: '',
    positional: 'path algorithm',
    translate: (bound) => asPosix('sha256sum', boundPaths(bound)),
  },
  'Set-Content': { aliases: 'sc', positional: 'path value', translate: setContent },
  'Add-Content': { aliases: 'ac', positional: 'path value', translate: (bound) => setContent(bound.set('append', [])) },
  'Clear-Content': {
    aliases: 'clc',
    positional: 'path',
    translate: (bound) => asPosix('truncate -s 0', boundPaths(bound)),
  },
  'Out-File': { aliases: '', positional: 'path encoding', translate: setContent },
  'Export-Csv': { aliases: 'epcsv', positional: 'path', translate: setContent },
  'Tee-Object': {
    aliases: 'tee',
    positional: 'path',
    valued: 'variable',
    translate: (bound) => ({ ...setContent(bound), stdout: undefined }),
  },
  'New-Item': { aliases: 'ni', positional: 'path', valued: 'name target', translate: newItem },
  mkdir: { aliases: 'md', positional: 'path', translate: (bound) => asPosix('mkdir', boundPaths(bound)) },
  'Copy-Item': { aliases: 'cpi copy cp', positional: 'path destination', translate: copying('cp') },
  'Move-Item': { aliases: 'mi move mv', positional: 'path destination', translate: copying('mv') },
  'Rename-Item': { aliases: 'rni ren', positional: 'path newname', translate: renameItem },
  'Remove-Item': {
    aliases: 'ri del erase rd rm rmdir',
    positional: 'path',
    translate: (bound) => asPosix('rm', boundFlags(bound, { recurse: 'r', force: 'f' }), filteredPaths(bound)),
  },
  'Set-Location': {
    aliases: 'sl chdir cd',
    positional: 'path',
    translate: (bound) => asPosix('cd', boundPaths(bound)),
  },
  'Push-Location': { aliases: 'pushd', positional: 'path', translate: (bound) => asPosix('pushd', boundPaths(bound)) },
  'Pop-Location': { aliases: 'popd', positional: '', translate: () => asPosix('popd') },
  'Get-Location': { aliases: 'gl pwd', positional: '', translate: () => asPosix('pwd') },
  'Get-Date': { aliases: '', positional: '', translate: () => asPosix('date') },
  'Test-Path': { aliases: '', positional: '', translate: () => asPosix('test') },
  'Write-Output': {
    aliases: 'write echo',
    positional: 'value',
    translate: (bound) => asPosix('echo', bound.get('value') ?? []),
  },
  'Write-Host': { aliases: '', positional: '', translate: () => asPosix('true') },
  'Select-Object': { aliases: 'select', positional: 'property', translate: selectObject },
  'Measure-Object': { aliases: 'measure', positional: '', translate: () => asPosix('wc') },
  'Out-Null': { aliases: '', positional: '', translate: () => ({ ...asPosix('true'), stdout: SILENT }) },
  'ForEach-Object': { aliases: '% foreach', positional: 'process', translate: forEachObject },
  'Where-Object': { aliases: '? where', positional: '', translate: passesOn },
  'Sort-Object': { aliases: 'sort', positional: '', translate: passesOn },
  'Format-Table': { aliases: 'ft', positional: '', translate: passesOn },
  'Format-List': { aliases: 'fl', positional: '', translate: passesOn },
  'Out-String': { aliases: '', positional: '', translate: passesOn },
  'ConvertFrom-Json': { aliases: '', positional: '', translate: passesOn },
  'ConvertTo-Json': { aliases: '', positional: '', translate: passesOn },
  'Invoke-Expression': {
    aliases: 'iex',
    positional: 'command',
    translate: (bound) => asPosix('pwsh -Command', bound.get('command') ?? []),
  },
  'Invoke-WebRequest': { aliases: 'iwr', positional: 'uri', valued: 'outfile', translate: download },
  'Invoke-RestMethod': { aliases: 'irm', positional: 'uri', valued: 'outfile', translate: download },
};

const CMDLET_NAMES = new Map(
  Object.entries(CMDLETS).flatMap(([name, { aliases }]) =>
    [name, ...aliases.split(' ').filter(Boolean)].map((each) => [each.toLowerCase(), name] as const),
  ),
);

const SWITCHES =
  'recurse force raw append nonewline list quiet wait casesensitive simplematch allmatches notmatch noclobber passthru file directory name hidden whatif confirm verbose asbytestream';
const VALUED =
  'path literalpath pspath lp filepath destination newname value inputobject totalcount head first last tail skip pattern filter include exclude context depth encoding itemtype type delimiter readcount childpath property expandproperty attributes width erroraction ea warningaction outvariable';
const SYNONYMS: Record<string, string> = {
  literalpath: 'path',
  pspath: 'path',
  lp: 'path',
  filepath: 'path',
  inputobject: 'value',
  totalcount: 'first',
  head: 'first',
  tail: 'last',
  type: 'itemtype',
};

/** The full name of a cmdlet or alias, in any letter case. Undefined for other programs. */
export function cmdletName(written: string): string | undefined {
  return CMDLET_NAMES.get(written.toLowerCase().replace(/^[\w.]+\\(?=\w+-)/, ''));
}

/** `piped` are the paths that the command before it hands on. */
export function translateCmdlet(name: string, args: Argument[], piped: ShellWord[] = []): Translation | undefined {
  const cmdlet = CMDLETS[name];
  if (!cmdlet) return undefined;
  const positional = cmdlet.positional.split(' ').filter(Boolean);
  const takesPiped =
    piped.length > 0 && /^(Get-Content|Select-String|(Copy|Move|Remove|Rename)-Item|Clear-Content)$/.test(name);
  const given = takesPiped ? [{ parameter: 'path', values: piped }, ...args] : args;
  return cmdlet.translate(bindParameters(given, positional, cmdlet.valued?.split(' ')));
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

function asPosix(start: string, ...lists: ShellWord[][]): Translation {
  return { words: [...start.split(' ').map(literalWord), ...lists.flat()] };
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
  const folders = boundPaths(bound, 'path', '.').map((path) => ({
    ...path,
    value: path.value.replace(/(^|\/)\*$/, '$1.'),
  }));
  return names.length > 0 ? pathsBelow(folders, names) : boundPaths(bound);
}

function getContent(bound: Bound): Translation {
  const [first, last] = [bound.get('first'), bound.get('last')];
  if (bound.has('wait')) return asPosix('tail -f', filteredPaths(bound));
  return asPosix(first ? 'head -n' : last ? 'tail -n' : 'cat', first ?? last ?? [], filteredPaths(bound));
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
  return asPosix(bound.has('casesensitive') ? 'grep -n' : 'grep -n -i', patterns, boundPaths(bound));
}

function getChildItem(bound: Bound): Translation {
  const places = boundPaths(bound, 'path', '.');
  const names = nameFilters(bound);
  // Any path may be a folder, whose files are the items.
  const items =
    names.length > 0
      ? filteredPaths(bound)
      : [...places.filter(({ value }) => value !== '.'), ...pathsBelow(places, [literalWord('*')])];
  if (!bound.has('recurse') && !bound.has('depth')) return { ...asPosix('ls', filteredPaths(bound)), items };
  return {
    ...asPosix(
      'find',
      places,
      names.flatMap((name) => [literalWord('-name'), name]),
    ),
    items,
  };
}

function joinPath(bound: Bound): Translation {
  const parts = boundPaths(bound, 'childpath').map((part) => [part]);
  return { ...asPosix('true'), items: parts.reduce(pathsBelow, boundPaths(bound)) };
}

function setContent(bound: Bound): Translation {
  const lines = bound.get('value');
  const inputText =
    lines &&
    wordValues(lines)
      .map((line) => (bound.has('nonewline') ? line : `${line}\n`))
      .join('');
  return { ...asPosix('tee', boundFlags(bound, { append: 'a' }), boundPaths(bound)), inputText, stdout: SILENT };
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
  return { ...asPosix('curl', bound.get('uri') ?? []), stdout: file && { file, appends: false } };
}

/**
 * Binds arguments as PowerShell does: by any start of a name, and the rest to `positional` in order. `own` lists the
 * parameters that take a value in this cmdlet alone.
 */
function bindParameters(args: Argument[], positional: string[], own: string[] = []): Bound {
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
    bound.set(SYNONYMS[name] ?? name, given);
  }
  const open = positional.filter((name) => !bound.has(name));
  // What is left over goes to the last, as the words of `echo a b` and the files of a POSIX `rm a b` do.
  for (const [index, name] of open.entries()) {
    const values = unnamed.slice(index, index === open.length - 1 ? undefined : index + 1).flat();
    if (values.length > 0) bound.set(name, values);
  }
  return bound;
}
