import { runningCodex } from '../system/codex.ts';

/** Runs `command` inside Codex's sandbox. It has no network, and may write in `folder`: by default, where it starts. */
export function inSandbox(command: string[], folder?: string): { file: string; args: string[] } {
  const [file, ...first] = runningCodex().command;
  const place = folder === undefined ? [] : ['-C', folder];
  return { file, args: [...first, 'sandbox', '-P', ':workspace', ...place, '--', ...command] };
}
