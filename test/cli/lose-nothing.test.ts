import { describe, expect, test } from 'vitest';
import { markdown, permissions } from '../parity/kit.mjs';
import { CLI } from '../support/binaries.mjs';
import { project } from '../support/project.ts';

const skill = (name) => markdown(`name: ${name}\ndescription: About ${name}`, 'Do it.');
const SETUP = {
  'CLAUDE.md': 'Use pnpm.\n',
  ...permissions({ deny: ['Read(.env)'] }),
  '.claude/skills/s/SKILL.md': skill('s'),
};

function applied(files, ...flags) {
  const box = project(files);
  box.must('apply', ...flags);
  box.commit();
  return box;
}

function expectRefusal(box, cause, folder = '.') {
  const before = box.snapshot();
  const { status, stderr } = box.cliIn(folder, 'apply');
  expect(stderr).toMatch(cause);
  expect(status).toBe(1);
  expect(box.snapshot()).toEqual(before);
}

describe('apply refuses to delete output when', () => {
  test("the home's Claude folder holds only logs, until --force", () => {
    const box = applied({ '~/.claude/commands/a.md': 'A.\n', '~/.claude/CLAUDE.md': 'Mine.\n' });
    box.write({ '~/.claude': null, '~/.claude/logs/today': '', '~/.claude/settings.json': {} });
    expectRefusal(box, /user scope is gone or emptied/);
    box.must('apply', '--force');
    expect(box.exists('~/.agents/skills/a')).toBe(false);
  });

  test("the project's is emptied and CLAUDE.md remains", () => {
    const box = applied(SETUP);
    box.write({ '.claude': null, '.claude/.DS_Store': '' });
    expectRefusal(box, /project scope is gone or emptied/);
  });

  test('a sparse checkout leaves it out', () => {
    const box = applied(SETUP);
    box.git('sparse-checkout', 'set', '.codex', '.agents');
    expectRefusal(box, /^cc2codex: \.claude\/.* sparse checkout/);
  });

  test('its skills are a submodule that is not initialised', () => {
    const box = project({ ...permissions({ deny: ['Read(.env)'] }), '~/skills/s/SKILL.md': skill('s') });
    box.run('sh', ['-c', 'git init -q && git add -A && git commit -qm s'], { cwd: box.at('~/skills') });
    box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', box.at('~/skills'), '.claude/skills');
    box.must('apply');
    box.commit();
    box.git('clone', '-q', box.repo, box.at('~/clone'));
    expectRefusal(box, /\.claude\/skills is not checked out.*submodule/, '~/clone');
  });
});

test('removing one piece, or a sparse checkout of other folders, is no reason to refuse', () => {
  const box = applied({ ...SETUP, 'web/a.js': '' });
  box.git('sparse-checkout', 'set', '.claude', '.codex', '.agents');
  box.write({ '.claude/skills': null });
  box.must('apply');
  expect(box.exists('.agents/skills/s')).toBe(false);
});

test.each([
  ['AGENTS.md', { 'CLAUDE.md': 'Use pnpm.\n', 'AGENTS.md': { link: 'CLAUDE.md' } }],
  ['CLAUDE.md', { 'AGENTS.md': 'Use pnpm.\n', 'CLAUDE.md': { link: 'AGENTS.md' } }],
  ['a command', { 'docs/a.md': 'Do A.\n', '.claude/commands/a.md': { link: '../../docs/a.md' } }],
  ['a skill', { '.agents/skills/s/SKILL.md': skill('s'), '.claude/skills/s': { link: '../../.agents/skills/s' } }],
  ["a skill's file", { ...SETUP, 'ref.md': 'Ref.\n', '.claude/skills/s/ref.md': { link: '../../../ref.md' } }],
  ["Codex's skills", { ...SETUP, '.agents/skills': { link: '../.claude/skills' } }],
])('a clone that has the link of %s as text gets the same output', (_, files) => {
  const box = project(files);
  box.git('clone', '-q', '-c', 'core.symlinks=false', box.repo, box.at('~/plain'));
  const [linked, plain] = ['.', '~/plain'].map((folder) => {
    expect(box.cliIn(folder, 'apply').status).toBe(0);
    box.git('-C', box.at(folder), 'add', '-A');
    return box.git('-C', box.at(folder), 'diff', '--cached').stdout;
  });
  expect(linked).toContain('MIGRATION.md');
  expect(plain).toBe(linked);
  expect(box.cliIn('~/plain', 'plan').stdout).toContain('links out as text');
});

test('where git sees no run bits, those of its index count, and apply says how to commit them', () => {
  const box = project({ ...SETUP, '.claude/skills/s/go.sh': '#!/bin/sh\n' });
  box.git('config', 'core.fileMode', 'false');
  box.run('chmod', ['-x', '.claude/skills/s/go.sh']);
  box.run('chmod', ['+x', '.claude/skills/s/SKILL.md']);
  expect(box.must('apply').stdout).toContain('git add --chmod=+x .agents/skills/s/go.sh\n');
});

test.each(['a\rb\r', 'a\r', '\r', 'a\nb\r', 'a\r\nb\r', 'a\r\r\n'])('undo restores an AGENTS.md of %j', (text) => {
  const box = applied({ 'CLAUDE.md': 'Use pnpm.\n', 'AGENTS.md': text });
  expect(box.text('AGENTS.md')).toContain('pnpm');
  box.must('undo');
  expect(box.text('AGENTS.md')).toBe(text);
});

test('a deleted working folder gets one sentence', () => {
  const box = project();
  const { status, stderr } = box.run('sh', ['-c', 'mkdir a && cd a && rmdir ../a && exec node "$0" plan', CLI]);
  expect(stderr).toMatch(/^cc2codex: the current folder no longer exists\.[^\n]*\n$/);
  expect(status).toBe(1);
});

test.each([
  ['this release', () => {}],
  [
    'the first release, which named no project',
    (box) => box.run('sh', ['-c', 'rm ~/.codex/cc2codex/projects/*/project.txt']),
  ],
])("undo -C removes a deleted project's personal output and servers, as written by %s", (_, age) => {
  const box = project(({ repo }) => ({
    '~/.claude.json': { projects: { [repo]: { mcpServers: { db: { command: 'db-server' } } } } },
    '~/other/CLAUDE.md': 'Other.\n',
  }));
  box.must('apply');
  age(box);
  expect(box.text('~/.codex/config.toml')).toContain('mcp_servers.db');
  box.write({ '~/work': null });

  expect(box.cliIn('~/other', 'plan').stdout).toContain(`cc2codex undo -C ${box.repo}`);
  expect(box.cliIn('~/other', 'undo', '-C', box.at('~/typo')).status).toBe(1);
  expect(box.cliIn('~/other', 'undo', '-C', box.repo).status).toBe(0);
  expect(box.snapshot('~/')).not.toHaveProperty(['.codex/config.toml']);
  expect([box.exists('~/.codex/cc2codex'), box.exists('~/work')]).toEqual([false, false]);
});
