import { wrapped, type Screen } from '../report/terminal/screen.ts';

const WIDTH = { fallback: 100, least: 30, most: 120 };
const ERASE_LINE = '\r\x1b[2K';

export const EXIT = { done: 0, failed: 1, needsAttention: 2 } as const;

/** Absent where the stream is no terminal and `COLUMNS` names no width. */
function columnsOf(stream: NodeJS.WriteStream): number | undefined {
  const columns = [Number(process.env.COLUMNS), stream.isTTY ? stream.columns : 0].find((one) => one > 0);
  return columns && Math.min(Math.max(Math.floor(columns), WIDTH.least), WIDTH.most);
}

export function screenFor(isVerbose: boolean = false): Screen {
  return {
    hasColour: process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb',
    width: columnsOf(process.stdout) ?? WIDTH.fallback,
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

/** `command` is to be copied, and gets a line of its own. A log gets unbroken lines. */
export function warn(message: string, command?: string): void {
  const width = columnsOf(process.stderr) ?? Infinity;
  const lines = `cc2codex: ${message}`
    .split('\n')
    .flatMap((line) => (line.length > width ? wrapped({ ...screenFor(), width }, line) : line));
  print(`${lines.concat(command ?? []).join('\n')}\n`, process.stderr);
}
