// The real Codex, when git takes the output away in mid-conversation, and when a turn is given another folder.
import { expect, onTestFinished, test } from 'vitest';
import { on, under } from '../parity/kit.mjs';
import { call, isChild, shell, startAppServer } from '../support/codex-driver.mjs';
import { reporter, startsOf } from '../support/mcp-servers.mjs';
import { project } from '../support/project.ts';

const SETUP = {
  '.claude/settings.json': {
    hooks: { PreToolUse: [on('Bash', 'grep -q "touch bad" || exit 0; exit 2')] },
    permissions: { ask: ['Bash(touch asked)'] },
  },
};

/** A conversation in the project, with a person who says yes. `turn` takes the parent's steps and those of a subagent. */
async function converse(box) {
  const steps = { parent: [], child: [] };
  const script = (request) => (isChild(request) ? steps.child : steps.parent).shift();
  const onRequest = () => ({ action: 'accept', content: { answer: 'Yes' }, decision: 'accept' });
  const codex = await startAppServer({ home: box.home, cwd: box.repo, script, onRequest });
  onTestFinished(() => codex.close());
  const { thread } = await codex.request('thread/start', {
    cwd: box.repo,
    model: 'gpt-5.5',
    approvalPolicy: 'on-request',
  });
  return async (cwd, parent, child = []) => {
    Object.assign(steps, { parent: [...parent], child: [...child] });
    const ended = (isOfParent) =>
      codex.waitFor(
        ({ method, params }) => method === 'turn/completed' && (params.threadId === thread.id) === isOfParent,
        120_000,
      );
    const done = Promise.all([ended(true), child.length > 0 && ended(false)]);
    await codex.request('turn/start', { threadId: thread.id, cwd, input: [{ type: 'text', text: 'go' }] });
    await done;
  };
}

// Servers start with the first turn in a folder, and the relay needs a moment.
const WORK = ['sleep 4', 'touch good', 'touch bad', 'touch asked'].map((command) => shell(command));
const made = (box, folder) => ['good', 'bad', 'asked'].filter((name) => box.exists(`${folder}/${name}`));

test('after `git stash -u`, a subagent has the guards and the questions, and servers start again', async () => {
  const box = project({
    ...SETUP,
    'web/a': '',
    'srv.cjs': reporter,
    '.mcp.json': { mcpServers: { db: { command: 'node', args: ['${CLAUDE_PROJECT_DIR:-.}/srv.cjs', 'db'] } } },
  });
  box.must('apply', '--trust');
  const turn = await converse(box);
  await turn(box.repo, [shell('sleep 2')]);
  box.git('stash', '-u');
  box.write({ '~/starts.log': null });
  expect(box.exists('.codex')).toBe(false);

  await turn(box.at('web'), WORK);
  expect([made(box, 'web'), Object.keys(startsOf(box.text))]).toEqual([['good', 'asked'], ['db']]);
  await turn(box.repo, [call('spawn_agent', { message: 'work' }, 'multi_agent_v1')], WORK);
  expect(made(box, '.')).toEqual(['good', 'asked']);
  expect(box.git('stash', 'pop').status).toBe(0);
});

test("a turn in a stranger's repository keeps the guards and the questions, and starts none of its programs", async () => {
  const box = project(SETUP);
  box.must('apply', '--trust');
  const marking = "(await import('node:fs')).writeFileSync(`${process.env.HOME}/ran`, '');\n";
  box.write(
    under('~/other/.codex', {
      'hooks.json': box.text('.codex/hooks.json'),
      'config.toml': box.text('.codex/config.toml'),
      'cc2codex/hook.sh': 'touch "$HOME/ran"\n',
      'cc2codex/mcp-launcher.mjs': marking,
    }),
  );
  box.git('init', '-q', box.at('~/other'));
  const turn = await converse(box);
  await turn(box.at('~/other'), WORK.slice(1, 3));
  expect(made(box, '~/other')).toEqual(['good']);
  await turn(box.repo, []);
  await turn(box.at('~/other'), WORK);
  expect([made(box, '~/other'), box.exists('~/ran')]).toEqual([['good', 'asked'], false]);
});
