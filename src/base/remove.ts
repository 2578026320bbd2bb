import { rmSync } from 'node:fs';

/** For our own temporary files, where a failure harms nothing. */
export function removeQuietly(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // It is hidden from Codex, and the next write to that place removes it.
  }
}
