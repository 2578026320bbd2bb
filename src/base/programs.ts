import { codeOf } from './errors.ts';
import { sync as spawnSync } from 'cross-spawn';
import { devNull } from 'node:os';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function isOnPath(name: string, path: string = process.env.PATH ?? ''): boolean {
  const endings = ['', ...(process.env.PATHEXT?.split(delimiter) ?? [])];
  return path.split(delimiter).some((folder) => endings.some((ending) => isExecutable(join(folder, name + ending))));
}

/** What `codex --version` prints. */
export function askCodexVersion(program: string, cwd: string): { printed: string; isMissing: boolean } {
  // Even for this, Codex would make folders in its home.
  const env = { ...process.env, CODEX_HOME: devNull };
  // Node's own `spawnSync` does not start the `codex.cmd` that npm installs on Windows.
  const { stdout, error } = spawnSync(program, ['--version'], { cwd, env, encoding: 'utf8', timeout: 10_000 });
  return { printed: error ? '' : stdout, isMissing: codeOf(error) === 'ENOENT' };
}
