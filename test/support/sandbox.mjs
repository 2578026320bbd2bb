// A scratch home with a git project inside it, and a way to run cc2codex there.
import { spawnSync } from 'node:child_process';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { CLI_ARGS, CODEX_BIN } from './binaries.mjs';

export function makeSandbox(repoName = 'shop') {
  // Codex refuses to put its helper programs under /tmp.
  const home = realpathSync.native(
    mkdtempSync(join(process.platform === 'win32' ? tmpdir() : '/var/tmp', 'cc2codex-test-')),
  );
  const repo = join(home, 'work', repoName);
  const at = (path) => (path.startsWith('~/') ? join(home, path.slice(2)) : join(repo, path));
  const env = {
    PATH: process.env.PATH,
    CODEX_BIN,
    HOME: home,
    USERPROFILE: home,
    LANG: 'C.UTF-8',
    CC2CODEX_MANAGED_DIR: at('~/managed'),
  };
  const run = (command, args, options) =>
    spawnSync(command, args, {
      cwd: repo,
      encoding: 'utf8',
      maxBuffer: 1 << 28,
      timeout: 120_000,
      ...options,
      // Without HOME, a program finds the real home of whoever runs the tests.
      env: { HOME: home, ...(options?.env ?? env) },
    });
  const cli = (...args) => run(process.execPath, [...CLI_ARGS, ...args]);
  mkdirSync(repo, { recursive: true });
  writeFileSync(at('~/.gitconfig'), '[user]\nname = Dev\nemail = dev@example.invalid\n');
  run('git', ['init', '-q', '-b', 'main']);
  return {
    home,
    repo,
    env,
    at,
    run,
    cli,
    cliIn: (folder, ...args) => run(process.execPath, [...CLI_ARGS, ...args], { cwd: at(folder) }),
    git: (...args) => run('git', args),
    /** Runs the CLI, and throws what it said unless it exits 0. */
    must(...args) {
      const result = cli(...args);
      if (result.status !== 0)
        throw new Error(`cc2codex ${args.join(' ')} exited ${result.status}:\n${result.stdout}${result.stderr}`);
      return result;
    },
    /** Runs a command with `--json` and returns what it printed, with its exit code as `status`. */
    json(...args) {
      const { status, stdout, stderr } = cli(...args, '--json');
      if (!stdout) throw new Error(`cc2codex ${args.join(' ')} exited ${status}: ${stderr}`);
      return { status, ...JSON.parse(stdout) };
    },
    exists: (path) => existsSync(at(path)),
    text: (path) => (existsSync(at(path)) ? readFileSync(at(path), 'utf8') : ''),
    /** Values are text, bytes, JSON, `{ link }`, or null to delete. Text that starts with `#!` is made executable. */
    write(files) {
      for (const [path, body] of Object.entries(files)) {
        if (body === null) {
          rmSync(at(path), { recursive: true, force: true });
          continue;
        }
        mkdirSync(dirname(at(path)), { recursive: true });
        if (typeof body.link === 'string') {
          symlinkSync(body.link, at(path));
          continue;
        }
        const content = typeof body === 'string' || Buffer.isBuffer(body) ? body : `${JSON.stringify(body, null, 2)}\n`;
        writeFileSync(at(path), content, { mode: content.toString().startsWith('#!') ? 0o755 : 0o644 });
      }
    },
    commit() {
      run('git', ['add', '-A']);
      run('git', ['commit', '-q', '--allow-empty', '-m', 'setup']);
    },
    /** Every file, link and empty folder below `path`, for comparing two states. */
    snapshot: (path = '~/') => snapshot(at(path)),
    remove: () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }),
  };
}

function snapshot(folder, prefix = '', found = {}) {
  const names = readdirSync(folder).filter((name) => name !== '.git');
  if (names.length === 0 && prefix) found[prefix] = 'empty folder';
  for (const name of names) {
    const path = join(folder, name);
    const stats = lstatSync(path);
    if (stats.isDirectory()) snapshot(path, `${prefix}${name}/`, found);
    else if (stats.isSymbolicLink()) found[prefix + name] = `link to ${readlinkSync(path)}`;
    else if (stats.isFile())
      found[prefix + name] = `${(stats.mode & 0o777).toString(8)} ${readFileSync(path, 'latin1')}`;
  }
  return found;
}
