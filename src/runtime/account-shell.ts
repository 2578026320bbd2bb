// Codex starts each hook entry with the account's shell, and reads what that shell's start-up file prints as the
// beginning of our answer.
import { basename } from 'node:path';
import type { SessionState } from './open/invocation.ts';

const PROBE_MS = 10_000;
const KEPT_LENGTH = 200;
const STATE_KEY = 'start-up-output';

/** Codex has a default for an account whose shell it does not know. */
async function accountShell(): Promise<string> {
  const fallback = process.platform === 'darwin' ? '/bin/zsh' : '/bin/bash';
  try {
    const shell = (await import('node:os')).userInfo().shell ?? '';
    return /^(?:bash|zsh|sh|pwsh|powershell)$/.test(basename(shell)) ? shell : fallback;
  } catch {
    // The user has no line in /etc/passwd, as in some containers.
    return fallback;
  }
}

/** PowerShell passes no exit code on, and Codex starts it without its profile. */
export async function isPowerShell(): Promise<boolean> {
  return process.platform === 'win32' || /^(?:pwsh|powershell)$/.test(basename(await accountShell()));
}

/** What the start-up file prints, tried anew. It is remembered for the conversation. */
export async function probeStartUp(state?: SessionState): Promise<string> {
  if (await isPowerShell()) return '';
  const { spawnSync } = await import('node:child_process');
  const { stdout } = spawnSync(await accountShell(), ['-c', ':'], {
    stdio: ['ignore', 'pipe', 'ignore'],
    encoding: 'utf8',
    timeout: PROBE_MS,
  });
  const printed = (stdout ?? '').trim().slice(0, KEPT_LENGTH);
  state?.write(STATE_KEY, printed);
  return printed;
}

/** Nothing when it has not been tried yet. */
export function knownStartUpOutput(state?: SessionState): string | undefined {
  const known = state?.read(STATE_KEY);
  return typeof known === 'string' ? known : undefined;
}
