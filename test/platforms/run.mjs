// `npm run test:platforms [-- PART…]` tests what Linux can show of Windows and macOS. It needs root, zsh, pwsh, Wine,
// exfatprogs, exfat-fuse and a node.exe in WINDOWS_NODE, all of which .ci/run installs.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const scratch = mkdtempSync(join(tmpdir(), 'cc2codex-platforms-'));
const vitest = (file) => ['vitest', 'run', '--config', 'test/platforms/vitest.config.mjs', file];

function onPath(program) {
  const path = spawnSync('sh', ['-c', 'command -v "$0"', program], { encoding: 'utf8' }).stdout.trim();
  if (!path) throw new Error(`${program} is not on PATH.`);
  return path;
}

/** Codex takes the shell from the account, so it runs where /etc/passwd is a copy that names this one. */
function withAccountShell(shell) {
  const passwd = join(scratch, `passwd-${shell}`);
  writeFileSync(passwd, readFileSync('/etc/passwd', 'utf8').replace(/:[^:\n]*$/gm, `:${onPath(shell)}`));
  const bind = 'mount --bind "$0" /etc/passwd && exec "$@"';
  return ['unshare', '-m', 'sh', '-c', bind, passwd, 'env', `ACCOUNT_SHELL=${shell}`, ...vitest('account-shell')];
}

const PARTS = {
  zsh: () => withAccountShell('zsh'),
  pwsh: () => withAccountShell('pwsh'),
  wine: () => vitest('windows-node'),
  disk: () => ['unshare', '-m', ...vitest('case-blind-disk')],
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
try {
  for (const part of chosen) {
    console.log(`\n== ${part}`);
    const [program, ...args] = PARTS[part]();
    if (spawnSync(program, args, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
  }
} finally {
  rmSync(scratch, { recursive: true });
}
