import { statOf, textIfReadable } from '../files.ts';

/** As for the CLI's reader. */
const MAX_BYTES = 4 * 1024 * 1024;

/** Changes with every write. No program can set the change time back, as it can the modification time. */
export function stampOf(paths: string[]): string {
  return paths
    .map(statOf)
    .map((stats) => (stats ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : '-'))
    .join(' ');
}

export function sourceText(path: string): string | undefined {
  return textIfReadable(path, MAX_BYTES);
}
