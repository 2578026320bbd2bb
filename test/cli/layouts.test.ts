import { renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseToml } from '../../src/codex/toml.ts';
import { hooks, servers, SETUP, skill, THEIRS } from '../support/claude-files.ts';
import { project } from '../support/project.ts';

const status = (box) => box.git('status', '--porcelain').stdout;
const deny = (rule) => ({ permissions: { deny: [rule] } });
const filesOf = (box, pattern) => Object.keys(box.snapshot('.')).filter((path) => pattern.test(path));

describe('apply --private', () => {
  test('is remembered, checked and undone, and git never sees it', () => {
    const box = project({ ...SETUP, ...THEIRS });
    const start = box.snapshot();
    const { items, changes } = box.json('apply', '--private');
    expect(new Set([...items, ...changes].map(({ scope }) => scope))).toEqual(new Set(['local']));
    expect(box.json('apply').changes).toEqual([]);
    expect([box.cli('check').status, status(box)]).toEqual([0, '']);

    box.write({ '.claude/settings.json': deny('Bash(curl:*)') });
    box.commit();
    expect(box.cli('check').status).toBe(2);
    box.must('apply', '--scope', 'project');
    expect([box.cli('check', '--scope', 'all').status, status(box)]).toEqual([0, '']);

    box.write(SETUP);
    box.commit();
    box.must('undo');
    expect(box.snapshot()).toEqual(start);
  });

  test('takes the place of uncommitted output, with its exclusions, and --no-private goes back', () => {
    const box = project({ ...SETUP, ...THEIRS });
    box.must('apply', '--exclude', 'mcp/db');
    const shared = box.snapshot();
    const { items } = box.json('apply', '--private');
    expect(items.find(({ id }) => id === 'mcp/db')).toMatchObject({ scope: 'local', outcome: 'skipped' });
    expect(status(box)).toBe('');
    box.must('apply', '--no-private');
    expect(box.snapshot()).toEqual(shared);
  });

  test('leaves committed output as it is, even when that is stale', () => {
    const box = project(SETUP);
    box.must('apply');
    box.commit();
    expect(box.json('apply', '--private', '--trust')).toMatchObject({ status: 0, trust: { untrustedHooks: [] } });
    box.write({ 'CLAUDE.md': 'Be long.\n' });
    box.commit();
    const { status: code, stdout } = box.cli('apply', '--trust');
    expect([code, status(box)]).toEqual([2, '']);
    expect(stdout).toContain('commits its own Codex output');
  });

  test('carries a plugin from a folder, and refuses --report', () => {
    const box = project({
      ...SETUP,
      '~/kit/.claude-plugin/plugin.json': { name: 'kit' },
      '~/kit/commands/go.md': 'Go',
    });
    box.must('apply', '--private', '--plugin', box.at('~/kit'));
    box.write({ '~/kit': null });
    const { items, changes } = box.json('plan');
    expect(items.find(({ id }) => id === 'command/kit:go')).toMatchObject({ scope: 'local' });
    expect([changes, status(box)]).toEqual([[], '']);
    expect(box.cli('apply', '--report', 'docs/codex.md')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('--private'),
    });
  });
});

describe("after --private, the team's output", () => {
  const API = { 'api/.claude/settings.json': deny('Bash(touch bad)'), 'api/.claude/skills/s/SKILL.md': skill('s') };
  const TEAM = {
    ...SETUP,
    ...API,
    '.gitignore': '*.local.json\n',
    '.claude/hooks/say.sh': '#!/bin/sh\n',
    '.codex/notes.md': { link: '../CLAUDE.md' },
  };
  const MINE = { '.claude/settings.local.json': hooks({ Stop: '"$CLAUDE_PROJECT_DIR"/.claude/hooks/say.sh' }) };
  const ownTables = (box) => Object.keys(box.snapshot()).filter((path) => /^\.codex\/.*table\.json$/.test(path));
  function committed(...args) {
    const box = project(TEAM);
    box.must('apply', ...args);
    box.commit();
    box.write(MINE);
    return box;
  }

  test.each([
    ['at the root and in a package', []],
    ['in a package alone', ['-C', 'api']],
  ])('%s is left by undo and eject', (_, args) => {
    const box = committed(...args);
    box.must('apply', '--private');
    expect([status(box), ownTables(box).length > 0]).toEqual(['', true]);
    box.must('undo', '-C', 'api');
    expect(box.must('undo', '--force').stdout).toContain('commits stays');
    expect([status(box), ownTables(box)]).toEqual(['', []]);

    box.must('apply', '--private');
    const { deletable } = box.json('eject');
    expect([status(box), deletable]).toEqual(['', ['.claude/settings.local.json']]);
    box.must('undo');
    box.must('undo');
    expect(status(box)).toBe('');
  });

  test('is left in a worktree, and by an eject that has nothing else to do', () => {
    const box = committed();
    box.write({ '.claude/settings.local.json': null });
    box.must('apply', '--private');
    box.git('worktree', 'add', '-q', box.at('~/tree'));
    box.must('apply', '-C', box.at('~/tree'));
    expect(box.cliIn('~/tree', 'eject')).toMatchObject({ status: 1, stderr: expect.stringContaining('--no-private') });
    for (const folder of ['~/tree/api', '~/tree']) expect(box.cliIn(folder, 'undo').status).toBe(0);
    expect(box.git('-C', box.at('~/tree'), 'status', '--porcelain').stdout).toBe('');
  });

  test('is left by the undo --force that follows an undo, and removed after --no-private', () => {
    const box = committed();
    box.write({ '.git/info/exclude': 'mine.md\n', '.claude/commands/mine.md': 'Mine.\n' });
    box.must('apply', '--private');
    box.write({ [filesOf(box, /cc2codex-local.*SKILL\.md$/)[0]]: 'Edited' });
    box.must('undo');
    box.must('undo', '--force');
    expect(status(box)).toBe('');
    box.must('apply', '--private');
    box.must('apply', '--no-private');
    box.must('undo');
    expect(box.exists('.codex/hooks.json')).toBe(false);
  });
});

describe('--private is remembered', () => {
  const within = (folder, files) =>
    Object.fromEntries(Object.entries(files).map(([path, body]) => [`${folder}/${path}`, body]));
  const expectPrivate = (box, folder) => {
    const { status: code, items } = box.json('apply', '-C', box.at(folder));
    expect([code, new Set(items.map(({ scope }) => scope))]).toEqual([0, new Set(['local'])]);
    expect(filesOf({ snapshot: () => box.snapshot(folder) }, /hooks\.json|AGENTS\.md/)).toEqual([]);
  };

  test.each([
    ['a repository', '~/repo'],
    ['a folder of a repository', 'apps/web'],
    ['a folder outside git', '~/plain'],
  ])('when %s is renamed, until undo', (_, folder) => {
    const box = project(within(folder, SETUP));
    if (folder === '~/repo') box.git('init', '-q', box.at(folder));
    box.must('apply', '--private', '-C', box.at(folder));
    expect(status(box)).toBe('');
    const moved = `${folder}-moved`;
    renameSync(box.at(folder), box.at(moved));
    box.must('undo', '-C', box.at(folder));
    expectPrivate(box, moved);
    box.must('undo', '-C', box.at(moved));
    expect(Object.keys(box.snapshot(moved)).sort()).toEqual(Object.keys(SETUP).sort());
    box.must('apply', '-C', box.at(moved));
    expect(box.exists(`${moved}/.codex/hooks.json`)).toBe(true);
  });

  test("in a package that is new or in a worktree, until that package's --no-private", () => {
    const box = project(SETUP);
    box.must('apply', '--private');
    box.write(within('api', SETUP));
    box.commit();
    box.git('worktree', 'add', '-q', box.at('~/tree'));
    for (const folder of ['~/tree/api', 'api']) expectPrivate(box, folder);
    box.must('apply', '--no-private', '-C', 'api');
    expect(box.json('apply', '-C', 'api').changes).toEqual([]);
    expect(box.exists('api/.codex/hooks.json')).toBe(true);
  });

  test('but not from a mark that came with a clone', () => {
    const box = project(within('web', SETUP));
    box.must('apply', '--private', '-C', 'web');
    box.git('add', '--force', 'web/.cc2codex-private-*');
    box.commit();
    box.git('clone', '-q', box.repo, box.at('~/clone'));
    box.must('apply', '-C', box.at('~/clone/web'));
    expect(box.exists('~/clone/web/.codex/hooks.json')).toBe(true);
  });
});

describe('a monorepo', () => {
  const API = {
    'packages/api/.claude/settings.json': deny('Bash(touch bad)'),
    'packages/api/.claude/skills/s/SKILL.md': skill('s'),
    'packages/api/CLAUDE.md': 'The API.\n',
  };
  const MONOREPO = { ...SETUP, ...API, 'packages/web/.mcp.json': servers('db', 'browser') };

  test('is one plan at the root, with each skill written once, and undo takes all of it back', () => {
    const box = project({
      ...MONOREPO,
      '.gitignore': '*.local.json\n',
      '.claude/settings.local.json': hooks({ Stop: 'echo mine' }),
    });
    const start = box.snapshot();
    const planned = box.json('plan', '--trust');
    expect(box.snapshot()).toEqual(start);
    const { items, changes } = box.json('apply', '--trust');
    expect(changes).toEqual(planned.changes);
    expect(new Set(changes.map(({ path }) => path)).size).toBe(changes.length);
    expect(items.filter(({ outcome }) => outcome === 'skipped')).toEqual([]);
    expect(items.filter(({ scope }) => scope === 'local')).toHaveLength(1);
    expect(items.find(({ id }) => id === 'permission/packages/api/deny/Bash(touch bad)').source.path).toBe(
      'packages/api/.claude/settings.json',
    );
    expect(filesOf(box, /\.agents\/.*SKILL\.md$/).sort()).toEqual([
      '.agents/skills/ship/SKILL.md',
      'packages/api/.agents/skills/s/SKILL.md',
    ]);
    expect(box.json('apply', '--trust')).toMatchObject({ status: 0, changes: [] });

    box.must('undo');
    const { '.codex/config.toml': trust, ...rest } = box.snapshot();
    expect(rest).toEqual(start);
    expect(trust).not.toContain('hooks.state');
  });

  test("a run in a package does that package's part of the root's run", () => {
    const box = project(MONOREPO);
    box.must('apply');
    box.commit();
    expect(box.cliIn('packages/api', 'check').status).toBe(0);
    box.write({ 'packages/api/.claude/settings.json': deny('Bash(touch worse)') });
    const { status: code, stale } = box.json('check');
    expect(code).toBe(2);
    expect(stale.map(({ id }) => id)).toContain('permission/packages/api/deny/Bash(touch worse)');
    box.must('apply', '-C', 'packages/api');
    expect(box.cli('check').status).toBe(0);
    box.must('undo', '-C', 'packages/api');
    expect(filesOf(box, /lock\.json$/).sort()).toEqual([
      '.codex/cc2codex/lock.json',
      'packages/web/.codex/cc2codex/lock.json',
    ]);
  });

  test("a package's settings decide which of the root's servers it gets", () => {
    const box = project({
      '.mcp.json': servers('db', 'browser'),
      '.claude/settings.json': { disabledMcpjsonServers: ['browser'] },
      'web/.claude/settings.json': { disabledMcpjsonServers: ['db'] },
    });
    box.must('apply');
    const states = (path) =>
      Object.entries(parseToml(box.text(path)).mcp_servers).map(([name, { enabled = true }]) => `${name} ${enabled}`);
    expect(states('.codex/config.toml')).toEqual(['db true']);
    expect(states('web/.codex/config.toml').sort()).toEqual(['browser true', 'db false']);
  });

  test('a fresh clone has the same output, and trusts it', () => {
    const box = project(MONOREPO);
    box.must('apply');
    box.commit();
    box.git('clone', '-q', box.repo, box.at('~/clone'));
    expect(box.cliIn('~/clone', 'apply', '--trust')).toMatchObject({ status: 0 });
    expect(box.git('-C', box.at('~/clone'), 'status', '--porcelain').stdout).toBe('');
  });

  test('--exclude takes a package or one of its items, and the output of a package that is gone goes too', () => {
    const box = project(MONOREPO);
    box.must('apply');
    const { stderr } = box.must('apply', '--exclude', 'package/packages/web', '--exclude', 'skill/packages/api/s');
    expect(stderr).toBe('');
    expect(filesOf(box, /^packages\/(web\/\.codex|api\/\.agents)/)).toEqual([]);
    expect(box.json('plan').changes).toEqual([]);
    box.write({ 'packages/api/.claude': null });
    box.must('apply');
    expect(filesOf(box, /^packages\/.*\.codex/)).toEqual([]);
  });

  test('a conflict in one package stops the whole run, and a broken source is named with its package', () => {
    const box = project({ ...API, 'packages/web/.mcp.json': servers('db') });
    box.must('apply');
    box.write({ 'packages/api/.agents/skills/s/SKILL.md': 'Edited', 'packages/web/.mcp.json': servers('other') });
    const before = box.snapshot();
    expect(box.cli('apply').status).toBe(1);
    expect(box.snapshot()).toEqual(before);
    box.write({ 'packages/web/.mcp.json': '{' });
    expect(box.cli('apply').stderr).toContain('In packages/web: .mcp.json');
  });

  test("packages that share the home's config change it once, and each has its own key for a server", () => {
    const own = (name) => ({
      [`packages/${name}/.claude/settings.json`]: deny('Bash(touch bad)'),
      [`packages/${name}/.mcp.json`]: { mcpServers: { db: { command: name } } },
    });
    const box = project({ 'CLAUDE.md': 'Root.\n', '.gitignore': '.mcp.json\n', ...own('a'), ...own('b') });
    const inConfig = () => box.json('apply').changes.filter(({ path }) => path === '~/.codex/config.toml');
    const keys = () => Object.keys(parseToml(box.text('~/.codex/config.toml')).mcp_servers);
    expect(inConfig()).toMatchObject([{ action: 'create', items: ['mcp/packages/a/db', 'mcp/packages/b/db'] }]);
    expect(keys()).toEqual(['mcp::db', 'mcp::db-local']);
    expect(box.json('apply').changes).toEqual([]);

    box.write({ 'packages/a/.claude': null, 'packages/a/.mcp.json': null });
    box.commit();
    expect(inConfig()).toHaveLength(1);
    expect(keys()).toEqual(['mcp::db']);
    expect(box.json('apply').changes).toEqual([]);
  });

  test('a package in a folder named ~ is not the home', () => {
    const box = project({ 'CLAUDE.md': 'Root.\n', './~/.mcp.json': servers('db') });
    box.must('apply');
    expect(box.text('./~/.codex/config.toml')).toContain('[mcp_servers.db]');
    expect(box.text('~/.codex/config.toml')).toBe('');
    expect(box.json('apply').changes).toEqual([]);
  });

  test('a plugin, a folder with instructions alone and a folder outside git are no packages', () => {
    const files = {
      'plugins/kit/.claude-plugin/plugin.json': { name: 'kit' },
      'plugins/kit/.mcp.json': servers('db'),
      'docs/.claude/CLAUDE.md': 'Write plainly.\n',
      ...API,
    };
    const box = project({ 'CLAUDE.md': 'Root.\n', ...files });
    const packages = () => box.json('plan').items.flatMap(({ kind, id }) => (kind === 'package' ? id : []));
    expect(packages()).toEqual(['package/packages/api']);
    box.write({ '.git': null });
    expect(packages()).toEqual([]);
  });
});
