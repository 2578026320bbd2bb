import { chmodSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseToml } from '../../src/codex/toml.ts';
import { hooks, servers, SETUP, skill, THEIRS } from '../support/claude-files.ts';
import { project } from '../support/project.ts';

const LOCK = '.codex/cc2codex/lock.json';
const SHIP = '.agents/skills/ship/SKILL.md';

function applied(files) {
  const box = project(files);
  const start = box.snapshot();
  expect(box.cli('apply').status).toBe(0);
  box.commit();
  return { ...box, start };
}

function applyAgain(box, edits = {}) {
  box.write(edits);
  const { status, stdout, stderr } = box.cli('apply');
  expect(status, stdout + stderr).toBe(0);
  expect(box.json('plan').changes).toEqual([]);
}

describe('sync', () => {
  test('edits, renames, deletions and modes reach the output, and what others added stays', () => {
    const box = applied({
      ...SETUP,
      ...THEIRS,
      '.claude/skills/ship/run.sh': 'echo\n',
      '.claude/commands/old.md': 'Old',
    });
    const config = box.text('.codex/config.toml').replace('[mcp_servers.db]\n', '$&startup_timeout_ms = 9\n');
    box.write({
      '.codex/config.toml': `${config}\n[mcp_servers.mine]\nurl = "u"\n`,
      '.agents/skills/old/notes.txt': 'mine',
    });
    chmodSync(box.at('.claude/skills/ship/run.sh'), 0o755);
    applyAgain(box, {
      'CLAUDE.md': 'Be thorough.\n',
      '.claude/skills/ship/SKILL.md': skill('ship', 'Sail.'),
      '.claude/commands/old.md': null,
      '.claude/commands/new.md': 'Old',
      '.claude/settings.json': {},
      '.mcp.json': { mcpServers: { db: { command: 'db2' } } },
    });
    expect(box.text('AGENTS.md')).toMatch(/Written by hand\.[^]*Be thorough\./);
    expect(box.text(SHIP)).toContain('Sail.');
    expect(statSync(box.at('.agents/skills/ship/run.sh')).mode & 0o100).toBe(0o100);
    expect(Object.keys(box.snapshot('.agents/skills/old'))).toEqual(['notes.txt']);
    expect(['.agents/skills/new/SKILL.md', '.codex/rules'].map(box.exists)).toEqual([true, false]);
    const file = JSON.parse(box.text('.codex/hooks.json'));
    const notOurs = Object.entries(file.hooks)
      .map(([event, groups]) => [event, groups.filter((group) => !JSON.stringify(group).includes('cc2codex'))])
      .filter(([, groups]) => groups.length > 0);
    expect({ ...file, hooks: Object.fromEntries(notOurs) }).toEqual(THEIRS['.codex/hooks.json']);
    expect(parseToml(box.text('.codex/config.toml'))).toMatchObject({
      model: 'm',
      mcp_servers: { db: { command: 'db2', startup_timeout_ms: 9 }, mine: { url: 'u' } },
    });
  });

  test("a plugin's update and removal reach the output", () => {
    const version = (box, number, command) => {
      const root = `~/.claude/plugins/cache/market/kit/${number}`;
      const install = { scope: 'user', installPath: box.at(root), version: number };
      return {
        [`${root}/.claude-plugin/plugin.json`]: { name: 'kit', version: number },
        [`${root}/commands/${command}.md`]: `Run \${CLAUDE_PLUGIN_ROOT}/${command}.sh`,
        [`${root}/${command}.sh`]: '#!/bin/sh\n',
        [`${root}/hooks/hooks.json`]: hooks({ Stop: `\${CLAUDE_PLUGIN_ROOT}/${command}.sh` }),
        '~/.claude/plugins/installed_plugins.json': { version: 2, plugins: { 'kit@market': [install] } },
        '~/.claude/settings.json': { enabledPlugins: { 'kit@market': true } },
      };
    };
    const box = applied((sandbox) => version(sandbox, '1.0.0', 'first'));
    const output = () =>
      Object.keys(box.snapshot())
        .filter((path) => /^\.(codex|agents)\//.test(path))
        .join('\n');
    expect(output()).toMatch(/kit-first\/SKILL\.md[^]*first\.sh/);
    applyAgain(box, { '~/.claude/plugins/cache/market/kit/1.0.0': null, ...version(box, '2.0.0', 'second') });
    expect(output()).toMatch(/kit-second\/SKILL\.md[^]*second\.sh/);
    expect(output()).not.toContain('first');
    applyAgain(box, { '~/.claude/plugins': null, '~/.claude/settings.json': {} });
    expect(output()).not.toMatch(/kit|hooks\.json|runtime/);
  });

  test('a skill that git starts to ignore moves to local scope, and back', () => {
    const box = applied(SETUP);
    const committed = box.snapshot('.agents');
    box.run('git', ['rm', '-rq', '--cached', '.claude/skills/ship']);
    applyAgain(box, { '.gitignore': '.claude/skills/ship\n' });
    expect(Object.keys(box.snapshot('.agents')).filter((path) => path.endsWith('SKILL.md'))).toEqual([
      'skills/cc2codex-local/ship/SKILL.md',
    ]);
    applyAgain(box, { '.gitignore': null });
    expect(box.snapshot('.agents')).toEqual(committed);
  });

  test.each(['false', 'true'])('check passes on a fresh clone with core.autocrlf=%s', (autocrlf) => {
    const box = applied({
      ...SETUP,
      ...THEIRS,
      '.claude/skills/ship/run.sh': '#!/bin/sh\necho\n',
      '.claude/agents/a.md': skill('a'),
    });
    box.run('git', ['clone', '-q', '-c', `core.autocrlf=${autocrlf}`, '.', '../clone']);
    expect(box.text('../clone/AGENTS.md').includes('\r')).toBe(autocrlf === 'true');
    expect(box.json('check', '-C', '../clone')).toMatchObject({ status: 0, changes: [] });
  });

  test.each([
    [LOCK, THEIRS],
    ['.codex', {}],
  ])('a deleted %s comes back the same', (path, theirs) => {
    const box = applied({ ...SETUP, ...theirs });
    const before = box.snapshot();
    applyAgain(box, { [path]: null });
    expect(box.snapshot()).toEqual(before);
  });
});

describe('guards do not vanish unannounced', () => {
  test.each(['.claude/settings.json', '.claude/skills'])('%s turning into a dangling link stops apply', (path) => {
    const box = applied(SETUP);
    box.write({ [path]: null });
    box.write({ [path]: { link: '../unmounted' } });
    const before = box.snapshot();
    const { status, stderr } = box.cli('apply', '--scope', 'project');
    expect([status, stderr]).toEqual([1, expect.stringContaining(`${path}: it links to something`)]);
    expect(box.snapshot()).toEqual(before);
    expect(box.cli('apply', '--force').status).toBe(0);
  });

  test('when git cannot answer, what a person ignores stays personal, and a tracked source is not dropped', () => {
    const box = applied({ ...SETUP, '.git/info/exclude': '.mcp.json\n', '~/.config/git/ignore': 'CLAUDE.md\n' });
    box.write({ '.git/index': 'damaged' });
    expect(box.json('plan').changes).toEqual([]);
    box.write({ '.gitignore': '.claude/\n' });
    const { status, stderr } = box.cli('apply');
    expect([status, stderr]).toEqual([1, expect.stringContaining('git cannot say')]);
  });

  test('those that a run removes are named', () => {
    const settings = (...deny) => ({ '.claude/settings.json': { permissions: { deny } } });
    const box = applied({ ...settings('Read(a)', 'Read(b)'), '~/.claude/settings.json': hooks({ PreToolUse: 'no' }) });
    box.write({ ...settings('Read(a)'), '~/.claude/settings.json': { model: 'opus' } });
    const [, named] = /^Guards that `apply`.*\n((?: .*\n)+)/m.exec(box.cli('apply').stdout);
    expect(named).toBe('  permission/deny/Read(b) (project)\n  hook/PreToolUse/no (user)\n');
  });
});

describe('hand edits', () => {
  test.each([
    [SHIP, 'Do ship', 'skill/ship'],
    ['AGENTS.md', 'Be brief', 'instruction/CLAUDE.md'],
    ['.codex/config.toml', 'node', 'mcp/db'],
  ])('one in %s stops apply, names its source and offers two ways out', (path, text, id) => {
    const box = applied(SETUP);
    const clean = box.snapshot();
    box.write({ [path]: box.text(path).replace(text, 'mine'), '.claude/commands/new.md': 'New' });
    const edited = box.snapshot();
    const { status, stdout } = box.cli('apply');
    expect(status).toBe(1);
    for (const word of [path, id, '--force', '--exclude']) expect(stdout).toContain(word);
    expect(box.snapshot()).toEqual(edited);

    box.write({ '.claude/commands': null });
    expect(box.cli('apply', '--force').status).toBe(0);
    expect(box.snapshot()).toEqual(clean);

    box.write({ [path]: box.text(path).replace(text, 'mine') });
    expect(box.cli('apply', '--exclude', id).status).toBe(0);
    expect(box.text(path)).toContain('mine');
    applyAgain(box);
    expect(box.text(path)).toContain('mine');
  });
});

describe('two branches that both ran apply', () => {
  const branch = (name) => ({
    [`.claude/rules/${name}.md`]: `Rule ${name}\n`,
    [`.claude/skills/${name}/SKILL.md`]: skill(name),
  });

  /** Leaves the merge as git does, but for the Claude files, which get `resolution`. */
  function merged(box, left, right, resolution) {
    for (const [name, edits] of Object.entries({ left, right })) {
      box.run('git', ['checkout', '-q', '-b', name, 'main']);
      applyAgain(box, edits);
      box.commit();
    }
    const { stdout, stderr } = box.run('git', ['merge', 'left']);
    expect(stdout + stderr).toContain('CONFLICT');
    box.write(resolution);
    return box;
  }

  const settings = (...names) => ({
    '.claude/settings.json': {
      hooks: { Stop: names.map((name) => ({ hooks: [{ type: 'command', command: `echo ${name}` }] })) },
      permissions: { deny: names.map((name) => `Bash(${name}:*)`) },
    },
    '.mcp.json': servers(...names),
  });

  test.each([
    ['from an applied start', { ...SETUP, ...THEIRS }, applied, 'merge'],
    ['each for the first time', { 'CLAUDE.md': 'Hi.\n' }, project, 'diff3'],
  ])('%s are current after one more, with markers everywhere', (_, base, start, style) => {
    const files = (box) => ({
      ...base,
      '~/.gitconfig': `${box.text('~/.gitconfig')}[merge]\nconflictStyle = ${style}\n`,
    });
    const box = merged(
      start(files),
      { ...branch('aa'), ...settings('aa') },
      { ...branch('ab'), ...settings('ab') },
      settings('aa', 'ab'),
    );
    const marked = () =>
      Object.entries(box.snapshot('.'))
        .filter(([, text]) => /<{7} /.test(text))
        .map(([path]) => path);
    expect(marked()).toEqual(
      expect.arrayContaining([
        LOCK,
        'AGENTS.md',
        '.codex/config.toml',
        '.codex/MIGRATION.md',
        '.codex/cc2codex/table.json',
        '.codex/rules/cc2codex.rules',
      ]),
    );
    applyAgain(box);
    expect(marked()).toEqual([]);
    const fresh = applied({ ...base, ...branch('aa'), ...branch('ab'), ...settings('aa', 'ab') });
    for (const path of [LOCK, 'AGENTS.md', '.codex/MIGRATION.md']) expect(box.text(path)).toBe(fresh.text(path));
    expect(parseToml(box.text('.codex/config.toml'))).toEqual(parseToml(fresh.text('.codex/config.toml')));
  });

  test('are current after one more when the merge kept one side of the lock', () => {
    const [left, right] = ['aa', 'ab'].map((name) => ({ [`.claude/commands/${name}.md`]: name }));
    const box = merged(applied(SETUP), left, right, {});
    box.run('git', ['checkout', '--ours', LOCK]);
    applyAgain(box);
    expect(box.text(LOCK)).toBe(applied({ ...SETUP, ...left, ...right }).text(LOCK));
  });

  test('keep the options of both', () => {
    const box = applied(SETUP);
    for (const [name, id] of Object.entries({ left: 'mcp/db', right: 'skill/ship' })) {
      box.run('git', ['checkout', '-q', '-b', name, 'main']);
      box.cli('apply', '--exclude', id);
      box.commit();
    }
    expect(box.run('git', ['merge', 'left']).stdout).toContain('conflict in .codex/cc2codex.json');
    applyAgain(box);
    expect(JSON.parse(box.text('.codex/cc2codex.json')).exclude).toEqual(['mcp/db', 'skill/ship']);
    box.cli('undo');
    expect(box.snapshot()).toEqual(box.start);
  });

  test("leave a conflict between people's own lines to them", () => {
    const model = (name) => ({ '.codex/config.toml': `model = "${name}"\n` });
    const box = merged(applied(SETUP), model('a'), model('b'), {});
    const before = box.snapshot();
    const { status, stdout } = box.cli('apply', '--force');
    expect([status, stdout]).toEqual([1, expect.stringContaining('merge markers')]);
    expect(box.snapshot()).toEqual(before);
  });
});

describe('undo', () => {
  const PERSONAL = {
    '.gitignore': '.claude/settings.local.json\n',
    '.claude/settings.local.json': hooks({ Stop: 'echo local' }),
    '~/.claude/settings.json': hooks({ Stop: 'echo user' }),
    '~/.claude/CLAUDE.md': 'Me.\n',
    '~/.claude/skills/mine/SKILL.md': skill('mine'),
    '~/.claude.json': { mcpServers: { secret: { command: 'x', env: { TOKEN: 'abcdefghij' } } } },
    '~/.codex/config.toml': '# mine\r\nmodel = "m"',
  };

  test('restores every byte and mode, and leaves user scope alone unless told', () => {
    const box = applied({ ...SETUP, ...THEIRS, ...PERSONAL });
    expect(box.cli('undo').stdout).toContain('undo --scope user');
    expect(box.text('~/.codex/hooks.json')).toContain('runtime.mjs');
    expect(box.exists('~/.codex/cc2codex/projects')).toBe(false);
    box.cli('undo', '--scope', 'user');
    expect(box.snapshot()).toEqual(box.start);
  });

  test('with no earlier apply removes nothing, not even a generated file', () => {
    const box = project({ ...SETUP, [SHIP]: applied(SETUP).text(SHIP) });
    const start = box.snapshot();
    expect(box.json('undo', '--scope', 'all')).toMatchObject({ status: 0, changes: [] });
    expect(box.snapshot()).toEqual(start);
  });

  test('leaves and names what was edited; project trust stays, and it says so', () => {
    const box = applied(SETUP);
    box.cli('apply', '--trust');
    box.write({ [SHIP]: 'mine' });
    const { status, stdout } = box.cli('undo');
    expect([status, box.text(SHIP)]).toEqual([0, 'mine']);
    for (const words of [SHIP, 'Project trust stays']) expect(stdout).toContain(words);
    expect(parseToml(box.text('~/.codex/config.toml'))).toEqual({
      projects: { [box.repo]: { trust_level: 'trusted' } },
    });
  });
});
