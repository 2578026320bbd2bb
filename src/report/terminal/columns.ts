import { visible } from '../text.ts';
import { fitted, paint, wrapped, type Screen } from './screen.ts';

const GAP = '  ';
const CONTINUED = '      ';

/** A table that fits the screen. Where its lines would be too long, the last columns go to lines of their own. */
export function columns(screen: Screen, header: string[], rows: string[][]): string[] {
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
