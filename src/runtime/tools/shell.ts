import { resolve } from 'node:path';
import { unique } from '../../model/collections.ts';
import { ASK_PREFIX } from '../../model/table/guards.ts';
import {
  filesOf,
  knownInput,
  layersOf,
  parseShell,
  programOf,
  quoteForShell,
  unwrapped,
  type Access,
  type FileUse,
  type ShellCommand,
  type ShellScript,
} from '../../semantics/shell/index.ts';
import { expandPattern, statOf, textAt } from './disk.ts';
import { PATCH_START } from './patch.ts';

/** A shell command line, and the folder that it starts in. */
export interface ShellRun {
  source: string;
  cwd: string;
  script: ShellScript;
}

export interface TouchedFile {
  path: string;
  access: Access;
}

/** Each level multiplies the work of a check. */
const MAX_NESTING = 64;

let lastRun: ShellRun | undefined;

/** Rules, hook conditions and the translation all ask about the same command, so the last parse is kept. */
export function shellRun(source: string, cwd: string, home: string): ShellRun {
  if (lastRun?.source === source && lastRun.cwd === cwd) return lastRun;
  const script = parseShell(source, { HOME: home, PWD: cwd });
  if (
    script.commands.some(
      ({ words, folder }) => Math.max(layersOf(words).length, folder.split('/').length) > MAX_NESTING,
    )
  )
    throw new Error(`the command nests over ${MAX_NESTING} wrappers or folders, too many to check. Split it up.`);
  return (lastRun = { source, cwd, script });
}

const ASK_START = `${ASK_PREFIX.join(' ')} bash -c `;

/** The form in which Codex asks a person before it runs any command. */
export function askingForm(command: string): string {
  return ASK_START + quoteForShell(command);
}

/** The command inside `askingForm`; undefined for any other. */
export function askedCommand(source: string): string | undefined {
  if (!source.startsWith(ASK_START)) return undefined;
  const quoted = source.slice(ASK_START.length).trimEnd();
  const isOneWord = /^(?:[\w@%+:,./-]|'[^']*'|"[^"$`\\]*")+$/.test(quoted);
  return isOneWord ? parseShell(`: ${quoted}`).commands[0]?.words[1]?.value : undefined;
}

/** A `cd` to a folder that is not there, or not known, may leave the command where the script started. */
function foldersOf(command: ShellCommand, { cwd, script }: ShellRun): string[] {
  const folder = resolve(cwd, command.folder);
  const makesIt = (other: ShellCommand): boolean =>
    programOf(other.words) === 'mkdir' &&
    filesOf(other).some(({ path }) => resolve(cwd, other.folder, path) === folder);
  const isSure = folder === cwd || statOf(folder) || (!/[$`]/.test(command.folder) && script.commands.some(makesIt));
  return isSure ? [folder] : [folder, cwd];
}

/** The files that a script names, as absolute paths. A pattern also stands for what it matches on disk. */
export function touchedFiles(run: ShellRun): TouchedFile[] {
  return run.script.commands.flatMap((command) => {
    const uses = filesOf(command);
    return uses.length === 0
      ? []
      : foldersOf(command, run).flatMap((folder) => uses.flatMap((use) => filesFor(use, folder)));
  });
}

function filesFor({ path, isPattern, access }: FileUse, folder: string): TouchedFile[] {
  const matches = isPattern && access !== 'list' ? expandPattern(folder, path) : [];
  // `grep word *` reads nothing from the folders that it meets.
  const touched = access === 'show' || access === 'read' ? matches.filter((match) => statOf(match)?.isFile()) : matches;
  return [resolve(folder, path), ...touched].map((each) => ({ path: each, access }));
}

export function appliesPatch({ words }: ShellCommand): boolean {
  return /^apply_?patch$/.test(programOf(unwrapped(words)));
}

/** The patches that a script hands to `apply_patch`, each with the folder that its paths start from. */
export function patchesIn(run: ShellRun): { text: string; folder: string }[] {
  return run.script.commands.filter(appliesPatch).flatMap((command) => {
    const [, argument] = unwrapped(command.words);
    const given = argument?.isDynamic ? undefined : (argument?.value ?? knownInput(command));
    const patches = given?.includes(PATCH_START) ? [given] : patchesAround(run);
    return foldersOf(command, run).flatMap((folder) => patches.map((text) => ({ text, folder })));
  });
}

/** A patch that comes through a variable or a file is looked for in all that the script holds, prints or reads. */
function patchesAround(run: ShellRun): string[] {
  const held = run.script.commands.flatMap((command) => [
    command.inputText,
    knownInput({ ...command, inputText: undefined, pipedFrom: command }),
    ...command.assignments.map(({ value, isDynamic }) => (isDynamic ? undefined : value.replace(/^\w+=/, ''))),
  ]);
  const read = touchedFiles(run).map(({ path, access }) => (access === 'write' ? undefined : textAt(path)));
  const patches = unique([...held, ...read]).flatMap((text) => (text?.includes(PATCH_START) ? [text] : []));
  return patches.length > 0 ? patches : [run.source];
}
