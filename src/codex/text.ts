// Edits of a text by position, which keep its line ends and can be taken back.

/** Puts `text` in place of the characters from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** Offsets are those of the original. Removals may overlap, and insertions at one offset keep their order. */
export function spliced(original: string, splices: Splice[]): string {
  let result = '';
  let position = 0;
  for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start)) {
    result += original.slice(position, Math.max(position, start)) + text;
    position = Math.max(position, end);
  }
  return result + original.slice(position);
}

export function lineEndOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n';
}

export function splitBom(text: string): [bom: string, rest: string] {
  return text.startsWith('\uFEFF') ? ['\uFEFF', text.slice(1)] : ['', text];
}

/** Adds lines after a blank one. The text keeps its last line end, or its lack of one, so the step can be reversed. */
export function withParagraph(text: string, lines: string[]): string {
  const eol = lineEndOf(text);
  if (text === '') return lines.join(eol) + eol;
  const end = lineEndBefore(text, text.length);
  return text.slice(0, end) + ['', '', ...lines].join(eol) + text.slice(end);
}

/** Where the line end that stops at `offset` starts; `offset` itself when there is none. */
export function lineEndBefore(text: string, offset: number): number {
  if (text[offset - 1] !== '\n') return offset;
  return offset - (text[offset - 2] === '\r' ? 2 : 1);
}

/** Where a paragraph that starts at `offset` begins, counting the line end and the blank line above it. */
export function paragraphStart(text: string, offset: number): number {
  const blankLine = lineEndBefore(text, offset);
  // Both line ends were written alike, so a CR before two LFs is the user's own.
  return offset - blankLine === 1 && text[blankLine - 1] === '\n' ? blankLine - 1 : lineEndBefore(text, blankLine);
}

/** Drops the line end and the blank line that a removed first paragraph left. */
export function withoutLeadingGap(text: string): string {
  return text.replace(/^(\r?\n){1,2}/, '');
}
