// Unmodified public plugins do their main job in the real Codex. OFFICIAL_PLUGINS_DIR names a checkout of
// anthropics/claude-plugins-official, and SUPERPOWERS_DIR one of obra/superpowers.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { script, times } from '../parity/kit.mjs';
import { call, code, isChild, runCodex, say } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';

const { OFFICIAL_PLUGINS_DIR: official, SUPERPOWERS_DIR: superpowers } = process.env;
const MODELS = ['--model', 'haiku=gpt-6-luna', '--model', 'sonnet=gpt-6.2-sol'];

const tool = (name, input) => code(`text(await tools.${name}(${JSON.stringify(input)}))`);
const sh = (cmd) => tool('exec_command', { cmd });
const spawn = (task_name, more) => [
  call('spawn_agent', { message: 't', task_name, fork_turns: 'none', ...more }, 'collaboration'),
  call('wait_agent', { timeout_ms: 60_000 }, 'collaboration'),
];

/** The subagents run one after another, so one list of steps serves them all. */
async function play(box, prompt, main, ofChildren) {
  const steps = (request) => (isChild(request) ? ofChildren : main).shift();
  const { requests } = await runCodex({ home: box.home, cwd: box.repo, model: null, prompt, script: steps });
  const children = requests.filter(isChild);
  return {
    first: JSON.stringify(requests[0]),
    last: JSON.stringify(requests.at(-1)),
    children,
    seen: JSON.stringify(children),
  };
}

test.skipIf(!superpowers)('superpowers introduces itself, and has a subagent carry out a task of a plan', async () => {
  const box = project({ 'plan.md': '# Plan\n\n### Task 1: Greet\n\nMARK_TASK\n' });
  box.must('apply', '--trust', '--plugin', superpowers);
  const skill = '.agents/skills/superpowers-subagent-driven-development';
  const { first, last, seen } = await play(
    box,
    'Carry out plan.md',
    [
      sh(`cat ${skill}/SKILL.md ${skill}/implementer-prompt.md`),
      tool('update_plan', { plan: [{ step: 'Greet', status: 'in_progress' }] }),
      sh(`${skill}/scripts/task-brief plan.md 1`),
      ...spawn('implement', { agent_type: 'general-purpose' }),
    ],
    [sh('cat .superpowers/sdd/plan/task-1-brief.md && echo hello > greeting.txt'), say('MARK_REPORT')],
  );
  expect(first).toContain('You have superpowers');
  expect(times(first, '- superpowers:')).toBeGreaterThan(10);
  expect(last).toContain('Subagent (general-purpose)');
  expect(last).not.toContain('Script failed');
  expect([seen.includes('MARK_TASK'), box.text('greeting.txt'), last.includes('MARK_REPORT')]).toEqual([
    true,
    'hello\n',
    true,
  ]);
});

test.skipIf(!official)('feature-dev keeps a to-do list, and explores with an agent that only reads', async () => {
  const box = project({ 'app.js': '// MARK_CODE\n' });
  const { items } = box.json('apply', '--trust', '--plugin', `${official}/plugins/feature-dev`, ...MODELS);
  expect(items.filter(({ outcome }) => !['native', 'wrapped'].includes(outcome))).toEqual([]);
  const { first, last, children, seen } = await play(
    box,
    '$feature-dev Add a greeting',
    [
      tool('update_plan', { plan: [{ step: 'Explore', status: 'in_progress' }] }),
      ...spawn('explore', { agent_type: 'feature-dev:code-explorer' }),
      sh('echo "// hello" >> app.js'),
    ],
    [sh('grep -rn MARK_ app.js'), sh('touch by-explorer'), say('MARK_REPORT')],
  );
  expect(first).toContain('Phase 1');
  expect(last).not.toContain('Script failed');
  expect([children[0].model, seen.includes('MARK_CODE'), last.includes('MARK_REPORT')]).toEqual([
    'gpt-6.2-sol',
    true,
    true,
  ]);
  expect([box.exists('by-explorer'), box.text('app.js')]).toEqual([false, '// MARK_CODE\n// hello\n']);
});

test.skipIf(!official)('code-review has agents of two tiers read a pull request, and comments on it', async () => {
  const box = project({ '~/bin/gh': script('echo "$*" >> gh.log; echo MARK_PULL_REQUEST') });
  box.must('apply', '--trust', '--plugin', `${official}/plugins/code-review`, ...MODELS);
  const gh = (args) => sh(`${box.at('~/bin/gh')} ${args}`);
  const { first, children, seen } = await play(
    box,
    '$code-review:code-review 7',
    [
      ...spawn('check', { model: 'gpt-6-luna' }),
      ...spawn('bugs', { model: 'gpt-6.2-sol' }),
      gh('pr comment 7 --body Fine'),
    ],
    [gh('pr view 7'), say('open'), gh('pr diff 7'), say('no bugs')],
  );
  expect(first).toContain('Use a Haiku agent');
  expect([...new Set(children.map(({ model }) => model))]).toEqual(['gpt-6-luna', 'gpt-6.2-sol']);
  expect(seen).toContain('MARK_PULL_REQUEST');
  expect(box.text('gh.log')).toBe('pr view 7\npr diff 7\npr comment 7 --body Fine\n');
});

test.skipIf(!official).each(['plugin-dev', 'skill-creator'])('every skill of %s has its files beside it', (name) => {
  const box = project();
  const skills = `${official}/plugins/${name}/skills`;
  box.must('apply', '--plugin', `${official}/plugins/${name}`);
  const files = readdirSync(skills, { recursive: true }).map(String);
  expect(files.length).toBeGreaterThan(10);
  expect(files.filter((path) => !box.exists(`.agents/skills/${name}-${path}`))).toEqual([]);
});
