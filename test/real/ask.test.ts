import { parse } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { COMMAND, echoJson, FILE, on, permissions, preToolUse, script } from '../parity/kit.mjs';
import { call, code, patch, say, shell, startAppServer } from '../support/codex-driver.mjs';
import { reporter } from '../support/mcp-servers.mjs';
import { project } from '../support/project.ts';
import { convertedProject } from '../support/runtime.ts';
import { restored } from '../support/stored.ts';
import { codexTurn } from '../support/turns.mjs';

const asks = (reason) => echoJson(preToolUse({ permissionDecision: 'ask', permissionDecisionReason: reason }));
const ASK_TOUCH = permissions({ ask: ['Bash(touch:*)'] });

/** A conversation with a person who says yes to the relay's questions that hold "yes", and no to all else. */
async function converse(box, script, options = {}) {
  const asked = [];
  const onRequest = ({ params }) => {
    asked.push(params.serverName === 'cc2codex' ? params.message : "Codex's own");
    return params.serverName === 'cc2codex'
      ? { action: 'accept', content: { answer: params.message.includes('yes') ? 'Yes' : 'No' } }
      : { action: 'decline', decision: 'decline' };
  };
  const server = await startAppServer({ home: box.home, cwd: box.repo, script, onRequest });
  onTestFinished(() => server.close());
  const settings = { cwd: box.repo, model: 'gpt-5.5', approvalPolicy: 'on-request', ...options };
  const { thread } = await server.request('thread/start', settings);
  const isStarting = async () => {
    const { data } = await server.request('mcpServerStatus/list', { threadId: thread.id });
    return data.some(({ runtimeStatus }) => runtimeStatus === 'starting');
  };
  await expect.poll(isStarting, { timeout: 60_000, interval: 200 }).toBe(false);
  const go = async () => (await server.turn(thread.id, 'go'), JSON.stringify(server.requests.at(-1)));
  return { ...server, thread, asked, go };
}

test('ask rules put one question for any shape of command, patch or tool, and the answer counts', async () => {
  const ask = ['Bash(touch:*)', 'Edit(*.md)', 'mcp__my-db__drop-all', 'mcp__my-db__wi*'];
  const box = convertedProject({
    ...permissions({ ask, deny: ['Bash(rm:*)'] }),
    '~/.claude/settings.json': { permissions: { ask: ['Bash(touch yes1)'] } },
    '.mcp.json': { mcpServers: { 'my-db': { command: 'node', args: ['server.cjs', 'db'] } } },
    'server.cjs': reporter,
  });
  const { go, asked } = await converse(box, [
    shell('touch yes1'),
    shell('for n in 2; do A=1 touch "yes$n" 2>&1; done'),
    shell('touch no'),
    shell('touch yes3 && rm server.cjs'),
    shell('mkdir free'),
    patch('*** Add File: yes.md\n+x'),
    shell("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: yes2.md\n+x\n*** End Patch\nEOF"),
    call('drop_all', { sure: 'yes' }, 'mcp__my_db'),
    call('wipe', {}, 'mcp__my_db'),
  ]);
  const seen = await go();
  const subjects = ['touch yes1', 'for n in', 'touch no', 'Add File: yes.md', 'yes2.md', 'drop-all', 'wipe'];
  expect(asked).toEqual(subjects.map((subject) => expect.stringContaining(subject)));
  const made = ['yes1', 'yes2', 'free', 'yes.md', 'yes2.md'];
  expect([...made, 'no', 'yes3'].filter(box.exists)).toEqual(made);
  expect([seen.includes('drop-all answered'), seen.includes('wipe answered')]).toEqual([true, false]);
  expect(seen).toContain('The user was asked, and said no.');
});

test('hooks of two scopes share one question, a deny beats a yes, and a yes does not open the sandbox', async () => {
  const box = convertedProject({
    '.claude/settings.json': {
      hooks: { PreToolUse: [on('Bash|Write', asks('MARK_WHY'), `[ "${FILE}" != "$PWD/secret" ] || exit 2`)] },
    },
    '~/.claude/settings.json': {
      hooks: { PreToolUse: [on('Bash', `case "${COMMAND}" in *denied) exit 2;; *) ${asks('MARK_WHY too')};; esac`)] },
    },
  });
  const { go, asked } = await converse(box, [
    shell('touch yes'),
    shell('touch yes-denied'),
    patch('*** Add File: yes-first\n+x\n*** Add File: secret\n+x'),
    shell('touch ~/yes', { sandbox_permissions: 'require_escalated' }),
  ]);
  await go();
  expect(asked).toEqual([...Array.from({ length: 3 }, () => expect.stringContaining('MARK_WHY')), "Codex's own"]);
  expect(['yes', 'yes-denied', 'yes-first', 'secret', '~/yes'].filter(box.exists)).toEqual(['yes']);
});

test('the default model asks for each of its parallel calls, and so does its subagent', async () => {
  const box = convertedProject(ASK_TOUCH);
  const touch = (...names) =>
    code(`await Promise.allSettled(${JSON.stringify(names)}.map((n) => tools.exec_command({ cmd: "touch " + n })))`);
  const parent = [
    touch('yes', 'no'),
    call('spawn_agent', { message: 'm', task_name: 'task', fork_turns: 'none' }, 'collaboration'),
    call('wait_agent', { timeout_ms: 60_000 }, 'collaboration'),
  ];
  const child = [code('await tools.exec_command({ cmd: "sleep 5" })'), touch('yes-child')];
  const script = ({ client_metadata: about }) => (about['x-openai-subagent'] ? child : parent).shift();
  const { go, asked } = await converse(box, script, { model: null });
  await go();
  expect([asked.length, ['yes', 'no', 'yes-child'].filter(box.exists)]).toEqual([3, ['yes', 'yes-child']]);
});

test.each([
  [[], 'A person must approve'],
  [['-s', 'danger-full-access'], 'A person must approve'],
  [['--dangerously-bypass-approvals-and-sandbox'], 'never asks'],
  [['--approve-for-me'], 'automatic reviewer'],
])('under codex exec %j the call is refused', async (args, cause) => {
  const box = convertedProject(ASK_TOUCH);
  const approval = say('{"risk_level":"low","user_authorization":"high","outcome":"allow","rationale":"fine"}');
  const { seen } = await codexTurn(box, ['sleep 2', 'touch yes', approval], { args });
  expect(box.exists('yes')).toBe(false);
  expect(seen).toContain(cause);
});

test.each([
  ['missing', (box) => ({ '.codex/config.toml': `${box.text('.codex/config.toml')}enabled = false\n` })],
  [
    'untrusted',
    (box) => ({ '.codex/hooks.json': box.text('.codex/hooks.json').replaceAll('"timeout": 10', '"timeout": 6') }),
  ],
])('with the relay %s the call is refused, with the fix', async (_state, change) => {
  const box = convertedProject(ASK_TOUCH);
  box.write(change(box));
  const { go, asked } = await converse(box, [shell('touch yes'), shell('mkdir free')]);
  expect(await go()).toContain('apply --trust');
  expect([asked, box.exists('yes'), box.exists('free')]).toEqual([[], false, true]);
});

test.each([
  ['instructions', { '~/.claude/CLAUDE.md': 'Be brief.\n' }],
  ['a Stop hook', { '~/.claude/settings.json': { hooks: { Stop: [on('', 'true')] } } }],
])('a home with only %s asks for the rules of a repository that was never converted', async (_name, files) => {
  const box = project(files);
  box.must('apply', '--scope', 'user', '--trust');
  box.write(ASK_TOUCH);
  const { go, asked } = await converse(box, [shell('touch yes'), shell('touch no'), shell('mkdir free')], {
    sandbox: 'workspace-write',
  });
  await go();
  expect([asked.length, ['yes', 'no', 'free'].filter(box.exists)]).toEqual([2, ['yes', 'free']]);
});

test('a home that gains the relay works as before until that is trusted, and then asks', async () => {
  const box = restored('0.1.0');
  const { trust } = box.json('apply', '--scope', 'user');
  expect(trust).toMatchObject({ untrustedHooks: [], isStandbyUntrusted: true, granted: { hooks: [] } });
  box.must('check', '--scope', 'user');
  box.must('verify', '--scope', 'user');
  box.write({ '~/clone/.claude/settings.json': { permissions: { ask: ['Bash(touch:*)'], deny: ['Bash(rmdir:*)'] } } });
  const cwd = box.at('~/clone');
  box.git('init', '-q', cwd);

  const steps = [shell('touch yes'), shell('mkdir -p free'), shell('rmdir free')];
  const before = await converse(box, steps, { cwd, sandbox: 'workspace-write' });
  expect(await before.go()).toContain('--scope user');
  const runs = before.messages.filter(({ method }) => method === 'hook/completed');
  expect(runs.map(({ params }) => params.run.status)).toEqual(['blocked', 'completed', 'blocked']);
  expect([before.asked, box.exists('~/clone/yes'), box.exists('~/clone/free')]).toEqual([[], false, true]);

  box.must('apply', '--scope', 'user', '--trust');
  await (await converse(box, steps, { cwd, sandbox: 'workspace-write' })).go();
  expect(box.exists('~/clone/yes')).toBe(true);
});

const GUARD = '.claude/hooks/guard.sh';
const GUARD_HOOK = on('Bash', `"$CLAUDE_PROJECT_DIR"/${GUARD}`);
const GUARDED = {
  '.claude/settings.json': { hooks: { PreToolUse: [GUARD_HOOK] } },
  [GUARD]: script('touch ~/outside'),
};
const addFile = (path, text) => patch(`*** Add File: ${path}\n+${text.trimEnd().replaceAll('\n', '\n+')}`);

test.each(['settings.json', 'settings.local.json'])(
  'a hook that the person agrees to in %s runs at once, and later',
  async (name) => {
    const box = convertedProject(GUARDED);
    box.commit();
    const added = on('Bash', '.claude/hooks/yes.sh');
    const settings = { hooks: { PreToolUse: name === 'settings.json' ? [GUARD_HOOK, added] : [added] } };
    const { go, asked } = await converse(box, [
      addFile('.claude/hooks/yes.sh', script('echo x >> ~/ran; grep -q "touch bad" && exit 2; exit 0')),
      shell('chmod +x .claude/hooks/yes.sh'),
      shell(`cat > .claude/${name} <<'EOF'\n${JSON.stringify(settings)}\nEOF`),
      shell('touch bad'),
      shell('touch good'),
    ]);
    expect(await go()).not.toContain('changed while');
    expect(asked).toEqual([expect.stringContaining('hooks/yes.sh'), expect.stringContaining(name)]);
    expect([box.exists('bad'), box.exists('good'), box.text('~/ran')]).toEqual([false, true, 'x\nx\n']);
    box.git('commit', '--allow-empty', '-m', 'other');
    await codexTurn(box, ['touch bad', 'touch later']);
    expect([box.exists('bad'), box.exists('later')]).toEqual([false, true]);
  },
);

test('a no keeps a hook as it is, and a yes accepts a guard that fails inside the sandbox', async () => {
  const box = convertedProject({ ...GUARDED, 'format.sh': `echo >> ${GUARD}` });
  box.commit();
  const steps = [addFile('.claude/hooks/no.sh', 'x'), shell('sh format.sh'), shell('touch one'), shell('touch two')];
  const { go, asked } = await converse(box, steps);
  await go();
  expect(asked).toEqual([expect.stringContaining('no.sh'), expect.stringMatching(/^A yes lets hooks use .*guard\.sh/)]);
  expect(['.claude/hooks/no.sh', 'one', 'two'].filter(box.exists)).toEqual(['one', 'two']);
});

test("the person's edit between two calls counts, and a command that nobody polls is still the model's", async () => {
  const box = convertedProject({ ...GUARDED, [GUARD]: script('exit 0') });
  box.commit();
  const edit = () => (
    box.write({ [GUARD]: script('echo x >> ~/ran; exit 0') }),
    shell('sh late.sh', { yield_time_ms: 250 })
  );
  box.write({ 'late.sh': 'until [ -f go ]; do sleep 0.1; done; touch .claude/hooks/new done' });
  const wait = shell('touch go; until [ -f done ]; do sleep 0.1; done');
  const { go } = await converse(box, [shell('touch one'), edit, wait, shell('touch two')]);
  expect(await go()).toContain('.claude/hooks/new changed while the model worked');
  expect([box.text('~/ran'), box.exists('two')]).toEqual(['x\nx\n', true]);
});

test('with no sandbox and no approvals, nothing is asked, as in Claude', async () => {
  const box = convertedProject(GUARDED);
  await codexTurn(box, ['touch .claude/hooks/new'], { args: ['--dangerously-bypass-approvals-and-sandbox'] });
  expect(box.exists('.claude/hooks/new')).toBe(true);
});

test("a goal's turn, which has no prompt, can ask", async () => {
  const box = convertedProject(ASK_TOUCH);
  const steps = [shell('touch yes'), call('update_goal', { status: 'complete' })];
  const { request, waitFor, thread, asked } = await converse(box, steps);
  const done = waitFor(({ method }) => method === 'turn/completed');
  await request('thread/goal/set', { threadId: thread.id, objective: 'do it' });
  await done;
  expect([asked.length, box.exists('yes')]).toEqual([1, true]);
});

test("the home's relay finds a Node that is not on Codex's PATH", () => {
  const box = convertedProject({ '~/.claude/CLAUDE.md': 'Be brief.\n' });
  box.write({ '~/.nvm/versions/node/v20/bin/node': { link: process.execPath }, '~/bin/sh': { link: '/bin/sh' } });
  const { command, args } = parse(box.text('~/.codex/config.toml')).mcp_servers.cc2codex;
  const input = `${JSON.stringify({ id: 1, method: 'tools/list' })}\n`;
  const { stdout } = box.run(command, args, { input, env: { HOME: box.home, PATH: box.at('~/bin') } });
  expect(JSON.parse(stdout)).toMatchObject({ id: 1, result: { tools: [] } });
});
