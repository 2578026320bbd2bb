import { resolve } from 'node:path';
import { ASK_PREFIX } from '../../model/table/guards.ts';
import {
  filesOf,
  knownInput,
  parseShell,
  programOf,
  quoteForShell,
  unwrapped,
  type Access,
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

let lastRun: ShellRun | undefined;

/** Rules, hook conditions and the translation all ask about the same command, so the last parse is kept. */
export function shellRun(source: string, cwd: string, home: string): ShellRun {
  if (lastRun?.source !== source || lastRun.cwd !== cwd)
    lastRun = { source, cwd, script: parseShell(source, { HOME: home, PWD: cwd }) };
  return lastRun;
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

/** A `cd` to a folder that is not there may fail, and leave the command where the script started. */
function foldersOf(command: ShellCommand, cwd: string): string[] {
  const folder = resolve(cwd, command.folder);
  return folder === cwd || statOf(folder) ? [folder] : [folder, cwd];
}

/** The files that a command names, as absolute paths. A pattern also stands for what it matches on disk. */
export function touchedFiles(command: ShellCommand, cwd: string): TouchedFile[] {
  return filesOf(command).flatMap(({ path, isPattern, access }) =>
    foldersOf(command, cwd).flatMap((folder) => {
      const matches = isPattern && access !== 'list' ? expandPattern(folder, path) : [];
      const isRead = access === 'show' || access === 'read';
      // `grep word *` reads nothing from the folders that it meets.
      const touched = matches.filter((match) => !isRead || statOf(match)?.isFile());
      return [resolve(folder, path), ...touched].map((each) => ({ path: each, access }));
    }),
  );
}

export function appliesPatch({ words }: ShellCommand): boolean {
  return /^apply_?patch$/.test(programOf(unwrapped(words)));
}

/** The patches that a script hands to `apply_patch`, each with the folder that its paths start from. */
export function patchesIn({ source, cwd, script }: ShellRun): { text: string; folder: string }[] {
  return script.commands.filter(appliesPatch).flatMap((command) => {
    const folder = resolve(cwd, command.folder);
    const [, argument] = unwrapped(command.words);
    const given = argument?.isDynamic ? undefined : (argument?.value ?? knownInput(command));
    // A patch that comes through a variable or a file is looked for in all that the script holds or shows.
    const texts = given?.includes(PATCH_START) ? [given] : textsIn(script, cwd);
    const patches = [...new Set(texts)].filter((text) => text.includes(PATCH_START));
    return (patches.length > 0 ? patches : [source]).map((text) => ({ text, folder }));
  });
}

function textsIn({ commands }: ShellScript, cwd: string): string[] {
  return commands.flatMap((command) => [
    command.inputText ?? '',
    knownInput({ ...command, inputText: undefined, pipedFrom: command }) ?? '',
    ...command.assignments.flatMap(({ value, isDynamic }) => (isDynamic ? [] : [value])),
    ...touchedFiles(command, cwd).map(({ path, access }) => (access === 'write' ? '' : (textAt(path) ?? ''))),
  ]);
}
