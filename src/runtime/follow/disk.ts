import { textAt } from '../../base/disk.ts';

/** As for the CLI's reader. */
const MAX_BYTES = 4 * 1024 * 1024;

export function sourceText(path: string): string | undefined {
  return textAt(path, MAX_BYTES);
}
