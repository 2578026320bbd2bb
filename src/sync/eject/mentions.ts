// Finds Claude's files in a text. A wrong find only keeps a file, so a doubtful one counts.
import { basename, dirname, extname, join, resolve } from 'node:path';
import { statOf } from '../../base/disk.ts';
import { unique } from '../../base/collections.ts';
import { foldersUp, isWithin } from '../../base/paths.ts';

export interface Text {
  path: string;
  text: string;
  /**
   * `prose` names a file only by its path through `.claude`, since it speaks of `CLAUDE.md` in passing. A `script` may
   * also start from a folder around it, or from a variable that holds Claude's.
   */
  kind: 'prose' | 'code' | 'script';
}

export interface Mention {
  path: string;
  line: number;
  text: string;
  /** The files and folders that it may mean. */
  named: string[];
}

/** What a text could mean, as absolute paths. */
export interface ClaudePlaces {
  home: string;
  /** The `.claude` folders of the project and its packages. */
  inProject: string[];
  /** The `CLAUDE.md` and `.mcp.json` files. */
  loose: string[];
  /** The names in a folder. The same few are asked about for every word of every script. */
  namesIn: (folder: string) => Set<string>;
}

const CLAUDE_FOLDER = /((?:~|\$\{?HOME\}?)["']?\/)?(?<![\w.-])\.claude(?![\w-]|\.\w)|CLAUDE_CONFIG_DIR\S*?(?=\/)/g;
/** Also in a regular expression, or with a wildcard. */
const LOOSE_FILE = /\bCLAUDE(?:\\?\.local)?\\?\.md\b|\bCLAUDE\.?\*|(?<![\w-])\.mcp\\?\.json\b/g;
/** A file's name, or a word before a slash or a quote. After a plain folder, as in `src/rules/`, it is somebody else's. */
const PATH_START = /(?<![\w.$-])(?<!(?<![\w.${-])[\w.-]*\w\/)(?:[\w-]+(?:\.[\w-]+)+|[\w-]+(?=[/\\"'`]))/g;
/** Any word after a variable or `..` and a slash, or after a word that takes a path. */
const AFTER_LEAD = /(?<=(?:\$\w+|[.})"'])\/|\b(?:cd|pushd|find|ls|from|import) )[\w-]+/g;
/** A step to the folder above. */
const CLIMB =
  /(?<=[/"' ])(?<!\.\.\/)\.\.(?=[/"';)\s])(?!["']?\/\.\.|\/[\w-])|\.parent\.parent\b(?!\.parent)|\.parents\[1\]/g;
const SEARCH = /\b(?:find|r?glob\w*|walk\w*|readdir\w*|listdir|iterdir|scandir|rg|grep -\w*[rR]\w*)\b/;
/** Of one value, so not of a list of folders to skip. */
const ASSIGNMENT = /^\s*(?:\w+ )*\w+ ?=(?! *[[{(])/;
const PROGRAM = /(?:^|[\\/])[\w-]+$|\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb|pl|php|ps1)$/;
const MAX_PATH_LENGTH = 400;

export function mentionsIn({ path, text, kind }: Text, places: ClaudePlaces): Mention[] {
  const all = [places.home, ...places.inProject];
  const { namesIn } = places;
  const around = foldersUp(dirname(path)).filter((above) => all.some((folder) => isWithin(above, folder)));
  const isProgram = kind === 'script' || (kind === 'code' && PROGRAM.test(path));
  const finds: { index: number; named: string[] }[] = [];
  const after = (index: number): string => text.slice(index, index + MAX_PATH_LENGTH);
  const before = (index: number): string =>
    text
      .slice(Math.max(0, index - MAX_PATH_LENGTH), index)
      .split('\n')
      .at(-1) ?? '';
  const searchesAt = (index: number): boolean => SEARCH.test(before(index) + after(index).split('\n')[0]);

  let mayBeInVariable = false;
  for (const { 0: written, 1: inHome, index } of text.matchAll(CLAUDE_FOLDER)) {
    const rest = after(index + written.length);
    const mayBeAll = kind === 'script' && !/^\/[\w.]/.test(rest);
    const named = (inHome ? [places.home] : all).flatMap((folder) => {
      const below = pathsFrom(folder, rest, namesIn, isProgram);
      return mayBeAll && below.length === 0 && searchesAt(index) ? folder : below;
    });
    mayBeInVariable ||= isProgram && /^["')]*[;\r\n]/.test(rest) && ASSIGNMENT.test(before(index));
    // Tools are told to skip all of the folder in this way.
    finds.push({ index, named: kind !== 'script' && /^(?:\/\*+)+(?![\w/.*])/.test(rest) ? [] : named });
  }
  for (const { 0: written, index } of text.matchAll(LOOSE_FILE)) {
    const start = written.replace(/\\|\.?\*/g, '');
    const named = places.loose.filter((file) => basename(file).startsWith(start));
    finds.push({ index, named: kind === 'prose' || (!isProgram && written.endsWith('*')) ? [] : named });
  }
  if (kind === 'script' || mayBeInVariable) {
    const starts = unique([...all, ...around]).map((folder) => ({ folder, names: namesIn(folder) }));
    for (const { 0: word, index } of [PATH_START, AFTER_LEAD].flatMap((start) => [...text.matchAll(start)])) {
      const named = starts.flatMap(({ folder, names }) =>
        names.has(word) || names.has(`${word}.json`) ? pathsFrom(folder, after(index), namesIn) : [],
      );
      if (named.length > 0) finds.push({ index, named });
    }
    const [, above] = around;
    for (const { 0: written, index } of text.matchAll(CLIMB)) {
      const below = above === undefined ? [] : pathsFrom(above, after(index + written.length), namesIn);
      const named = above !== undefined && below.length === 0 && searchesAt(index) ? [above] : below;
      if (named.length > 0) finds.push({ index, named });
    }
  }

  const lines = finds.length > 0 ? text.split('\n') : [];
  const byLine = new Map<number, Mention>();
  let [line, end] = [0, -1];
  for (const { index, named } of finds.sort((a, b) => a.index - b.index)) {
    while (index > end) end += (lines[line++] ?? '').length + 1;
    const mention = byLine.get(line) ?? { path, line, text: lines[line - 1]?.trim() ?? '', named: [] };
    mention.named.push(...named);
    byLine.set(line, mention);
  }
  return [...byLine.values()];
}

/**
 * Follows the words of `rest` down from `folder` for as long as they exist. What stands between them does not count, so
 * `a/b`, `"a", "b"` and `"a" / "b"` are one path, and `a/$name` is all of `a`. One that starts with slashes
 * goes on with them. A first word with a wildcard or a variable stands for each name that it may match, and an import
 * leaves out the extension.
 */
function pathsFrom(folder: string, rest: string, namesIn: ClaudePlaces['namesIn'], expands: boolean = true): string[] {
  const names = [...namesIn(folder)];
  const [, pattern] = /^["']?\/?([\w.-]*[*${][^\s/"'`)]*)/.exec(rest) ?? [];
  if (pattern !== undefined && expands) {
    const [start = '', end = ''] = [/^[\w.-]*/, /(?<=\*)[\w.-]*$/].map((part) => part.exec(pattern)?.[0]);
    return names.filter((name) => name.startsWith(start) && name.endsWith(end)).map((name) => join(folder, name));
  }
  const next = rest.replace(/^(?:[^\p{L}\d_.@-]|\.(?![\w.]))+/u, '');
  const isNext = (name: string): boolean => next.startsWith(name) && !/^[\w-]/.test(next.slice(name.length));
  return names.flatMap((name) => {
    if (name[0] !== next[0]) return [];
    if (!isNext(name) && !isNext(name.replace(/\.(?:json|[cm]?js|py)$/, '') || name)) return [];
    const tail = next.slice(name.length);
    const hasEnded = rest.startsWith('/') && !/^["']?\//.test(tail);
    const below = hasEnded ? [] : pathsFrom(join(folder, name), tail, namesIn, false);
    return below.length > 0 ? below : join(folder, name);
  });
}

/** The programs and lists that a script may run or read, from its own folder or one of `bases`. */
export function helpersOf({ path, text }: Text, bases: string[]): string[] {
  const words = unique(text.replace(/\$\{?\w+\}?/g, ' ').match(/[\w.@/-]+/g) ?? []);
  const isHelper = (file: string): boolean => {
    const stats = statOf(file);
    return stats?.isFile() === true && (extname(file) !== '' || (stats.mode & 0o100) !== 0);
  };
  return words
    .filter((word) => /[./]/.test(word) && (PROGRAM.test(word) || word.endsWith('.txt')))
    .flatMap((word) => [resolve(dirname(path), word), ...[dirname(path), ...bases].map((base) => join(base, word))])
    .filter(isHelper);
}

/** A script outside Claude's folders may know the project by its `.claude`, or write into that. */
export function needsProjectsFolder({ path, text }: Text, { home, inProject }: ClaudePlaces): boolean {
  const isOutside = ![home, ...inProject].some((folder) => isWithin(path, folder));
  return isOutside && [...text.matchAll(CLAUDE_FOLDER)].some(([written]) => written === '.claude');
}
