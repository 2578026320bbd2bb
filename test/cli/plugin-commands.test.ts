import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { addressOf } from '../../src/claude/plugins/addresses.ts';
import { markdown, on, under } from '../parity/kit.mjs';
import { CLI } from '../support/binaries.mjs';
import { guardPlugin, lockedPlugin, marketplace, withForge } from '../support/forge.ts';
import { denial, shellCall, withEntries } from '../support/runtime.ts';
import { CANCEL, ENTER, inTerminal } from '../support/terminal.mjs';

const COPIES = '~/.codex/cc2codex/plugins';
const listed = (box, ...args) => box.json('plugin', 'list', ...args).plugins;
const names = (box) => listed(box).map(({ name, scope }) => `${name} ${scope}`);
const skillText = (box) => box.text('~/.agents/skills/p-go/SKILL.md');
let calls = 0;
/** Why the guards refuse each of the two commands. */
const refusals = (box, options = { scope: 'home' }) =>
  ['touch bad', 'touch good'].map((command) =>
    denial(withEntries(box).send('PreToolUse', shellCall(command, `c${calls++}`), options)),
  );
const HOLDS = [expect.stringContaining('MARK_NO'), undefined];

test.each([
  ['acme/p', { url: 'https://github.com/acme/p' }],
  ['acme/p@v1.2', { url: 'https://github.com/acme/p', ref: 'v1.2' }],
  ['acme/.github#a/b', { url: 'https://github.com/acme/.github', ref: 'a/b' }],
  ['github.com/acme/p', { url: 'https://github.com/acme/p' }],
  ['https://github.com/acme/p/tree/dev/plugins/x', { url: 'https://github.com/acme/p', ref: 'dev', path: 'plugins/x' }],
  ['git@example.com:acme/p.git#v1', { url: 'git@example.com:acme/p.git', ref: 'v1' }],
  ['work:acme/p', { url: 'work:acme/p' }],
  ...[
    '--upload-pack=touch x',
    '-u/x',
    'ext::sh -c id',
    'ssh://-oProxyCommand=id/x',
    'a@-o:x',
    '../up',
    '/etc',
    'p',
  ].map((text) => [text, undefined]),
])('the source %s', (source, address) => expect(addressOf(source)).toEqual(address));

test('a plugin keeps its commit until it is updated, and removing it leaves nothing', () => {
  const box = withForge();
  const first = box.publish('acme/p', guardPlugin('p', { 'lib/a.py': '' }));
  const start = box.snapshot();
  const { stdout } = box.must('plugin', 'add', 'acme/p');
  expect(stdout).toMatch(/starts these outside the sandbox\n.*guard\.sh/);
  expect(box.json('apply', '--scope', 'user').trust.untrustedHooks).toEqual(['user']);
  box.must('plugin', 'add', 'acme/p', '--trust');
  expect(listed(box)).toEqual([
    { name: 'p', scope: 'user', version: '1.0.0', source: 'acme/p', commit: first, lacksPackages: false },
  ]);

  const second = box.publish('acme/p', { 'commands/go.md': markdown('description: Go', 'MARK_TWO') });
  box.must('apply');
  expect(box.must('plugin', 'update', '--dry-run').stdout).toContain('Run `cc2codex plugin update` to write this');
  expect([skillText(box), listed(box)[0].commit]).toEqual([expect.stringContaining('MARK_ONE'), first]);
  const { moves, trust } = box.json('plugin', 'update');
  expect(moves).toMatchObject([{ name: 'p', before: { commit: first }, after: { commit: second } }]);
  expect([skillText(box), trust.untrustedHooks, refusals(box)]).toEqual([
    expect.stringContaining('MARK_TWO'),
    [],
    HOLDS,
  ]);

  box.write({ '~/.codex/cc2codex/state': null, '~/.codex/cc2codex/plugin-data': null });
  box.write({ [`${COPIES}/p/lib/__pycache__/a.pyc`]: '' });
  box.must('plugin', 'remove', 'p');
  const isOurs = (path) => !path.startsWith('forge/');
  expect(Object.keys(box.snapshot()).filter(isOurs)).toEqual(Object.keys(start).filter(isOurs));
});

test('an update names the guards first, also one whose script alone has changed', () => {
  const box = withForge();
  const hooks = (...scripts) => ({
    hooks: { PreToolUse: scripts.map((name) => on('Bash', `"\${CLAUDE_PLUGIN_ROOT}/${name}.sh"`)) },
  });
  const scripts = { 'gone.sh': '#!/bin/sh\n', 'same.sh': '#!/bin/sh\n' };
  box.publish('acme/p', guardPlugin('p', { 'hooks/hooks.json': hooks('guard', 'gone', 'same'), ...scripts }));
  box.must('plugin', 'add', 'acme/p');
  box.publish('acme/p', {
    'hooks/hooks.json': hooks('guard', 'same'),
    'guard.sh': '#!/bin/sh\n',
    'commands/a.md': 'A.\n',
  });
  const { stdout } = box.must('plugin', 'update');
  expect(/outside the sandbox\n([^]*?)\n\n/.exec(stdout)[1].match(/\w+\.sh/g)).toEqual(['guard.sh']);
  const [, changed] = /Changed items\n([^]*?)\n\n/.exec(stdout);
  expect(changed.split('\n').map((line) => line.trim().replace(/ \(user\) +/, ' '))).toEqual([
    'hook/PreToolUse/p:gone guard removed',
    'hook/PreToolUse/p:guard guard changed',
    'command/p:a added',
    'plugin/p changed',
  ]);
});

test.each([
  [['--trust'], []],
  [[], ['project']],
])('after add %j, the first guard that an update brings leaves %j untrusted', (flags, untrusted) => {
  const box = withForge();
  box.publish('acme/p', { 'commands/go.md': 'Go.\n' });
  box.must('plugin', 'add', 'acme/p', '--scope', 'project', ...flags);
  box.publish('acme/p', guardPlugin('p'));
  expect(box.json('plugin', 'update').trust.untrustedHooks).toEqual(untrusted);
});

test('a branch is followed, and a tag or a commit stays', () => {
  const box = withForge();
  const first = box.publish('acme/p', guardPlugin('p'));
  const git = (...args) => box.git('-C', box.at('~/forge/acme/p'), ...args);
  git('tag', '-a', '-m', 'one', 'v1');
  git('switch', '-qc', 'next');
  const second = box.publish('acme/p', { 'a.txt': 'a' });
  const commitsAt = (...args) => {
    box.must('plugin', 'add', ...args);
    const added = listed(box)[0].commit;
    const newest = box.publish('acme/p', { 'a.txt': args.join() });
    box.must('plugin', 'update');
    return [added, listed(box)[0].commit === newest];
  };
  expect(commitsAt('acme/p#next')).toEqual([second, true]);
  expect(commitsAt('acme/p', '--ref', 'v1')).toEqual([first, false]);
  expect(commitsAt(box.at('~/forge/acme/p'), '--ref', second)).toEqual([second, false]);
});

test('a submodule comes along, without its links to this machine', () => {
  const box = withForge({ '~/secret.md': 'MARK_SECRET\n' });
  box.git('config', '--global', 'protocol.file.allow', 'always');
  box.publish('acme/lib', { 'a.md': 'A.\n', 'out.md': { link: box.at('~/secret.md') } });
  box.publish('acme/p', guardPlugin('p'));
  box.git('-C', box.at('~/forge/acme/p'), 'submodule', 'add', 'https://github.com/acme/lib', 'lib');
  box.publish('acme/p', {});
  box.must('plugin', 'add', 'acme/p');
  expect(Object.keys(box.snapshot(`${COPIES}/p/lib`))).toEqual(['a.md']);
});

describe('a marketplace', () => {
  function withMarketplace() {
    const box = withForge();
    const pinned = box.publish('acme/far', under('deep/er', guardPlugin('far')));
    const whole = box.publish('acme/whole', guardPlugin('whole'));
    box.publish('acme/far', { 'deep/er/guard.sh': null });
    const own = box.publish('acme/tools', {
      ...marketplace([
        { name: 'p', source: './plugins/p', description: 'The near one' },
        { name: 'base', source: './plugins/base', dependencies: ['whole'] },
        { name: 'far', source: { source: 'git-subdir', url: 'acme/far', path: 'deep/er', ref: 'main', sha: pinned } },
        { name: 'whole', source: { source: 'github', repo: 'acme/whole' } },
        { name: 'packed', source: { source: 'npm', package: 'packed' } },
        { name: 'above', source: '../../../.ssh' },
        { name: 'climbs', source: { source: 'url', url: 'acme/far', path: '../../..' } },
        { name: 'option', source: { source: 'url', url: '--upload-pack=touch ~/ran' } },
        { name: 'refspec', source: { source: 'github', repo: 'acme/far', ref: '--upload-pack=touch' } },
        { name: 'linked', source: './plugins/linked' },
        { name: '../out', source: './plugins/base' },
      ]),
      ...under('plugins/p', guardPlugin('p', { '.claude-plugin/plugin.json': { name: 'p', dependencies: ['base'] } })),
      ...under('plugins/base', guardPlugin('base')),
      'plugins/linked': { link: box.at('~/forge/acme/whole') },
    });
    return { box, commits: { own, pinned, whole } };
  }

  test('leads to folders, to other repositories at their pins, and to what a plugin needs', () => {
    const { box, commits } = withMarketplace();
    const { items } = box.json('plugin', 'add', 'acme/tools', 'p', 'far');
    expect(items.flatMap(({ notes }) => notes.map(({ code }) => code))).not.toContain('plugin-dependencies');
    expect(listed(box).map(({ name, source, commit }) => [name, source, commit])).toEqual([
      ['base', 'acme/tools', commits.own],
      ['far', 'acme/tools', commits.pinned],
      ['p', 'acme/tools', commits.own],
      ['whole', 'acme/tools', commits.whole],
    ]);
    expect(box.exists(`${COPIES}/far/guard.sh`)).toBe(true);
    expect(box.json('plugin', 'update').changes).toEqual([]);
    const note = box.json('plugin', 'remove', 'base').items.find(({ id }) => id === 'plugin/p').notes[0];
    expect(note).toMatchObject({ code: 'plugin-dependencies', message: expect.stringContaining('base') });
  });

  test.each([
    [[], /has 11 plugins: p, base, far/],
    [['wh'], /no plugin named wh\.\nIt has whole\./],
    [['packed'], /of the kind "npm"/],
    [['above'], /neither a folder of the marketplace nor a git URL/],
    [['climbs'], /leads out of https:\/\/github.com\/acme\/far/],
    [['option'], /neither a folder of the marketplace nor a git URL/],
    [['refspec'], /is not the name of a branch/],
    [['linked'], /is listed in https:\/\/github.com\/acme\/tools\/plugins\/linked, which is no folder/],
    [['../out'], /cannot be the name of a copied plugin/],
    [['--ref', 'nowhere'], /at nowhere could not be fetched/],
  ])('%j fails whole, and leaves no scratch folder', (args, cause) => {
    const { box } = withMarketplace();
    box.write({ '~/tmp/.keep': '' });
    box.env.TMPDIR = box.at('~/tmp');
    const before = box.snapshot();
    const { status, stderr } = box.cli('plugin', 'add', 'acme/tools', ...(args.length === 1 ? ['p'] : []), ...args);
    expect([status, stderr]).toEqual([1, expect.stringMatching(cause)]);
    expect(readdirSync(box.at('~/tmp')).filter((name) => name.includes('plugin'))).toEqual([]);
    box.write({ '~/tmp': null, '~/tmp/.keep': '' });
    expect(box.snapshot()).toEqual(before);
  });

  test('offers a picker in a terminal', async () => {
    const { box } = withMarketplace();
    const cancelled = await inTerminal(box, 'plugin add acme/tools', [['The near one', CANCEL]]);
    expect([cancelled.status, cancelled.unasked, names(box)]).toEqual([1, [], []]);
    const { status } = await inTerminal(box, 'plugin add acme/tools', [['Which plugins?', `whole\t${ENTER}`]]);
    expect([status, names(box)]).toEqual([0, ['whole user']]);
  });
});

test('no link brings in a file of this machine, and one within the repository is followed, as in Claude', () => {
  const box = withForge({ '~/.ssh/key': 'MARK_SECRET\n' });
  const links = {
    'key.md': { link: box.at('~/.ssh/key') },
    skills: { link: box.at('~/.ssh') },
    'twice.md': { link: '../../hop' },
    'git.md': { link: '../../.git/config' },
    'shared.md': { link: '../../shared.md' },
  };
  box.publish('acme/tools', {
    ...marketplace([{ name: 'p', source: './plugins/p' }]),
    ...under('plugins/p', guardPlugin('p', links)),
    hop: { link: box.at('~/.ssh/key') },
    'shared.md': 'Shared.\n',
  });
  expect(box.must('plugin', 'add', 'acme/tools').stderr).toContain('These links lead out of');
  expect(Object.keys(links).filter((name) => box.exists(`${COPIES}/p/${name}`))).toEqual(['shared.md']);
  expect(JSON.stringify([box.snapshot('~/.codex'), box.snapshot('~/.agents')])).not.toContain('MARK_SECRET');
});

test("a URL's password reaches git, and neither a file nor the screen", () => {
  const box = withForge();
  box.git(
    'config',
    '--global',
    '--add',
    `url.file://${box.at('~/forge')}/.insteadOf`,
    'https://me:MARK_PW@example.invalid/',
  );
  box.publish('acme/p', guardPlugin('p'));
  const add = (name) =>
    box.cli('plugin', 'add', `https://me:MARK_PW@example.invalid/acme/${name}`, '--scope', 'project');
  const results = [add('p'), add('gone')];
  expect(results.map(({ status }) => status)).toEqual([0, 1]);
  expect(listed(box)[0].source).toBe('https://example.invalid/acme/p');
  expect(JSON.stringify([results.map(({ output }) => output), box.snapshot('.')])).not.toContain('MARK_PW');
});

test('a folder is remembered for one person, through --plugin too, and never in committed options', () => {
  const box = withForge(under('~/p', guardPlugin('p')));
  box.must('apply', '--scope', 'user', '--plugin', box.at('~/p'));
  box.must('plugin', 'add', box.at('~/p'), '--scope', 'project');
  expect(JSON.parse(box.text('.codex/cc2codex.json'))).toEqual({ version: 1, plugins: ['p'] });
  box.write({ '~/p/commands/go.md': 'MARK_TWO\n' });
  expect(box.must('plugin', 'update').stderr).toContain('--scope project');
  expect(box.text(`${COPIES}/p/commands/go.md`)).toBe('MARK_TWO\n');

  box.write({ '.codex/cc2codex.json': { plugins: ['p'], pluginSources: { p: { source: box.at('~/p') } } } });
  expect(box.cli('plugin', 'update', 'p', '--scope', 'project').stderr).toContain('No source of p is recorded');
  expect(box.text('.codex/cc2codex/plugins/p/commands/go.md')).toContain('MARK_ONE');
});

test('a private project keeps its plugin out of git, and the source goes along when it is shared', () => {
  const box = withForge({ 'CLAUDE.md': 'Hi.\n' });
  const commit = box.publish('acme/p', guardPlugin('p'));
  box.must('apply', '--private');
  box.must('plugin', 'add', 'acme/p', '--scope', 'project');
  box.must('plugin', 'update');
  expect([names(box), box.git('status', '--porcelain').stdout]).toEqual([['p local'], '']);
  box.must('apply', '--no-private');
  expect(listed(box)).toMatchObject([{ name: 'p', scope: 'project', source: 'acme/p', commit }]);
  box.must('plugin', 'remove', 'p');
  expect(names(box)).toEqual([]);
});

test('a faulty version is not taken, and a private clone leaves the team its plugin', () => {
  const box = withForge();
  box.publish('acme/p', guardPlugin('p'));
  box.must('plugin', 'add', 'acme/p', '--scope', 'project');
  box.commit();
  box.publish('acme/p', { 'hooks/hooks.json': '{\n"hooks": oops' });
  expect(box.cli('plugin', 'update')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/of p.* hooks\/hooks\.json:2: /),
  });
  box.must('apply', '--private');
  expect(box.cli('plugin', 'remove', 'p')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--no-private'),
  });
  expect(box.git('status', '--porcelain').stdout).toBe('');
});

describe('npm packages', () => {
  const withoutNpm = (box, ...args) => {
    box.write({ '~/bin/npm': '#!/bin/sh\necho "npm error no network" >&2; exit 1\n' });
    return box.run(process.execPath, [CLI, ...args], {
      env: { ...box.env, PATH: `${box.at('~/bin')}:${box.env.PATH}` },
    });
  };

  test('are installed with no script, kept by apply, renewed by an update and removed with the plugin', () => {
    const box = withForge();
    box.publish('acme/p', { ...lockedPlugin('p'), '.npmrc': 'ignore-scripts=false\nregistry=not a url\n' });
    box.must('plugin', 'add', 'acme/p', '--trust');
    expect([refusals(box), box.exists('~/script-ran')]).toEqual([HOLDS, false]);
    expect(box.json('apply').changes).toEqual([]);
    expect(box.text('~/.codex/cc2codex/lock.json')).not.toContain('node_modules');
    expect(withoutNpm(box, 'plugin', 'update').status).toBe(0);

    box.publish('acme/p', lockedPlugin('p', 'touch good'));
    const before = box.snapshot('~/.codex');
    expect(withoutNpm(box, 'plugin', 'update')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no network'),
    });
    expect(box.snapshot('~/.codex')).toEqual(before);
    box.must('plugin', 'update');
    expect(refusals(box)).toEqual(HOLDS.toReversed());
    box.must('plugin', 'remove', 'p');
    expect(box.exists(COPIES)).toBe(false);
  });

  test("are never committed; a teammate's guard refuses until they are installed, and a worktree borrows them", () => {
    const box = withForge();
    box.publish('acme/p', lockedPlugin('p'));
    box.must('plugin', 'add', 'acme/p', '--scope', 'project');
    box.commit();
    expect(box.git('ls-files').stdout).not.toContain('node_modules');
    box.must('check');
    box.git('clean', '-fdxq');
    box.write({ '~/forge': null });
    box.must('check');
    const command = 'cc2codex plugin update --packages --scope project';
    expect(box.must('apply', '--trust').stderr).toContain(command);
    expect(refusals(box, {})).toEqual([expect.stringContaining(command), expect.stringContaining(command)]);

    box.must(...command.split(' ').slice(1));
    box.git('worktree', 'add', '--detach', box.at('~/tree'));
    expect([refusals(box, {}), refusals(box, { cwd: box.at('~/tree') })]).toEqual([HOLDS, HOLDS]);
    expect(['.', '~/tree'].map((path) => box.git('-C', box.at(path), 'status', '--porcelain').stdout)).toEqual([
      '',
      '',
    ]);
    box.write({ '~/tree/.codex/cc2codex/plugins/p/guard.sh': '#!/bin/sh\necho MARK_OWN >&2; exit 2\n' });
    expect(refusals(box, { cwd: box.at('~/tree') })[1]).toContain('MARK_OWN');

    const loaded = withEntries(box).entries('project');
    withEntries(box).send('SessionStart', { source: 'startup' });
    // As a package from a registry lies there. npm links one that is part of the plugin, which git takes away.
    const words = '.codex/cc2codex/plugins/p/node_modules/words';
    box.write({ [words]: null, [`${words}/index.js`]: lockedPlugin('p')['lib/words/index.js'] });
    box.git('switch', '--detach', 'HEAD~');
    expect(refusals(box, { loaded })).toEqual(HOLDS);
  });

  test('move with the copy to another scope, and give way to those that a version ships', () => {
    const box = withForge();
    box.publish('acme/p', lockedPlugin('p'));
    box.must('plugin', 'add', 'acme/p', '--scope', 'project');
    box.must('apply', '--private', '--trust');
    expect([refusals(box), box.exists('.codex/cc2codex/plugins')]).toEqual([HOLDS, false]);
    box.publish('acme/p', { 'node_modules/words/index.js': 'module.exports = "touch good";\n' });
    box.must('plugin', 'update', '--dry-run');
    expect(refusals(box)).toEqual(HOLDS);
    box.must('plugin', 'update');
    expect([refusals(box), box.json('apply').changes]).toEqual([HOLDS.toReversed(), []]);
  });

  test('a guard that does not need them runs without, and its owner is told once', () => {
    const box = withForge();
    box.publish('acme/p', { ...lockedPlugin('p'), 'guard.sh': guardPlugin('p')['guard.sh'] });
    expect(withoutNpm(box, 'plugin', 'add', 'acme/p', '--trust', '--force').status).toBe(0);
    const message = (id) => withEntries(box).send('PreToolUse', shellCall('ls', id), { scope: 'home' }).systemMessage;
    expect([message('a'), message('b'), refusals(box)]).toEqual([
      expect.stringContaining('--packages'),
      undefined,
      HOLDS,
    ]);
  });

  test.each([['git+ssh://git@example.invalid/words.git#a'], ['file:../../../words']])(
    '%s is not installed',
    (resolved) => {
      const box = withForge();
      const lock = { lockfileVersion: 3, packages: { 'node_modules/words': { resolved } } };
      box.publish('acme/p', { ...lockedPlugin('p'), 'package-lock.json': lock });
      const { status, stderr } = box.cli('plugin', 'add', 'acme/p');
      expect([status, stderr]).toEqual([1, expect.stringContaining('neither in a registry nor in the plugin')]);
    },
  );
});
