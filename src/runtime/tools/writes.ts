// The Write and Edit calls for the text that a command line puts into files: by a redirect, `sed -i` or an inline program.
import { join } from 'node:path';
import { cached, unique } from '../../base/collections.ts';
import { realPathOf, statOf } from '../../base/disk.ts';
import { isWithin, pathWithin } from '../../base/paths.ts';
import { inlineProgramOf } from '../../claude/rules/programs/launch.ts';
import { replacedIn } from '../../claude/rules/programs/operations.ts';
import { readProgram, type ProgramChange, type ProgramEffects } from '../../claude/rules/programs/read.ts';
import type { Replacement } from '../../claude/rules/programs/values.ts';
import { textChangesOf, type Access } from '../../claude/rules/shell/files.ts';
import type { ShellCommand } from '../../claude/rules/shell/script.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import { wasFile } from './past.ts';
import {
  UNKNOWN_CONTENT,
  isRepeatedIn,
  appendingEdit,
  editableText,
  editCall,
  NO_CHANGE,
  writeCall,
} from './patch-calls.ts';
import { filesOnDisk, foldersOf, globbedPaths, resolveSpelt, type ShellRun, type TouchedFile } from './shell.ts';

export interface ShellWrites {
  calls: ToolCall[];
  /** The files of its inline programs. */
  files: TouchedFile[];
  /** What such a program names, and may change in a way that could not be read from it. */
  mentioned: string[];
  /** The files that such a program opens by name while it writes none, so that it can only be to show them. */
  shown: string[];
}

type FileChange = { path: string } & ({ type: 'write' | 'append'; text: string } | ({ type: 'replace' } & Replacement));

const TEMPORARY_FOLDERS = ['/tmp', '/var/tmp', '/var/folders'];
const MAX_MENTIONED = 2000;

/** Afterwards, only the files that are there count. */
export function writesOf(invocation: Invocation, run: ShellRun, isDone: boolean): ShellWrites {
  const changes: FileChange[] = [];
  const files: TouchedFile[] = [];
  const mentioned: string[] = [];
  const removed: string[] = [];
  const shown: string[] = [];
  const { past } = invocation;

  const mayHappen = ({ type, path }: FileChange): boolean =>
    wasFile(path, past) || (!isDone && type !== 'replace' && !statOf(path));
  const texts = new Map<string, string | undefined>();
  const textOf = (path: string): string | undefined => cached(texts, path, () => editableText(path, past));

  for (const command of run.script.commands) {
    for (const change of textChangesOf(command)) {
      const places = filesOnDisk([{ ...change, access: 'read' }], command, run);
      changes.push(...places.map(({ path }) => ({ ...change, path })).filter(mayHappen));
    }
    for (const program of programsOnDisk(invocation, command, run)) {
      const isLasting = lastingFiles(invocation);
      const made = program.changes.filter((change) => changesItsFile(change, textOf, isDone));
      const written = made.map(({ path }) => path);
      files.push(
        ...withAccess('read', program.read),
        ...withAccess('remove', program.removed),
        ...withAccess('write', written),
      );
      if (program.changes.length + program.removed.length === 0) shown.push(...program.read);
      if (!isDone) removed.push(...program.removed.filter((path) => statOf(path)?.isFile() && isLasting(path)));
      mentioned.push(...program.mentioned.slice(0, MAX_MENTIONED).filter(isLasting));
      for (const change of made.filter(({ path }) => isLasting(path) && (!isDone || wasFile(path, past))))
        changes.push(...asFileChanges(change, textOf));
    }
  }
  // As for a patch, a hook that guards a path against edits also hears of a file that leaves it.
  const notices = removed.map((path) => ({ ...editCall(path, NO_CHANGE), isForHooksOnly: true }));
  const calls = joinedChanges(changes).map((change) => changeCall(change, textOf, isDone));
  return { calls: [...calls, ...notices], files, mentioned: unique(mentioned), shown };
}

function withAccess(access: Access, paths: string[]): TouchedFile[] {
  return paths.map((path) => ({ path, access }));
}

/** What the command's inline program does, with absolute paths, for each folder that it may run in. */
function programsOnDisk({ home }: Invocation, command: ShellCommand, run: ShellRun): ProgramEffects[] {
  const program = inlineProgramOf(command);
  if (!program) return [];
  return foldersOf(command, run).map((folder) => {
    const at = (path: string): string => resolveSpelt(folder, path);
    const effects = readProgram(program, { home, find: (start, glob) => globbedPaths(at(start), glob) });
    const changes = effects.changes.map((one) => ({
      ...one,
      path: at(one.path),
      copyOf: one.copyOf && at(one.copyOf),
    }));
    const { read, removed, mentioned } = effects;
    return { ...effects, changes, read: read.map(at), removed: removed.map(at), mentioned: mentioned.map(at) };
  });
}

/** A program that replaces a text in all the files of a folder changes only those that hold it. */
function changesItsFile(change: ProgramChange, textOf: (path: string) => string | undefined, isDone: boolean): boolean {
  const { path, isFound, isAppended, copyOf, replacements, text } = change;
  const stats = statOf(path);
  if (stats && (!stats.isFile() || (isAppended && text === ''))) return false;
  if (!isFound || copyOf !== path) return true;
  return replacements.some(({ from, to }) => textOf(path)?.includes(isDone ? to : from) ?? true);
}

/** A file that is there gets a Write only with all its new text, since a part would look like a loss of the rest. */
function asFileChanges(change: ProgramChange, textOf: (path: string) => string | undefined): FileChange[] {
  const { path, isAppended, isRead, copyOf, replacements } = change;
  const source = copyOf === undefined || copyOf === path ? undefined : textOf(copyOf);
  const text =
    change.text ??
    (source === undefined || source.includes('\0') ? undefined : replacements.reduce(replacedIn, source));
  if (text !== undefined) return [{ path, type: isAppended ? 'append' : 'write', text }];
  if (!statOf(path) && !isRead)
    return [{ path, type: 'write', text: replacements.map(({ to }) => to).join('\n') || UNKNOWN_CONTENT }];
  return (replacements.length > 0 ? replacements : [{ from: '', to: '' }]).map((one) => ({
    ...one,
    path,
    type: 'replace',
  }));
}

/** Pieces that follow each other into one file are one call. */
function joinedChanges(changes: FileChange[]): FileChange[] {
  const last = new Map<string, FileChange>();
  return changes.filter((change) => {
    const earlier = last.get(change.path);
    const isPiece = change.type === 'append' && earlier && earlier.type !== 'replace';
    if (isPiece) earlier.text += change.text;
    else last.set(change.path, change);
    return !isPiece;
  });
}

function changeCall(change: FileChange, textOf: (path: string) => string | undefined, isDone: boolean): ToolCall {
  const { path } = change;
  if (change.type === 'replace') {
    const { from, to, isOnce } = change;
    return editCall(path, {
      oldString: from,
      newString: to,
      isForAll: !isOnce && isRepeatedIn(textOf(path) ?? '', from),
    });
  }
  const write = writeCall(path, change.text);
  if (change.type === 'write' || !statOf(path)) return write;
  const current = textOf(path);
  const rest = current?.endsWith(change.text) ? current.slice(0, current.length - change.text.length) : undefined;
  const before = isDone ? rest : current;
  if (before === '') return write;
  return editCall(
    path,
    before === undefined ? { oldString: '', newString: change.text } : appendingEdit(before, change.text),
  );
}

/**
 * A test that temporary files fail: Claude's own programs write them too, and no hook hears of it. The project or the
 * home may itself lie in a temporary folder.
 */
function lastingFiles({ projectDir, home }: Invocation): (path: string) => boolean {
  const named = [...TEMPORARY_FOLDERS, process.env.TMPDIR ?? process.env.TEMP ?? '/tmp'];
  const folders = unique(named.map(realPathOf)).filter((folder) => !isWithin(folder, projectDir));
  const own = [projectDir, realPathOf(home)];
  return (path) => {
    const real = realPathOf(path);
    return folders.every((folder) => {
      const name = pathWithin(folder, real)?.split('/')[0];
      return name === undefined || own.some((one) => isWithin(one, join(folder, name)));
    });
  };
}
