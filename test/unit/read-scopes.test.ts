import { mkdirSync } from 'node:fs';
import { describe, expect, test, vi, onTestFinished } from 'vitest';
import { findPlaces } from '../../src/cli/request.ts';
import { installed, markdown, on, script } from '../parity/kit.mjs';
import { project } from '../support/project.ts';
import { read, summary } from '../support/reading.ts';

const placesOf = (box, path, env = {}) => findPlaces(box.at(path), { HOME: box.home, ...env });

describe('the project', () => {
  test('is the nearest folder with Claude files, or else the git root', () => {
    const box = project({
      'apps/web/.mcp.json': {},
      'apps/web/src/a': '',
      'docs/a': '',
      '~/.claude/settings.json': {},
    });
    expect(placesOf(box, 'apps/web/src').project).toEqual({
      root: box.at('apps/web'),
      gitRoot: box.repo,
      fromGitRoot: 'apps/web',
    });
    expect(placesOf(box, 'docs').project.root).toBe(box.repo);
  });

  test("is never the home or Claude's own folder", () => {
    const box = project({ '~/.claude/skills/a/SKILL.md': 'a', '~/notes/a': '' });
    expect(placesOf(box, '~/').project).toBeUndefined();
    expect(placesOf(box, '~/.claude/skills').project).toBeUndefined();
    expect(placesOf(box, '~/notes').project).toEqual({ root: box.at('~/notes'), fromGitRoot: '.' });
  });

  test('in a worktree knows its main checkout, and reads its own files alone', () => {
    const box = project({ 'CLAUDE.md': 'Shared', '.gitignore': '.claude/worktrees\n' });
    box.run('git', ['worktree', 'add', '-q', '.claude/worktrees/fix']);
    expect(placesOf(box, '.claude/worktrees/fix').project.mainCheckout).toBe(box.repo);
    const setup = read(box, { cwd: box.at('.claude/worktrees/fix') });
    expect(setup.project).toEqual(read(box).project);
    expect(summary(setup.local)).toEqual([]);
  });
});

test('CLAUDE_CONFIG_DIR moves the user scope and its state file', () => {
  const box = project({
    '~/.claude/CLAUDE.md': 'Unused',
    '~/.claude.json': { mcpServers: { unused: { command: 'a' } } },
    '~/cfg/CLAUDE.md': 'Used',
    '~/cfg/.claude.json': { mcpServers: { used: { command: 'a' } } },
  });
  const { user, local } = read(box, { env: { CLAUDE_CONFIG_DIR: box.at('~/cfg') } });
  expect(summary(user)).toEqual(['instruction/CLAUDE.md', 'mcp/used']);
  expect(user.instructions[0]).toMatchObject({ text: 'Used', source: { path: '~/cfg/CLAUDE.md' } });
  expect(summary(local)).toEqual([]);
});

test('a home within the project is still the user scope', () => {
  const box = project({ '.claude/commands/ours.md': 'Ours', 'home/.claude/skills/mine/SKILL.md': 'Mine' });
  const setup = read(box, { cwd: box.at('.claude/commands'), env: { HOME: box.at('home') } });
  expect([summary(setup.project), summary(setup.user)]).toEqual([['command/ours'], ['skill/mine']]);
});

test('a .claude that is ignored as a whole is local as a whole', () => {
  const box = project({
    '.gitignore': '.claude\n',
    '.claude/skills/s/SKILL.md': 'Mine',
    '.claude/skills/s/a.txt': 'A',
  });
  expect(summary(read(box).project)).toEqual([]);
  expect(read(box).local.skills).toMatchObject([{ name: 's', files: [{ path: 'a.txt' }] }]);
});

test('a skill that is the whole project does not take in our output', () => {
  const box = project({ 'SKILL.md': 'Whole', 'a.txt': 'A', '.claude/skills/whole': { link: '../..' } });
  const before = read(box).project.skills;
  box.write({ '.agents/skills/whole/SKILL.md': 'Ours', '.codex/MIGRATION.md': 'Ours', 'AGENTS.md': 'Ours' });
  expect(read(box).project.skills).toEqual(before);
  expect(before).toMatchObject([{ files: [{ path: 'a.txt' }] }]);
});

describe('git decides', () => {
  const SHARED = {
    '.gitignore': '.env\n*.local.*\n.mcp.json\nmine*\nkey.txt\n',
    'CLAUDE.md': '@.env @~/notes.md @docs/a.md',
    'docs/a.md': 'Shared',
    'docs/b.md': 'Also committed',
    '.claude/settings.json': { enabledPlugins: { 'kit@demo': true }, hooks: { Stop: [on('', './mine.sh')] } },
    '.claude/skills/deploy/SKILL.md': 'Deploy',
    '.claude/skills/deploy/run.sh': script('true'),
    '.claude/skills/linked': { link: '../../../../skill' },
  };
  const personal = ({ home }) => ({
    ...installed(
      home,
      { kit: { 'commands/go.md': 'Go' } },
      { settings: { enabledPlugins: {}, claudeMdExcludes: ['**/a.md'] } },
    ),
    '.env': 'PRIVATE',
    'mine.sh': script('PRIVATE'),
    '.mcp.json': { mcpServers: { db: { command: 'PRIVATE' } } },
    'sub/CLAUDE.local.md': 'PRIVATE',
    '.claude/settings.local.json': { model: 'PRIVATE' },
    '.claude/commands/mine.md': { link: '../../docs/b.md' },
    '.claude/skills/deploy/key.txt': 'PRIVATE',
    '~/skill/SKILL.md': 'PRIVATE',
    '~/notes.md': 'PRIVATE',
    '~/work/CLAUDE.md': 'PRIVATE',
  });
  const LOCAL = [
    'command/kit:go',
    'command/mine',
    'instruction/.env',
    'instruction/sub/CLAUDE.local.md',
    'instruction/~/notes.md (instruction-import-unapproved)',
    'instruction/~/work/CLAUDE.md',
    'mcp/db',
    'plugin/kit',
    'setting/model',
    'skill/.claude/skills/deploy/key.txt (skill-file-personal)',
    'skill/linked',
  ];
  const withPersonal = () => project((box) => ({ ...SHARED, ...personal(box) }));

  test.each([
    ['.', 'GIT_ICASE_PATHSPECS'],
    ['.', 'GIT_GLOB_PATHSPECS'],
    ['apps/web', 'GIT_NOGLOB_PATHSPECS'],
    ['.agents/web', 'GIT_LITERAL_PATHSPECS'],
  ])('finds ignored instructions below a project at %s, with %s set', (root, variable) => {
    const box = project({
      '.gitignore': 'CLAUDE.local.md\n',
      [`${root}/.claude/settings.json`]: {},
      [`${root}/sub/CLAUDE.local.md`]: 'Mine.',
    });
    vi.stubEnv(variable, '1');
    onTestFinished(() => vi.unstubAllEnvs());
    expect(summary(read(box, { cwd: box.at(root) }).local)).toEqual(['instruction/sub/CLAUDE.local.md']);
  });

  test.each([0, 60])('finds ignored instructions in folders of any name, beside %i other folders', (count) => {
    const folders = [':(top)*', '-x', 'a/b'];
    const box = project({
      '.gitignore': 'CLAUDE.local.md\n',
      '.claude/settings.json': {},
      ...Object.fromEntries(folders.map((folder) => [`${folder}/CLAUDE.local.md`, 'Mine.'])),
      ...Object.fromEntries(Array.from({ length: count }, (_, n) => [`other-${n}/file`, ''])),
    });
    expect(read(box).local.instructions.map(({ source }) => source.path)).toEqual(
      folders.map((folder) => `${folder}/CLAUDE.local.md`).sort(),
    );
  });

  test('what is local, and none of it changes the project', () => {
    const box = withPersonal();
    const setup = read(box);
    expect(summary(setup.local)).toEqual(LOCAL);
    expect(setup.project).toEqual(read(project(SHARED, 'a clone')).project);
    expect(setup.project).toEqual(read(box, { scopes: ['project'] }).project);
    expect(setup.project.skills[0].files).toMatchObject([{ path: 'run.sh', isExecutable: true }]);
    expect(setup.user).toEqual(read(box, { cwd: box.home }).user);
  });

  test.each([
    ['outside a repository', (box) => box.write({ '.git': null })],
    ['without git', () => vi.stubEnv('PATH', '/nowhere')],
  ])('and %s the .gitignore files do', (_, takeGitAway) => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const box = withPersonal();
    const withGit = read(box);
    takeGitAway(box);
    expect(read(box)).toEqual(withGit);
  });

  test('that an untracked file is shared, unless its name says it is personal', () => {
    const box = project();
    box.write({ 'CLAUDE.md': 'New', 'CLAUDE.local.md': 'Mine', '.claude/settings.local.json': { model: 'a' } });
    expect(summary(read(box).project)).toEqual(['instruction/CLAUDE.md']);
    box.commit();
    expect(summary(read(box).project)).toEqual([
      'instruction/CLAUDE.local.md',
      'instruction/CLAUDE.md',
      'setting/model@settings.local',
    ]);
  });

  test('within a repository that lies in this one', () => {
    const box = project();
    mkdirSync(box.at('.claude/skills/kit'), { recursive: true });
    box.run('git', ['init', '-q', '.claude/skills/kit']);
    box.write({
      '.claude/skills/kit/SKILL.md': 'Kit',
      '.claude/skills/kit/.gitignore': 'key\n',
      '.claude/skills/kit/key': 'x',
    });
    expect(read(box).project.skills[0].files.map(({ path }) => path)).toEqual(['.gitignore']);
  });
});

test("a package of a monorepo gets the root's instructions, components and local settings", () => {
  const box = project({
    '.gitignore': '*.local.json\n',
    'CLAUDE.md': 'Root',
    '.claude/settings.json': { model: 'unread' },
    '.claude/settings.local.json': { language: 'French' },
    '.claude/agents/a.md': markdown('name: a\ndescription: Root', 'Root'),
    '.claude/commands/root.md': 'Root',
    'web/CLAUDE.md': 'Web',
    'web/.claude/agents/a.md': markdown('name: a\ndescription: Web', 'Web'),
    'web/.claude/settings.local.json': { verbose: true },
  });
  const { project: shared, local } = read(box, { cwd: box.at('web') });
  expect(shared.instructions.map(({ source }) => source.path)).toEqual(['../CLAUDE.md', 'CLAUDE.md']);
  expect(shared).toMatchObject({ settings: [], agents: [{ prompt: 'Web' }], skills: [{ name: 'root' }] });
  expect(summary(local)).toEqual(['setting/language', 'setting/verbose']);
});

test('auto memory is found where the settings put it, unless they switch it off', () => {
  const box = project(({ repo }) => ({
    [`~/.claude/projects/${repo.replace(/[^a-z0-9]/gi, '-')}/memory/MEMORY.md`]: 'Notes',
    '~/notes/MEMORY.md': 'Notes',
  }));
  const foundWith = (settings) => {
    box.write({ '~/.claude/settings.json': settings });
    return read(box).local.memories.map(({ id, source }) => `${id} ${source.path.split('/').at(-2)}`);
  };
  expect(foundWith({})).toEqual(['instruction/auto-memory memory']);
  expect(foundWith({ autoMemoryDirectory: '~/notes' })).toEqual(['instruction/auto-memory notes']);
  expect(foundWith({ autoMemoryEnabled: false })).toEqual([]);
  expect(foundWith({ env: { CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' } })).toEqual([]);
});

test("a subfolder's own settings and commands make it a package, or outside git another project", () => {
  const box = project({ 'CLAUDE.md': 'Shop', 'api/.claude/settings.json': {}, 'api/.claude/commands/a.md': 'A' });
  expect(summary(read(box).project)).toEqual(['instruction/CLAUDE.md', 'package/api']);
  box.write({ '.git': null });
  expect(summary(read(box).project)).toEqual([
    'command/api/.claude/commands (source-not-loaded)',
    'instruction/CLAUDE.md',
    'setting/api/.claude/settings.json (source-not-loaded)',
  ]);
});
