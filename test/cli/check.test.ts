import { chmodSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { hooks, on } from '../parity/kit.mjs';
import { CLI, ROOT } from '../support/binaries.mjs';
import { project } from '../support/project.ts';

const guard = (handler) =>
  hooks({ PreToolUse: [on('Bash', { command: 'guard', ...handler })], Stop: [on('', 'ring')] });

function applied(files = guard({})) {
  const box = project(files);
  box.cli('apply');
  box.commit();
  return box;
}

test.each([
  ['command', { command: 'guard --strict' }],
  ['timeout, which the report does not show', { timeout: 5 }],
])('names the hook whose %s was edited, and passes after apply', (_, edit) => {
  const box = applied();
  expect(box.cli('check').status).toBe(0);
  box.write(guard(edit));
  const start = box.snapshot();
  const { status, stdout } = box.cli('check');
  expect(status).toBe(2);
  expect(stdout).toContain('.codex/cc2codex/table.json');
  expect(stdout).toMatch(/hook\/PreToolUse\/guard\S* +\.claude\/settings\.json:\d+/);
  expect(stdout).not.toContain('hook/Stop');
  expect(box.snapshot()).toEqual(start);
  box.cli('apply');
  expect(box.cli('check').status).toBe(0);
});

test('looks at the project alone unless told', () => {
  const box = applied();
  box.write({ '~/.claude/CLAUDE.md': 'Mine.\n' });
  expect(box.cli('check').status).toBe(0);
  expect(box.cli('check', '--scope', 'all').status).toBe(2);
});

test.each([
  ['a command in the home', '~/.claude/commands/go.md'],
  ['a first personal file of the project', 'CLAUDE.local.md'],
])('passes, but points to the personal output, after a change to %s', (_, path) => {
  const box = applied({ ...guard({}), '.gitignore': '*.local.md\n', '~/.claude/commands/go.md': 'Go.\n' });
  expect(box.cli('check')).toMatchObject({ stdout: expect.stringContaining('personal output is current'), stderr: '' });
  box.write({ [path]: 'Go further.\n' });
  expect(box.cli('check')).toMatchObject({ status: 0, stderr: expect.stringMatching(/is stale.*--scope\s+all/s) });
  expect(box.cli('check', '--scope', 'project').stderr).toBe('');
});

test.each([0o755, 0o644])('passes where git disregards modes and every file has mode %d', (mode) => {
  const box = applied({ ...hooks({ Stop: [on('', './ring.sh')] }), 'ring.sh': '#!/bin/sh\n' });
  for (const path of box.run('git', ['ls-files']).stdout.trim().split('\n')) chmodSync(box.at(path), mode);
  expect(box.cli('check').status).toBe(2);
  box.run('git', ['config', 'core.fileMode', 'false']);
  expect(box.cli('check').status).toBe(0);
});

test('blames a formatter, and no item, when one has rewritten the report', () => {
  const box = applied();
  const report = box.text('.codex/MIGRATION.md');
  box.write({ '.codex/MIGRATION.md': report.replaceAll('\n- ', '\n* ') });
  expect(box.json('check')).toMatchObject({ status: 2, stale: [] });
  expect(box.cli('check').stdout).toContain('If a formatter rewrote');
});

test('says, as the first apply does, that git ignores the output', () => {
  const box = project({ ...guard({}), '.gitignore': '.codex/\n' });
  for (const command of ['check', 'apply']) expect(box.cli(command).stderr).toContain('Git ignores .codex/');
});

test('passes on a clone when .gitignore has the name of a command', () => {
  const box = applied({
    '.gitignore': 'build/\n[Dd]ebug\n',
    '.claude/commands/build.md': 'B',
    '.claude/commands/debug.md': 'D',
  });
  box.run('git', ['clone', '-q', '.', '../clone']);
  const { status, items } = box.json('check', '-C', '../clone');
  expect([status, ...items.map(({ becomes }) => becomes)]).toEqual([0, '$build', '$debug']);
});

test('annotates the pull request and writes a job summary on GitHub Actions', () => {
  const box = project({ 'apps/a,b/.claude/settings.json': guard({})['.claude/settings.json'] });
  const env = { ...box.env, GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: box.at('~/summary.md') };
  const check = (...flags) => box.run(process.execPath, [CLI, 'check', '-C', 'apps/a,b', ...flags], { env });
  expect(check().stdout).toMatch(
    /^::error file=apps\/a%2Cb\/\.claude\/settings\.json,line=\d+,title=cc2codex::.*hook\/PreToolUse\/guard/m,
  );
  expect(box.text('~/summary.md')).toContain('| `hook/PreToolUse/guard` | `.claude/settings.json` |');
  expect(JSON.parse(check('--json').stdout).stale).toHaveLength(2);

  box.cli('apply', '-C', 'apps/a,b');
  expect(check()).toMatchObject({ status: 0, stdout: expect.not.stringContaining('::') });
  expect(box.text('~/summary.md')).toContain('is current');
});

test("the manual's pre-commit hook lets only current, staged output through", () => {
  const box = applied();
  const [, recipe] = /```sh\n(#!\/bin\/sh\n[^]*?)```/.exec(readFileSync(`${ROOT}docs/teams-and-ci.md`, 'utf8'));
  box.write({ '.git/hooks/pre-commit': recipe, '~/bin/cc2codex': { link: CLI }, ...guard({ timeout: 5 }) });
  box.env.PATH = `${box.at('~/bin')}:${box.env.PATH}`;
  const commit = (path) => box.run('sh', ['-c', 'git add "$0" && git commit -qm edit', path]).status;
  expect(commit('.claude')).toBe(1);
  box.cli('apply');
  expect([commit('.claude'), commit('.')]).toEqual([1, 0]);
});

test('the hooks for the pre-commit framework name their stages, and none runs after a checkout', () => {
  const manifest = parse(readFileSync(`${ROOT}.pre-commit-hooks.yaml`, 'utf8'));
  expect(manifest.map(({ id, stages }) => [id, stages])).toEqual([
    ['cc2codex', ['pre-commit', 'pre-merge-commit', 'pre-push', 'manual']],
    ['cc2codex-apply', ['pre-commit', 'manual']],
  ]);
});

test.each(['runtime.mjs', 'hook.sh'])('fails when %s is not the released one', (name) => {
  const box = applied();
  const path = `.codex/cc2codex/${name}`;
  box.write({ [path]: `${box.text(path)}\nexit\n` });
  expect(box.json('check')).toMatchObject({ status: 2, changes: [{ path, action: 'update' }] });
});
