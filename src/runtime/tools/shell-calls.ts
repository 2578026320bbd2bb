// The calls with which Claude would have done the parts of a shell command.
import { basename, dirname } from 'node:path';
import { statOf, realPathOf } from '../../base/disk.ts';
import { slashed, pathWithin } from '../../base/paths.ts';
import { textChangesOf, type TextChange, filesNamedBy } from '../../claude/rules/shell/files.ts';
import { linesShown, type LineRange } from '../../claude/rules/shell/lines.ts';
import { showsLines } from '../../claude/rules/shell/looking.ts';
import { pipelineFrom, type ShellCommand } from '../../claude/rules/shell/script.ts';
import { searchOf } from '../../claude/rules/shell/searches.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import { appendingEdit, editableText, editCall } from './patch-calls.ts';
import { splitLines } from './patch.ts';
import { touchedText, filesOnDisk, type ShellRun } from './shell.ts';

/** A glob can match thousands of files, and each call can start a hook. */
const MAX_LOOKS = 100;

export function shellParts(invocation: Invocation, run: ShellRun, isDone: boolean): ToolCall[] {
  const looks = run.script.commands.flatMap((command) => [
    ...reads(invocation, command, run),
    ...searches(command, run),
  ]);
  const distinct = new Map(looks.map((call) => [JSON.stringify([call.name, call.input]), call]));
  return [...[...distinct.values()].slice(0, MAX_LOOKS), ...writes(run, isDone)].map((call) => ({
    ...call,
    isPartOfShell: true,
  }));
}

function reads(invocation: Invocation, command: ShellCommand, run: ShellRun): ToolCall[] {
  const shown = showsLines(command) ? filesNamedBy(command).filter(({ access }) => access === 'show') : [];
  const paths = filesOnDisk(shown, command, run).map(({ path }) => path);
  return paths
    .filter((path) => statOf(path)?.isFile())
    .slice(0, MAX_LOOKS)
    .flatMap((path) => {
      const ranges = linesShown(pipelineFrom(command), () => splitLines(touchedText(path) ?? ''));
      return skillCall(invocation, path) ?? ranges.map((range) => readCall(path, range));
    });
}

function readCall(path: string, { first, last }: LineRange): ToolCall {
  const limit = last === Infinity ? undefined : Math.max(last - first + 1, 1);
  return { name: 'Read', input: { file_path: path, offset: first > 1 || limit ? first : undefined, limit } };
}

function searches(command: ShellCommand, run: ShellRun): ToolCall[] {
  const search = searchOf(command);
  if (!search || !showsLines(command)) return [];
  const named = search.places.length > 0 ? search.places : [{ value: '.', isPattern: false }];
  return named.flatMap(({ value, isPattern }) => {
    const found = filesOnDisk([{ path: value, isPattern, access: 'read' }], command, run);
    // After a pattern come the files that it matches.
    const places = isPattern && found.length > 1 ? found.slice(1) : found;
    return places.map(({ path }) => ({ name: search.tool, input: { ...search.input, path } }));
  });
}

/** Pieces that follow each other into one file are one call. Afterwards, only the files that are there count. */
function writes(run: ShellRun, isDone: boolean): ToolCall[] {
  const changes: TextChange[] = [];
  for (const command of run.script.commands) {
    for (const change of textChangesOf(command)) {
      const files = filesOnDisk([{ ...change, access: 'read' }], command, run);
      for (const { path } of files) {
        const earlier = changes.findLast((other) => other.path === path);
        if (change.type === 'append' && earlier && earlier.type !== 'replace') earlier.text += change.text;
        else changes.push({ ...change, path });
      }
    }
  }
  const mayHappen = ({ type, path }: TextChange): boolean => statOf(path)?.isFile() ?? (!isDone && type !== 'replace');
  return changes.filter(mayHappen).map((change) => changeCall(change, isDone));
}

function changeCall(change: TextChange, isDone: boolean): ToolCall {
  const { path } = change;
  if (change.type === 'replace') return editCall(path, { oldString: change.from, newString: change.to });
  const write = { name: 'Write', input: { file_path: path, content: change.text } };
  if (change.type === 'write' || !statOf(path)) return write;
  const current = editableText(path);
  const rest = current?.endsWith(change.text) ? current.slice(0, current.length - change.text.length) : undefined;
  const before = isDone ? rest : current;
  if (before === '') return write;
  return editCall(
    path,
    before === undefined ? { oldString: '', newString: change.text } : appendingEdit(before, change.text),
  );
}

/** The Skill call for a file that is shown. Undefined for any other file, such as the source of a copied skill. */
function skillCall(invocation: Invocation, file: string): ToolCall | undefined {
  if (basename(file) !== 'SKILL.md') return undefined;
  const real = realPathOf(file);
  const skills = invocation.all.flatMap((table) => table.skills ?? []);
  const listed = skills.findLast((skill) => realPathOf(invocation.resolve(skill.file)) === real);
  // A link of that name must not carry another file past the Read rules.
  if (!listed && !(isWhereCodexLooks(invocation, file) && /^skill\.md$/i.test(basename(real)))) return undefined;
  const skill =
    listed?.name ?? /^name: *["']?(.*?)["']?\r?$/m.exec(touchedText(file) ?? '')?.[1] ?? basename(dirname(file));
  return { name: 'Skill', input: { skill }, file, isPartOfShell: true };
}

function isWhereCodexLooks({ codexHome }: Invocation, file: string): boolean {
  const isInHome = /^(skills|plugins\/cache)\//.test(pathWithin(codexHome, file) ?? '');
  return isInHome || /\/\.(agents|codex)\/skills\//.test(slashed(file));
}
