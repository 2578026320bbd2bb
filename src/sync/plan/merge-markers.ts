// A text may show a conflict as an example, and a person may edit one. So markers alone never make a text ours.
import { unique } from '../../base/collections.ts';
import type { Claim } from './lock.ts';
import { asText, contentHash } from './content.ts';
import type { Task } from './task.ts';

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

/**
 * Picks a side of a shared file when the branches differ only in what is ours, which is then written again.
 * `withoutOurs` gives the rest of a side. When that differs too, a person must choose.
 */
export function settle([ours, theirs]: [string, string], withoutOurs: (side: string) => string): string {
  const restOf = (side: string): string => withoutOurs(side).replace(/\s+/g, ' ').trim();
  try {
    if (restOf(ours) === restOf(theirs)) return ours;
  } catch {
    // A side that cannot be parsed is a person's to mend as well.
  }
  throw new Error('it has merge markers around lines that are not ours, so resolve those first');
}

/** A file or a block that matches no hash of the lock. */
interface Changed {
  text: string;
  wanted?: string | Uint8Array;
  /** Finds it in another version of its file. */
  partOf?: (file: string) => string | undefined;
  isWritten: (text: string, claim: Claim) => boolean;
  /** It is one side of a conflict that reaches beyond it. */
  isInHunk?: boolean;
}

/** Whether git made the text out of versions that we wrote, and nobody has added, changed or dropped a line since. */
export function isUntouchedMerge(task: Task, changed: Changed): boolean {
  const { text, wanted, partOf = (file) => file, isWritten, isInHunk = false } = changed;
  const claims = task.claims.map(({ claim }) => claim);
  const hasTwoSides = isInHunk || (task.isMerged && new Set(claims.map(({ hash }) => hash)).size > 1);
  if (claims.length === 0 || !(hasTwoSides || hasMergeMarkers(text))) return false;
  const among = (known: Claim[]) => (version: string) => known.some((claim) => isWritten(version, claim));
  const sides = mergeSides(text);
  if (sides[0] !== sides[1] && sides.every(among(claims))) return true;

  const inGit = task.versionsInGit();
  const stored = inGit.texts.flatMap((file) => partOf(file) ?? []);
  const versions = unique([...sides, ...stored]).filter(among([...claims, ...inGit.claims]));
  const coming = wanted === undefined ? [] : [asText(wanted)];
  const all = [...versions, ...coming];
  if (versions.length === 0 || distinct(all) < 2) return false;
  // With a lock that shows no merge, there must be more markers than we wrote, and git must have put them there.
  const isTyped = inGit.hadNoConflict && !stored.map(contentHash).includes(contentHash(text));
  if (!hasTwoSides && (isTyped || all.some((version) => hunkCount(version) >= hunkCount(text)))) return false;

  const lines = new Set(linesOf(text));
  const written = new Set(all.flatMap(linesOf));
  // Git keeps a line that both sides have. Where the lock does not say which those are, it may be any two.
  const joined = versions.filter(among(claims));
  const [first = [], ...others] = (distinct(joined) > 1 ? [...joined, ...coming] : all).map(
    (one) => new Set(linesOf(one)),
  );
  const isDropped = (line: string): boolean => !lines.has(line) && others.every((other) => other.has(line));
  return [...lines].every((line) => written.has(line)) && ![...first].some(isDropped);
}

function distinct(texts: string[]): number {
  return new Set(texts.map((text) => linesOf(text).join('\n'))).size;
}

function hunkCount(text: string): number {
  return text.match(/^<{7}/gm)?.length ?? 0;
}

function linesOf(text: string): string[] {
  const lines = text.replace(MARKER, '').split('\n');
  return lines.map((line) => line.trimEnd()).filter((line) => line !== '');
}
