// Finds the parts of a patch in a file, as Codex does.
import type { Chunk } from './patch.ts';

/** One run of changed lines. `at` is the index of its first line in the file as it was. */
export interface ChangedLines {
  at: number;
  removed: string[];
  added: string[];
}

export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

export function joinLines(lines: string[]): string {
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

/** The runs of one chunk, counted from its first line. A line that a run removes and adds again is unchanged. */
export function changesIn({ oldLines, newLines, context }: Chunk): ChangedLines[] {
  const ends = [...context, { inOld: oldLines.length, inNew: newLines.length }];
  return ends.flatMap(({ inOld, inNew }, index) => {
    const previous = ends[index - 1] ?? { inOld: -1, inNew: -1 };
    const [removed, added] = [oldLines.slice(previous.inOld + 1, inOld), newLines.slice(previous.inNew + 1, inNew)];
    const shortest = Math.min(removed.length, added.length);
    let [head, tail] = [0, 0];
    while (head < shortest && removed[head] === added[head]) head++;
    while (head + tail < shortest && removed.at(-1 - tail) === added.at(-1 - tail)) tail++;
    const changed = (lines: string[]): string[] => lines.slice(head, lines.length - tail);
    const run = { at: previous.inOld + 1 + head, removed: changed(removed), added: changed(added) };
    return run.removed.length + run.added.length > 0 ? [run] : [];
  });
}

/** The runs of changed lines, in the file's order and spelling. Undefined when a chunk is not in the file. */
export function changesTo(text: string, chunks: Chunk[]): ChangedLines[] | undefined {
  const lines = linesOf(text);
  const changes: ChangedLines[] = [];
  let from = 0;
  for (const chunk of chunks) {
    const start = locate(lines, chunk, from);
    if (start === undefined) return undefined;
    for (const { at, removed, added } of changesIn(chunk))
      changes.push({ at: start + at, removed: lines.slice(start + at, start + at + removed.length), added });
    if (chunk.oldLines.length > 0) from = start + chunk.oldLines.length;
  }
  return changes.sort((a, b) => a.at - b.at);
}

/** The text after these chunks. Undefined when one is not in it. */
export function patched(text: string, chunks: Chunk[]): string | undefined {
  const changes = changesTo(text, chunks);
  const withRun = (lines: string[], { at, removed, added }: ChangedLines): string[] =>
    lines.slice(0, at).concat(added, lines.slice(at + removed.length));
  return changes && joinLines(changes.reduceRight(withRun, linesOf(text)));
}

/** The text before these chunks, worked out backwards. A removal without context has left no trace of its place. */
export function unpatched(text: string, chunks: Chunk[]): string | undefined {
  if (chunks.some(({ newLines }) => newLines.length === 0)) return undefined;
  const reversed = chunks.map(({ oldLines, newLines, context, ...place }) => ({
    ...place,
    isAtEnd: place.isAtEnd || oldLines.length === 0,
    oldLines: newLines,
    newLines: oldLines,
    context: context.map(({ inOld, inNew }) => ({ inOld: inNew, inNew: inOld })),
  }));
  return patched(text, reversed);
}
