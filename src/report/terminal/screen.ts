// How the terminal views draw: colour, wrapping, lists that are cut short, sections and tables.
import { styleText } from 'node:util';
import type { SourceItem, Source } from '../../model/item.ts';
import { visible } from '../text.ts';

/** How the terminal views may draw. */
export interface Screen {
  hasColour: boolean;
  width: number;
  /** Lists are not cut short. */
  isVerbose: boolean;
}

export type Colour = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** Text that is cut shorter says nothing. */
export const LEAST_WIDTH = 24;
const GAP = '  ';
const CONTINUED = '      ';

export function paint(screen: Screen, colour: Colour, text: string): string {
  return screen.hasColour ? styleText(colour, text, { validateStream: false }) : text;
}

/** Breaks prose at spaces, but never inside a `command` that somebody will copy. */
export function wrapped(screen: Screen, text: string, indent: string = ''): string[] {
  const lines: string[] = [];
  for (const word of visible(text).match(/(?:`[^`]{1,70}`|\S)+/g) ?? []) {
    const line = lines.at(-1);
    if (line !== undefined && line.length + 1 + word.length <= screen.width)
      lines[lines.length - 1] = `${line} ${word}`;
    else lines.push(indent + word);
  }
  return lines;
}

export function bullet(screen: Screen, text: string): string[] {
  return wrapped(screen, text, '    ').map((line, index) => (index === 0 ? `  - ${line.trimStart()}` : line));
}

/** The lines of the first `limit` values, and one that counts the others. */
export function firstFew<T>(
  screen: Screen,
  values: T[],
  limit: number,
  linesOf: (value: T) => string[],
  indent: string = '  ',
): string[] {
  if (screen.isVerbose || values.length <= limit + 1) return values.flatMap(linesOf);
  const rest = `${indent}… and ${values.length - limit} more (--verbose)`;
  return [...values.slice(0, limit).flatMap(linesOf), paint(screen, 'dim', rest)];
}

/** A user's text, cut to the room that is left on its line. */
export function fitted(screen: Screen, text: string, used: number): string {
  const line = visible(text);
  const room = Math.max(screen.width - used, LEAST_WIDTH);
  return screen.isVerbose || line.length <= room ? line : `${line.slice(0, room - 1).toWellFormed()}…`;
}

export function nameOf({ id, scope }: Pick<SourceItem, 'id' | 'scope'>): string {
  return visible(scope === 'project' ? id : `${id} (${scope})`);
}

export function placeOf({ path, line }: Source): string {
  return visible(line ? `${path}:${line}` : path);
}

export function section(screen: Screen, title: string, lines: string[], colour: Colour = 'bold'): string[] {
  return lines.length > 0 ? [paint(screen, 'bold', paint(screen, colour, title)), ...lines] : [];
}

/** The first block of a view. */
export function headline(screen: Screen, command: string, text: string): string[] {
  return [`${paint(screen, 'bold', `cc2codex ${command}`)}: ${text}`];
}

/** The last. */
export function nextLines(screen: Screen, sentence: string): string[] {
  return wrapped(screen, `Next: ${sentence}`).map((line) => paint(screen, 'bold', line));
}

/** A table that fits the screen. Where its lines would be too long, the last columns go to lines of their own. */
export function columns(screen: Screen, header: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const cells = [header, ...rows].map((row) => row.map(visible));
  const widths = header.map((_, index) => cells.reduce((widest, row) => Math.max(widest, row[index]?.length ?? 0), 0));
  const widthUpTo = (last: number): number =>
    widths.slice(0, last + 1).reduce((sum, width) => sum + GAP.length + width, 0);
  const aligned = Math.max(1, widths.filter((_, index) => widthUpTo(index) <= screen.width).length);
  return cells.flatMap((row, index) => {
    const padded = row.slice(0, aligned).map((cell, column) => cell.padEnd(widths[column] ?? 0));
    const line = GAP + fitted(screen, padded.join(GAP).trimEnd(), GAP.length);
    return index === 0 ? paint(screen, 'dim', line) : [line, ...flowed(screen, row.slice(aligned))];
  });
}

/** Cells share a line where they fit. A longer one is wrapped, and cut after two lines. */
function flowed(screen: Screen, cells: string[]): string[] {
  const lines: string[] = [];
  for (const cell of cells.filter((one) => one !== '')) {
    const joined = `${lines.at(-1)}${GAP}${cell}`;
    if (lines.length > 0 && joined.length <= screen.width) lines[lines.length - 1] = joined;
    else lines.push(...cutShort(screen, wrapped(screen, cell, CONTINUED)));
  }
  return lines;
}

function cutShort(screen: Screen, lines: string[]): string[] {
  if (screen.isVerbose) return lines;
  const [first = '', ...rest] = lines;
  const kept = rest.length > 0 ? [first, CONTINUED + rest.map((line) => line.trimStart()).join(' ')] : [first];
  return kept.map((line) => fitted(screen, line, 0));
}
