// Stretches of a text, by their offsets.

/** `end` is the offset after its last character. */
export interface Span {
  start: number;
  end: number;
}

export function shiftedSpan({ start, end }: Span, by: number): Span {
  return { start: start + by, end: end + by };
}

/** In order, with those that touch or overlap as one. */
export function joinedSpans(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  return joined;
}

/** What two lists, each in order, both cover. */
export function commonSpans(first: Span[], second: Span[]): Span[] {
  const common: Span[] = [];
  for (let [left, right] = [0, 0]; ;) {
    const [a, b] = [first[left], second[right]];
    if (!a || !b) return common;
    const [start, end] = [Math.max(a.start, b.start), Math.min(a.end, b.end)];
    if (start < end) common.push({ start, end });
    if (a.end < b.end) left++;
    else right++;
  }
}

/** All that a list in order does not cover. */
export function gapsBetween(spans: Span[]): Span[] {
  return [0, ...spans.map(({ end }) => end)].map((start, index) => ({ start, end: spans[index]?.start ?? Infinity }));
}
