const HUNK = /^<{7}(?: .*)?\r?\n([^]*?)(?:^\|{7}(?: .*)?\r?\n[^]*?)?^={7}\r?\n([^]*?)^>{7}(?: .*)?(?:\r?\n|$)/gm;

export function hasMergeMarkers(text: string): boolean {
  return text.includes('\n>>>>>>>') && text.search(HUNK) >= 0;
}

/** The text as each branch would have it. */
export function mergeSides(text: string): [ours: string, theirs: string] {
  return [text.replace(HUNK, '$1'), text.replace(HUNK, '$2')];
}

/**
 * Picks a side of a shared file when the branches differ only in what is ours, which is then written again.
 * `withoutOurs` gives the rest of a side. When that differs too, a person must choose.
 */
export function settle(text: string, withoutOurs: (side: string) => string): string {
  const [ours, theirs] = mergeSides(text);
  const restOf = (side: string): string => withoutOurs(side).replace(/\s+/g, ' ').trim();
  try {
    if (restOf(ours) === restOf(theirs)) return ours;
  } catch {
    // A side that cannot be parsed is a person's to mend as well.
  }
  throw new Error('it has merge markers around lines that are not ours, so resolve those first');
}
