// Codex's patches: their text, and where Codex finds their parts in a file.
import { cached, groupBy } from '../../base/collections.ts';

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

/** Gives the first place, from a line on, where the file has these lines. */
type Seek = (wanted: string[], from: number) => number | undefined;

/** It tries only the places of the rarest wanted line, so that a chunk which fits loosely costs no pass over the file. */
function seekerIn(lines: string[]): Seek {
  const indexes = new Map<unknown, Map<string, number[]>>();
  return (wanted, from) => {
    for (const plain of COMPARISONS) {
      const index = cached(indexes, plain, () => groupBy(lines.keys(), (at) => plain(lines[at] ?? '')));
      const sought = wanted.map(plain);
      const { places, offset } = sought
        .map((line, at) => ({ places: index.get(line) ?? [], offset: at }))
        .reduce((rarest, one) => (one.places.length < rarest.places.length ? one : rarest));
      const startAt = (nth: number): number => (places[nth] ?? Infinity) - offset;
      const first = leastWith((nth) => startAt(nth) >= from, places.length);
      for (let nth = first; startAt(nth) + sought.length <= lines.length; nth++) {
        if (sought.every((line, at) => line === plain(lines[startAt(nth) + at] ?? ''))) return startAt(nth);
      }
    }
    return undefined;
  };
}

/** The least number up to `most` that passes a test which all greater ones pass too. */
export function leastWith(passes: (size: number) => boolean, most: number): number {
  let [low, high] = [0, 0];
  while (high < most && !passes(high)) [low, high] = [high + 1, 2 * high + 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return high;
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
  const seek = seekerIn(lines);
  const changes: ChangedLines[] = [];
  let from = 0;
  for (const chunk of chunks) {
    const old = sideOf(chunk.lines, '-');
    const start = old.length === 0 ? lines.length : locate(seek, old, chunk, from, lines.length);
    if (start === undefined) return undefined;
    for (const { at, removed, added } of changesIn(chunk))
      changes.push({ at: start + at, removed: lines.slice(start + at, start + at + removed.length), added });
    if (old.length > 0) from = start + old.length;
  }
  return changes.sort((a, b) => a.at - b.at);
}

function locate(seek: Seek, old: string[], { after, isAtEnd }: Chunk, from: number, end: number): number | undefined {
  const anchor = after === undefined ? from - 1 : seek([after], from);
  return anchor === undefined ? undefined : seek(old, Math.max(anchor + 1, isAtEnd ? end - old.length : 0));
}

/** The text after these chunks. Undefined when one is not in it. */
export function patched(text: string, chunks: Chunk[]): string | undefined {
  const changes = changesTo(text, chunks);
  const lines = splitLines(text);
  return changes && joinLines(joinedRun(lines, [noChangeAt(0), ...changes, noChangeAt(lines.length)]).added);
}

function noChangeAt(at: number): ChangedLines {
  return { at, removed: [], added: [] };
}

/** These runs as one, which removes the lines between them and adds them again. */
function joinedRun(lines: string[], runs: ChangedLines[]): ChangedLines {
  const at = runs[0]?.at ?? 0;
  let end = at;
  const added = runs.flatMap((run) => {
    const between = lines.slice(end, run.at);
    end = run.at + run.removed.length;
    return between.concat(run.added);
  });
  return { at, removed: lines.slice(at, end), added };
}

/** At most so many runs. Those that lie closest are joined, which takes in the fewest unchanged lines. */
export function fewerRuns(text: string, runs: ChangedLines[], most: number): ChangedLines[] {
  if (runs.length <= most) return runs;
  const lines = splitLines(text);
  const cuts = runs
    .map(({ at, removed }, index) => ({ cut: index + 1, gap: (runs[index + 1]?.at ?? Infinity) - at - removed.length }))
    .sort((a, b) => b.gap - a.gap)
    .slice(0, most)
    .map(({ cut }) => cut)
    .sort((a, b) => a - b);
  return cuts.map((cut, index) => joinedRun(lines, runs.slice(cuts[index - 1] ?? 0, cut)));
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
