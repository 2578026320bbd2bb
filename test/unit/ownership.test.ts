import { chmodSync, mkdirSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseToml } from '../../src/codex/toml.ts';
import { layoutOf } from '../../src/model/layout.ts';
import { BLOCK_END, REPORT_MARK } from '../../src/model/output.ts';
import { apply, block, entry, existing, file, homeKey, key } from '../support/destination.ts';
import { project } from '../support/project.ts';

const SKILL = '.agents/skills/ship/SKILL.md';
const LOCK = '.codex/cc2codex/lock.json';
const CONFIG = '.codex/config.toml';
const HOOKS = '.codex/hooks.json';
const runtime = (path = '.codex/cc2codex/runtime.mjs') => file(path, 'runtime', { role: 'runtime' });
const report = (path) => file(path, `${REPORT_MARK} -->\nreport\n`, { role: 'report' });
const server = (value = { command: 'db', args: ['-v'] }) => key('mcp_servers.db', value, { item: 'mcp/db' });
const everything = () => [
  file(SKILL, 'ship\n', { item: 'skill/ship' }),
  runtime(),
  block('Be brief.\n'),
  server(),
  key('project_doc_max_bytes', 65536),
  key('features.omit_skill_descriptions', false),
  entry('Stop'),
  entry('PreToolUse'),
];
const edit = (box, path, from, to) => box.write({ [path]: box.text(path).replace(from, to) });
const modeOf = (box, path) => statSync(box.at(path)).mode & 0o777;
const theirHook = { type: 'command', command: 'mine.sh' };

describe('apply, then undo', () => {
  test.each([
    ['nothing', {}],
    ['empty files', { 'AGENTS.md': '', [CONFIG]: '', [HOOKS]: '' }],
    ['an empty hooks object', { [HOOKS]: '{\n}' }],
    ['empty tables', { 'AGENTS.md': '\n', [CONFIG]: '[features]\n[mcp_servers]\n', [HOOKS]: '{"hooks":{"Stop":[ ]}}' }],
    [
      'CRLF, a BOM and no last line end',
      {
        'AGENTS.md': '\uFEFF# Mine\r\ntext',
        [CONFIG]: '\uFEFF# mine\r\nfeatures = { x = true }\r\n[mcp_servers.mine]\r\nurl = "u" # why',
        [HOOKS]: JSON.stringify({ hooks: { Stop: [{ hooks: [theirHook] }] } }, null, '\t').replaceAll('\n', '\r\n'),
      },
    ],
    ['an identical file and key', { [SKILL]: 'ship\n', [CONFIG]: 'project_doc_max_bytes = 65536\n' }],
  ])('restores every byte of %s', async (_, files) => {
    const box = project(files);
    const start = box.snapshot();
    expect((await apply(box, everything())).conflicts).toEqual([]);
    expect(parseToml(box.text(CONFIG))).toMatchObject({ project_doc_max_bytes: 65536, mcp_servers: { db: {} } });
    expect((await apply(box, everything())).changes).toEqual([]);
    await apply(box, []);
    expect(box.snapshot()).toEqual(start);
  });

  test('keeps the empty folders that were there', async () => {
    const box = project();
    for (const folder of ['.codex', '.agents/skills', '~/.codex']) mkdirSync(box.at(folder), { recursive: true });
    const start = box.snapshot();
    await apply(box, { project: everything(), user: [homeKey('features.x', true)] });
    await apply(box, { project: [], user: [] });
    expect(box.snapshot()).toEqual(start);
  });

  test('removes nothing without a lock', async () => {
    const box = project();
    await apply(box, everything());
    box.write({ [LOCK]: null });
    expect((await apply(box, [])).changes).toEqual([]);
  });

  test('leaves edited output, with the runtime that an edited entry needs, until forced', async () => {
    const box = project();
    const start = box.snapshot();
    await apply(box, everything());
    edit(box, SKILL, 'ship', 'mine');
    edit(box, HOOKS, 'runtime.mjs Stop', 'runtime.mjs Stop now');
    expect((await apply(box, [])).conflicts.map(({ path }) => path)).toEqual([SKILL, HOOKS]);
    expect(Object.keys(box.snapshot('.')).sort()).toEqual([SKILL, LOCK, '.codex/cc2codex/runtime.mjs', HOOKS]);
    await apply(box, [], { force: true });
    expect(box.snapshot()).toEqual(start);
  });
});

describe('files', () => {
  test('an edit is a conflict that names its source, and --force overwrites it', async () => {
    const box = project();
    await apply(box, everything());
    box.write({ [SKILL]: 'mine\n', '.codex/cc2codex/runtime.mjs': 'mine' });
    expect((await apply(box, everything())).conflicts).toMatchObject([
      { path: SKILL, items: ['skill/ship'], conflict: { canForce: true } },
    ]);
    expect([box.text(SKILL), box.text('.codex/cc2codex/runtime.mjs')]).toEqual(['mine\n', 'runtime']);
    await apply(box, everything(), { force: true });
    expect(box.text(SKILL)).toBe('ship\n');
  });

  test('a CRLF checkout and a formatted lock are current', async () => {
    const box = project();
    await apply(box, everything());
    box.write({ [LOCK]: JSON.parse(box.text(LOCK)) });
    for (const path of [SKILL, LOCK, CONFIG, HOOKS, 'AGENTS.md']) edit(box, path, /\n/g, '\r\n');
    expect((await apply(box, everything())).changes).toEqual([]);
  });

  test('a script whose source lost its CRLF is written again', async () => {
    const box = project();
    const script = (eol) => [file('.agents/skills/a/run.sh', `#!/bin/sh${eol}`, { isExecutable: true })];
    await apply(box, script('\r\n'));
    expect((await apply(box, script('\n'))).summary).toEqual(['update .agents/skills/a/run.sh']);
  });

  test('modes follow the source', async () => {
    const box = project();
    const modeAfter = async (more) => (await apply(box, [file(SKILL, 'x', more)]), modeOf(box, SKILL) & 0o177);
    expect(await modeAfter({ isPrivate: true })).toBe(0);
    expect(await modeAfter({ isPrivate: true, isExecutable: true })).toBe(0o100);
    expect(await modeAfter({})).toBe(0);
  });

  test('a file and a folder can trade places', async () => {
    const box = project();
    const [flat, deep] = [[file('.agents/skills/a/ref')], [file('.agents/skills/a/ref/x/y.md')]];
    for (const outputs of [flat, deep, flat]) {
      expect((await apply(box, outputs)).conflicts).toEqual([]);
      expect(Object.keys(box.snapshot('.agents'))).toEqual([outputs[0].path.slice('.agents/'.length)]);
    }
  });

  test('the options file is never a conflict, and stays once edited', async () => {
    const box = project();
    const options = (text) => [runtime(), file('.codex/cc2codex.json', text, { role: 'options' })];
    await apply(box, options('ours'));
    box.write({ '.codex/cc2codex.json': 'theirs' });
    expect((await apply(box, options('theirs'))).changes).toEqual([]);
    expect((await apply(box, options('theirs and ours'))).conflicts).toEqual([]);
    await apply(box, []);
    expect(Object.keys(box.snapshot('.'))).toEqual(['.codex/cc2codex.json']);
  });

  test('a report overwrites only a report, even when forced', async () => {
    const box = project({ 'README.md': 'mine\n' });
    expect((await apply(box, [report('README.md')], { force: true })).conflicts).toHaveLength(1);
    expect(box.text('README.md')).toBe('mine\n');
    for (const path of ['../out.md', '/var/tmp/out.md', 'src/a.ts', '.git/a.md', 'CLAUDE.md', '.claude/rules/a.md']) {
      await expect(apply(box, [report(path)]), path).rejects.toThrow('is not a place where');
    }
    await apply(box, [report('docs/a.md')]);
    expect((await apply(box, [report('docs/b.md')])).summary).toContain('delete docs/a.md');
  });

  test('output that became a Claude source through a link is let go', async () => {
    const box = project();
    await apply(box, [file(SKILL)]);
    box.write({ '.claude/skills': { link: '../.agents/skills' } });
    expect(existing(box).skillsRoot).toBe('.codex/skills');
    await apply(box, []);
    expect(box.exists(SKILL)).toBe(true);
  });
});

describe('keys', () => {
  test('one that the user set is never overwritten', async () => {
    const box = project({ [CONFIG]: 'project_doc_max_bytes = 1\n' });
    const { conflicts } = await apply(box, [key('project_doc_max_bytes', 2)], { force: true });
    expect(conflicts).toMatchObject([{ conflict: { canForce: false } }]);
    expect(box.text(CONFIG)).toBe('project_doc_max_bytes = 1\n');
  });

  test('those that others add to our table survive an update, and hold up its removal', async () => {
    const box = project();
    await apply(box, [server()]);
    edit(box, CONFIG, 'args', 'enabled = false # slow\nargs');
    expect(existing(box).config).toEqual({});
    await apply(box, [server({ command: 'db2' })]);
    expect(box.text(CONFIG)).toBe('[mcp_servers.db]\ncommand = "db2"\nenabled = false # slow\n');
    expect((await apply(box, [server({ url: 'u' })])).conflicts).toHaveLength(1);
    expect((await apply(box, [])).conflicts[0].conflict.cause).toContain('enabled');
  });

  test('a formatter is no edit, and another value is', async () => {
    const box = project();
    await apply(box, [server()]);
    box.write({ [CONFIG]: "mcp_servers.db = { args = [\n  '-v',\n], command = 'db' }\n" });
    expect((await apply(box, [server()])).changes).toEqual([]);
    edit(box, CONFIG, "'db'", "'mine'");
    expect((await apply(box, [server()])).conflicts).toMatchObject([
      { items: ['mcp/db'], conflict: { canForce: true } },
    ]);
  });

  test('a private value makes the config private until it goes; a link is followed', async () => {
    const box = project({
      '~/dotfiles/config.toml': 'a = 1\n',
      '~/.codex/config.toml': { link: '../dotfiles/config.toml' },
    });
    chmodSync(box.at('~/dotfiles/config.toml'), 0o664);
    const start = box.snapshot();
    await apply(box, { user: [homeKey('mcp_servers.db', { command: 'secret' }, { isPrivate: true })] });
    expect(box.snapshot()['dotfiles/config.toml']).toMatch(/^600 .*secret/s);
    await apply(box, { user: [] });
    expect(box.snapshot()).toEqual(start);
  });

  test.each([
    [CONFIG, 'a = \n', 'line 1'],
    [CONFIG, Buffer.from([0xff, 0xfe]), 'UTF-8'],
    [HOOKS, '{\n// why\n}', 'line 2'],
    [HOOKS, '{"$schema": "x"}', '$schema'],
  ])('a broken %s is named and left alone', async (path, content, cause) => {
    const box = project({ [path]: content });
    const before = box.snapshot('.')[path];
    expect((await apply(box, everything(), { force: true })).conflicts[0].conflict.cause).toContain(cause);
    expect(box.snapshot('.')[path]).toBe(before);
  });
});

describe('the block', () => {
  test('is replaced where it stands; blank lines are no edit, words are', async () => {
    const box = project({ 'AGENTS.md': 'Above\n' });
    await apply(box, [block('# One\ntext')]);
    edit(box, 'AGENTS.md', `${BLOCK_END}\n`, `${BLOCK_END}\n\nBelow\n`);
    edit(box, 'AGENTS.md', '# One\n', '# One\n\n');
    expect((await apply(box, [block('Two')])).conflicts).toEqual([]);
    expect(box.text('AGENTS.md')).toMatch(/^Above\n\n<!--.*\n\nTwo\n\n<!--.*\n\nBelow\n$/);
    expect(existing(box).agentsMd.text).toBe('Above\n\nBelow\n');
    edit(box, 'AGENTS.md', 'Two', 'Mine');
    expect((await apply(box, [block('Two')])).conflicts).toHaveLength(1);
  });

  test('with a marker missing, nothing is guessed', async () => {
    const box = project();
    await apply(box, [block('One')]);
    edit(box, 'AGENTS.md', BLOCK_END, 'Mine');
    expect((await apply(box, [], { force: true })).conflicts[0].conflict.cause).toContain('marker');
    expect(box.text('AGENTS.md')).toContain('Mine');
  });
});

describe('hook entries', () => {
  test('are found after moving and formatting, updated in place, and leave a gap above a later hook', async () => {
    const box = project();
    await apply(box, [entry('Stop')]);
    const [{ type, command }] = entry('Stop').group.hooks;
    const theirs = { hooks: [theirHook] };
    box.write({ [HOOKS]: JSON.stringify({ hooks: { Stop: [theirs, { hooks: [{ command, type }] }, theirs] } }) });
    expect((await apply(box, [entry('Stop')])).changes).toEqual([]);
    await apply(box, [entry('Stop', HOOKS, { timeout: 5 })]);
    expect(JSON.parse(box.text(HOOKS)).hooks.Stop[1].hooks).toEqual([{ type, command, timeout: 5 }]);
    await apply(box, []);
    expect(JSON.parse(box.text(HOOKS)).hooks.Stop).toEqual([theirs, { hooks: [] }, theirs]);
  });

  test('merge markers around our entries go, and around other hooks are left to people', async () => {
    const box = project();
    const sides = (...groups) => {
      const [ours, theirs] = groups.map((group) => JSON.stringify(group));
      return `{"hooks": {"Stop": [\n<<<<<<< HEAD\n${ours}\n=======\n${theirs}\n>>>>>>> other\n]}}\n`;
    };
    await apply(box, [entry('Stop')]);
    box.write({ [HOOKS]: sides(entry('Stop').group, entry('Stop', HOOKS, { timeout: 1 }).group) });
    expect((await apply(box, [entry('Stop')])).conflicts).toEqual([]);
    expect(JSON.parse(box.text(HOOKS)).hooks.Stop).toEqual([entry('Stop').group]);
    box.write({ [HOOKS]: sides(entry('Stop').group, { hooks: [theirHook] }) });
    expect((await apply(box, [entry('Stop')], { force: true })).conflicts[0].conflict.cause).toContain('merge markers');
  });

  test('a doubled entry is made one again', async () => {
    const box = project();
    await apply(box, [entry('Stop')]);
    box.write({ [HOOKS]: { hooks: { Stop: [entry('Stop').group, entry('Stop').group] } } });
    await apply(box, [entry('Stop')]);
    expect(JSON.parse(box.text(HOOKS)).hooks.Stop).toHaveLength(1);
  });
});

describe('scopes', () => {
  const shared = () => [
    runtime('~/.codex/cc2codex/runtime.mjs'),
    entry('Stop', '~/.codex/hooks.json'),
    homeKey('features.x', true),
  ];

  test('what the home shares goes with the last lock that claims it', async () => {
    const box = project({ '~/work/other/CLAUDE.md': 'x' });
    const start = box.snapshot();
    const cwd = box.at('~/work/other');
    await apply(box, { user: shared(), local: shared() });
    await apply(box, { local: shared() }, { cwd });
    expect(existing(box, 'user').sharedKeys).toEqual([['features', 'x']]);
    expect((await apply(box, { user: [], local: [] })).summary).toEqual([
      'delete ~/.codex/cc2codex/lock.json',
      `delete ${layoutOf('local', box.repo).lock}`,
    ]);
    await apply(box, { local: [] }, { cwd });
    expect(box.snapshot()).toEqual(start);
  });

  test('a file passes between project and local scope', async () => {
    const box = project();
    const local = [file(SKILL, 'local'), file('.agents/skills/ship/.gitignore', '*\n')];
    await apply(box, { project: [], local });
    expect((await apply(box, { project: [file(SKILL, 'shared')], local: [] })).conflicts).toEqual([]);
    expect(box.snapshot('.agents/skills/ship')).toEqual({ 'SKILL.md': expect.stringContaining('shared') });
    expect((await apply(box, { project: [], local })).conflicts).toEqual([]);
    expect(box.text(SKILL)).toBe('local');
  });

  test('the project sees only what git would commit, and local scope the rest', async () => {
    const skill = (name) => `---\nname: ${name}\ndescription: d\n---\n`;
    const box = project({
      '.gitignore': 'private*\nAGENTS.override.md\n',
      'AGENTS.override.md': 'mine',
      '.agents/skills/team/SKILL.md': skill('shared'),
      '.agents/skills/private/SKILL.md': skill('secret'),
      '.codex/agents/private.toml': 'name = "me"\n',
      'api/AGENTS.md': 'four\r\n',
    });
    await apply(box, [file(SKILL, skill('ship'))]);
    expect(existing(box)).toMatchObject({
      skills: [{ name: 'shared', folder: '.agents/skills/team' }],
      takenSkillFolders: ['team'],
      agents: [],
      agentsOverride: undefined,
      otherAgentsMdSizes: { 'api/AGENTS.md': 5 },
    });
    expect(existing(box, 'local')).toMatchObject({
      skills: [{ name: 'secret' }],
      takenSkillFolders: ['private', 'team'],
      agents: [{ name: 'me' }],
      agentsOverride: 'mine',
    });
  });
});

describe('the lock', () => {
  test('a newer cc2codex upgrades it, and an older one refuses', async () => {
    const box = project();
    await apply(box, everything(), { version: '1.9.0' });
    expect((await apply(box, everything(), { version: '1.10.0' })).summary).toEqual([`update ${LOCK}`]);
    await expect(apply(box, [], { version: '1.9.0' })).rejects.toThrow('written by cc2codex 1.10.0');
  });

  test('a damaged one is a conflict that --force rebuilds', async () => {
    const box = project();
    await apply(box, [runtime()]);
    const lock = box.text(LOCK);
    box.write({ [LOCK]: 'garbage' });
    expect((await apply(box, [runtime()])).conflicts).toMatchObject([{ path: LOCK }]);
    await apply(box, [runtime()], { force: true });
    expect(box.text(LOCK)).toBe(lock);
  });
});
