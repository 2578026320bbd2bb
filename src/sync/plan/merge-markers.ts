// A text may show a conflict as an example, and a person may edit one. So markers alone never make a text ours.
import { attempt } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';

const MARKER = /^(?:([<|>])\1{6,}(?: .*)?|={7,})\r?(?:\n|$)/gm;

/** One conflict, from its first marker to its last. */
interface Hunk {
  start: number;
  end: number;
  sides: [ours: string, theirs: string];
}

/** In the order of the text. One that lies within another counts as part of that. */
export function hunksOf(text: string): Hunk[] {
  if (!text.includes('\n>>>>>>>')) return [];
  const open: { start: number; ours: number; oursEnd?: number; theirs?: number }[] = [];
  const hunks: Hunk[] = [];
  for (const { 0: line, 1: sign, index } of text.matchAll(MARKER)) {
    const [hunk, end] = [open.at(-1), index + line.length];
    if (sign === '<') open.push({ start: index, ours: end });
    else if (hunk && sign !== '>') {
      hunk.oursEnd ??= index;
      if (sign !== '|') hunk.theirs ??= end;
    } else if (hunk?.theirs !== undefined) {
      open.pop();
      const sides: Hunk['sides'] = [text.slice(hunk.ours, hunk.oursEnd), text.slice(hunk.theirs, index)];
      while ((hunks.at(-1)?.start ?? -1) > hunk.start) hunks.pop();
      hunks.push({ start: hunk.start, end, sides });
    }
  }
  return hunks;
}

export function hasMergeMarkers(text: string): boolean {
  return hunksOf(text).length > 0;
}

/** The text as each branch would have it. */
export function mergeSides(text: string, hunks: Hunk[] = hunksOf(text)): [ours: string, theirs: string] {
  const sideOf = (side: 0 | 1): string =>
    text.slice(0, hunks[0]?.start) +
    hunks.map(({ end, sides }, index) => sides[side] + text.slice(end, hunks[index + 1]?.start)).join('');
  return [sideOf(0), sideOf(1)];
}

/** Both sides where a merge left its markers, and else the text alone. */
export function textsOfBranches(text: string): string[] {
  return hasMergeMarkers(text) ? mergeSides(text) : [text];
}

/**
 * Picks a side of a shared file when the branches differ only in what is ours, which is then written again.
 * `withoutOurs` gives the rest of a side. When that differs too, a person must choose.
 */
export function settle([ours, theirs]: [string, string], withoutOurs: (side: string) => string): string {
  const restOf = (side: string): string => withoutOurs(side).replace(/\s+/g, ' ').trim();
  // A side that cannot be parsed is a person's to mend as well.
  if (attempt(() => restOf(ours) === restOf(theirs))) return ours;
  throw new Error('it has merge markers around lines that are not ours, so resolve those first');
}

export function hunkCount(text: string): number {
  return text.match(/^<{7}/gm)?.length ?? 0;
}

export function unmarkedLines(text: string): string[] {
  const lines = text.replace(MARKER, '').split('\n');
  return lines.map((line) => line.trimEnd()).filter((line) => line !== '');
}

/** Empty for a text that cannot be parsed. Where a merge left its markers, this branch's side counts. */
export function parsedText(text: string | undefined, parse: (text: string) => JsonObject): JsonObject {
  try {
    return text === undefined ? {} : parse(text);
  } catch {
    return text !== undefined && hasMergeMarkers(text) ? parsedText(mergeSides(text)[0], parse) : {};
  }
}
