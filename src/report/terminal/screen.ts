// How the terminal views draw: colour, wrapping, lists that are cut short, sections and tables.
import { styleText } from 'node:util';
import type { SourceItem, Source } from '../../model/item.ts';
import { visible } from '../text.ts';
import widthOf from './width.ts';

/** How the terminal views may draw. */
export interface Screen {
  hasColour: boolean;
  width: number;
  /** Lists are not cut short. */
  isVerbose: boolean;
}

export type Colour = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** Text that is cut shorter says nothing. */
const LEAST_WIDTH = 24;
/** A screen of 24 lines also holds the command line and the next prompt. */
const SCREEN_LINES = 22;
const LABEL_WIDTH = 16;
const GAP = '  ';
const CONTINUED = '      ';

export function paint(screen: Screen, colour: Colour, text: string): string {
  return screen.hasColour ? styleText(colour, text, { validateStream: false }) : text;
}

/** Breaks prose at spaces, but never inside a `command` that somebody will copy, nor after a number. `start` opens the first line. */
export function wrapped(screen: Screen, text: string, indent: string = '', start: string = indent): string[] {
  return filled(screen, visible(text).match(/(?:\d+ )?(?:`[^`]+`|\S)+/g) ?? [], indent, start);
}

/** The words may be painted. */
function filled(screen: Screen, words: string[], indent: string, start: string): string[] {
  const lines: string[] = [];
  for (const word of words) {
    const joined = lines.length > 0 ? `${lines.pop()} ` : start;
    // A first word that the next line would give no more room stays where it is.
    const staysHere = widthOf(joined + word) <= screen.width || (joined === start && widthOf(start) <= indent.length);
    lines.push(...(staysHere ? [joined + word] : [joined.trimEnd(), indent + word]));
  }
  return lines;
}

export function bullet(screen: Screen, text: string): string[] {
  return wrapped(screen, text, '    ', '  - ');
}

/** A line of the verdict, or of an item's facts. On a narrow screen the text goes below its label. */
export function labelled(screen: Screen, label: string, text: string, colour: Colour = 'bold'): string[] {
  const isBeside = screen.width >= LABEL_WIDTH + 2 * LEAST_WIDTH;
  if (!isBeside) return [paint(screen, colour, label), ...wrapped(screen, text, GAP)];
  return wrapped(screen, text, ' '.repeat(LABEL_WIDTH), paint(screen, colour, label.padEnd(LABEL_WIDTH)));
}

/** Lines to copy, which are never broken. */
export function snippetLines(snippet: string = ''): string[] {
  return snippet === ''
    ? []
    : snippet
        .trimEnd()
        .split('\n')
        .map((line) => CONTINUED + visible(line));
}

/** A section that a view can do without, and its points, each of some lines. */
export type Extra = [title: string, points: string[][]];

/** Puts before the blocks as many points as one screen has room for, in their order. `--verbose` has room for all. */
export function withExtras(screen: Screen, extras: Extra[], blocks: string[][]): string[][] {
  const heightOf = (lines: string[]): number =>
    lines.reduce((sum, line) => sum + Math.max(1, Math.ceil(widthOf(line) / screen.width)), 0);
  const used = blocks.reduce((sum, block) => sum + (block.length > 0 ? heightOf(block) + 1 : 0), -1);
  let room = screen.isVerbose ? Infinity : SCREEN_LINES - used;
  const sections = extras.map(([title, points]) => {
    const lines: string[] = [];
    for (const point of points) {
      // The first also pays for the title and a blank line.
      const height = heightOf(point) + (lines.length > 0 ? 0 : 2);
      if (height > room) break;
      room -= height;
      lines.push(...point);
    }
    return section(screen, title, lines);
  });
  return [...sections, ...blocks];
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
  if (screen.isVerbose || widthOf(line) <= room) return line;
  let kept = line.slice(0, room - 1);
  while (widthOf(kept) >= room) kept = kept.slice(0, -1);
  return `${kept.toWellFormed()}…`;
}

export function padded(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - widthOf(text)));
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

/** Opens the verdict. Its text may be painted, and holds nothing of the user's. */
export function headline(screen: Screen, command: string, text: string): string[] {
  return filled(screen, text.split(' '), GAP, `${paint(screen, 'bold', `cc2codex ${command}`)}: `);
}

/** The last block of a view. */
export function nextLines(screen: Screen, sentence: string): string[] {
  return wrapped(screen, `Next: ${sentence}`).map((line) => paint(screen, 'bold', line));
}

/** A table that fits the screen. Where its lines would be too long, the last columns go to lines of their own. */
export function columns(screen: Screen, header: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const cells = [header, ...rows].map((row) => row.map(visible));
  const widths = header.map((_, index) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[index] ?? '')), 0),
  );
  const widthUpTo = (last: number): number =>
    widths.slice(0, last + 1).reduce((sum, width) => sum + GAP.length + width, 0);
  const aligned = Math.max(1, widths.filter((_, index) => widthUpTo(index) <= screen.width).length);
  return cells.flatMap((row, index) => {
    const own = row.slice(0, aligned).map((cell, column) => padded(cell, widths[column] ?? 0));
    const line = GAP + fitted(screen, own.join(GAP).trimEnd(), GAP.length);
    return index === 0 ? paint(screen, 'dim', line) : [line, ...flowed(screen, row.slice(aligned))];
  });
}

/** Cells share a line where they fit. A longer one is wrapped, and cut after two lines. */
function flowed(screen: Screen, cells: string[]): string[] {
  const lines: string[] = [];
  for (const cell of cells.filter((one) => one !== '')) {
    const joined = `${lines.at(-1)}${GAP}${cell}`;
    if (lines.length > 0 && widthOf(joined) <= screen.width) lines[lines.length - 1] = joined;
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
