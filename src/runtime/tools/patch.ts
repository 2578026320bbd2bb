// Codex's patches: their text, and where their parts lie in a file.

/** One `@@` part of an update. Both lists hold its context lines. */
export interface Chunk {
  /** The line after which it applies. */
  after?: string;
  oldLines: string[];
  newLines: string[];
  isAtEnd: boolean;
  /** Where its context lines stand in each list. What lies between them is changed. */
  context: { inOld: number; inNew: number }[];
}

/** One file of a patch. `lines` is its text there, from its header on. */
export type PatchSection = { path: string; lines: string[] } & (
  | { type: 'add'; content: string }
  | { type: 'delete' }
  | { type: 'update'; movesTo?: string; chunks: Chunk[] }
);

/** One run of changed lines. `at` is the index of its first line in the file as it was. */
export interface ChangedLines {
  at: number;
  removed: string[];
  added: string[];
}

export const PATCH_START = '*** Begin Patch';
const PATCH_END = '*** End Patch';
const HEADER = /^\*\*\* (Add|Delete|Update) File: (.*)$/s;
const MOVE = '*** Move to: ';

/** Codex looks for exact lines first, and then ignores white space at their ends. */
const COMPARISONS: ((line: string) => string)[] = [(line) => line, (line) => line.trimEnd(), (line) => line.trim()];

/**
 * The files of an `apply_patch` patch. It rejects nothing: a line that Codex would refuse is skipped,
 * so whatever Codex applies is in the result.
 */
export function parsePatch(text: string): PatchSection[] {
  const sections: PatchSection[] = [];
  let open: PatchSection | undefined;
  for (const line of text.split(/\r?\n/)) {
    // In an update, a line that starts with a space is context, even if it looks like a header.
    const bare = open?.type === 'update' ? trimEnd(line) : trimEnd(line).replace(/^[\s\u0085]+/, '');
    const [, verb, path] = HEADER.exec(bare) ?? [];
    if (path !== undefined) sections.push((open = sectionFor(verb, path, bare)));
    else if (bare === PATCH_END) open = undefined;
    else if (open) {
      open.lines.push(line);
      if (open.type === 'add' && line.startsWith('+')) open.content += `${line.slice(1)}\n`;
      if (open.type === 'update') addToUpdate(open, line, bare);
    }
  }
  return sections;
}

export function patchOf(sections: string[][]): string {
  return `${[PATCH_START, ...sections.flat(), PATCH_END].join('\n')}\n`;
}

/** White space as Codex counts it, which includes U+0085 and leaves out U+FEFF. */
function trimEnd(line: string): string {
  let end = line.length;
  while (end > 0 && /\p{White_Space}/u.test(line.charAt(end - 1))) end--;
  return line.slice(0, end);
}

function sectionFor(verb: string | undefined, path: string, header: string): PatchSection {
  const lines = [header];
  if (verb === 'Add') return { type: 'add', path, lines, content: '' };
  return verb === 'Delete' ? { type: 'delete', path, lines } : { type: 'update', path, lines, chunks: [] };
}

function addToUpdate(section: PatchSection & { type: 'update' }, line: string, bare: string): void {
  const { chunks } = section;
  if (bare.startsWith(MOVE)) {
    section.movesTo ??= bare.slice(MOVE.length);
    return;
  }
  const startsChunk = bare === '@@' || bare.startsWith('@@ ');
  let chunk = chunks.at(-1);
  if (!chunk || startsChunk) chunks.push((chunk = { oldLines: [], newLines: [], isAtEnd: false, context: [] }));
  if (startsChunk) chunk.after = bare.slice(3) || undefined;
  else if (bare === '*** End of File') chunk.isAtEnd = true;
  else if (!chunk.isAtEnd) {
    if (/^( |$)/.test(line)) chunk.context.push({ inOld: chunk.oldLines.length, inNew: chunk.newLines.length });
    if (/^([ -]|$)/.test(line)) chunk.oldLines.push(line.slice(1));
    if (/^([ +]|$)/.test(line)) chunk.newLines.push(line.slice(1));
  }
}

export function splitLines(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

export function joinLines(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

function seek(lines: string[], wanted: string[], from: number): number | undefined {
  for (const plain of COMPARISONS) {
    for (let start = from; start + wanted.length <= lines.length; start++) {
      if (wanted.every((line, offset) => plain(line) === plain(lines[start + offset] ?? ''))) return start;
    }
  }
  return undefined;
}

function locateChunk(lines: string[], chunk: Chunk, from: number): number | undefined {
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
  const lines = splitLines(text);
  const changes: ChangedLines[] = [];
  let from = 0;
  for (const chunk of chunks) {
    const start = locateChunk(lines, chunk, from);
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
  return changes && joinLines(changes.reduceRight(withRun, splitLines(text)));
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
