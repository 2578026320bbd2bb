// Each cmdlet that works on files, as the POSIX command that does the same.
import { literalWord, valuesOf, type ShellCommand, type ShellWord } from '../script.ts';
import { bindParameters, type Argument, type Bound } from './parameters.ts';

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

const SILENT = { file: literalWord('/dev/null'), appends: false };
const passesOn = (): Translation => command('cat');
const copying =
  (program: string): Cmdlet['translate'] =>
  (bound) =>
    command(program, flags(bound, { recurse: 'r' }), paths(bound), paths(bound, 'destination', '.'));

const CMDLETS: Record<string, Cmdlet> = {
  'Get-Content': { aliases: 'gc type cat', positional: 'path', translate: getContent },
  'Select-String': { aliases: 'sls', positional: 'pattern path', translate: selectString },
  'Get-ChildItem': { aliases: 'gci dir ls', positional: 'path filter', translate: getChildItem },
  'Get-Item': {
    aliases: 'gi',
    positional: 'path',
    translate: (bound) => ({ ...command('stat', paths(bound)), items: paths(bound) }),
  },
  'Resolve-Path': {
    aliases: 'rvpa',
    positional: 'path',
    translate: (bound) => ({ ...command('realpath'), items: paths(bound) }),
  },
  'Join-Path': { aliases: '', positional: 'path childpath', translate: joinPath },
  'Import-Csv': { aliases: 'ipcsv', positional: 'path', translate: (bound) => command('cat', paths(bound)) },
  'Format-Hex': { aliases: 'fhx', positional: 'path', translate: (bound) => command('od', paths(bound)) },
  'Get-FileHash': {
    aliases: '',
    positional: 'path algorithm',
    translate: (bound) => command('sha256sum', paths(bound)),
  },
  'Set-Content': { aliases: 'sc', positional: 'path value', translate: write },
  'Add-Content': { aliases: 'ac', positional: 'path value', translate: (bound) => write(bound.set('append', [])) },
  'Clear-Content': { aliases: 'clc', positional: 'path', translate: (bound) => command('truncate -s 0', paths(bound)) },
  'Out-File': { aliases: '', positional: 'path encoding', translate: write },
  'Export-Csv': { aliases: 'epcsv', positional: 'path', translate: write },
  'Tee-Object': {
    aliases: 'tee',
    positional: 'path',
    valued: 'variable',
    translate: (bound) => ({ ...write(bound), stdout: undefined }),
  },
  'New-Item': { aliases: 'ni', positional: 'path', valued: 'name target', translate: newItem },
  mkdir: { aliases: 'md', positional: 'path', translate: (bound) => command('mkdir', paths(bound)) },
  'Copy-Item': { aliases: 'cpi copy cp', positional: 'path destination', translate: copying('cp') },
  'Move-Item': { aliases: 'mi move mv', positional: 'path destination', translate: copying('mv') },
  'Rename-Item': { aliases: 'rni ren', positional: 'path newname', translate: renameItem },
  'Remove-Item': {
    aliases: 'ri del erase rd rm rmdir',
    positional: 'path',
    translate: (bound) => command('rm', flags(bound, { recurse: 'r', force: 'f' }), filtered(bound)),
  },
  'Set-Location': { aliases: 'sl chdir cd', positional: 'path', translate: (bound) => command('cd', paths(bound)) },
  'Push-Location': { aliases: 'pushd', positional: 'path', translate: (bound) => command('pushd', paths(bound)) },
  'Pop-Location': { aliases: 'popd', positional: '', translate: () => command('popd') },
  'Get-Location': { aliases: 'gl pwd', positional: '', translate: () => command('pwd') },
  'Get-Date': { aliases: '', positional: '', translate: () => command('date') },
  'Test-Path': { aliases: '', positional: '', translate: () => command('test') },
  'Write-Output': {
    aliases: 'write echo',
    positional: 'value',
    translate: (bound) => command('echo', bound.get('value') ?? []),
  },
  'Write-Host': { aliases: '', positional: '', translate: () => command('true') },
  'Select-Object': { aliases: 'select', positional: 'property', translate: selectObject },
  'Measure-Object': { aliases: 'measure', positional: '', translate: () => command('wc') },
  'Out-Null': { aliases: '', positional: '', translate: () => ({ ...command('true'), stdout: SILENT }) },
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
    translate: (bound) => command('pwsh -Command', bound.get('command') ?? []),
  },
  'Invoke-WebRequest': { aliases: 'iwr', positional: 'uri', valued: 'outfile', translate: download },
  'Invoke-RestMethod': { aliases: 'irm', positional: 'uri', valued: 'outfile', translate: download },
};

const NAMES = new Map(
  Object.entries(CMDLETS).flatMap(([name, { aliases }]) =>
    [name, ...aliases.split(' ').filter(Boolean)].map((each) => [each.toLowerCase(), name] as const),
  ),
);

/** The full name of a cmdlet or alias, in any letter case. Undefined for other programs. */
export function cmdletName(written: string): string | undefined {
  return NAMES.get(written.toLowerCase().replace(/^[\w.]+\\(?=\w+-)/, ''));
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
  if (/^(write|append)/i.test(method)) return write(bound.set('nonewline', []));
  if (/^delete$/i.test(method)) return command('rm', paths(bound));
  return /^(copy|move)$/i.test(method) ? copying(/^c/i.test(method) ? 'cp' : 'mv')(bound) : undefined;
}

function command(start: string, ...lists: ShellWord[][]): Translation {
  return { words: [...start.split(' ').map(literalWord), ...lists.flat()] };
}

function flags(bound: Bound, letters: Record<string, string>): ShellWord[] {
  const given = Object.entries(letters).flatMap(([name, letter]) => (bound.has(name) ? [letter] : []));
  return given.length > 0 ? [literalWord(`-${given.join('')}`)] : [];
}

/** A cmdlet expands wildcards itself, also in quotes, and takes a backslash as a separator on every system. */
export function asPath(word: ShellWord): ShellWord {
  const value = word.value.replaceAll('\\', '/').replace(/^-/, './-');
  return { ...word, text: value, value, isPattern: /[*?]/.test(value) };
}

function paths(bound: Bound, name: string = 'path', fallback?: string): ShellWord[] {
  return (bound.get(name) ?? (fallback ? [literalWord(fallback)] : [])).map(asPath);
}

function below(folders: ShellWord[], names: ShellWord[]): ShellWord[] {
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
function filtered(bound: Bound): ShellWord[] {
  const names = nameFilters(bound);
  const folders = paths(bound, 'path', '.').map((path) => ({ ...path, value: path.value.replace(/(^|\/)\*$/, '$1.') }));
  return names.length > 0 ? below(folders, names) : paths(bound);
}

function getContent(bound: Bound): Translation {
  const [first, last] = [bound.get('first'), bound.get('last')];
  if (bound.has('wait')) return command('tail -f', filtered(bound));
  return command(first ? 'head -n' : last ? 'tail -n' : 'cat', first ?? last ?? [], filtered(bound));
}

function selectObject(bound: Bound): Translation {
  const [first, last, skip = 0] = ['first', 'last', 'skip'].map(
    (name) => Number(bound.get(name)?.[0]?.value) || undefined,
  );
  if (last) return command(`tail -n ${last}`);
  return first || skip ? command(`sed -n ${skip + 1},${first ? skip + first : '$'}p`) : passesOn();
}

/** Without a script block it calls a member of each object, which can do anything. */
function forEachObject(bound: Bound): Translation {
  const members = (bound.get('process') ?? []).filter(({ text }) => !/^\{|Name$/i.test(text));
  return members.length > 0 ? command('ForEach-Object', members) : passesOn();
}

function selectString(bound: Bound): Translation {
  const patterns = (bound.get('pattern') ?? []).flatMap((pattern) => [literalWord('-e'), pattern]);
  return command(bound.has('casesensitive') ? 'grep -n' : 'grep -n -i', patterns, paths(bound));
}

function getChildItem(bound: Bound): Translation {
  const places = paths(bound, 'path', '.');
  const names = nameFilters(bound);
  // Any path may be a folder, whose files are the items.
  const items =
    names.length > 0
      ? filtered(bound)
      : [...places.filter(({ value }) => value !== '.'), ...below(places, [literalWord('*')])];
  if (!bound.has('recurse') && !bound.has('depth')) return { ...command('ls', filtered(bound)), items };
  return {
    ...command(
      'find',
      places,
      names.flatMap((name) => [literalWord('-name'), name]),
    ),
    items,
  };
}

function joinPath(bound: Bound): Translation {
  const parts = paths(bound, 'childpath').map((part) => [part]);
  return { ...command('true'), items: parts.reduce(below, paths(bound)) };
}

function write(bound: Bound): Translation {
  const lines = bound.get('value');
  const inputText =
    lines &&
    valuesOf(lines)
      .map((line) => (bound.has('nonewline') ? line : `${line}\n`))
      .join('');
  return { ...command('tee', flags(bound, { append: 'a' }), paths(bound)), inputText, stdout: SILENT };
}

function newItem(bound: Bound): Translation {
  const name = bound.get('name');
  if (name) bound.set('path', below(paths(bound, 'path', '.'), name));
  const [type = 'file'] = valuesOf(bound.get('itemtype') ?? []);
  if (/^d/i.test(type)) return command('mkdir', paths(bound));
  return /^f/i.test(type) && bound.has('value') ? write(bound.set('nonewline', [])) : command('touch', paths(bound));
}

function renameItem(bound: Bound): Translation {
  const folders = paths(bound)
    .slice(0, 1)
    .map((path) => ({ ...path, value: path.value.replace(/[^/]*$/, '.') }));
  return command('mv', paths(bound), below(folders, paths(bound, 'newname')));
}

function download(bound: Bound): Translation {
  const [file] = paths(bound, 'outfile');
  return { ...command('curl', bound.get('uri') ?? []), stdout: file && { file, appends: false } };
}
