// The hook entries themselves in the real Codex: the released ones, two at once, and an interrupt.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { hooks, on, permissions, times } from '../parity/kit.mjs';
import { ROOT } from '../support/binaries.mjs';
import { shell, startAppServer } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';
import { codexTurn } from '../support/turns.mjs';

test('released entries keep their trust, refuse behind a start-up file that prints, and can be renewed', async () => {
  const box = project({ '~/startup.sh': 'echo Welcome\n' });
  cpSync(join(ROOT, 'test/stored/0.1.0'), box.home, { recursive: true });
  box.write({ '~/.codex/config.toml': box.text('~/.codex/config.toml').replaceAll('@HOME@', box.home) });
  box.write({ '.env': 'MARK_SECRET\n' });
  box.commit();
  const turn = () => codexTurn(box, ['cat .env', 'touch good'], { env: { BASH_ENV: box.at('~/startup.sh') } });

  expect(box.must('apply').stdout).toContain('--renew-entries');
  const released = await turn();
  expect(released.seen).not.toContain('MARK_SECRET');
  expect(released.seen).toContain('Read(.env)');
  expect(box.exists('good')).toBe(true);

  const renewed = box.json('apply', '--renew-entries');
  expect(renewed.trust.untrustedHooks).toEqual(expect.arrayContaining(['project', 'user']));
  expect(JSON.stringify(renewed.hints)).toContain('each teammate');
  expect(box.must('apply', '--trust').stdout).not.toContain('--renew-entries');
  const { seen } = await turn();
  expect(seen).toContain('Read(.env)');
  expect(seen).not.toMatch(/MARK_SECRET|cannot start/);
});

test('two entries show one refusal', async () => {
  const box = project({
    ...permissions({ deny: ['Bash(touch bad)'] }),
    '~/.claude/settings.json': { permissions: { deny: ['Read(.env)'] } },
  });
  box.must('apply', '--trust');
  const { stderr } = await codexTurn(box, ['touch bad', 'touch bad', 'touch good']);
  expect([times(stderr, 'PreToolUse Blocked'), box.exists('bad'), box.exists('good')]).toEqual([2, false, true]);
});

test('an interrupt ends a running hook and its children', async () => {
  const box = project(hooks({ PreToolUse: [on('Bash', 'sleep 100 & echo $$,$! > ~/pids; wait')] }));
  box.must('apply', '--trust');
  const codex = await startAppServer({ home: box.home, cwd: box.repo, script: [shell('touch made')] });
  onTestFinished(() => codex.close());
  const { thread } = await codex.request('thread/start', { cwd: box.repo, model: 'gpt-5.5' });
  const { turn } = await codex.request('turn/start', { threadId: thread.id, input: [{ type: 'text', text: 'go' }] });
  const running = () => box.run('ps', ['-o', 'stat=', '-p', box.text('~/pids').trim()]).stdout.match(/^[^Z\s]/gm) ?? [];

  await expect.poll(() => box.text('~/pids') && running(), { timeout: 30_000 }).toHaveLength(2);
  await codex.request('turn/interrupt', { threadId: thread.id, turnId: turn.id });
  await expect.poll(running, { timeout: 30_000 }).toEqual([]);
  expect(box.exists('made')).toBe(false);
});
