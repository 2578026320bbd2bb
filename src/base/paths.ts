// Paths as text. Nothing here looks at the disk or the working folder.
import { dirname, type PlatformPath, posix, relative, sep, win32 } from 'node:path';

/** Finds `.`, `..`, a doubled separator or one at the end. */
const UNTIDY = /(?:^|\/)\.\.?(?:\/|$)|\/\/|\/$/;

/** A path says by its own form whether it is a Windows path, so that a rule means the same wherever it is judged. */
export function flavourOf(path: string): PlatformPath {
  return /^([a-z]:|\\\\)/i.test(path) ? win32 : posix;
}

/** A path of this system, with `/` separators. */
export function slashed(path: string): string {
  return path.replaceAll(sep, '/');
}

/** Whether `path` is `folder` or lies below it. Both are absolute, or start from the same folder. */
export function isWithin(path: string, folder: string): boolean {
  return restOf(path, folder) !== undefined;
}

/** The path from `folder`, with `/` separators. Undefined for `folder` itself and for what lies outside it. */
export function pathWithin(folder: string, path: string): string | undefined {
  return restOf(path, folder) || undefined;
}

/** With `/` separators, and `.` for the folder itself. */
export function relativePath(folder: string, path: string): string {
  return (restOf(path, folder) ?? slashed(relative(folder, path))) || '.';
}

/** `folder` and each folder above it, nearest first, up to `top`. */
export function foldersUp(folder: string, top?: string): string[] {
  const parent = dirname(folder);
  return folder === top || parent === folder ? [folder] : [folder, ...foldersUp(parent, top)];
}

/** As people write a path: `~/…` where it lies in the home. */
export function fromHome(path: string, home: string): string {
  return isWithin(path, home) ? `~/${relativePath(home, path)}` : path;
}

/** What follows `folder` in `path`. On Windows, case does not count, and `/` is the root of the path's own drive. */
function restOf(path: string, folder: string): string | undefined {
  const isWindows = flavourOf(path) === win32;
  const whole = tidied(path, isWindows);
  const top = tidied(isWindows && folder === '/' ? win32.parse(path).root : folder, isWindows);
  if (top === '.') return isWindows || /^(?:\.\.(?:\/|$)|\/)/.test(path) ? undefined : whole.replace(/^\.$/, '');
  const start = whole.slice(0, top.length);
  const isSame = isWindows ? start.toLowerCase() === top.toLowerCase() : start === top;
  return isSame && (whole[top.length] ?? '/') === '/' ? whole.slice(top.length + 1) : undefined;
}

/** Normalised, with `/` separators and none at the end, so the root is empty. */
function tidied(path: string, isWindows: boolean): string {
  if (isWindows) return win32.normalize(path).replaceAll('\\', '/').replace(/\/$/, '');
  return path === '' || UNTIDY.test(path) ? posix.normalize(path).replace(/\/$/, '') : path;
}

/** As the CLI writes an item's source, since ids depend on it. */
export function shownSource(file: string, home: string, root?: string): string {
  return (root && pathWithin(root, file)) ?? fromHome(file, home);
}
