import { dirname, relative, sep } from 'node:path';
import type { Places } from '../model/places.ts';

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function isWithin(path: string, folder: string): boolean {
  return (
    path.startsWith(folder) && (path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep))
  );
}

/** With `/` separators, and `.` for the folder itself. */
export function relativePath(folder: string, path: string): string {
  return (relative(folder, path) || '.').replaceAll(sep, '/');
}

/** The folder itself, then each folder above it. */
export function ancestorsOf(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestorsOf(parent)];
}

/** As people write a path: `~/…` where it lies in the home. */
export function fromHome(path: string, home: string): string {
  return isWithin(path, home) ? `~/${relativePath(home, path)}` : path;
}

/** From the project's root where it lies there, and else as `fromHome` gives it. */
export function shownPath(path: string, { project, home }: Places): string {
  return project && isWithin(path, project.root) ? relativePath(project.root, path) : fromHome(path, home);
}
