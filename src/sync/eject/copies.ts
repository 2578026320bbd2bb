// Copies hook scripts and plugins out of Claude's folders.
import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { groupBy, unique } from '../../base/collections.ts';
import { entriesAt, textAt } from '../../base/disk.ts';
import { literalPattern } from '../../base/ignore-rules.ts';
import { foldersUp, isWithin, relativePath } from '../../base/paths.ts';
import { filesAt } from '../../base/source-disk.ts';
import type { EjectStep } from '../../model/ejection.ts';
import { movedPath, pathsNamedIn, type Folders, type Move } from './moves.ts';

const MAX_DEPTH = 24;
/** What Claude itself keeps in its folder. Each has its own way to Codex, or none. */
const CLAUDES_OWN =
  /^(settings(\.local)?\.json|CLAUDE\.md|\.credentials\.json|skills|commands|agents|rules|output-styles|plugins|projects|worktrees|todos|plans|sessions|history\.jsonl)$/;
const INSTALLED = /(^|[\\/])(node_modules|\.venv|venv|__pycache__)[\\/]/;

/** The file itself, or all below the folder. */
export function filesOf(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return existsSync(path) ? [path] : [];
  return filesAt(path, MAX_DEPTH, (name) => basename(name) === '.git')
    .map((name) => join(path, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
}

/** The text of a file that its owner wrote. */
export function ownTextAt(path: string): string | undefined {
  if (INSTALLED.test(path)) return undefined;
  const bytes = readFileSync(path);
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}

/**
 * `.claude/hooks` goes to `.codex/hooks` whole, so that a script finds what lies beside and above it. So does each
 * other file or folder there that the commands name, or that a script which goes along names.
 */
export function scriptMoves(commands: string, folders: Folders, settled: Move[]): Move[] {
  const candidates = entriesAt(folders.claude).filter(({ name }) => !CLAUDES_OWN.test(name));
  const namedIn = (text: string, reachesBy: string[] = []): string[] => {
    const paths = pathsNamedIn(text, folders).filter((path) => !movedPath(path, settled));
    const tops = paths.map((path) => relativePath(folders.claude, path).split('/')[0] ?? '');
    // A folder such as `commands` may hold a script too, and only that goes along.
    const single = paths.filter(
      (path, index) => CLAUDES_OWN.test(tops[index] ?? '') && /\.(sh|py|[cm]?[jt]s)$/.test(path),
    );
    const whole = candidates.filter(
      ({ name }) => tops.includes(name) || reachesBy.some((way) => text.includes(way + parse(name).name)),
    );
    return [...whole.map(({ name }) => join(folders.claude, name)), ...single];
  };
  const going = new Set(namedIn(commands));
  for (const path of going) {
    for (const file of filesOf(path)) {
      const reachesBy = dirname(file) === folders.claude ? ['/', 'import ', 'from '] : ['../'];
      for (const more of namedIn(ownTextAt(file) ?? '', reachesBy)) going.add(more);
    }
  }
  return [...going]
    .filter((from) => existsSync(from))
    .map((from) => ({ from, to: join(folders.codex, relativePath(folders.claude, from)) }));
}

/** `repoint` changes the paths in a text. */
export function copySteps({ from, to }: Move, repoint: (text: string) => string = (text) => text): EjectStep[] {
  return filesOf(from).map((file) => {
    const path = join(to, relativePath(from, file));
    const text = ownTextAt(file);
    return text === undefined || repoint(text) === text
      ? { action: 'copy', path, from: file }
      : { action: 'write', path, text: repoint(text), mode: statSync(file).mode & 0o777 };
  });
}

/** What git would not commit in its old place stays uncommitted in the new one. */
export function ignoreSteps(moves: Move[], isCommitted: (path: string) => boolean): EjectStep[] {
  const topmostHidden = (file: string, top: string): string | undefined =>
    foldersUp(file).findLast((path) => isWithin(path, top) && !isCommitted(path));
  const hidden = unique(moves.flatMap(({ from }) => filesOf(from).flatMap((file) => topmostHidden(file, from) ?? [])));
  const rules = hidden.map((path) => {
    const copy = movedPath(path, moves) ?? path;
    return statSync(path).isDirectory()
      ? { original: path, folder: copy, line: '*' }
      : { original: dirname(path), folder: dirname(copy), line: `/${literalPattern(basename(copy))}` };
  });
  return [...groupBy(rules, ({ folder }) => folder)].map(([folder, own]) => {
    const path = join(folder, '.gitignore');
    const copied = own
      .map(({ original }) => join(original, '.gitignore'))
      .find((one) => movedPath(one, moves) === path);
    const earlier = textAt(path) ?? (copied && textAt(copied)) ?? '/.gitignore';
    return { action: 'write', path, text: `${[earlier.trimEnd(), ...own.map(({ line }) => line)].join('\n')}\n` };
  });
}
