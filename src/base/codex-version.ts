import type { spawnSync } from 'node:child_process';
import { devNull } from 'node:os';
import { codeOf } from './errors.ts';

/**
 * What `codex --version` answers. The CLI gives cross-spawn's `spawn`, which also starts the `codex.cmd` that npm
 * installs on Windows. The runtime knows the program's own file, and does without that library.
 */
export function askCodexVersion(
  spawn: typeof spawnSync,
  program: string,
  cwd?: string,
): { version?: string; isMissing: boolean } {
  // Even for this, Codex would make folders in its home.
  const env = { ...process.env, CODEX_HOME: devNull };
  const { stdout, error } = spawn(program, ['--version'], { cwd, env, encoding: 'utf8', timeout: 10_000 });
  return {
    version: error ? undefined : /\d+\.\d+\.\d+[\w.+-]*/.exec(stdout)?.[0],
    isMissing: codeOf(error) === 'ENOENT',
  };
}
