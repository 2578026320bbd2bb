import { dirname, relative, sep } from 'node:path';

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function isWithin(path: string, folder: string): boolean {
  return (
    path.startsWith(folder) && (path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep))
  );
}

/** With `/` separators, and `.` for the folder itself. */
export function relativePath(folder: string, path: string): string {
  const isBelow = path.startsWith(folder) && path[folder.length] === sep;
  const native = isBelow ? path.slice(folder.length + 1) : relative(folder, path) || '.';
  return sep === '/' ? native : native.replaceAll(sep, '/');
}

/** The folder itself, then each folder above it. */
export function ancestorsOf(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestorsOf(parent)];
}

/** Like `join` for one name from a listing, at a fraction of its cost. */
export function childPath(folder: string, name: string): string {
  return folder.endsWith(sep) ? folder + name : folder + sep + name;
}
