// A patch in the terms of Claude's Write and Edit tools.
import { relative } from 'node:path';
import { diffLines } from 'diff';
import { realPathOf } from '../../base/disk.ts';
import { textField } from '../../base/json.ts';
import { slashed } from '../../base/paths.ts';
import { replacedIn } from '../../claude/rules/programs/operations.ts';
import { quoteForShell } from '../../claude/rules/shell/words.ts';
import type { ToolCall, PastCall } from '../open/invocation.ts';
import {
  narrowed,
  unpatched,
  parsePatch,
  changesIn,
  changesTo,
  fewerRuns,
  leastWith,
  joinLines,
  type ChangedLines,
  type Chunk,
  type PatchSection,
} from './patch.ts';
import { touchedText, resolveSpelt } from './shell.ts';

/** A call, with the part of a patch that it stands for. */
export interface PatchCall extends ToolCall {
  section: PatchSection;
}

interface PatchPlace {
  /** Where the patch's paths start from. */
  folder: string;
  /** Where the paths of `rm` and `mv` start from. */
  cwd: string;
  isApplied: boolean;
  past?: PastCall;
}

interface TextEdit {
  oldString: string;
  newString: string;
  isForAll?: boolean;
  /** The whole file just before this edit, where that is known. */
  before?: string;
}

interface ReplacedSpan {
  start: number;
  end: number;
  replacement: string;
}

export const NO_CHANGE = { oldString: '', newString: '' };
/** In a new file. A guard would take an empty text for the file's content. */
export const UNKNOWN_CONTENT = '(content that a program computes)';
/** Each Edit starts the hooks once more. */
const MAX_EDITS_OF_A_FILE = 20;
/** Each also carries the whole file, for hooks and for the transcript. A patch names its runs itself, so it gets more. */
const MAX_EDITS_OF_A_SECTION = 100;
const MAX_CHANGED_LINES = 2000;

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

/** A Write for each new file, an Edit for each run of changed lines, and `rm` or `mv` for a file that goes or moves. */
export function patchCalls(text: string, place: PatchPlace): PatchCall[] {
  const sections = parsePatch(text);
  const pathOf = ({ path }: PatchSection): string => resolveSpelt(place.folder, path);
  // To delete a file and add it again is to write it anew.
  const added = new Set(sections.filter(({ type }) => type === 'add').map(pathOf));
  return sections
    .filter((section) => section.type !== 'delete' || !added.has(pathOf(section)))
    .flatMap((section) => sectionCalls(section, pathOf(section), place).map((call) => ({ ...call, section })));
}

/**
 * A hook that guards a path against edits also hears of a file that leaves it or comes to it. Once the patch is
 * applied it hears only of those that are there, since Claude never shows a formatter a missing file.
 */
function sectionCalls(section: PatchSection, path: string, { folder, cwd, isApplied, past }: PatchPlace): ToolCall[] {
  const command = (program: string, ...paths: string[]): ToolCall => ({
    name: 'Bash',
    input: { command: [program, ...paths.map((each) => asArgument(each, cwd))].join(' ') },
  });
  const notice = (file: string, edit: TextEdit): ToolCall => ({ ...editCall(file, edit), isForHooksOnly: true });
  const departure = (oldString: string): ToolCall[] => (isApplied ? [] : [notice(path, { oldString, newString: '' })]);
  if (section.type === 'add') return [writeCall(path, section.content)];
  if (section.type === 'delete') return [command('rm', path), ...departure(editableText(path, past) ?? '')];

  const destination = resolveSpelt(folder, section.movesTo ?? section.path);
  const current = editableText(isApplied ? destination : path, past);
  const before = isApplied && current !== undefined ? unpatched(current, section.chunks) : current;
  const edits = editsFor(before, section.chunks).map((edit) => editCall(destination, edit));
  if (destination === path) return edits.length > 0 ? edits : [editCall(path, NO_CHANGE)];
  const arrival = edits.length > 0 ? edits : [notice(destination, NO_CHANGE)];
  return [command('mv', path, destination), ...departure(''), ...arrival];
}

/** As Claude would write the path in a command: from the current folder where it lies below that. */
function asArgument(path: string, cwd: string): string {
  const inner = relative(cwd, path);
  const spelt = slashed(/^\.\.(?:[\\/]|$)/.test(inner) ? path : inner);
  return quoteForShell(spelt.startsWith('-') ? `./${spelt}` : spelt);
}

/** Claude's tools show a file with LF line ends, whatever it has. */
export function editableText(path: string, past?: PastCall): string | undefined {
  const text = touchedText(path, past);
  return text && withPlainLineEnds(text);
}

export function withPlainLineEnds(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

export function writeCall(path: string, content: string): ToolCall {
  return { name: 'Write', input: { file_path: path, content } };
}

export function editCall(path: string, { oldString, newString, isForAll = false, before }: TextEdit): ToolCall {
  const input = { file_path: path, old_string: oldString, new_string: newString, replace_all: isForAll };
  return { name: 'Edit', input, before };
}

/** The text after an Edit with this input. Undefined when it does not hold `old_string`. */
export function edited(text: string, input: ToolCall['input']): string | undefined {
  const [from, to] = [textField(input, 'old_string'), textField(input, 'new_string')];
  return text.includes(from) ? replacedIn(text, { from, to, isOnce: input.replace_all !== true }) : undefined;
}

export function isRepeatedIn(text: string, part: string): boolean {
  const first = text.indexOf(part);
  return part !== '' && first >= 0 && text.includes(part, first + 1);
}

/** One Edit for each run of changed lines, to be made in this order. Without the file, they are the bare runs. */
export function editsFor(original: string | undefined, chunks: Chunk[]): TextEdit[] {
  const changes = original === undefined ? undefined : changesTo(original, chunks);
  if (original === undefined || !changes) {
    const bare = chunks.flatMap(changesIn);
    return bare.map(({ removed, added }) => ({ oldString: removed.join('\n'), newString: added.join('\n') }));
  }
  let text = original;
  let shift = 0;
  return fewerRuns(original, changes, MAX_EDITS_OF_A_SECTION).map((change) => {
    const { start, end, replacement } = spanOf(text, { ...change, at: change.at + shift });
    const edit = smallestEdit(text, { start, end, replacement }, original);
    text = text.slice(0, start) + replacement + text.slice(end);
    shift += change.added.length - change.removed.length;
    return edit;
  });
}

/** One Edit for each run of changed lines. Where there are many, one Edit reaches from the first to the last. */
export function editsBetween(before: string, after: string): TextEdit[] {
  const spans = changedSpans(before, after);
  if (spans?.length === 0) return [{ ...NO_CHANGE, before }];
  let text = before;
  return (spans && spans.length <= MAX_EDITS_OF_A_FILE ? spans : [wholeSpan(before, after)]).map(
    ({ start, end, replacement }) => {
      // As in a patch, replaced lines go without their last line end.
      const shared = end > start && text[end - 1] === '\n' && replacement.endsWith('\n') ? 1 : 0;
      const span = { start, end: end - shared, replacement: replacement.slice(0, replacement.length - shared) };
      const edit = smallestEdit(text, span, before);
      text = text.slice(0, start) + replacement + text.slice(end);
      return edit;
    },
  );
}

/** Each counts in the text that those before it have left. */
function changedSpans(before: string, after: string): ReplacedSpan[] | undefined {
  const parts = diffLines(before, after, { maxEditLength: MAX_CHANGED_LINES });
  const spans: ReplacedSpan[] = [];
  let at = 0;
  let open: ReplacedSpan | undefined;
  for (const { value, added, removed } of parts ?? []) {
    if (!added && !removed) open = undefined;
    else if (!open) spans.push((open = { start: at, end: at, replacement: '' }));
    if (open && removed) open.end += value.length;
    else at += value.length;
    if (open && added) open.replacement += value;
  }
  return parts && spans;
}

function wholeSpan(before: string, after: string): ReplacedSpan {
  const { at, removed, added } = narrowed({ at: 0, removed: before.split(/(?<=\n)/), added: after.split(/(?<=\n)/) });
  const start = before.split(/(?<=\n)/, at).join('').length;
  return { start, end: start + removed.join('').length, replacement: added.join('') };
}

export function appendingEdit(text: string, added: string): TextEdit {
  return smallestEdit(text, { start: text.length, end: text.length, replacement: added }, text);
}

function spanOf(text: string, { at, removed, added }: ChangedLines): ReplacedSpan {
  let start = 0;
  for (let line = 0; line < at && start < text.length; line++) start = text.indexOf('\n', start) + 1 || Infinity;
  // The last line has no line end yet.
  if (start > text.length) return { start: text.length, end: text.length, replacement: `\n${joinLines(added)}` };
  if (removed.length > 0 && added.length > 0)
    return { start, end: start + removed.join('\n').length, replacement: added.join('\n') };
  return { start, end: Math.min(start + joinLines(removed).length, text.length), replacement: joinLines(added) };
}

/**
 * An Edit's `old_string` must be in the file exactly once, so a span may need text around it. A hook that judges
 * `new_string` takes that text for new, so it gets as few characters as will do.
 */
function smallestEdit(before: string, { start, end, replacement }: ReplacedSpan, onDisk: string): TextEdit {
  const widened = (left: number, right: number): TextEdit => {
    // Half of a character would not be valid JSON to a hook.
    const head = before.slice(Math.max(start - left, 0), start).replace(/^[\udc00-\udfff]/, '');
    const tail = before.slice(end, end + right).replace(/[\ud800-\udbff]$/, '');
    return { oldString: head + before.slice(start, end) + tail, newString: head + replacement + tail, before };
  };
  const isValid = ({ oldString }: TextEdit): boolean =>
    oldString !== '' && [before, onDisk].every((text) => !isRepeatedIn(text, oldString));
  const sides = [
    (size: number) => widened(size, 0),
    (size: number) => widened(0, size),
    (size: number) => widened(size, size),
  ];
  const candidates = sides.map((grown) => grown(leastWith((size) => isValid(grown(size)), before.length)));
  const [smallest] = candidates.filter(isValid).sort((a, b) => a.oldString.length - b.oldString.length);
  return smallest ?? widened(before.length, before.length);
}
