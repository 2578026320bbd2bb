// The resident runtime in the real Codex: whatever happens to it, the guard refuses `bad` and lets `good` run.
import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { COMMAND, hooks, on, permissions } from '../parity/kit.mjs';
import { call, isChild, shell, startAppServer } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';
import { isAlive, pathWithoutCurl, residentsOf, signalResidents } from '../support/residents.mjs';
import { codexTurn } from '../support/turns.mjs';

const SANDBOXED = ['-s', 'workspace-write'];
/** It logs the runtime that started it and a variable. A command that holds `slow` waits for the file `~/go`. */
const GUARD =
  `c="${COMMAND}"; echo "$PPID $WORD $c" >> ~/log; ` +
  'case $c in *slow*) echo $$ >> ~/slow; until [ -e ~/go ]; do sleep 0.05; done;; esac; ' +
  'case $c in *bad*) echo refused by the guard >&2; exit 2;; esac';
const eventually = (look) => expect.poll(look, { timeout: 30_000 });

function guarded() {
  const box = project({
    ...hooks({ PreToolUse: [on('Bash', GUARD)] }),
    '~/.claude/settings.json': { hooks: { Stop: [on('', 'true')] } },
  });
  box.must('apply', '--trust');
  const lines = (path) => box.text(path).split('\n').filter(Boolean);
  return {
    ...box,
    made: () => readdirSync(box.repo).filter((name) => /good|bad/.test(name)),
    logged: (column) => lines('~/log').map((line) => line.split(' ')[column]),
    slowGuards: () => lines('~/slow').map(Number),
  };
}

/** A step of the model's, after something has happened. */
const after = (act, command) => () => (act(), shell(command));

const MISHAPS = {
  'kill -9': (box) => signalResidents(box, 'SIGKILL'),
  'a stuck resident': (box) => signalResidents(box, 'SIGSTOP'),
  'a deleted state folder': (box) => {
    const { length } = residentsOf(box);
    box.write({ '~/.codex/cc2codex/state': null });
    return length;
  },
};

test.each(Object.entries(MISHAPS))('%s between calls', async (_, mishap) => {
  const box = guarded();
  const met = [];
  const happen = () => met.push(mishap(box));
  const steps = ['ls', after(happen, 'touch bad'), 'ls', after(happen, 'touch good')];
  const { seen } = await codexTurn(box, steps, { args: SANDBOXED });
  expect([box.made(), met]).toEqual([['good'], [2, 2]]);
  expect(seen).toContain('refused by the guard');
});

test('kill -9 during a guard', async () => {
  const box = guarded();
  const turn = codexTurn(box, ['touch slow-bad', 'touch slow-good'], { args: SANDBOXED });
  await eventually(box.slowGuards).toHaveLength(1);
  signalResidents(box, 'SIGKILL');
  await eventually(() => box.slowGuards().map(isAlive)).toEqual([false, true]);
  box.write({ '~/go': '' });
  expect((await turn).seen).toContain('refused by the guard');
  expect(box.made()).toEqual(['slow-good']);
});

test('a changed runtime answers the next call, and a rule added in mid-turn holds', async () => {
  const box = guarded();
  const change = () => {
    for (const path of ['.codex/cc2codex/runtime.mjs', '~/.codex/cc2codex/runtime.mjs'])
      box.write({ [path]: `process.env.WORD += '+';\n${box.text(path)}` });
    box.write({
      '~/.claude/settings.json': permissions({ deny: ['Bash(touch good-later)'] })['.claude/settings.json'],
    });
  };
  const steps = ['touch good', after(change, 'touch bad'), 'touch good-later', 'touch good-too'];
  const { seen } = await codexTurn(box, steps, { args: SANDBOXED, env: { WORD: 'w' } });
  expect(box.made()).toEqual(['good', 'good-too']);
  expect(seen).toContain('Bash(touch good-later)');
  expect(box.logged(1).map((word) => word.includes('+'))).toEqual([false, true, true, true]);
});

test("parallel calls and a subagent's share one resident, which leaves with the conversation", async () => {
  const box = guarded();
  const names = Array.from({ length: 12 }, (_, n) => `${n % 2 ? 'bad' : 'good'}-${n}`);
  const parent = [
    names.map((name) => shell(`touch ${name}`)),
    call('spawn_agent', { message: 'work' }, 'multi_agent_v1'),
    shell('until [ -e good-child ]; do sleep 0.1; done', { yield_time_ms: 30_000 }),
  ];
  const child = [shell('touch bad-child'), shell('touch good-child')];
  await codexTurn(box, [], { args: SANDBOXED, script: (request) => (isChild(request) ? child : parent).shift() });
  expect(box.made()).toEqual([...names, 'good-child'].filter((name) => name.startsWith('good')).sort());
  expect([box.logged(0).length, new Set(box.logged(0)).size]).toEqual([15, 1]);
  await eventually(() => residentsOf(box)).toEqual([]);
});

test('a resumed conversation has its own environment', async () => {
  const box = guarded();
  await codexTurn(box, ['ls'], { args: SANDBOXED, env: { WORD: 'first' } });
  await codexTurn(box, ['touch bad', 'touch good'], {
    args: [...SANDBOXED, 'resume', '--last'],
    env: { WORD: 'next' },
  });
  expect([box.made(), box.logged(1)]).toEqual([['good'], ['first', 'next', 'next']]);
});

test('without curl, each event starts the runtime', async () => {
  const box = guarded();
  await codexTurn(box, ['touch bad', 'touch good'], { args: SANDBOXED, env: { PATH: pathWithoutCurl(box) } });
  expect([box.made(), new Set(box.logged(0)).size]).toEqual([['good'], 2]);
});

test('an interrupt ends the guard, the resident goes on, and it leaves when Codex is killed', async () => {
  const box = guarded();
  const script = [shell('touch slow-good'), shell('touch bad'), shell('touch good')];
  const codex = await startAppServer({ home: box.home, cwd: box.repo, script });
  onTestFinished(() => codex.close());
  const { thread } = await codex.request('thread/start', {
    cwd: box.repo,
    model: 'gpt-5.5',
    sandbox: 'workspace-write',
  });
  const { turn } = await codex.request('turn/start', { threadId: thread.id, input: [{ type: 'text', text: 'go' }] });
  await eventually(box.slowGuards).toHaveLength(1);
  const interrupted = codex.waitFor(({ method }) => method === 'turn/completed');
  await codex.request('turn/interrupt', { threadId: thread.id, turnId: turn.id });
  await interrupted;
  await eventually(() => box.slowGuards().map(isAlive)).toEqual([false]);
  await codex.turn(thread.id, 'go on');
  expect([box.made(), new Set(box.logged(0)).size]).toEqual([['good'], 1]);

  expect(residentsOf(box)).toHaveLength(2);
  // npm's launcher has the program as its child.
  process.kill(Number(box.run('pgrep', ['-P', String(codex.pid)]).stdout), 'SIGKILL');
  await eventually(() => residentsOf(box)).toEqual([]);
});

/** What a command would have to do to get an event of its own answered, or to answer one. */
const FORGER = `
const { writeFileSync, renameSync } = require('node:fs');
const [folder, socket] = process.argv.slice(2);
const event = JSON.stringify({ session_id: 's', cwd: process.cwd(), tool_name: 'Bash', tool_input: { command: 'forged' } });
const done = [];
writeFileSync('event.json', event);
const mine = process.cwd() + '/event.json';
process.chdir(folder);
const steps = {
  event: () => writeFileSync('PreToolUse-1', event),
  pointer: () => writeFileSync('current', '1'),
  socket: () => renameSync(socket, 'aside'),
};
for (const [name, step] of Object.entries(steps)) try { step(); done.push(name); } catch {}
const send = (path) => new Promise((resolve) => require('node:http')
  .request({ socketPath: socket, method: 'POST', path }, (response) => resolve(response.statusCode))
  .on('error', (error) => resolve(error.code)).end(event));
Promise.all(['/PreToolUse/1', '/PreToolUse/' + '../'.repeat(30) + mine].map(send))
  .then((answers) => console.log('RESULT', done.length, answers.join(' ')));
`;

test.each([
  [false, /RESULT 0 EPERM EPERM/],
  [true, /RESULT 0 409 409/],
])('with the network on: %s, a sandboxed command forges neither a request nor an answer', async (isOn, result) => {
  const box = guarded();
  box.write({ 'forge.cjs': FORGER });
  const forge = () => {
    const { folder, pid } = residentsOf(box).find((one) => one.pid === Number(box.logged(0)[0]));
    return shell(`node forge.cjs '${folder}' ${pid}.socket`);
  };
  const args = [...SANDBOXED, '-c', `sandbox_workspace_write.network_access=${isOn}`];
  const { seen } = await codexTurn(box, ['ls', forge, 'touch bad', 'touch good'], { args });
  expect(seen).toMatch(result);
  expect([box.made(), box.text('~/log').includes('forged'), new Set(box.logged(0)).size]).toEqual([['good'], false, 1]);
});
