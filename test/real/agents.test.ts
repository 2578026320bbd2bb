// Agents in the real Codex, where Claude Code has nothing to compare: models, depth, worktrees and web search.
import { expect, test } from 'vitest';
import { hooks, markdown, on, under } from '../parity/kit.mjs';
import { call, code, isChild, patch, runCodex, shell } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';
import { turnWithPerson } from '../support/turns.mjs';

const agent = (name, more) => ({
  [`.claude/agents/${name}.md`]: markdown(`name: ${name}\ndescription: x\n${more}`, `ROLE_${name}`),
});
const roleIn = (request) => /ROLE_(\w+)/.exec(JSON.stringify(request))?.[1] ?? 'main';
/** Gives each role its own list of steps. */
const byRole = (steps) => (request) => {
  const step = steps[roleIn(request)]?.shift();
  return typeof step === 'function' ? step(request) : step;
};
const spawnAndWait = (role, more = {}) => [
  call(
    'spawn_agent',
    { message: 't', agent_type: role, task_name: role, fork_turns: 'none', ...more },
    'collaboration',
  ),
  call('wait_agent', { timeout_ms: 30_000 }, 'collaboration'),
];

test('an agent runs on the model of its tier, and verify knows a wrong name', async () => {
  const box = project({ ...agent('scout', 'model: claude-haiku-4-5'), ...agent('judge', 'model: opus') });
  expect(box.cli('plan').stdout).toContain('--model');
  box.must('apply', '--trust', '--model', 'haiku=gpt-6-luna');
  const { items } = box.json('plan');
  expect(items.map(({ id, outcome }) => `${id} ${outcome}`).sort()).toEqual([
    'agent/judge partial',
    'agent/scout wrapped',
  ]);
  const { requests } = await runCodex({
    home: box.home,
    cwd: box.repo,
    model: null,
    script: byRole({ main: spawnAndWait('scout') }),
  });
  expect(requests.find((request) => roleIn(request) === 'scout').model).toBe('gpt-6-luna');
  expect(box.cli('verify').status).toBe(0);

  box.must('apply', '--model', 'opus=gpt-6-lunar');
  const { status, stdout } = box.cli('verify');
  expect([status, stdout]).toEqual([2, expect.stringContaining('no model named gpt-6-lunar')]);

  box.write({ '~/.codex/config.toml': `model_provider = "ollama"\n${box.text('~/.codex/config.toml')}` });
  expect(box.cli('verify')).toMatchObject({ status: 0, stdout: expect.stringContaining('were not checked') });
});

/** The first request of each subagent, when these are spawned one after another. */
async function spawned(box, spawns, cwd = box.repo) {
  const steps = spawns.flatMap(([role, more], index) => spawnAndWait(role, { task_name: `task_${index}`, ...more }));
  const script = (request) => (isChild(request) ? undefined : steps.shift());
  const { requests } = await runCodex({ home: box.home, cwd, model: null, script });
  return { parent: requests[0], children: requests.filter(isChild) };
}

test("a person's map serves the project and its package where those have none, and nothing of it is committed", async () => {
  const route = `jq -c 'if .tool_input.subagent_type == "routed" then {hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: (.tool_input + {model: "haiku"})}} else empty end'`;
  const box = project({
    ...agent('scout', 'model: haiku'),
    ...agent('routed', 'model: sonnet'),
    ...under('web', agent('inner', 'model: haiku')),
    ...under('~', {
      ...agent('mine', 'model: sonnet'),
      ...hooks({ PreToolUse: [on('Agent', `sleep 0.3; ${route}`)] }),
    }),
  });
  box.must('apply', '--scope', 'project', '--trust', '--model', 'sonnet=gpt-6.2-sol');
  box.commit();
  box.must('apply', '--scope', 'user', '--trust', '--model', 'haiku=gpt-6-luna');
  const { items, changes, hints } = box.json('plan');
  expect(changes).toEqual([]);
  expect(items.find(({ id }) => id === 'agent/scout').outcome).toBe('wrapped');
  expect(JSON.stringify(hints)).not.toContain('haiku=');

  const spawns = [
    ['scout'],
    ['inner'],
    ['routed'],
    ['mine'],
    ['Explore', { model: 'sonnet[1m]' }],
    ['scout', { model: 'inherit' }],
    ['general-purpose', { model: 'fable' }],
    ['scout', { model: 'gpt-6.2-sol' }],
  ];
  const { parent, children } = await spawned(box, spawns, box.at('web'));
  const [small, middle] = ['gpt-6-luna', 'gpt-6.2-sol'];
  expect(children.map(({ model }) => model)).toEqual([
    small,
    small,
    small,
    middle,
    middle,
    parent.model,
    parent.model,
    middle,
  ]);
  expect(JSON.stringify(parent).match(/give that word as `model`/g)).toHaveLength(1);
});

test('an agent starts another on an older model too', async () => {
  const box = project({ ...agent('lead', 'tools: Task, Read'), ...agent('hand', '') });
  box.must('apply', '--trust');
  const wait = ({ input }) =>
    call('wait_agent', { targets: [JSON.parse(input.at(-1).output).agent_id], timeout_ms: 30_000 }, 'multi_agent_v1');
  const spawn = (role) => [call('spawn_agent', { message: 't', agent_type: role }, 'multi_agent_v1'), wait];
  const script = byRole({ main: spawn('lead'), lead: spawn('hand'), hand: [shell('touch done')] });
  await runCodex({ home: box.home, cwd: box.repo, script });
  expect(box.exists('done')).toBe(true);
});

test('an agent that follows the advice works in its own worktree, where hooks and rules hold', async () => {
  const box = project({
    ...agent('builder', 'isolation: worktree'),
    ...agent('plain', ''),
    '.claude/settings.json': {
      permissions: { deny: ['Edit(src/locked/**)'] },
      hooks: { PreToolUse: [on('Bash', 'grep -q "touch bad" && exit 2; exit 0')] },
    },
    'flow.md': 'Task(subagent_type="plain", isolation="worktree")\n',
  });
  box.must('apply', '--trust');
  box.commit();
  const tree = '.claude/worktrees/agent-1';
  const run = (cmd, more) => code(`text(await tools.exec_command(${JSON.stringify({ cmd, ...more })}))`);
  const add = (path) =>
    code(`text(await tools.apply_patch(${JSON.stringify(patch(`*** Add File: ${path}\n+x`).input)}))`);
  const advised = (request) => /`(git worktree add [^`]+)`/.exec(JSON.stringify(request))[1].replaceAll('ID', '1');
  const script = byRole({
    main: [run('cat flow.md'), ...spawnAndWait('builder'), ...spawnAndWait('plain', { isolation: 'worktree' })],
    builder: [
      (request) => run(advised(request), { sandbox_permissions: 'require_escalated', justification: 'x' }),
      ...['src/made', 'src/locked/made'].map((path) => add(box.at(`${tree}/${path}`))),
      add('strayed'),
      ...['touch good', 'touch bad'].map((cmd) => run(cmd, { workdir: box.at(tree) })),
    ],
  });
  const requests = [];
  await turnWithPerson(box, true, (request) => requests.push(request) && script(request), 'go', { args: [] });
  const made = ['src/made', 'src/locked/made', 'good', 'bad'].filter((path) => box.exists(`${tree}/${path}`));
  expect([made, box.exists('strayed')]).toEqual([['src/made', 'good'], false]);
  const [before, after] = requests.map((request) => JSON.stringify(request).includes('For `isolation`'));
  expect([before, after]).toEqual([false, true]);
  expect(advised(requests.find((request) => roleIn(request) === 'plain'))).toContain(tree);
});

test('web search is refused only to an agent whose tools leave it out', async () => {
  const box = project({ ...agent('closed', 'tools: Read'), ...agent('open', 'tools: Read, WebSearch') });
  box.must('apply', '--trust');
  const search = () => [code('text(await tools.web__run({ search_query: [{ q: "x" }] }))')];
  const { requests } = await runCodex({
    home: box.home,
    cwd: box.repo,
    model: null,
    args: ['-c', 'model_providers.mock.supports_standalone_web_search=true'],
    script: byRole({ main: [...spawnAndWait('closed'), ...spawnAndWait('open')], closed: search(), open: search() }),
  });
  const answerTo = (role) => JSON.stringify(requests.findLast((request) => roleIn(request) === role).input.at(-1));
  expect(answerTo('closed')).toContain('may not use WebSearch');
  // The mock has no search behind it, so the call gets as far as that.
  expect(answerTo('open')).toContain('404');
});
