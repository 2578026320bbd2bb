// Plugins from git, bundles that need packages or write into their root, and a repository that is cloned later.
import { describe, expect, test } from 'vitest';
import { on, under } from '../parity/kit.mjs';
import { bundleAndInstall, codexPlugin } from '../support/bundles.ts';
import { call, say, shell } from '../support/codex-driver.mjs';
import { guardPlugin, lockedPlugin, marketplace, withForge } from '../support/forge.ts';
import { LOOP_PLUGIN, runLoop, THREE_ROUNDS } from '../support/loop-plugin.ts';
import { serverWithTool } from '../support/mcp-servers.mjs';
import { codexTurn, turnWithPerson } from '../support/turns.mjs';

const WRITING = { args: ['-s', 'workspace-write'] };
const BUNDLED = { ...WRITING, plugins: true };

/** Which of the two files the model could make, and all that reached it. */
async function touching(box, options) {
  box.write({ bad: null, good: null });
  const { seen } = await codexTurn(box, ['touch bad', 'touch good'], options);
  return { made: ['bad', 'good'].filter(box.exists), seen };
}

test('a loop from a marketplace runs after one command, and a guard that an update brings needs no new trust', async () => {
  const box = withForge();
  box.publish('acme/tools', {
    ...marketplace([
      { name: 'again', source: './again' },
      { name: 'x', source: './x' },
    ]),
    ...under('again', LOOP_PLUGIN),
  });
  box.must('plugin', 'add', 'acme/tools', 'again', '--trust');
  expect(await runLoop(box)).toEqual(THREE_ROUNDS);
  box.publish('acme/tools', under('again', lockedPlugin('again')));
  box.must('plugin', 'update');
  expect((await touching(box, WRITING)).made).toEqual(['good']);
  box.must('verify');
});

test.skipIf(!process.env.RALPH_LOOP_DIR)(
  'the ralph-loop that RALPH_LOOP_DIR names runs after one command',
  async () => {
    const box = withForge();
    box.must('plugin', 'add', process.env.RALPH_LOOP_DIR, '--trust');
    const prompt = '$ralph-loop:ralph-loop Fix it --max-iterations 6 --completion-promise DONE';
    const { requests } = await codexTurn(box, ['one', 'two', '<promise>DONE</promise>', 'more'].map(say), { prompt });
    expect(requests).toHaveLength(3);
  },
);

test('a repository cloned later gives its instructions and rules, runs nothing, and is named once', async () => {
  const box = withForge();
  box.publish('acme/p', guardPlugin('p'));
  box.must('plugin', 'add', 'acme/p', '--trust');
  box.write({
    'CLAUDE.md': 'MARK_ROOT @AGENTS.md\n',
    'AGENTS.md': 'MARK_AGENTS\n',
    '.claude/rules/text.md': '---\npaths: "*.txt"\n---\nMARK_RULE\n',
    '.claude/settings.json': {
      hooks: { SessionStart: [on('', 'touch ~/ran')] },
      permissions: { deny: ['Read(./private.txt)'], ask: ['Bash(touch asked)'] },
    },
    'private.txt': 'MARK_SECRET\n',
    'open.txt': '',
  });
  const { requests } = await codexTurn(box, ['cat private.txt', 'cat open.txt', 'touch asked'], WRITING);
  const marksIn = (request) =>
    JSON.stringify(request)
      .match(/MARK_\w+|is not converted/g)
      .sort();
  expect(marksIn(requests[0])).toEqual(['MARK_AGENTS', 'MARK_ROOT', 'is not converted']);
  expect(marksIn(requests.at(-1))).toEqual(['MARK_AGENTS', 'MARK_ROOT', 'MARK_RULE', 'is not converted']);
  expect(['~/ran', 'asked'].filter(box.exists)).toEqual([]);
  const args = ['-c', 'model="gpt-5.5"', '-c', 'sandbox_mode="workspace-write"'];
  const questions = await turnWithPerson(box, true, [shell('touch asked')], 'go', { args });
  expect([questions.length, box.exists('asked')]).toEqual([1, true]);
});

describe('a bundle', () => {
  const SERVER = `import word from 'words';\n${serverWithTool('word', "'the word is ' + word")}`;

  test('installs its packages for a guard and a server, and again after an update', async () => {
    const server = {
      'server.mjs': SERVER,
      '.mcp.json': { db: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs'] } },
    };
    const box = withForge(under('~/p', { ...lockedPlugin('p'), ...server }));
    await bundleAndInstall(box, '~/p');
    const { seen } = await codexTurn(box, [shell('sleep 3'), call('word', {}, 'mcp__plugin_p_db')], BUNDLED);
    expect(seen).toContain('the word is touch bad');
    expect([(await touching(box, BUNDLED)).made, box.exists('~/script-ran')]).toEqual([['good'], false]);

    box.write(under('~/p', lockedPlugin('p', 'touch good')));
    await bundleAndInstall(box, '~/p');
    expect((await touching(box, BUNDLED)).made).toEqual(['bad']);
    expect(
      Object.keys(box.snapshot('~/.codex/cc2codex/state/bundles')).filter((path) => path.endsWith('/guard.mjs')),
    ).toHaveLength(1);
  });

  test('whose packages cannot be installed refuses with the cause, until they can', async () => {
    const box = withForge({
      ...under('~/p', lockedPlugin('p')),
      '~/bin/npm': '#!/bin/sh\necho try >> ~/tries; echo "npm error no network" >&2; exit 1\n',
    });
    await bundleAndInstall(box, '~/p');
    box.write({ '~/.bash_profile': 'PATH=$HOME/bin:$PATH\n' });
    const held = await touching(box, { ...BUNDLED, env: { PATH: `${box.at('~/bin')}:${box.env.PATH}` } });
    expect([held.made, box.text('~/tries')]).toEqual([[], 'try\n']);
    expect(held.seen).toContain('could not be installed: `npm ci` failed (no network)');
    box.write({ '~/.bash_profile': null });
    expect((await touching(box, BUNDLED)).made).toEqual(['good']);
  });

  test('that writes into its own root keeps what it wrote, and its trust', async () => {
    const hooks = {
      ...guardPlugin('p')['hooks/hooks.json'].hooks,
      SessionStart: [on('', 'cd "$CLAUDE_PLUGIN_ROOT"; echo MARK_RUN >> log; cat log')],
    };
    const box = withForge(under('~/p', guardPlugin('p', { 'hooks/hooks.json': { hooks } })));
    await bundleAndInstall(box, '~/p');
    await touching(box, BUNDLED);
    const { made, seen } = await touching(box, BUNDLED);
    expect([made, seen]).toEqual([['good'], expect.stringContaining('MARK_RUN\\nMARK_RUN')]);
  });

  test('names exactly the listed plugins that Codex does not offer', async () => {
    const url = 'https://example.invalid/a.git';
    const sources = {
      hub: { source: 'github', repo: 'acme/a' },
      part: { source: 'git-subdir', url, path: 'a' },
      registry: { source: 'npm', package: 'a' },
      top: { source: 'git-subdir', url, path: './' },
      zip: { source: 'archive', url },
      made: { source: 'command', command: 'true' },
      'two words': { source: 'url', url },
    };
    const remote = Object.entries(sources).map(([name, source]) => ({ name, source }));
    const box = withForge(
      under('~/mk', { ...marketplace([{ name: 'p', source: './p' }, ...remote]), ...under('p', guardPlugin('p')) }),
    );
    const named = box
      .json('bundle', box.at('~/mk'))
      .hints.flatMap(({ message }) => message.match(/(?<=`)[\w ]+(?=`)/g));
    await codexPlugin(box, 'marketplace', 'add', box.at('~/mk'));
    const offered = JSON.parse(await codexPlugin(box, 'list', '--json', '--available')).available.map(
      ({ name }) => name,
    );
    expect([named, offered]).toEqual([
      ['top', 'zip', 'made', 'two words'],
      ['p', 'hub', 'part', 'registry'],
    ]);
    expect(box.text('~/mk/.agents/plugins/MIGRATION.md')).toContain('`zip`');
  });
});
