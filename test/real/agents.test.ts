// Agents in the real Codex, where Claude Code has nothing to compare: models, depth and web search.
import { expect, test } from 'vitest';
import { markdown } from '../parity/kit.mjs';
import { call, code, runCodex, shell } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';

const agent = (name, more) => ({
  [`.claude/agents/${name}.md`]: markdown(`name: ${name}\ndescription: x\n${more}`, `ROLE_${name}`),
});
const roleIn = (request) => /ROLE_(\w+)/.exec(JSON.stringify(request))?.[1] ?? 'main';
/** Gives each role its own list of steps. */
const byRole = (steps) => (request) => {
  const step = steps[roleIn(request)]?.shift();
  return typeof step === 'function' ? step(request) : step;
};
const spawnAndWait = (role) => [
  call('spawn_agent', { message: 't', agent_type: role, task_name: role, fork_turns: 'none' }, 'collaboration'),
  call('wait_agent', { timeout_ms: 30_000 }, 'collaboration'),
];

test('an agent runs on the model of its tier, and verify knows a wrong name', async () => {
  const box = project({ ...agent('scout', 'model: claude-haiku-4-5'), ...agent('judge', 'model: opus') });
  expect(box.cli('plan').stdout).toContain('--model');
  box.must('apply', '--trust', '--model', 'haiku=gpt-6-luna');
  const { items } = box.json('plan');
  expect(items.map(({ id, outcome }) => `${id} ${outcome}`).sort()).toEqual([
    'agent/judge partial',
    'agent/scout native',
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
