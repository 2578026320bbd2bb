// `codex exec` waits two seconds for each stdio server that it must end itself. So the ask relay goes first.
import { expect, onTestFinished, test } from 'vitest';
import { handlerHash } from '../../src/sync/plan/hook-entries.ts';
import { on, script } from '../parity/kit.mjs';
import { call, code, isChild, runCodex, say, shell, startAppServer } from '../support/codex-driver.mjs';
import { convertedProject } from '../support/runtime.ts';
import { codexTurn } from '../support/turns.mjs';

const ASK = { permissions: { ask: ['Bash(git push:*)'] } };
const blocksOnce = (name, delay) =>
  on('', `sleep ${delay}; mkdir ~/${name} 2>/dev/null || exit 0; echo more >&2; exit 2`);

/** Stands for `node`, and notes the id of each relay. */
const WATCHER = script(`
case $* in *mcp-launcher.mjs*' ask') echo $$ >> ~/relays ;; esac
exec '${process.execPath}' "$@"`);

/** A Stop hook of Codex's own that waits for cc2codex's entries, and notes which relays still run by then. */
const WITNESS = script(`
sleep 0.5
while ps -ww -o args= --ppid $PPID | grep -Eq 'cc2codex\\S* (Stop|UserPromptSubmit)'; do sleep 0.05; done
for pid in $(cat ~/relays); do if grep -qs '^State:.[^Z]' /proc/$pid/status; then echo there; else echo gone; fi; done | xargs >> ~/witnessed`);

/** At each Stop, or at the prompt: `there` or `gone` for each relay. */
async function exec(files, steps, { args = [], event = 'Stop', ...options } = {}) {
  const box = convertedProject({ ...files, '~/bin/node': WATCHER, '~/witness': WITNESS });
  const witness = ['-c', `hooks.${event}=[{hooks=[{type="command",command="exec ${box.at('~/witness')}"}]}]`];
  const { stderr } = await runCodex({
    home: box.home,
    cwd: box.repo,
    script: steps,
    args: [...witness, '--dangerously-bypass-hook-trust', '-s', 'workspace-write', ...args],
    env: { PATH: `${box.at('~/bin')}:${process.env.PATH}` },
    ...options,
  });
  expect(stderr).not.toMatch(/Failed|ERROR|MCP/);
  return box.text('~/witnessed').trim().split('\n');
}

test.each([
  ['no tool call', [], []],
  ['tool calls', [shell('true'), shell('true')], []],
  ['--ephemeral', [shell('true')], ['--ephemeral']],
  ['--ephemeral and no tool call', [], ['--ephemeral']],
])('with %s the relay is gone when the turn ends', async (_name, steps, args) => {
  expect(await exec({ '.claude/settings.json': ASK }, steps, { args })).toEqual(['gone']);
});

test('it stays while a Stop hook prolongs the turn', async () => {
  const files = { '.claude/settings.json': { ...ASK, hooks: { Stop: [blocksOnce('project', 0)] } } };
  expect(await exec(files, [say('one'), shell('true'), say('two')])).toEqual(['there', 'gone']);
});

test("it stays for a project's stored entry that calls it before each tool call, until that is renewed", async () => {
  const box = convertedProject({ '.claude/settings.json': ASK, '~/.claude/settings.json': ASK });
  const lock = JSON.parse(box.text('.codex/cc2codex/lock.json'));
  const hooks = box.entries('project');
  const fields = { type: 'mcp_tool', server: 'cc2codex', tool: 'hello', timeout: 5 };
  for (const event of ['SessionStart', 'UserPromptSubmit', 'SubagentStart']) hooks[event].shift();
  hooks.PreToolUse.unshift({ hooks: [fields] });
  const [claim] = lock.entries.filter(({ name }) => name === 'ask relay');
  lock.entries = [
    ...lock.entries.filter(({ name }) => name !== 'ask relay'),
    { ...claim, event: 'PreToolUse', hash: handlerHash({ event: 'PreToolUse', fields }) },
  ];
  box.write({ '.codex/hooks.json': { hooks }, '.codex/cc2codex/lock.json': lock });
  expect(box.must('apply', '--trust').stdout).toContain('--renew-entries');
  expect(box.entries('project')).toEqual(hooks);
  expect((await codexTurn(box, ['true', 'sleep 1', 'true'])).stderr).not.toMatch(/Failed|ERROR/);

  box.must('apply', '--renew-entries', '--trust');
  expect(box.text('.codex/hooks.json')).not.toContain('hello');
});

test('it leaves by itself where its entries are not trusted, though those of another project are', async () => {
  const box = convertedProject({ '.claude/settings.json': ASK, '~/bin/node': WATCHER, '~/proc': { link: '/proc' } });
  box.write({ '~/.claude/CLAUDE.md': 'Be brief.\n', '~/plain/a': '' });
  box.must('apply', '--scope', 'user');
  const isGone = () => box.exists('~/relays') && !box.exists(`~/proc/${box.text('~/relays').trim()}`);
  const untilGone = async () => {
    await expect.poll(isGone, { timeout: 30_000 }).toBe(true);
    return shell('true');
  };
  const env = { PATH: `${box.at('~/bin')}:${process.env.PATH}` };
  const { stderr, requests } = await codexTurn(box, [untilGone], { cwd: box.at('~/plain'), env });
  expect([requests.length, stderr.match(/Failed|ERROR|MCP/)]).toEqual([2, null]);
});

test('it stays for the trusted entries of a worktree, which are those of the main checkout', async () => {
  const box = convertedProject({ '.claude/settings.json': ASK });
  box.commit();
  box.git('worktree', 'add', '-q', box.at('~/tree'));
  const { stderr } = await codexTurn(box, ['true'], { cwd: box.at('~/tree') });
  expect(stderr.match(/UserPromptSubmit \w+/g)).toEqual(['UserPromptSubmit Completed', 'UserPromptSubmit Completed']);
});

test('it is gone when a hook has refused the prompt', async () => {
  const files = { '.claude/settings.json': { ...ASK, hooks: { UserPromptSubmit: [on('', 'sleep 1; exit 2')] } } };
  expect(await exec(files, [], { event: 'UserPromptSubmit' })).toEqual(['gone']);
});

test("a subagent's relay goes too", async () => {
  const parent = [
    call('spawn_agent', { message: 'm', task_name: 'task', fork_turns: 'none' }, 'collaboration'),
    call('wait_agent', { timeout_ms: 60_000 }, 'collaboration'),
  ];
  const child = [code('await tools.exec_command({ cmd: "sleep 2" })')];
  const steps = (request) => (isChild(request) ? child : parent).shift();
  expect(await exec({ '.claude/settings.json': ASK }, steps, { model: null })).toEqual(['gone gone']);
});

test("an app server's relay outlasts a turn that says it is from exec", async () => {
  const box = convertedProject({ '.claude/settings.json': ASK });
  const server = await startAppServer({ home: box.home, cwd: box.repo, script: [shell('sleep 2')] });
  onTestFinished(() => server.close());
  const { thread } = await server.request('thread/start', { cwd: box.repo, model: 'gpt-5.5' });
  const done = server.waitFor(({ method }) => method === 'turn/completed');
  await server.request('turn/start', {
    threadId: thread.id,
    turnTrigger: 'exec',
    input: [{ type: 'text', text: 'go' }],
  });
  await done;
  expect(box.run('grep', ['-rl', '"turn_trigger":"exec"', box.at('~/.codex/sessions')]).status).toBe(0);
  const { data } = await server.request('mcpServerStatus/list', { threadId: thread.id });
  expect(data).toMatchObject([{ name: 'cc2codex', runtimeStatus: 'connected' }]);
});
