// The pieces that the views are made of. A user's text passes through one of them, and so stays text.
import { unicodeEscape } from '../base/json.ts';

/** Control characters could drive a terminal, and direction marks could disguise a command from its reviewer. */
const UNSAFE = /[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** A user's text as one harmless line. */
export function visible(text: string): string {
  return text.replace(UNSAFE, (character) => (character === '\n' ? '\\n' : unicodeEscape(character)));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A user's text as Markdown that renders as that text: no markup, link, mention or HTML. */
export function plain(text: string): string {
  return visible(text)
    .replace(/[\\`*[\]<>~&$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|(?<=www)\.|:(?=\/\/)/g, '\\$&')
    .replace(/(?<!\w)@(?=\w)/g, '@&#8203;');
}

export function code(text: string): string {
  const line = visible(text);
  const ticks = '`'.repeat(longestTickRun(line) + 1);
  const padding = /^[` ]|[` ]$|^$/.test(line) ? ' ' : '';
  return ticks + padding + line + padding + ticks;
}

export function codeBlock(text: string): string[] {
  const fence = '`'.repeat(Math.max(3, longestTickRun(text) + 1));
  return [fence, ...text.trimEnd().split('\n').map(visible), fence];
}

/** Cells are Markdown. Columns are not padded, so that a new row changes no other line. */
export function table(header: string[], rows: string[][]): string[] {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(header), line(header.map(() => '---')), ...rows.map(line)];
}

export function folded(summary: string, lines: string[]): string[] {
  return lines.length > 0 ? [`<details><summary>${summary}</summary>`, '', ...lines, '', '</details>'] : [];
}

/** An unseen line that keeps the changes of two branches apart. */
export function divider(word: string): string {
  return `<!-- ${word} -->`;
}

/** Joins blocks of lines with one blank line, leaving out the empty ones. */
export function document(blocks: string[][]): string {
  const paragraphs = blocks.filter((block) => block.length > 0).map((block) => block.join('\n'));
  return `${paragraphs.join('\n\n')}\n`;
}

function longestTickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
