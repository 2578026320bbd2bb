import { closeSync, openSync, readSync } from 'node:fs';
import type { CodexPayload } from '../invocation.ts';

/** The first line tells how the conversation began, ahead of its long instructions. */
const HEAD_BYTES = 1 << 14;

/** Whether nobody sits in front of this conversation: `codex exec`, which alone can run without a transcript. */
export function isUnattended({ transcript_path: path }: CodexPayload): boolean {
  if (!path) return true;
  try {
    const file = openSync(path, 'r');
    const head = Buffer.alloc(HEAD_BYTES);
    const text = head.toString('utf8', 0, readSync(file, head));
    closeSync(file);
    return text.split('\n', 1).join().includes('"source":"exec"');
  } catch {
    return false;
  }
}
