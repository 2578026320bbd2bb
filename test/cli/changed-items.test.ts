import { mkdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { on } from '../parity/kit.mjs';
import { ROOT } from '../support/binaries.mjs';
import { project } from '../support/project.ts';

function applied(files) {
  const box = project(files);
  box.must('apply');
  box.commit();
  return box;
}
const settings = (value) => ({ '.claude/settings.json': value });

test('a new rule with a pipe is named by its own id, with its source', () => {
  const box = applied(settings({ permissions: { deny: ['Read(.env)'] } }));
  box.write(settings({ permissions: { deny: ['Read(.env)', 'Bash(curl * | sh)'] } }));
  const id = 'permission/deny/Bash(curl * | sh)';
  expect(box.json('check').stale).toMatchObject([{ id, change: 'added', guard: 'added', source: { line: 5 } }]);
  expect(box.must('apply').stdout).toContain(`Changed items\n  ${id}  .claude/settings.json:5 guard added`);
});

test('without the lock, no guard that stays is called removed', () => {
  const box = applied(
    settings({
      hooks: { PreToolUse: [on('Bash', { command: 'audit', async: true })] },
      permissions: { deny: [`Bash(${'long '.repeat(20)}:*)`, 'Bash(a  b)', 'Bash(login --token=abcdef123456)'] },
    }),
  );
  box.write({ '.codex/cc2codex/lock.json': null });
  const { status, stale } = box.json('check');
  expect([status, stale.filter(({ guard }) => guard)]).toEqual([2, []]);
});

test('an edited import is blamed, and not the file that imports it', () => {
  const box = applied({ 'CLAUDE.md': 'See @docs/style.md\n', 'docs/style.md': 'Tabs.\nShort lines.\n' });
  box.write({ 'docs/style.md': 'Tabs.\n' });
  const { stale, changes } = box.json('check');
  expect(stale.map(({ source }) => source.path)).toEqual(['docs/style.md']);
  expect(changes.find(({ path }) => path === 'AGENTS.md').items).toEqual([stale[0].id]);
});

test('an unchanged user file is not listed in a second project', () => {
  const box = applied({ '~/.claude/CLAUDE.md': 'Mine.\n', 'CLAUDE.md': 'Shop.\n', '~/other/CLAUDE.md': 'Other.\n' });
  box.run('git', ['init', '-q'], { cwd: box.at('~/other') });
  expect(box.cliIn('~/other', 'apply').stdout).toMatch(/Changed items\n +instruction\/CLAUDE\.md .*\n\n/);
});

describe('the Action', () => {
  const guard = on('Bash', '.claude/hooks/guard.sh');
  const before = {
    ...settings({
      hooks: { PreToolUse: [guard, on('Edit', 'audit')] },
      permissions: { deny: ['Bash(rm:*)', 'Bash(git push:*)', 'Read(.env)'] },
    }),
    '.claude/hooks/guard.sh': '#!/bin/sh\nexit 2\n',
  };
  const after = {
    ...settings({
      hooks: { PreToolUse: [guard, on('Edit|WebFetch', 'audit')] },
      permissions: { ask: ['Bash(git push:*)'], deny: ['Read(.env)', 'Bash(curl * | sh)'] },
    }),
    '.claude/hooks/guard.sh': '#!/bin/sh\nexit 0\n',
    '.claude/commands/ship.md': 'Ship it.\n',
  };

  /** Runs its own steps as a runner does for a pull request: on a trial merge, in a clone with no history. */
  function runAction(box, inputs = {}, path = '.') {
    box.git('checkout', '-q', '-b', 'trial', 'main');
    box.write({ 'README.md': 'The base moved on.\n' });
    box.commit();
    box.git('merge', '-q', '--no-ff', '-m', 'trial', 'feature');
    box.git('config', 'uploadpack.allowAnySHA1InWant', 'true');
    box.git('clone', '-q', '--depth=1', `file://${box.repo}`, box.at(`~/runner/${path}`));
    const action = parse(readFileSync(`${ROOT}action.yml`, 'utf8'));
    const context = {
      ...Object.fromEntries(
        Object.entries(action.inputs).map(([name, input]) => [`inputs.${name}`, inputs[name] ?? input.default]),
      ),
      'github.event.pull_request.base.sha': box.git('rev-parse', 'main').stdout.trim(),
    };
    const runner = {
      GITHUB_ACTIONS: 'true',
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_REPOSITORY: 'work/shop',
      GITHUB_EVENT_NAME: 'pull_request',
      GITHUB_SHA: box.git('rev-parse', 'HEAD').stdout.trim(),
      GITHUB_OUTPUT: box.at('~/outputs'),
      GITHUB_STEP_SUMMARY: box.at('~/summary.md'),
    };
    // The suite has built the CLI, and other tests are running that build.
    const steps = action.runs.steps.filter(({ run, name }) => run && name !== 'Build cc2codex');
    const results = steps.map(({ run, env = {} }) => {
      const own = Object.entries(env).map(([name, value]) => [name, context[/\$\{\{ (.+) \}\}/.exec(value)[1]]]);
      const options = { cwd: box.at('~/runner'), env: { ...box.env, ...runner, ...Object.fromEntries(own) } };
      return box.run('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', run], options);
    });
    expect(box.text('~/outputs')).toBe('');
    return { ...results.at(-1), summary: box.text('~/summary.md') };
  }

  function proposing(edits, { isApplied }) {
    const box = applied(before);
    box.git('checkout', '-q', '-b', 'feature');
    box.write(edits);
    if (isApplied) box.must('apply');
    box.commit();
    return box;
  }

  test.each([
    ['passes on current output', true, 0],
    ['fails on stale output', false, 2],
  ])('%s, and lists lost guards first', (_, isApplied, code) => {
    const { status, stdout, stderr, summary } = runAction(proposing(after, { isApplied }));
    expect(status, stdout + stderr).toBe(code);
    const rows = [...summary.split('### Stale')[0].matchAll(/^\| \**([\w, ]+)\** \| `(.+?)` \|/gm)];
    expect(rows.map(([, change, id]) => `${change} ${id}`)).toEqual([
      'removed permission/deny/Bash(rm:*)',
      'weakened hook/PreToolUse/audit',
      'weakened permission/deny/Bash(git push:*)',
      'changed hook/PreToolUse/guard',
      'added permission/ask/Bash(git push:*)',
      'added permission/deny/Bash(curl * \\| sh)',
      'added command/ship',
    ]);
    expect(stdout).toContain('::warning title=cc2codex::In Codex, the guard permission/deny/Bash(rm:*) is removed.');
  });

  test.each([[{ directory: 'src/my app' }], [{}]])(
    'leaves and checks a checkout under a `path`, given %j',
    (inputs) => {
      const box = proposing(after, { isApplied: false });
      box.git('init', '-q', box.at('~/runner/tools'));
      const { status, summary } = runAction(box, inputs, 'src/my app');
      expect([status, summary]).toEqual([2, expect.stringMatching(/removed.*Bash\(rm:/)]);
    },
  );

  test('fails where it cannot tell which checkout is meant', () => {
    const box = proposing(after, { isApplied: true });
    box.git('clone', '-q', box.repo, box.at('~/runner/base'));
    expect(runAction(box, {}, 'head')).toMatchObject({ status: 1, stdout: expect.stringContaining('2 checkouts') });
  });

  test('checks out only into an empty workspace', () => {
    const box = project({ '~/full/.cache/built': '' });
    mkdirSync(box.at('~/empty'));
    const [{ run }] = parse(readFileSync(`${ROOT}action.yml`, 'utf8')).runs.steps;
    const outputs = ['~/empty', '~/full'].map((folder) => {
      box.run('bash', ['-ec', run], {
        cwd: box.at(folder),
        env: { ...box.env, GITHUB_OUTPUT: box.at(`${folder}.out`) },
      });
      return box.text(`${folder}.out`);
    });
    expect(outputs).toEqual(['checkout=true\n', '']);
  });

  test('says when nothing changes for Codex', () => {
    const { status, summary } = runAction(proposing({ 'src/a.js': '' }, { isApplied: false }));
    expect([status, summary]).toEqual([0, expect.stringContaining('No change for Codex was found')]);
  });

  test('with `strict`, fails on an item that is not converted', () => {
    const box = proposing(settings({ hooks: { WorktreeRemove: [on('', 'prune')] } }), { isApplied: true });
    expect(runAction(box, { strict: 'true' }).status).toBe(2);
  });
});

test("--since lists a package's lost guards, also when the whole package is gone", () => {
  const denying = (folder, ...deny) => ({ [`${folder}/.claude/settings.json`]: { permissions: { deny } } });
  const box = applied({
    'CLAUDE.md': 'Root.\n',
    ...denying('api', 'Read(a)', 'Read(b)'),
    ...denying('web', 'Read(c)'),
  });
  box.write({ ...denying('api', 'Read(a)'), web: null });
  box.must('apply');
  const { items } = box.json('check', '--since', 'main').since;
  expect(items.filter(({ guard }) => guard).map(({ id, guard }) => `${guard} ${id}`)).toEqual([
    'removed permission/api/deny/Read(b)',
    'removed permission/web/deny/Read(c)',
  ]);
});

test('--since names a revision that git does not know', () => {
  const { status, stderr } = applied({ 'CLAUDE.md': 'Shop.\n' }).cli('check', '--since', 'nowhere');
  expect([status, stderr]).toEqual([1, expect.stringContaining('Git knows no commit nowhere')]);
});
