// A resident keeps its tables between tool calls. A path that it read and does not look at again could hide a new guard.
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { openFollowed } from '../../src/runtime/current/follow.ts';
import { hooks, on, permissions } from '../parity/kit.mjs';
import { makeSandbox } from '../support/sandbox.mjs';

const asked = vi.hoisted(() => []);
vi.mock('node:fs', async (original) => {
  const fs = await original();
  const noting = (name, real) =>
    Object.assign((path, ...rest) => (asked.push({ name, path }), real(path, ...rest)), real);
  const wrapped = Object.entries(fs).flatMap(([name, real]) =>
    name.endsWith('Sync') && real ? [[name, noting(name, real)]] : [],
  );
  return { ...fs, ...Object.fromEntries(wrapped) };
});
afterEach(() => vi.unstubAllEnvs());

const SETUP = {
  ...hooks({ PreToolUse: [on('Bash', 'true')] }),
  '~/.claude/settings.json': { permissions: { deny: ['Read(.env)'] }, hooks: { Stop: [on('', 'true')] } },
  '.gitignore': 'settings.local.json\n',
  '.claude/settings.local.json': { permissions: { deny: ['Read(.key)'] } },
  'CLAUDE.md': 'Be brief.\n',
  'web/.claude/settings.json': { permissions: { deny: ['Read(.token)'] } },
};

function opener(applied, folder, isProjectEntry) {
  const box = makeSandbox();
  onTestFinished(box.remove);
  vi.stubEnv('CC2CODEX_MANAGED_DIR', box.at('~/managed'));
  vi.stubEnv('CLAUDE_CONFIG_DIR', '');
  box.write(SETUP);
  box.commit();
  box.must('apply', ...applied);
  box.commit();
  box.git('worktree', 'add', '-q', box.at('~/other'));
  const project = isProjectEntry ? { root: box.repo, folder: '.' } : undefined;
  const start = { startDir: box.at(folder), home: box.home, codexHome: box.at('~/.codex'), project };
  const open = (session = 's1') => {
    asked.length = 0;
    const payload = { hook_event_name: 'PreToolUse', session_id: session, cwd: start.startDir, tool_name: 'Bash' };
    const { all } = openFollowed(payload, start);
    return { rules: all.flatMap((table) => table.permissions ?? []).map(({ rule }) => rule), asked: [...asked] };
  };
  // The first events write what they have found.
  for (const session of ['s1', 's1', 's2']) open(session);
  return { box, open };
}

test.each([
  ['a project', [], '.', true],
  ['the home, in a project', ['--scope', 'all', '--trust'], '.', false],
  ['a package', [], 'web', true],
  ['a worktree', [], '~/other', true],
  ['the home, in a worktree', ['--scope', 'all'], '~/other', false],
  ['the home, in a project that was never converted', ['--scope', 'user'], 'web', false],
])('for %s, each path that went into the tables is looked at again, and none is read', (_, ...place) => {
  const { open } = opener(...place);
  const [whole, again] = [open(), open()];
  const reads = ({ asked: all }) => all.filter(({ name }) => name === 'readFileSync').length;
  const looked = new Set(again.asked.map(({ path }) => path));
  expect(whole.asked.filter(({ path }) => !looked.has(path))).toEqual([]);
  // That a file is still there says nothing of what it holds.
  const stamped = new Set(again.asked.flatMap(({ name, path }) => (name === 'statSync' ? path : [])));
  expect(whole.asked.filter(({ name, path }) => /^read(File|dir)Sync/.test(name) && !stamped.has(path))).toEqual([]);
  expect([reads(whole) > 0, reads(again), again.rules]).toEqual([true, 0, whole.rules]);
});

test.each(['.claude/settings.json', '~/.claude/settings.json', '~/managed/managed-settings.d/10-team.json'])(
  'a rule that is added to %s holds on the next call',
  (path) => {
    const { box, open } = opener([], '.', true);
    expect([open().rules, open().rules].flat()).not.toContain('Bash(make deploy)');
    box.write({ [path]: permissions({ deny: ['Bash(make deploy)'] })['.claude/settings.json'] });
    expect(open().rules).toContain('Bash(make deploy)');
  },
);
