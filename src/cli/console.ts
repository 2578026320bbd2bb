import type { Screen } from '../report/terminal/screen.ts';

const WIDTH = { fallback: 100, least: 40, most: 120 };
const ERASE_LINE = '\r\x1b[2K';

export const EXIT = { done: 0, failed: 1, needsAttention: 2 } as const;

export function screenFor(isVerbose: boolean = false): Screen {
  const { isTTY } = process.stdout;
  const columns = isTTY ? process.stdout.columns : Number(process.env.COLUMNS);
  return {
    hasColour: isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb',
    width: columns ? Math.min(Math.max(columns, WIDTH.least), WIDTH.most) : WIDTH.fallback,
    isVerbose,
  };
}

let isShowingProgress = false;

/** Names the current step on a terminal. The work is synchronous, so no timer could add the line once it proves slow. */
export function progress(step: string): void {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return;
  process.stderr.write(`${ERASE_LINE}${step}…`);
  isShowingProgress = true;
}

export function print(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  if (isShowingProgress) process.stderr.write(ERASE_LINE);
  isShowingProgress = false;
  stream.write(text);
}

export function warn(message: string): void {
  print(`cc2codex: ${message}\n`, process.stderr);
}
