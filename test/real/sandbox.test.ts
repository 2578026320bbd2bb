// What the model is told of Codex's real sandbox, in each way that Codex can be started.
import { expect, onTestFinished, test } from 'vitest';
import { bash, delegate, hooks, markdown, on, permissions, script, times } from '../parity/kit.mjs';
import { codexScript } from '../parity/steps.mjs';
import { code, shell, startAppServer } from '../support/codex-driver.mjs';
import { convertedProject } from '../support/runtime.ts';
import { codexTurn, turnWithPerson } from '../support/turns.mjs';

const AHEAD = 'a script may hide that';
const MET = 'this command met the sandbox';
const SETUP = {
  ...permissions({ deny: ['Bash(sudo:*)'] }),
  '~/.claude/settings.json': { permissions: { deny: ['Bash(su:*)'] } },
  'save.sh': script('why=$(git commit --allow-empty -m saved 2>&1) || echo "nothing to commit: $why"'),
  'replay.sh': script('cat old.log'),
  'old.log': "touch: cannot touch '/x': Read-only file system\n",
};
const lastOf = ({ requests }) => JSON.stringify(requests.at(-1));
const inCodeMode = (box, steps) => codexTurn(box, [], { script: codexScript(steps, true), model: null });

test('it hears once ahead, and once of each limit that a command meets', async () => {
  const box = convertedProject({
    ...SETUP,
    '.claude/skills/tally/SKILL.md': markdown('description: Tally', 'Run count.sh'),
    '.claude/skills/tally/count.sh': script('echo 1 >> "$(dirname "$0")/count.txt"'),
  });
  const connect = `python3 -c 'import socket; socket.socket()' 2>&1 | tail -1`;
  const commands = [
    'cat old.log; ./save.sh >/dev/null',
    './save.sh',
    './save.sh',
    '.agents/skills/tally/count.sh',
    connect,
  ];
  const { requests } = await inCodeMode(box, commands.map(bash));
  const shown = requests.map((request) => JSON.stringify(request));
  expect(shown.map((text) => times(text, AHEAD))).toEqual([1, 1, 1, 1, 1, 1]);
  expect(shown.map((text) => times(text, MET))).toEqual([0, 0, 1, 1, 2, 3]);
  expect(shown[5]).toContain('stops a command that uses the network');
  expect(shown[4]).toContain(`the original, ${box.at('.claude/skills/tally')}, where you may write`);
});

test('so does a subagent', async () => {
  const box = convertedProject({ ...SETUP, '.claude/agents/saver.md': markdown('name: saver\ndescription: x', 'Go.') });
  const { requests } = await inCodeMode(box, [delegate('saver', [bash('./save.sh')])]);
  const child = JSON.stringify(requests.findLast((request) => request.client_metadata['x-openai-subagent']));
  expect([times(child, AHEAD), times(child, MET)]).toEqual([1, 1]);
});

test('a slow command counts, though its last output is clean', async () => {
  const poll = code(`
    let run = await tools.exec_command({ cmd: './save.sh; sleep 2; echo done', yield_time_ms: 1000 });
    while (run.session_id) run = await tools.write_stdin({ session_id: run.session_id, chars: '' });
    text(run.output)`);
  const run = await codexTurn(convertedProject(SETUP), [code('text(await tools.exec_command({cmd: "true"}))'), poll], {
    model: null,
  });
  expect(times(lastOf(run), MET)).toBe(1);
});

test.each([
  [['-s', 'danger-full-access'], undefined],
  [['--ephemeral', '-s', 'danger-full-access'], undefined],
  [['--ephemeral'], 'If that is rejected'],
  [['-s', 'read-only'], 'writes a file'],
  [['-c', 'approval_policy="never"'], 'You cannot ask to leave it here'],
  [['-c', 'sandbox_workspace_write.network_access=true'], 'or writes outside the workspace, and'],
])('under %j', async (args, told) => {
  const last = lastOf(await codexTurn(convertedProject(SETUP), ['./replay.sh'], { args }));
  expect([times(last, AHEAD), times(last, MET)]).toEqual(told ? [1, 1] : [0, 0]);
  if (told) expect(last).toContain(told);
});

test('a command that a person lets out has met no sandbox', async () => {
  const seen = [];
  const steps = [shell('true'), shell('./replay.sh', { sandbox_permissions: 'require_escalated', justification: 'x' })];
  const model = (request) => (seen.push(JSON.stringify(request)), steps.shift());
  expect(await turnWithPerson(convertedProject(SETUP), true, model)).toHaveLength(1);
  expect(seen.at(-1)).toContain('Read-only file system');
  expect([times(seen.at(-1), AHEAD), times(seen.at(-1), MET)]).toEqual([1, 0]);
});

test('one that a person merely lets run stays inside, and has met it', async () => {
  const box = convertedProject(SETUP);
  const seen = [];
  const look = (request) => void seen.push(JSON.stringify(request));
  const questions = await turnWithPerson(box, true, [shell('rm -f none; touch .git/x; true'), look]);
  expect([questions.length, times(seen.at(-1), MET)]).toEqual([1, 1]);
});

test("one that a rule of Codex's lets out has met none", async () => {
  const rule = 'prefix_rule(pattern=["./replay.sh"], decision="allow")\n';
  const box = convertedProject({ ...SETUP, '~/.codex/rules/default.rules': rule });
  const call = { cmd: './replay.sh', sandbox_permissions: 'require_escalated', justification: 'x' };
  const step = code(`text(await tools.exec_command(${JSON.stringify(call)}))`);
  const last = lastOf(await codexTurn(box, [step], { model: null }));
  expect([times(last, 'Read-only file system'), times(last, MET)]).toEqual([1, 0]);
});

test('it hears again after a compaction, and not at each prompt', async () => {
  const box = convertedProject(SETUP);
  const codex = await startAppServer({ home: box.home, cwd: box.repo, script: [] });
  onTestFinished(() => codex.close());
  const threadId = (await codex.request('thread/start', { cwd: box.repo, model: 'gpt-5.5' })).thread.id;
  for (const prompt of ['one', 'two']) await codex.turn(threadId, prompt);
  const before = lastOf(codex);
  await Promise.all([
    codex.waitFor(({ method }) => method === 'turn/completed'),
    codex.request('thread/compact/start', { threadId }),
  ]);
  await codex.turn(threadId, 'three');
  expect([times(before, AHEAD), times(lastOf(codex), AHEAD)]).toEqual([1, 1]);
});

test('hooks take a command that the sandbox stopped for a failure', async () => {
  const box = convertedProject(
    hooks({ PostToolUse: [on('Bash', 'echo done >> log')], PostToolUseFailure: [on('Bash', 'echo failed >> log')] }),
  );
  await codexTurn(box, ['git commit --allow-empty -m x', 'echo "x: Read-only file system"']);
  expect(box.text('log')).toBe('failed\ndone\n');
});
