import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hooks, on } from '../parity/kit.mjs';
import { ROOT } from '../support/binaries.mjs';
import { project } from '../support/project.ts';

// What `npm test` exports about this checkout must not steer the install; the user's registry and cache may.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(package_|lifecycle_|command|config_(local_prefix|prefix|global))/.test(name),
  ),
);
const npm = (cwd, ...args) =>
  execFileSync('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], {
    cwd,
    env,
    encoding: 'utf8',
    stdio: 'pipe',
  });

/** A repository that holds this checkout's files as they are now, and nothing built or installed. */
function freshClone() {
  const clone = project({}, 'cc2codex');
  const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  for (const file of files
    .split('\0')
    .filter((path) => path && !path.startsWith('fixtures/') && existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, file), clone.at(file));
  }
  clone.commit();
  return clone;
}

const routes = {
  'the packed tarball': (clone) => {
    npm(clone.repo, 'pack');
    return clone.at(readdirSync(clone.repo).find((name) => name.endsWith('.tgz')));
  },
  'a git URL': (clone) => `git+file://${clone.repo}`,
};

test.each(Object.keys(routes))('a global install from %s converts a setup without the checkout', (route) => {
  const clone = freshClone();
  const box = project(hooks({ PreToolUse: [on('Bash', 'echo refused >&2; exit 2')] }));
  npm(box.home, 'install', '--global', '--prefix', box.at('~/global'), routes[route](clone));
  rmSync(clone.repo, { recursive: true });

  const cc2codex = (...args) => box.run(box.at('~/global/bin/cc2codex'), args);
  expect(cc2codex('apply')).toMatchObject({ status: 0, stderr: '' });
  expect(cc2codex('check').status).toBe(0);
  expect(box.text('~/global/lib/node_modules/cc2codex/dist/THIRD-PARTY-NOTICES.txt')).toContain('yargs');

  const [{ command }] = JSON.parse(box.text('.codex/hooks.json')).hooks.PreToolUse.at(-1).hooks;
  const input = JSON.stringify({
    hook_event_name: 'PreToolUse',
    session_id: 's',
    cwd: box.repo,
    tool_name: 'Bash',
    tool_input: { command: 'ls' },
    tool_use_id: 't',
  });
  expect(box.run('sh', ['-c', command], { input })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(': refused'),
  });
});
