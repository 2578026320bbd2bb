// Finds Claude's files in a text. A wrong find only keeps a file, so a doubtful one counts.
import { basename, dirname, join } from 'node:path';
import { namesIn } from '../../base/disk.ts';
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
}

const CLAUDE_FOLDER = /((?:~|\$\{?HOME\}?)["']?\/)?(?<![\w.-])\.claude(?![\w-]|\.\w)|CLAUDE_CONFIG_DIR\S*?(?=\/)/g;
const LOOSE_FILE = /\bCLAUDE(?:\.local)?\.md\b|(?<![\w-])\.mcp\.json\b/g;
/** A file's name, or a word before a slash or a quote. After a plain folder, as in `src/rules/`, it is somebody else's. */
const PATH_START = /(?<![\w.$-])(?<!(?<![\w.$-])[\w.-]*\w\/)(?:[\w-]+(?:\.[\w-]+)+|[\w-]+(?=[/\\"'`]))/g;
const PATH_PART = /[\w.@-]*[\w@-]/g;
const MAX_PATH_LENGTH = 400;

export function mentionsIn({ path, text, kind }: Text, places: ClaudePlaces): Mention[] {
  const all = [places.home, ...places.inProject];
  const after = (index: number): string => text.slice(index, index + MAX_PATH_LENGTH);
  const finds: { index: number; named: string[] }[] = [];

  for (const { 0: written, 1: inHome, index } of text.matchAll(CLAUDE_FOLDER)) {
    const rest = after(index + written.length);
    const folders = inHome ? [places.home] : all;
    const isAnyFile = kind === 'script' && /^["']?\/[\w.-]*[*${]/.test(rest);
    finds.push({ index, named: isAnyFile ? folders : folders.flatMap((folder) => deepestIn(folder, rest)) });
  }
  for (const { 0: name, index } of text.matchAll(LOOSE_FILE))
    finds.push({ index, named: kind === 'prose' ? [] : places.loose.filter((file) => basename(file) === name) });
  if (kind === 'script') {
    const around = foldersUp(dirname(path)).filter((above) => all.some((folder) => isWithin(above, folder)));
    const starts = unique([...all, ...around]).map((folder) => ({ folder, names: namesIn(folder) }));
    for (const { 0: name, index } of text.matchAll(PATH_START)) {
      const named = starts.flatMap(({ folder, names }) =>
        names.includes(name) ? deepestIn(folder, after(index)) : [],
      );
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
 * `a/b`, `"a", "b"` and `"a" / "b"` are one path, and `a/$name` is all of `a`.
 */
function deepestIn(folder: string, rest: string): string[] {
  let path = folder;
  for (const [part] of rest.matchAll(PATH_PART)) {
    if (!namesIn(path).includes(part)) break;
    path = join(path, part);
  }
  return path === folder ? [] : [path];
}
