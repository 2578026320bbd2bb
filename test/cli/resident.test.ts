// One runtime stays for each conversation and entry. Whatever happens to it, every event gets the right answer.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, utimesSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { COMMAND, hooks, on, permissions } from '../parity/kit.mjs';
import { isAlive, pathWithoutCurl, peakMegabytes, residentsOf, signalResidents } from '../support/residents.mjs';
import { convertedProject, denial, hasZsh, shellCall } from '../support/runtime.ts';
import { sample } from '../support/sample.ts';

const USER_STOP = { '~/.claude/settings.json': { hooks: { Stop: [on('', 'exit 2')] } } };
/** It says which command it refuses. One that holds `slow` waits for the file `~/go`. */
const GUARD = hooks({
  PreToolUse: [
    on(
      'Bash',
      `c="${COMMAND}"; case $c in *slow*) echo $$ >> ~/slow; until [ -e ~/go ]; do sleep 0.05; done;; esac; ` +
        'case $c in *bad*) printf "%s" "no: $c $WORD" >&2; exit 2;; esac',
    ),
  ],
});
const eventually = (look) => expect.poll(look, { timeout: 30_000 });

/** A conversation that has had its first prompt. `starts` counts those of Node since then. */
function conversation(files, scopes = ['project'], node = `exec '${process.execPath}' "$@"`) {
  const box = convertedProject(files);
  box.write({ '~/bin/node': `#!/bin/sh\necho >> "$HOME/starts"\n${node}\n` });
  const env = { PATH: `${box.at('~/bin')}:${box.env.PATH}` };
  let calls = 0;
  const fieldsOf = (fields) => ({
    transcript_path: box.at('~/rollout.jsonl'),
    ...shellCall('ls', `c${++calls}`),
    ...fields,
  });
  const send = (scope, event, fields = {}, more = {}) =>
    box.send(event, fieldsOf(fields), { scope, env: { ...env, ...more } });
  const call = (command, more) => denial(send('project', 'PreToolUse', { tool_input: { command } }, more));
  /** The same without waiting, and in a process group of its own, as Codex starts it. */
  const begin = (command, scope = 'project') => {
    const entry = box.entries(scope).PreToolUse.findLast(({ hooks: [one] }) => one.command).hooks[0].command;
    const child = spawn('bash', ['-c', entry], { cwd: box.repo, env: { ...box.env, ...env }, detached: true });
    const fields = fieldsOf({ tool_input: { command } });
    child.stdin.end(JSON.stringify({ session_id: 's1', turn_id: 't1', cwd: box.repo, ...fields }));
    const ended = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
    return {
      pid: child.pid,
      answer: ended.then(([[status], stdout, stderr]) => `${status} ${stdout}${stderr}`.trim()),
    };
  };
  for (const event of ['SessionStart', 'UserPromptSubmit']) for (const scope of scopes) send(scope, event);
  box.write({ '~/starts': '' });
  const slowGuards = () => box.text('~/slow').split('\n').filter(Boolean).map(Number);
  return { ...box, send, call, begin, slowGuards, starts: () => box.text('~/starts').length };
}

function expectGuard(box, more?) {
  expect([box.call('touch bad', more), box.call('touch good', more)]).toEqual([
    expect.stringContaining('no: touch bad'),
    undefined,
  ]);
}

test('after the first events, no entry starts Node', () => {
  const box = conversation({ ...GUARD, ...USER_STOP }, ['project', 'home']);
  expectGuard(box);
  for (const event of ['PreToolUse', 'PostToolUse', 'Stop']) box.send('home', event);
  expect([box.starts(), residentsOf(box).length]).toEqual([0, 2]);
});

test.each(['dash', 'bash', ...(hasZsh ? ['zsh'] : [])])('with %s as sh, an answer arrives as it is', (shell) => {
  const box = conversation(GUARD);
  box.write({ '~/bin/sh': { link: box.run('sh', ['-c', `command -v ${shell}`]).stdout.trim() } });
  const command = `bad \\n \\\\ \\0101 \\c %s "ü" 😀\n\ncc2codex:0:\n  *`;
  // The first comes from a start, and the second over the socket.
  signalResidents(box, 'SIGKILL');
  expect([box.call(command), box.call(command)]).toEqual(Array(2).fill(expect.stringContaining(`no: ${command}`)));
  expect(box.starts()).toBe(1);
});

test('a version manager that prints a line and waits for Node holds nothing up', () => {
  const box = conversation(GUARD, ['project'], `echo using 20; '${process.execPath}' "$@"; exit`);
  expectGuard(box);
  expect(box.starts()).toBe(0);
});

describe('no guard is skipped', () => {
  test('after a kill between calls, or with its state deleted', async () => {
    const box = conversation(GUARD);
    expect(signalResidents(box, 'SIGKILL')).toBe(1);
    expectGuard(box);
    expect(box.starts()).toBe(1);
    const [{ pid }] = residentsOf(box);
    box.write({ '~/.codex/cc2codex/state': null });
    expectGuard(box);
    await eventually(() => isAlive(pid)).toBe(false);
  });

  test('after a kill during the guard, whose first run is ended', async () => {
    const box = conversation(GUARD);
    const { answer } = box.begin('slow bad');
    for (const runs of [1, 2]) {
      await eventually(box.slowGuards).toHaveLength(runs);
      expect(signalResidents(box, 'SIGKILL')).toBe(1);
    }
    await eventually(() => box.slowGuards().map(isAlive)).toEqual([false, false, true]);
    box.write({ '~/go': '' });
    expect(await answer).toMatch(/^2 .*no: slow bad/);
  });

  test('when the resident is stuck, while one that waits for a guard is left alone', async () => {
    const box = conversation(GUARD);
    const [{ pid }] = residentsOf(box);
    const { answer } = box.begin('slow bad');
    await pause(9000);
    box.write({ '~/go': '' });
    expect([await answer, box.slowGuards().length]).toEqual([expect.stringContaining('no: slow bad'), 1]);
    process.kill(pid, 'SIGSTOP');
    expectGuard(box);
    await eventually(() => isAlive(pid)).toBe(false);
  });

  test('when the resident is held up for longer than the timeout of a guard that has refused', async () => {
    const command = 'echo $$ >> ~/slow; until [ -e ~/go ]; do sleep 0.05; done; echo no >&2; exit 2';
    const box = conversation(hooks({ PreToolUse: [on('Bash', { command, timeout: 2 })] }));
    const { answer } = box.begin('ls');
    await eventually(box.slowGuards).toHaveLength(1);
    signalResidents(box, 'SIGSTOP');
    box.write({ '~/go': '' });
    await pause(2500);
    signalResidents(box, 'SIGCONT');
    expect(await answer).toMatch(/^2 .*no$/);
  });

  test('on a large call, which gets a runtime of its own', () => {
    const box = conversation(GUARD);
    const before = residentsOf(box);
    expect(box.call(`touch bad # ${'x'.repeat(140_000)}`)).toContain('no: touch bad');
    expect([box.starts(), residentsOf(box)]).toEqual([1, before]);
  });

  test('without curl, or with one that does not work', () => {
    const box = conversation(GUARD);
    signalResidents(box, 'SIGKILL');
    expectGuard(box, { PATH: pathWithoutCurl(box) });
    expect(residentsOf(box)).toEqual([]);
    for (const body of ['exit 2', 'exit 0', 'printf cc2codex:0:; exit 18']) {
      box.write({ '~/bin/curl': `#!/bin/sh\n${body}\n` });
      expectGuard(box);
    }
  });

  test("with the person's proxy and curl settings", () => {
    const box = conversation({ ...GUARD, '~/.curlrc': 'output = /dev/null\ninclude\n' });
    expectGuard(box, { http_proxy: 'http://proxy.invalid', ALL_PROXY: 'socks5://proxy.invalid' });
    expect(box.starts()).toBe(1);
  });

  test("while the project's own entry has not run", () => {
    const box = conversation({ ...permissions({ deny: ['Bash(make:*)'] }), ...USER_STOP }, ['home']);
    box.send('home', 'PreToolUse');
    expect(denial(box.send('home', 'PreToolUse', shellCall('make')))).toContain('Bash(make:*)');
  });

  test('that apply adds', () => {
    const box = conversation(hooks({ Stop: [on('', 'true')] }));
    expect(box.call('touch bad')).toBeUndefined();
    box.write(GUARD);
    box.must('apply');
    expectGuard(box);
  });

  test('that a project without output gains, whatever the date of the file', () => {
    const box = conversation(USER_STOP, ['home']);
    box.write(permissions({ deny: ['Bash(make:*)'] }));
    box.run('touch', ['-t', '200001010000', '.claude/settings.json']);
    expect(denial(box.send('home', 'PreToolUse', shellCall('make')))).toContain('Bash(make:*)');
  });

  test('in a seeded run under random kills', { timeout: 900_000 }, async () => {
    const box = conversation(GUARD);
    const step = fc.record({ isBad: fc.boolean(), dice: fc.nat(999) }, { noNullPrototype: true });
    const steps = sample(fc.sample(step, { numRuns: 1000, unbiased: true }), 10);
    let kills = 0;
    for (const [index, { isBad, dice }] of steps.entries()) {
      const command = `touch ${isBad ? 'bad' : 'good'}-${index}`;
      // One call in eight meets a kill, at some time from its start to after its end.
      const killing = dice % 8 === 0 && pause(dice / 20).then(() => (kills += signalResidents(box, 'SIGKILL')));
      const [answer] = await Promise.all([box.begin(command).answer, killing]);
      expect(answer).toMatch(isBad ? new RegExp(`^2 .*no: ${command}$`) : /^0$/);
    }
    expect(kills).toBeGreaterThan(steps.length / 25);
  });
});

test('a hook that is pulled runs on the next call, with no apply', () => {
  const box = conversation(hooks({ Stop: [on('', 'true')] }));
  box.commit();
  box.send('project', 'UserPromptSubmit');
  box.write({ '.claude/settings.json': { hooks: { PostToolUse: [on('', 'touch ~/ran')] } } });
  box.send('project', 'PostToolUse');
  expect(box.exists('~/ran')).toBe(false);
  box.commit();
  box.send('project', 'PostToolUse');
  expect(box.exists('~/ran')).toBe(true);
});

test('without a transcript from Codex, calls are still recorded for a Stop hook', () => {
  const box = convertedProject(hooks({ Stop: [on('', 'cp "$(jq -r .transcript_path)" copy.jsonl')] }));
  for (const event of ['SessionStart', 'UserPromptSubmit']) box.send(event);
  box.send('PostToolUse', { ...shellCall('make MARK_CALL'), tool_response: '' });
  box.send('Stop');
  expect(box.text('copy.jsonl')).toContain('MARK_CALL');
});

test('hooks get the environment of their own event, which is written to no file', () => {
  const box = conversation(GUARD);
  for (const WORD of ['one', 'two', 'one']) expect(box.call('bad', { WORD })).toContain(`no: bad ${WORD}`);
  const env = { API_TOKEN: 'MARK_SECRET' };
  box.write({ '~/bin/curl': '#!/bin/sh\ngrep -rl "$API_TOKEN" ~/.codex >> ~/found; exit 7\n' });
  for (const _ of [1, 2]) box.call('ls', env);
  expect([box.exists('~/found'), box.text('~/found')]).toEqual([true, '']);
});

test('a call that Codex gives up ends its guard, and no other', async () => {
  const box = conversation(GUARD);
  const dropped = box.begin('slow one');
  await eventually(box.slowGuards).toHaveLength(1);
  const kept = box.begin('slow bad');
  await eventually(box.slowGuards).toHaveLength(2);
  process.kill(-dropped.pid, 'SIGKILL');
  await eventually(() => box.slowGuards().map(isAlive)).toEqual([false, true]);
  box.write({ '~/go': '' });
  expect([await kept.answer, box.starts()]).toEqual([expect.stringContaining('no: slow bad'), 0]);
});

describe('a resident leaves', () => {
  const leavesAfter = async (act) => {
    const box = conversation(GUARD);
    const [resident] = residentsOf(box);
    await pause(1500);
    expect(isAlive(resident.pid)).toBe(true);
    act(box, resident);
    await eventually(() => isAlive(resident.pid)).toBe(false);
    expect(readdirSync(resident.folder)).not.toContain(`${resident.pid}.socket`);
    expectGuard(box);
  };
  test('with its conversation', () => leavesAfter((box) => box.send('project', 'SessionEnd')));
  test('for the one of a resumed conversation', () =>
    leavesAfter((box) => box.send('project', 'SessionStart', { source: 'resume' })));
  test('when no event has come for long', () => leavesAfter((_, { folder }) => utimesSync(folder, 0, 0)));

  test('before it has grown past 80 MB', { timeout: 900_000 }, () => {
    const box = conversation(GUARD);
    const peaks = sample(Array.from({ length: 1000 }), 8).map((_, index) => {
      box.call(`npm test -- --run ${index} 2>&1 | tail -n 20 > log`);
      return Math.max(0, ...residentsOf(box).map(({ pid }) => peakMegabytes(pid)));
    });
    expect(Math.max(...peaks)).toBeGreaterThan(20);
    expect(Math.max(...peaks)).toBeLessThanOrEqual(80);
    expect(box.starts()).toBeLessThan(peaks.length / 20);
  });
});
