// The hook entries themselves in the real Codex: stored ones, a package's, two at once, and an interrupt.
import { expect, onTestFinished, test } from 'vitest';
import { hooks, on, permissions, times } from '../parity/kit.mjs';
import { shell, startAppServer } from '../support/codex-driver.mjs';
import { reporter, startsOf } from '../support/mcp-servers.mjs';
import { project } from '../support/project.ts';
import { restored } from '../support/stored.ts';
import { codexTurn, turnWithPerson } from '../support/turns.mjs';

test.each(['0.1.0', '0.2.0', '0.3.0'])(
  'the guards of %s hold after a bare apply, and with renewed entries',
  async (release) => {
    const box = restored(release, { '~/startup.sh': 'echo Welcome\n', '.env': 'MARK_SECRET\n' });
    // The project's hook runs only through the project's entry, and the home's rule alone counts in another folder.
    const patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: bad\n+a\n*** End Patch\nEOF";
    box.write({ '~/elsewhere/.env': 'MARK_SECRET\n' });
    const holds = async (env) => {
      box.write({ good: null });
      const { seen } = await codexTurn(box, [patch, 'touch good'], { env });
      expect([seen.includes('no writing'), box.exists('bad'), box.exists('good')]).toEqual([true, false, true]);
      const outside = await codexTurn(box, ['cat .env'], { env, cwd: box.at('~/elsewhere') });
      expect(outside.seen).toContain('Read(.env)');
      expect(outside.seen).not.toContain('MARK_SECRET');
      return seen;
    };
    const noisy = { BASH_ENV: box.at('~/startup.sh') };

    box.must('apply');
    expect(await holds({})).not.toContain('cannot start');
    await holds(noisy);
    box.must('apply', '--renew-entries', '--trust');
    expect(await holds(noisy)).not.toContain('cannot start');
  },
);

test("a package's rules, questions and servers work through the root's programs, and fail closed", async () => {
  const box = project({
    'api/srv.cjs': reporter,
    'api/.mcp.json': { mcpServers: { db: { command: 'node', args: ['${CLAUDE_PROJECT_DIR:-.}/srv.cjs', 'db'] } } },
    'api/.claude/settings.json': { permissions: { deny: ['Read(.env)'], ask: ['Bash(touch asked)'] } },
    'api/.env': 'MARK_SECRET\n',
  });
  box.must('apply', '--trust');
  expect(box.text('api/.codex/cc2codex/mcp-launcher.mjs').length).toBeLessThan(1000);
  const inPackage = { cwd: box.at('api') };
  const { seen } = await codexTurn(box, ['cat .env', 'touch good'], inPackage);
  expect([seen.includes('Read(.env)'), seen.includes('MARK_SECRET'), box.exists('api/good')]).toEqual([
    true,
    false,
    true,
  ]);
  expect(Object.keys(startsOf(box.text))).toEqual(['db']);
  const questions = await turnWithPerson({ ...box, repo: inPackage.cwd }, true, [shell('touch asked')]);
  expect([questions.length, box.exists('api/asked')]).toEqual([1, true]);

  box.write({ '.codex/cc2codex/runtime.mjs': '' });
  expect((await codexTurn(box, ['cat .env'], inPackage)).seen).not.toContain('MARK_SECRET');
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
