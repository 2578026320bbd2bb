import type { Chunk } from './patch.ts';

/** A change to one file in the terms of Claude's Edit tool. */
export interface TextEdit {
  oldString: string;
  newString: string;
  /** The whole file on either side, when the change could be found in it. */
  before?: string;
  after?: string;
}

export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

function textOf(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

/** Codex looks for exact lines first, and then ignores white space at their ends. */
const COMPARISONS: ((line: string) => string)[] = [(line) => line, (line) => line.trimEnd(), (line) => line.trim()];

function seek(lines: string[], wanted: string[], from: number): number | undefined {
  for (const plain of COMPARISONS) {
    for (let start = from; start + wanted.length <= lines.length; start++) {
      if (wanted.every((line, offset) => plain(line) === plain(lines[start + offset] ?? ''))) return start;
    }
  }
  return undefined;
}

function locate(lines: string[], chunk: Chunk, from: number): number | undefined {
  if (chunk.oldLines.length === 0) return lines.length;
  const anchor = chunk.after === undefined ? from - 1 : seek(lines, [chunk.after], from);
  if (anchor === undefined) return undefined;
  return seek(lines, chunk.oldLines, Math.max(anchor + 1, chunk.isAtEnd ? lines.length - chunk.oldLines.length : 0));
}

/** The one edit that reaches from the first chunk to the last; undefined when a chunk is not in the file. */
function spanningEdit(before: string, chunks: Chunk[]): TextEdit | undefined {
  const lines = linesOf(before);
  const parts: string[][] = [];
  let first: number | undefined;
  let end = 0;
  for (const chunk of chunks) {
    const start = locate(lines, chunk, end);
    if (start === undefined) return undefined;
    // Lines added at the end have no text to replace, so the last line stands in.
    first ??= chunk.oldLines.length === 0 ? Math.max(start - 1, 0) : start;
    parts.push(lines.slice(Math.max(first, end), start), chunk.newLines);
    end = start + chunk.oldLines.length;
  }
  const changed = parts.flat();
  // Where whole lines go, their line end goes too.
  const oldLines = lines.slice(first ?? 0, end);
  return {
    oldString: changed.length === 0 && before.endsWith('\n') ? textOf(oldLines) : oldLines.join('\n'),
    newString: changed.join('\n'),
    before,
    after: textOf([...lines.slice(0, first ?? 0), ...changed, ...lines.slice(end)]),
  };
}

function joinedEdit(chunks: Chunk[]): TextEdit {
  return {
    oldString: chunks.flatMap(({ oldLines }) => oldLines).join('\n'),
    newString: chunks.flatMap(({ newLines }) => newLines).join('\n'),
  };
}

/** The edit that these chunks will make to a file with this text. */
export function editToCome(before: string | undefined, chunks: Chunk[]): TextEdit {
  return (before === undefined ? undefined : spanningEdit(before, chunks)) ?? joinedEdit(chunks);
}

/** The edit that these chunks have made, worked out backwards from the file's new text. */
export function editMade(after: string | undefined, chunks: Chunk[]): TextEdit {
  const reversed = chunks.map((chunk) => ({ ...chunk, oldLines: chunk.newLines, newLines: chunk.oldLines }));
  const canFind = after !== undefined && chunks.every(({ newLines }) => newLines.length > 0);
  const undone = canFind ? spanningEdit(after, reversed) : undefined;
  if (!undone) return { ...joinedEdit(chunks), after };
  return { oldString: undone.newString, newString: undone.oldString, before: undone.after, after };
}

/** The lines that differ, as one hunk with up to `context` lines around them. Line numbers start at 1. */
export function hunkOf(
  before: string,
  after: string,
  context: number = 3,
): { oldStart: number; oldLines: number; newStart: number; newLines: number; lines: string[] } {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const shortest = Math.min(old.length, fresh.length);
  let head = 0;
  while (head < shortest && old[head] === fresh[head]) head++;
  let tail = 0;
  while (tail < shortest - head && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const start = Math.max(head - context, 0);
  const leftOut = start + Math.max(tail - context, 0);
  const marked = (sign: string, lines: string[]): string[] => lines.map((line) => sign + line);
  return {
    oldStart: start + 1,
    oldLines: old.length - leftOut,
    newStart: start + 1,
    newLines: fresh.length - leftOut,
    lines: [
      ...marked(' ', old.slice(start, head)),
      ...marked('-', old.slice(head, old.length - tail)),
      ...marked('+', fresh.slice(head, fresh.length - tail)),
      ...marked(' ', old.slice(old.length - tail).slice(0, context)),
    ],
  };
}
