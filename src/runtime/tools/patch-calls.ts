import { relative, sep } from 'node:path';
import { realPathOf } from '../../base/disk.ts';
import { textField } from '../../base/json.ts';
import { quoteForShell } from '../../claude/rules/shell/words.ts';
import type { ToolCall } from '../invocation.ts';
import { editableText, editCall, editsFor } from './edits.ts';
import { unpatched } from './hunks.ts';
import { parsePatch, type Section } from './patch.ts';
import { absolutePath } from './paths.ts';

/** A call, with the part of a patch that it stands for. */
export interface PatchCall extends ToolCall {
  section: Section;
}

export function isPatchCall(call: ToolCall): call is PatchCall {
  return 'section' in call;
}

/** One text for two patches that do the same, however each reached Codex. */
export function patchChanges(calls: ToolCall[]): string {
  const changes = new Map(calls.filter(isPatchCall).map(({ section, input }) => [section, input]));
  return JSON.stringify(
    [...changes].map(([{ lines }, input]) => [input.file_path && realPathOf(textField(input, 'file_path')), lines]),
  );
}

interface PatchPlace {
  /** Where the patch's paths start from. */
  folder: string;
  /** Where the paths of `rm` and `mv` start from. */
  cwd: string;
  isApplied: boolean;
}

const NO_CHANGE = { oldString: '', newString: '' };

/** A Write for each new file, an Edit for each run of changed lines, and `rm` or `mv` for a file that goes or moves. */
export function patchCalls(text: string, place: PatchPlace): PatchCall[] {
  const sections = parsePatch(text);
  const pathOf = ({ path }: Section): string => absolutePath(place.folder, path);
  // To delete a file and add it again is to write it anew.
  const added = sections.filter(({ type }) => type === 'add').map(pathOf);
  return sections
    .filter((section) => section.type !== 'delete' || !added.includes(pathOf(section)))
    .flatMap((section) => sectionCalls(section, pathOf(section), place).map((call) => ({ ...call, section })));
}

/**
 * A hook that guards a path against edits also hears of a file that leaves it or comes to it. Once the patch is
 * applied it hears only of those that are there, since Claude never shows a formatter a missing file.
 */
function sectionCalls(section: Section, path: string, { folder, cwd, isApplied }: PatchPlace): ToolCall[] {
  const command = (program: string, ...paths: string[]): ToolCall => ({
    name: 'Bash',
    input: { command: [program, ...paths.map((each) => asArgument(each, cwd))].join(' ') },
  });
  const notice = (file: string, edit: typeof NO_CHANGE): ToolCall => ({
    ...editCall(file, edit),
    isForHooksOnly: true,
  });
  if (section.type === 'add') return [{ name: 'Write', input: { file_path: path, content: section.content } }];
  if (section.type === 'delete')
    return [
      command('rm', path),
      ...(isApplied ? [] : [notice(path, { oldString: editableText(path) ?? '', newString: '' })]),
    ];

  const destination = absolutePath(folder, section.movesTo ?? section.path);
  const current = editableText(isApplied ? destination : path);
  const before = isApplied && current !== undefined ? unpatched(current, section.chunks) : current;
  const edits = editsFor(before, section.chunks).map((edit) => editCall(destination, edit));
  if (destination === path) return edits.length > 0 ? edits : [editCall(path, NO_CHANGE)];
  return [
    command('mv', path, destination),
    ...(isApplied ? [] : [notice(path, NO_CHANGE)]),
    ...(edits.length > 0 ? edits : [notice(destination, NO_CHANGE)]),
  ];
}

/** As Claude would write the path in a command: from the current folder where it lies below that. */
function asArgument(path: string, cwd: string): string {
  const inner = relative(cwd, path);
  const spelt = (/^\.\.(?:[\\/]|$)/.test(inner) ? path : inner).replaceAll(sep, '/');
  return quoteForShell(spelt.startsWith('-') ? `./${spelt}` : spelt);
}
