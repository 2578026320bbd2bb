import { messageOf, UserError } from '../base/errors.ts';
import { maskTokens } from '../model/tokens.ts';
import { wrapped, type Screen } from '../report/terminal/screen.ts';
import { visible } from '../report/text.ts';
import { hideProgress, progressIn } from './progress.ts';

const WIDTH = { fallback: 100, least: 30, most: 120 };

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

/** Opens each warning, in a run over several places. */
let lead = '';

/** `count` says how far the run has come. */
export async function concerning<T>(name: string, count: string | undefined, work: () => Promise<T>): Promise<T> {
  lead = `${visible(name)}: `;
  progressIn(count ? `(${count}) ${lead}` : lead);
  try {
    return await work();
  } finally {
    lead = '';
    progressIn('');
  }
}

/** Whether a person is there to answer a question. */
export function hasTerminal(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb';
}

export function print(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  hideProgress(stream.isTTY);
  stream.write(text);
}

/** `command` is to be copied, and gets a line of its own. A log gets unbroken lines. */
export function warn(message: string, command?: string): void {
  const width = columnsOf(process.stderr) ?? Infinity;
  const lines = `cc2codex: ${lead}${message}`
    .split('\n')
    .flatMap((line) => (line.length > width ? wrapped({ ...screenFor(), width }, line) : line));
  print(`${lines.concat(command ?? []).join('\n')}\n`, process.stderr);
}

export function failureOf(error: unknown): { message: string; fix?: string } {
  const fix = error instanceof UserError ? error.fix : 'Run it again with CC2CODEX_DEBUG=1 to see where it failed.';
  if (process.env.CC2CODEX_DEBUG && error instanceof Error) warn(error.stack ?? '');
  return { message: maskTokens(messageOf(error)), fix };
}
