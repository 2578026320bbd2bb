import { expect, test } from 'vitest';
import { under } from '../parity/kit.mjs';
import { CLI } from '../support/binaries.mjs';
import { LOOP_PLUGIN, runLoop, THREE_ROUNDS } from '../support/loop-plugin.ts';
import { project } from '../support/project.ts';

const FILES = under('~/again', LOOP_PLUGIN);
const copy = (box) => ['apply', '--scope', 'user', '--plugin', box.at('~/again')];

test('one person gets a plugin from a folder, which may then go', async () => {
  const box = project(FILES);
  box.must(...copy(box), '--trust');
  box.write({ '~/again': null });
  expect(box.json('apply').changes).toEqual([]);
  expect(await runLoop(box)).toEqual(THREE_ROUNDS);
  expect(box.snapshot('.')).toEqual({});
  box.must('undo', '--scope', 'user');
  expect(['~/.codex/cc2codex/plugins', '~/.agents', '~/.codex/cc2codex.json'].filter(box.exists)).toEqual([]);
});

test('naming it again takes its new files, also in the home and with another CODEX_HOME', () => {
  const box = project(FILES);
  const env = { ...box.env, CODEX_HOME: box.at('~/elsewhere') };
  const cli = (...args) => box.run(process.execPath, [CLI, ...args], { cwd: box.home, env }).status;
  expect(cli('apply', '--plugin', './again')).toBe(0);
  box.write({ '~/again/commands/start.md': null, '~/again/commands/more.md': 'More.\n' });
  expect([cli('apply', '--plugin', './again'), cli('check', '--scope', 'user')]).toEqual([0, 0]);
  const skills = ['start', 'more'].map((name) => box.exists(`~/.agents/skills/again-${name}/SKILL.md`));
  expect([...skills, box.exists('~/elsewhere/cc2codex/plugins/again/stop.sh')]).toEqual([false, true, true]);
  expect(box.exists('~/.codex')).toBe(false);
});
