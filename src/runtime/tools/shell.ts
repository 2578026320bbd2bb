// A command line in its folder: the files on disk that it names, and the patches that it applies.
import { join, parse, resolve, sep } from 'node:path';
import { remembering, cached, unique } from '../../base/collections.ts';
import { entriesAt, statOf, namesIn, textAt } from '../../base/disk.ts';
import { relativePath } from '../../base/paths.ts';
import { parseMaskable } from '../../claude/rules/masking.ts';
import type { Dialect } from '../../claude/rules/shell/dialects.ts';
import { type Access, type FileUse, filesNamedBy } from '../../claude/rules/shell/files.ts';
import {
  knownInput,
  knownOutput,
  readingsOf,
  type ShellCommand,
  type ShellScript,
  appliesPatch,
} from '../../claude/rules/shell/script.ts';
import { programAndArgs, layersOf, programOf } from '../../claude/rules/shell/words.ts';
import { expandBraces } from '../../claude/rules/wildcards.ts';
import type { PastCall } from '../open/invocation.ts';
import { hasChangedSince } from './past.ts';
import { PATCH_START } from './patch.ts';
import ignore from 'ignore';
import { isPowerShell } from '../system/shells.ts';

/** A shell command line, and the folder that it starts in. */
export interface ShellRun {
  cwd: string;
  script: ShellScript;
  /** The folders that each reading of the script makes, once that has been asked. */
  madeFolders: Map<ShellScript, Set<string>>;
}

export interface TouchedFile {
  path: string;
  access: Access;
  /** It is changed by a Write or Edit call. */
  isPatched?: boolean;
}

const KEPT_SCRIPTS = 4;
/** Each level multiplies the work of a check. */
const MAX_NESTING = 64;
const MAX_FILE_BYTES = 8 * 1024 * 1024;
const MAX_MATCHES = 10_000;
const MAX_SEARCHED_FOLDERS = 2000;

/** Codex runs commands in PowerShell on Windows, and elsewhere in the account's shell. */
export function usualDialect(): Dialect {
  return isPowerShell() ? 'powershell' : 'posix';
}

/** A resident meets each command before it runs, after it has run, and in Codex's transcript. */
const scriptOf = remembering(KEPT_SCRIPTS, parseMaskable, (...input) => JSON.stringify(input));

export function shellRun(source: string, cwd: string, home: string, dialect: Dialect = usualDialect()): ShellRun {
  const script = scriptOf(source, { HOME: home, PWD: cwd }, dialect);
  const commands = readingsOf(script).flatMap((reading) => reading.commands);
  if (commands.some(({ words, folder }) => Math.max(layersOf(words).length, folder.split('/').length) > MAX_NESTING))
    throw new Error(`the command nests over ${MAX_NESTING} wrappers or folders, too many to check. Split it up.`);
  return { cwd, script, madeFolders: new Map() };
}

/** A `cd` to a folder that is not there, or not known, may leave the command where the script started. */
export function foldersOf(command: ShellCommand, { cwd, script, madeFolders }: ShellRun): string[] {
  const folder = resolveSpelt(cwd, command.folder);
  const madeBy = (other: ShellCommand): string[] =>
    programOf(other.words) === 'mkdir'
      ? filesNamedBy(other).map(({ path }) => resolveSpelt(resolveSpelt(cwd, other.folder), path))
      : [];
  const made = (): Set<string> => cached(madeFolders, script, () => new Set(script.commands.flatMap(madeBy)));
  const isSure = folder === cwd || statOf(folder) || (!/[$`]/.test(command.folder) && made().has(folder));
  return isSure ? [folder] : [folder, cwd];
}

/** The files that a script names, as absolute paths. A pattern also stands for what it matches on disk. */
export function touchedFiles(run: ShellRun): TouchedFile[] {
  return run.script.commands.flatMap((command) => filesOnDisk(filesNamedBy(command), command, run));
}

export function filesOnDisk(uses: FileUse[], command: ShellCommand, run: ShellRun): TouchedFile[] {
  if (uses.length === 0) return [];
  const folders = foldersOf(command, run);
  return uses.flatMap((use) => folders.flatMap((folder) => filesFor(use, folder)));
}

function filesFor({ path, isPattern, access }: FileUse, folder: string): TouchedFile[] {
  const matches = isPattern && access !== 'list' ? expandPattern(folder, path) : [];
  // `grep word *` reads nothing from the folders that it meets.
  const touched = access === 'show' || access === 'read' ? matches.filter((match) => statOf(match)?.isFile()) : matches;
  return [resolveSpelt(folder, path), ...touched].map((each) => ({ path: each, access }));
}

/** The patches that a script hands to `apply_patch`, each with the folder that its paths start from. */
export function patchesIn(run: ShellRun): { text: string; folder: string }[] {
  return run.script.commands.filter(appliesPatch).flatMap((command) => {
    const [argument] = programAndArgs(command).args;
    const given = argument?.isDynamic ? undefined : (argument?.value ?? knownInput(command));
    const patches = given?.includes(PATCH_START) ? [given] : patchesAround(run);
    return foldersOf(command, run).flatMap((folder) => patches.map((text) => ({ text, folder })));
  });
}

/** A patch that comes through a variable or a file is looked for in all that the script holds, prints or reads. */
function patchesAround(run: ShellRun): string[] {
  const held = run.script.commands.flatMap((command) => [
    command.inputText,
    knownOutput(command),
    ...command.assignments.map(({ value, isDynamic }) => (isDynamic ? undefined : value.replace(/^\w+=/, ''))),
  ]);
  const read = touchedFiles(run).map(({ path, access }) => (access === 'write' ? undefined : touchedText(path)));
  const patches = unique([...held, ...read]).flatMap((text) => (text?.includes(PATCH_START) ? [text] : []));
  return patches.length > 0 ? patches : [run.script.source];
}

/** A path as a command or a patch spells it, made absolute. On Windows, Git Bash writes `C:\x` as `/c/x`. */
export function resolveSpelt(folder: string, path: string): string {
  return resolve(folder, sep === '/' ? path : path.replace(/^\/([a-z])(?:\/|$)/i, '$1:/'));
}

/** What a program's glob finds in a folder, from that folder. */
export function globbedPaths(folder: string, glob: string): string[] {
  const found = expandPattern(folder, glob, true).filter(statOf);
  return unique(found).map((path) => relativePath(folder, path));
}

/** The absolute paths that a shell word with globs or a brace list stands for. To bash, `**` is not deep. */
function expandPattern(folder: string, pattern: string, isDeep: boolean = false): string[] {
  return (expandBraces([pattern], MAX_MATCHES) ?? [pattern]).flatMap((word) => {
    const absolute = resolveSpelt(folder, word);
    // The folder's own name is no pattern, whatever it holds.
    const start = absolute.startsWith(folder + sep) ? folder : parse(absolute).root;
    let paths = [start];
    for (const segment of absolute.slice(start.length).split(sep)) {
      if (isDeep && segment === '**') {
        paths = withFoldersBelow(paths);
        continue;
      }
      const fits = /[*?[]/.test(segment) ? globMatcher(segment) : undefined;
      const matchesIn = (path: string): string[] => (fits ? namesIn(path).filter(fits) : [segment]);
      paths = paths.flatMap((path) => matchesIn(path).map((name) => join(path, name))).slice(0, MAX_MATCHES);
    }
    return paths;
  });
}

/** The nearest first, without hidden folders and installed packages. */
function withFoldersBelow(tops: string[]): string[] {
  const folders = [...tops];
  for (const folder of folders) {
    if (folders.length > MAX_SEARCHED_FOLDERS) break;
    const inner = entriesAt(folder).filter((entry) => entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name));
    folders.push(...inner.map(({ name }) => join(folder, name)));
  }
  return folders;
}

/** A gitignore pattern for one name is a shell glob, except that it also matches hidden files. */
function globMatcher(glob: string): (name: string) => boolean {
  const matcher = ignore({ ignorecase: sep !== '/', allowRelativePaths: true }).add(`/${glob}`);
  return (name) => (glob.startsWith('.') || !name.startsWith('.')) && matcher.ignores(name);
}

/** The text of a file that a call names, if it is of ordinary size and still as the call left it. */
export function touchedText(path: string, past?: PastCall): string | undefined {
  return past && hasChangedSince(path, past) ? undefined : textAt(path, MAX_FILE_BYTES);
}
