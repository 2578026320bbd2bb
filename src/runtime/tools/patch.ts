// Codex's patches: their text, and where Codex finds their parts in a file.

/** One `@@` part of an update. */
export interface Chunk {
  /** The line after which it applies. */
  after?: string;
  /** Each starts with `-`, `+`, or a space for context. */
  lines: string[];
  isAtEnd: boolean;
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
  if (!chunk || startsChunk) chunks.push((chunk = { lines: [], isAtEnd: false }));
  if (startsChunk) chunk.after = bare.slice(3) || undefined;
  else if (bare === '*** End of File') chunk.isAtEnd = true;
  else if (!chunk.isAtEnd && /^([ +-]|$)/.test(line)) chunk.lines.push(line || ' ');
}

export function splitLines(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

export function joinLines(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

/** The old or the new lines of a chunk, without their signs. */
export function sideOf(lines: string[], sign: '-' | '+'): string[] {
  return lines.filter((line) => line.startsWith(' ') || line.startsWith(sign)).map((line) => line.slice(1));
}

function seek(lines: string[], wanted: string[], from: number): number | undefined {
  for (const plain of COMPARISONS) {
    for (let start = from; start + wanted.length <= lines.length; start++) {
      if (wanted.every((line, offset) => plain(line) === plain(lines[start + offset] ?? ''))) return start;
    }
  }
  return undefined;
}

/** The runs of one chunk, counted from its first line. */
export function changesIn({ lines }: Chunk): ChangedLines[] {
  let run: ChangedLines = { at: 0, removed: [], added: [] };
  const runs = [run];
  for (const line of lines) {
    if (line.startsWith(' ')) runs.push((run = { at: run.at + run.removed.length + 1, removed: [], added: [] }));
    else run[line.startsWith('-') ? 'removed' : 'added'].push(line.slice(1));
  }
  return runs.map(narrowed).filter(({ removed, added }) => removed.length + added.length > 0);
}

/** A line that a run removes and adds again is unchanged. */
export function narrowed({ at, removed, added }: ChangedLines): ChangedLines {
  const shortest = Math.min(removed.length, added.length);
  let [head, tail] = [0, 0];
  while (head < shortest && removed[head] === added[head]) head++;
  while (head + tail < shortest && removed.at(-1 - tail) === added.at(-1 - tail)) tail++;
  const changed = (lines: string[]): string[] => lines.slice(head, lines.length - tail);
  return { at: at + head, removed: changed(removed), added: changed(added) };
}

/** The runs of changed lines, in the file's order and spelling. Undefined when a chunk is not in the file. */
export function changesTo(text: string, chunks: Chunk[]): ChangedLines[] | undefined {
  const lines = splitLines(text);
  const changes: ChangedLines[] = [];
  let from = 0;
  for (const chunk of chunks) {
    const old = sideOf(chunk.lines, '-');
    const start = old.length === 0 ? lines.length : locate(lines, old, chunk, from);
    if (start === undefined) return undefined;
    for (const { at, removed, added } of changesIn(chunk))
      changes.push({ at: start + at, removed: lines.slice(start + at, start + at + removed.length), added });
    if (old.length > 0) from = start + old.length;
  }
  return changes.sort((a, b) => a.at - b.at);
}

function locate(lines: string[], old: string[], { after, isAtEnd }: Chunk, from: number): number | undefined {
  const anchor = after === undefined ? from - 1 : seek(lines, [after], from);
  return anchor === undefined
    ? undefined
    : seek(lines, old, Math.max(anchor + 1, isAtEnd ? lines.length - old.length : 0));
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
  if (chunks.some(({ lines }) => sideOf(lines, '+').length === 0)) return undefined;
  const reversed = chunks.map(({ after, lines, isAtEnd }) => ({
    after,
    lines: lines.map((line) => line.replace(/^[+-]/, (sign) => (sign === '+' ? '-' : '+'))),
    isAtEnd: isAtEnd || sideOf(lines, '-').length === 0,
  }));
  return patched(text, reversed);
}
