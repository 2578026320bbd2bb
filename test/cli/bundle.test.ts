import { describe, expect, test } from 'vitest';
import { on, under } from '../parity/kit.mjs';
import { skill } from '../support/claude-files.ts';
import { LOOP_PLUGIN } from '../support/loop-plugin.ts';
import { project } from '../support/project.ts';

const OUT = '.agents/plugins';
const COPY = `${OUT}/again/cc2codex/plugins/again`;
const MARKETPLACE = '.claude-plugin/marketplace.json';
const json = (box, path) => JSON.parse(box.text(path));
const noted = ({ items }, code) => items.flatMap(({ notes }) => notes).find((note) => note.code === code)?.message;
const market = (...plugins) => ({ [MARKETPLACE]: { name: 'mk', plugins } });

test('writes only beside what Claude reads, the same on every machine, and prints how to install it', () => {
  const [box, other] = [project(LOOP_PLUGIN), project(LOOP_PLUGIN, 'elsewhere')];
  const before = box.snapshot();
  expect(box.json('bundle', '--dry-run')).toMatchObject({ status: 0, written: false, current: false });
  expect([box.cli('bundle', '--check').status, box.snapshot()]).toEqual([2, before]);

  const { stdout } = box.must('bundle');
  expect(stdout).toContain(`codex plugin marketplace add ${box.repo}\n  codex plugin add again@again\n`);
  expect(box.git('status', '--porcelain').stdout).toBe('?? .agents/\n');
  expect(box.text(`${OUT}/again/cc2codex/LICENSES.txt`)).toMatch(/^cc2codex\n[^]*MIT[^]*unbash/);
  other.must('bundle', '--out', other.at('~/new/out'));
  expect(other.snapshot('~/new/out/.agents')).toEqual(box.snapshot('.agents'));
  expect(other.git('status', '--porcelain').stdout).toBe('');
  expect(box.json('bundle')).toMatchObject({ status: 0, current: true, changes: [] });
});

test.each([
  [{ 'commands/go.md': 'Go.\n' }, ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse']],
  [{ '.mcp.json': { docs: { type: 'http', url: 'https://docs.invalid/mcp' } } }, []],
  [
    { 'hooks/hooks.json': { hooks: { PostToolUse: [on('Edit', 'true')] } } },
    'SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse SubagentStart Stop SessionEnd'.split(' '),
  ],
])('%j gets no more hook entries than it needs', (files, events) => {
  const box = project(files);
  box.must('bundle');
  expect(Object.keys(JSON.parse(box.text(`${OUT}/shop/hooks.json`) || '{}').hooks ?? {})).toEqual(events);
});

test("an agent's limit on tools counts as a guard", () => {
  const box = project({ 'agents/reader.md': '---\nname: reader\ndescription: Reads.\ntools: Read\n---\nRead.\n' });
  expect(box.must('bundle').stdout).toMatch(/^Guards +1 converted/m);
});

test('--check names the stale item, and the next run removes what is gone', () => {
  const box = project({ ...LOOP_PLUGIN, 'commands/old.md': 'Old.\n' });
  box.must('bundle');
  box.commit();
  expect(box.cli('bundle', '--check').status).toBe(0);
  box.write({ 'commands/old.md': null });
  const { status, stdout } = box.cli('bundle', '--check');
  expect([status, stdout]).toEqual([2, expect.stringMatching(/command\/again:old +removed/)]);
  box.must('bundle');
  expect([`${OUT}/again/skills/old`, `${COPY}/commands/old.md`].filter(box.exists)).toEqual([]);
});

test('resolves links, and leaves out what is ignored or secret', () => {
  const box = project({
    ...under('plugin', {
      ...LOOP_PLUGIN,
      'shared.md': { link: '../shared.md' },
      'outside.md': { link: '../../outside.md' },
      '.env': 'HUSH',
      '.env.production': 'HUSH',
      '.env.example': 'TOKEN=',
      '.npmrc': '//registry.invalid/:_authToken=HUSH\n',
      'deploy.pem': '-----BEGIN PRIVATE KEY-----\nHUSH\n',
      'ca.pem': '-----BEGIN CERTIFICATE-----\n',
      'notes.log': 'HUSH',
      'dist/tool.js': '// built',
    }),
    '../outside.md': 'HUSH',
    'shared.md': 'Shared.\n',
    '.gitignore': '*.log\n',
  });
  const result = box.json('bundle', 'plugin');
  const written = box.snapshot('plugin/.agents');
  expect(Object.values(written).filter((content) => /HUSH|^link to/.test(content))).toEqual([]);
  expect(box.text(`plugin/${COPY}/shared.md`)).toBe('Shared.\n');
  expect(['.env.example', 'ca.pem', 'dist/tool.js'].every((name) => box.exists(`plugin/${COPY}/${name}`))).toBe(true);
  expect(noted(result, 'bundle-secret-left-out')).toContain('.env.production, .npmrc, deploy.pem');
  expect(noted(result, 'bundle-link-left-out')).toContain('outside.md');
});

describe("the author's own Codex files", () => {
  test('a manifest stays, and lends its presentation', () => {
    const own = { name: 'again', hooks: {}, interface: { displayName: 'Again', logo: './logo.png' } };
    const box = project({ ...LOOP_PLUGIN, '.codex-plugin/plugin.json': own, 'logo.png': 'PNG' });
    expect(noted(box.json('bundle'), 'bundle-own-manifest')).toBeDefined();
    const manifest = json(box, `${OUT}/again/.codex-plugin/plugin.json`);
    expect(manifest).toMatchObject({ hooks: './hooks.json', interface: { displayName: 'Again' } });
    expect([json(box, '.codex-plugin/plugin.json'), box.text(`${OUT}/again/${manifest.interface.logo}`)]).toEqual([
      own,
      'PNG',
    ]);
  });

  test('a marketplace, or an edit of the bundle, needs --force', () => {
    const box = project({ ...LOOP_PLUGIN, [`${OUT}/marketplace.json`]: { name: 'mine', plugins: [] } });
    const before = box.snapshot();
    expect(box.cli('bundle')).toMatchObject({ status: 1, stdout: expect.stringContaining('--out') });
    expect(box.snapshot()).toEqual(before);
    box.must('bundle', '--force');
    box.write({ [`${OUT}/again/.codex-plugin/plugin.json`]: { name: 'edited' } });
    expect([box.cli('bundle').status, box.cli('bundle', '--check').status]).toEqual([1, 2]);
  });
});

describe('a marketplace', () => {
  const FILES = {
    ...under('plugins/again', LOOP_PLUGIN),
    'skills/a/SKILL.md': skill('a'),
    'skills/b/SKILL.md': skill('b'),
    ...market(
      { name: 'again', source: './plugins/again' },
      { name: 'only-a', source: './', strict: false, skills: ['./skills/a'] },
      { name: 'far', source: { source: 'github', repo: 'someone/far', ref: 'v1' } },
      { name: 'lost', source: './plugins/lost' },
    ),
  };

  test('gets a bundle for each local plugin, and in place still lists the others', () => {
    const box = project(FILES);
    const { status, plugins, items } = box.json('bundle');
    expect([status, plugins.map(({ name }) => name)]).toEqual([0, ['again', 'only-a']]);
    expect(
      items
        .filter(({ kind }) => kind !== 'hook')
        .map(({ id, outcome, source }) => [id, outcome, source.path])
        .sort(),
    ).toEqual([
      ['command/again:start', 'wrapped', 'plugins/again/commands/start.md'],
      ['plugin/again', 'wrapped', 'plugins/again/.claude-plugin/plugin.json'],
      ['plugin/lost', 'invalid', MARKETPLACE],
      ['plugin/only-a', 'native', '.'],
      ['skill/only-a:a', 'native', 'skills/a/SKILL.md'],
    ]);
    expect(json(box, `${OUT}/marketplace.json`).plugins.at(-1)).toEqual({
      name: 'far',
      source: { source: 'url', url: 'https://github.com/someone/far.git', ref: 'v1' },
    });
    box.must('bundle', '--out', 'dist');
    expect(json(box, `dist/${OUT}/marketplace.json`).plugins).toHaveLength(2);
    expect([box.cli('bundle', '--check').status, box.cli('bundle', '--check', '--out', 'dist').status]).toEqual([0, 0]);
  });

  test('remembers what --exclude leaves out', () => {
    const box = project(FILES);
    box.must('bundle', '--exclude', 'plugin/only-a', '--exclude', 'hook/Stop/*');
    const { current, plugins, items } = box.json('bundle');
    expect([current, plugins.map(({ name }) => name)]).toEqual([true, ['again']]);
    expect(items.filter(({ outcome }) => outcome === 'skipped').map(({ kind }) => kind)).toEqual([
      'hook',
      'plugin',
      'skill',
    ]);
    expect(json(box, `${OUT}/again/cc2codex/table.json`).hooks).toBeUndefined();
  });

  test('keeps a published plugin that a typo has broken', () => {
    const box = project(FILES);
    box.must('bundle');
    box.write({ 'plugins/again/hooks/hooks.json': '{\n"hooks": {,\n' });
    expect(box.cli('bundle')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('plugins/again/hooks/hooks.json:2'),
    });
    expect(box.exists(`${OUT}/again/hooks.json`)).toBe(true);
  });

  test.each([[FILES], [LOOP_PLUGIN]])('or a plugin makes plan point to bundle', (files) => {
    expect(project(files).cli('plan').stdout).toMatch(/cc2codex\s+bundle/);
  });
});

test.each([
  ['no plugin', { 'README.md': 'Hi' }, 'holds no plugin'],
  ['a broken manifest', { '.claude-plugin/plugin.json': '{\n"name": "x",\n}' }, '.claude-plugin/plugin.json:2'],
  ['a broken marketplace', { [MARKETPLACE]: '{\n"name": x\n}' }, `${MARKETPLACE}:2`],
  ['only remote plugins', market({ name: 'far', source: { source: 'github', repo: 'a/b' } }), 'no plugin whose files'],
  [
    'namesakes',
    { 'commands/a.md': 'A', ...market({ name: 'a', source: './' }, { name: 'A', source: './' }) },
    'one name',
  ],
])('refuses a folder with %s', (_, files, cause) => {
  const box = project(files);
  expect(box.cli('bundle')).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
  expect(box.exists('.agents')).toBe(false);
});

test('does not put one marketplace over another', () => {
  const box = project({ ...under('a', LOOP_PLUGIN), 'b/commands/go.md': 'Go.\n' });
  box.must('bundle', 'a', '--out', 'out');
  expect(box.cli('bundle', 'b', '--out', 'out')).toMatchObject({ status: 1, stderr: expect.stringContaining('again') });
});
