// Where Claude's files go, and how texts that name them are pointed at the new place. Pure.
import { dirname, join } from 'node:path';
import { isWithin, relativePath } from '../../base/paths.ts';

/** Absolute paths. */
export interface Move {
  from: string;
  to: string;
}

/** A project's `.claude` and `.codex`, or the home's. */
export interface Folders {
  claude: string;
  codex: string;
  home: string;
  isHome: boolean;
}

const NAME = String.raw`[\w.@+-]*[\w@+-]`;
const CLAUDE_FILE = /(^|\/)(\.claude(\/|$)|CLAUDE(\.local)?\.md$|\.mcp\.json$)/;
export const NAMES_CLAUDE =
  /(?<![\w.-])\.claude(?![\w-]|\.(ai|com)\b)|\bCLAUDE(\.local)?\.md\b|(?<![\w-])\.mcp\.json\b/;

/** For a source path. */
export function isClaudeFile(path: string): boolean {
  return CLAUDE_FILE.test(path);
}

const literally = (text: string): string => text.replace(/[^\w/]/g, '\\$&');

/** Each `.claude/…` in a text, with the spelling of the home that may stand before it. */
function pathPattern({ home }: Folders): RegExp {
  const inHome = String.raw`(?:~|\$HOME|\$\{HOME\}|${literally(home)})(["']?)/`;
  return new RegExp(String.raw`(${inHome})?(?<![\w.-])\.claude/(${NAME}(?:/${NAME})*)`, 'g');
}

/** The paths in the Claude folder that a text names. */
export function pathsNamedIn(text: string, folders: Folders): string[] {
  const spelled = [...text.matchAll(pathPattern(folders))].filter(([, home]) => Boolean(home) === folders.isHome);
  const absolute = text.matchAll(new RegExp(`${literally(folders.claude)}/(${NAME}(?:/${NAME})*)`, 'g'));
  return [...spelled, ...absolute].map((match) => join(folders.claude, match.at(-1) ?? ''));
}

export function movedPath(path: string, moves: Move[]): string | undefined {
  const move = moves.find(({ from }) => isWithin(path, from));
  return move && join(move.to, relativePath(move.from, path));
}

export function withAbsolutePathsMoved(text: string, moves: Move[]): string {
  return moves.reduce(
    (result, { from, to }) => result.replace(new RegExp(`${literally(from)}(?![\\w.@+-])`, 'g'), () => to),
    text,
  );
}

export function withPathsMoved(text: string, folders: Folders, moves: Move[]): string {
  const base = folders.isHome ? folders.home : dirname(folders.claude);
  const respell = (whole: string, home: string = '', quote: string = '', rest: string = ''): string => {
    const moved = Boolean(home) === folders.isHome ? movedPath(join(folders.claude, rest), moves) : undefined;
    if (moved === undefined) return whole;
    return isWithin(moved, base) ? home + relativePath(base, moved) : moved + quote;
  };
  return withAbsolutePathsMoved(text, moves).replace(pathPattern(folders), respell);
}
