// What hooks are told of how Codex runs, and whether their variables reach the model's commands.
import { expect, onTestFinished, test } from 'vitest';
import { hooks, on } from '../parity/kit.mjs';
import { call, say, shell, startAppServer } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';
import { claudeTurn, codexTurn } from '../support/turns.mjs';

const BYPASS = '--dangerously-bypass-approvals-and-sandbox';
const NEVER = ['-c', 'approval_policy="never"'];
const LOG = `jq -r '"\\(.hook_event_name) \\(.permission_mode) \\(env.CLAUDE_CODE_ENTRYPOINT)"' >> ~/told`;
const EVENTS = ['SessionStart', 'PreToolUse', 'SubagentStart', 'Stop'];

function logging() {
  const box = project(hooks(Object.fromEntries(EVENTS.map((event) => [event, [on('', LOG)]]))));
  box.must('apply', '--trust');
  /** The events since the last call, and each different pair of mode and entry point. */
  const told = () => {
    const lines = box.text('~/told').trim().split('\n');
    box.write({ '~/told': '' });
    return {
      events: lines.map((line) => line.split(' ')[0]),
      facts: [...new Set(lines.map((line) => line.replace(/^\w+ /, '')))],
    };
  };
  return { ...box, told };
}

test.each([
  [NEVER, 'default'],
  [[BYPASS], 'bypassPermissions'],
  [['-s', 'danger-full-access'], 'default'],
  [[...NEVER, '-c', 'default_permissions=":danger-full-access"'], 'bypassPermissions'],
  [['--ephemeral', ...NEVER], 'default'],
  [['--ephemeral', BYPASS], 'bypassPermissions'],
  [['--ephemeral', ...NEVER, '-s', 'danger-full-access'], 'bypassPermissions'],
])('under codex exec %j the mode is %s', async (args, mode) => {
  const box = logging();
  await codexTurn(box, ['echo $CLAUDE_CODE_ENTRYPOINT > shell'], { args, env: { CLAUDE_CODE_ENTRYPOINT: 'outer' } });
  expect(box.told()).toEqual({ events: ['SessionStart', 'PreToolUse', 'Stop'], facts: [`${mode} sdk-cli`] });
  expect(box.text('shell')).toBe('sdk-cli\n');
});

test('claude -p has that entry point', async () => {
  const box = logging();
  await claudeTurn(box, ['echo $CLAUDE_CODE_ENTRYPOINT > shell']);
  expect([box.text('~/told'), box.text('shell')]).toEqual([expect.stringMatching(/Stop \w+ sdk-cli/), 'sdk-cli\n']);
});

test('both follow the turn: after a change of sandbox, a resume, and into a subagent', async () => {
  const box = logging();
  const server = await startAppServer({ home: box.home, cwd: box.repo, env: { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' } });
  onTestFinished(() => server.close());
  const options = { cwd: box.repo, model: 'gpt-5.5', approvalPolicy: 'never', sandbox: 'danger-full-access' };
  const threadId = (await server.request('thread/start', options)).thread.id;
  await server.turn(threadId, 'one');
  expect(box.told().facts).toEqual(['bypassPermissions cli']);
  await server.request('thread/settings/update', { threadId, sandboxPolicy: { type: 'workspaceWrite' } });
  await server.turn(threadId, 'two');
  expect(box.told().facts).toEqual(['default cli']);
  await server.turn((await server.request('thread/start', { ...options, ephemeral: true })).thread.id, 'aside');
  expect(box.told().facts).toEqual(['default cli']);
  await server.close();

  const parent = [
    call('spawn_agent', { message: 'look' }, 'multi_agent_v1'),
    shell('until grep -q SubagentStart ~/told; do sleep 0.1; done'),
  ];
  const step = (request) => (request.client_metadata['x-openai-subagent'] ? say('seen') : parent.shift());
  await codexTurn(box, [step, step, step, step], { args: [BYPASS, 'resume', threadId] });
  expect(box.told()).toEqual({ events: expect.arrayContaining(EVENTS), facts: ['bypassPermissions sdk-cli'] });
});

/** The hook's command does not show that it writes the file. */
async function withVariable({ files = {}, args = [], env = {} }) {
  const box = project({
    ...hooks({ SessionStart: [on('', 'echo export A=set >> "$(printenv CLAUDE_"ENV"_FILE)"')] }),
    ...files,
  });
  box.must('apply', '--trust');
  const followAdvice = (request) => {
    const advice = /needs them with `(.+?)`/.exec(JSON.stringify(request))?.[1] ?? '';
    return shell(`${advice} echo "$A" > advised`);
  };
  const { seen } = await codexTurn(box, ['echo "$A $MINE" > plain', followAdvice], { args, env });
  expect(box.text('advised')).toBe('set\n');
  return { values: box.text('plain').trim(), cause: /Your commands lack[^"]*/.exec(seen)?.[0] };
}

const ONLY = '[shell_environment_policy]\ninclude_only = ["PATH", "HOME"]\n';
const MINE = `[shell_environment_policy.set]\nBASH_ENV = '$HOME/mine.sh'\n`;
const OURS = '. "$HOME/.codex/cc2codex/state/sessions/$CODEX_SESSION_ID/env.sh"';

test.each([
  ['the home', { files: { '~/.codex/config.toml': ONLY } }, 'include_only'],
  ['the project', { files: { '.codex/config.toml': ONLY } }, 'include_only'],
  ['a profile', { files: { '~/.codex/ci.config.toml': ONLY }, args: ['-p', 'ci'] }, 'include_only'],
  ['a flag', { args: [BYPASS, '-c', 'shell_environment_policy.filters={PATH="include",HOME="include"}'] }, 'filters'],
  ['a BASH_ENV of their own', { files: { '.codex/config.toml': MINE } }, 'Add this line to $HOME/mine.sh'],
])('where %s stops CLAUDE_ENV_FILE, the cause is named', async (_place, setUp, words) => {
  expect(await withVariable(setUp)).toEqual({ values: '', cause: expect.stringContaining(words) });
});

test.each([
  ['no policy', {}, 'set'],
  ['exclusions', { args: ['-c', 'shell_environment_policy={inherit="core",exclude=["BASH_*"]}'] }, 'set'],
  [
    'a list that has its names',
    { args: ['-c', 'shell_environment_policy.include_only=["PATH","HOME","BASH_ENV","SHLVL"]'] },
    'set',
  ],
  ["the home's own BASH_ENV", { files: { '~/.codex/config.toml': MINE, '~/mine.sh': `${OURS}; MINE=too` } }, 'set too'],
  ['an inherited BASH_ENV', { files: { '~/mine.sh': 'MINE=too' }, env: { BASH_ENV: '$HOME/mine.sh' } }, 'set too'],
])('with %s, CLAUDE_ENV_FILE works', async (_policy, setUp, values) => {
  expect(await withVariable(setUp)).toEqual({ values, cause: undefined });
});
