import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

/**
 * Runs `npm ci` in a folder, unless it already has the versions that its package.json pins.
 * @param {string} folder
 * @param {string[]} flags
 * @returns {void}
 */
export function installPackages(folder, flags = []) {
  const { dependencies, devDependencies } = manifestIn(folder);
  const pinned = Object.entries({ ...dependencies, ...devDependencies });
  if (pinned.every(([name, version]) => manifestIn(join(folder, 'node_modules', name)).version === version)) return;
  // During a global install from git, npm's own settings would make this one global too.
  const args = ['ci', '--global=false', '--include=dev', '--no-audit', '--no-fund', ...flags];
  const { status } = spawnSync('npm', args, {
    cwd: folder,
    stdio: ['ignore', 2, 2],
    shell: process.platform === 'win32',
  });
  if (status !== 0) throw new Error(`npm ci failed in ${folder}`);
}

/**
 * @param {string} folder
 * @returns {{ name?: string, version?: string, license?: string, dependencies?: object, devDependencies?: object }}
 */
export function manifestIn(folder) {
  const path = join(folder, 'package.json');
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
}
