import { closeSync, existsSync, openSync, readFileSync, readSync } from 'node:fs';

/** The file's text, or nothing when it is missing or unreadable. */
export function textIfReadable(path: string): string | undefined {
  // Most files that are asked for do not exist, and an exception costs more than the look.
  if (!existsSync(path)) return undefined;
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

const CHUNK_BYTES = 1 << 20;

/** Calls `visit` with each finished line from byte `start` on, and returns the offset after the last one. */
export function forEachLine(path: string, start: number, visit: (line: Buffer) => void): number {
  const file = openSync(path, 'r');
  try {
    let finished = start;
    let pending: Buffer[] = [];
    for (let position = start; ;) {
      const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
      const chunk = buffer.subarray(0, readSync(file, buffer, 0, CHUNK_BYTES, position));
      if (chunk.length === 0) return finished;
      let from = 0;
      for (let end = chunk.indexOf(10); end !== -1; end = chunk.indexOf(10, from)) {
        const rest = chunk.subarray(from, end);
        visit(pending.length > 0 ? Buffer.concat([...pending, rest]) : rest);
        pending = [];
        from = end + 1;
        finished = position + from;
      }
      pending.push(chunk.subarray(from));
      position += chunk.length;
    }
  } finally {
    closeSync(file);
  }
}
