import { styleText } from 'node:util';
import type { SourceItem, Source } from '../../model/item.ts';
import type { Outcome } from '../../model/outcome.ts';
import { shortened, visible } from '../text.ts';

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

export const OUTCOME_COLOURS: Record<Outcome, Colour> = {
  native: 'green',
  wrapped: 'green',
  partial: 'yellow',
  manual: 'red',
  skipped: 'dim',
  invalid: 'red',
};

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
  return [
    ...values.slice(0, limit).flatMap(linesOf),
    paint(screen, 'dim', `${indent}… and ${values.length - limit} more (--verbose)`),
  ];
}

/** A user's text, cut to the room that is left on its line. */
export function fitted(screen: Screen, text: string, used: number): string {
  return screen.isVerbose ? visible(text) : shortened(visible(text), Math.max(screen.width - used, LEAST_WIDTH));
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
