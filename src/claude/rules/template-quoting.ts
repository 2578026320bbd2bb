import type { Span } from './template.ts';

/** How bash reads the text at one place. `raw-heredoc` has a quoted delimiter and expands nothing. */
export type Quoting = 'bare' | 'double' | 'single' | 'ansi' | 'heredoc' | 'raw-heredoc' | 'comment';

interface Heredoc {
  /** The word after `<<`, with its quotes. */
  opener: Span;
  delimiter: string;
  isRaw: boolean;
  body: Span;
}

interface Frame {
  quoting: Quoting;
  closer: string;
}

const HEREDOC = /<<-?[ \t]*((?:'[^'\n]*'|"[^"\n]*"|[^\s;&|<>()'"])+)/y;
const OPENERS: [opener: string, frame: Frame, within: Quoting[]][] = [
  ['$(', { quoting: 'bare', closer: ')' }, ['bare', 'double', 'heredoc']],
  ['`', { quoting: 'bare', closer: '`' }, ['bare', 'double', 'heredoc']],
  ['(', { quoting: 'bare', closer: ')' }, ['bare']],
  ["$'", { quoting: 'ansi', closer: "'" }, ['bare']],
  ["'", { quoting: 'single', closer: "'" }, ['bare']],
  ['"', { quoting: 'double', closer: '"' }, ['bare']],
];

/**
 * The quoting at each offset of a command that still holds its placeholders, and so need not parse yet.
 * A wrong answer can garble an argument but cannot run it, since arguments never enter the script's text.
 */
export function quotingOf(command: string): { quotings: Quoting[]; heredocs: Heredoc[] } {
  const quotings: Quoting[] = [];
  const heredocs: Heredoc[] = [];

  const scan = (from: number, to: number, outermost: Quoting): void => {
    const frames: Frame[] = [];
    let waiting: Omit<Heredoc, 'body'>[] = [];
    for (let at = from; at < to; at++) {
      const frame = frames.at(-1);
      const quoting = frame?.quoting ?? outermost;
      const char = command.charAt(at);
      const opened = OPENERS.find(([opener, , within]) => within.includes(quoting) && command.startsWith(opener, at));
      quotings[at] = quoting;
      if (quoting === 'raw-heredoc') continue;
      if (char === '\\' && quoting !== 'single' && quoting !== 'comment') {
        quotings[++at] = quoting;
      } else if (char === frame?.closer) {
        frames.pop();
        // The line end that closes a comment may also start a here-document.
        if (quoting === 'comment') at--;
      } else if (opened) {
        frames.push(opened[1]);
        at += opened[0].length - 1;
      } else if (quoting !== 'bare') {
        continue;
      } else if (char === '#' && /^[\s;&|(]?$/.test(command.charAt(at - 1))) {
        frames.push({ quoting: 'comment', closer: '\n' });
      } else if (char === '<' && command[at - 1] !== '<') {
        const heredoc = heredocAt(command, at);
        if (heredoc) waiting.push(heredoc);
        if (heredoc) at = heredoc.opener.end - 1;
      } else if (char === '\n') {
        for (const heredoc of waiting) {
          const { body, lineEnd } = bodyOf(command, at + 1, heredoc.delimiter);
          heredocs.push({ ...heredoc, body });
          scan(body.start, body.end, heredoc.isRaw ? 'raw-heredoc' : 'heredoc');
          at = lineEnd;
        }
        waiting = [];
      }
    }
  };
  scan(0, command.length, 'bare');
  return { quotings, heredocs };
}

function heredocAt(command: string, at: number): Omit<Heredoc, 'body'> | undefined {
  HEREDOC.lastIndex = at;
  const word = HEREDOC.exec(command)?.[1];
  if (word === undefined) return undefined;
  const delimiter = word.replace(/['"\\]/g, '');
  const end = HEREDOC.lastIndex;
  return { opener: { start: end - word.length, end }, delimiter, isRaw: delimiter !== word };
}

function bodyOf(command: string, start: number, delimiter: string): { body: Span; lineEnd: number } {
  let end = start;
  for (const line of command.slice(start).split('\n')) {
    if (line.replace(/^\t+/, '') === delimiter) return { body: { start, end }, lineEnd: end + line.length };
    end += line.length + 1;
  }
  return { body: { start, end: command.length }, lineEnd: command.length };
}
