// No copy is more public than its source.
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { cpSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { on, script, under } from '../parity/kit.mjs';
import { ROOT } from '../support/binaries.mjs';
import { skill } from '../support/claude-files.ts';
import { project } from '../support/project.ts';
import { denial, shellCall, withEntries } from '../support/runtime.ts';

const TOKEN = ['ghp', randomBytes(18).toString('hex')].join('_');
const KEY = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({ type: 'pkcs8', format: 'pem' });
const IN_KEY = KEY.split('\n')[3];
const COPY = '.codex/cc2codex/plugins/kit';
const KIT = { '.claude-plugin/plugin.json': { name: 'kit' }, 'commands/go.md': 'Go.\n' };

const servers = (token) => ({ mcpServers: { gh: { command: 'gh-mcp', env: { GITHUB_TOKEN: token } } } });
const guard = (command) => ({ hooks: { PreToolUse: [on('Bash', command)] } });
const refusing = (word) => `grep -q ${word} && { echo No ${word}. >&2; exit 2; }; exit 0`;
const holders = (box, text, ...paths) => box.git('grep', '--untracked', '-lF', text, '--', ...paths).stdout;
const inOutput = (box, text) => holders(box, text, '.codex', '.agents', 'AGENTS.md');
const anywhereIn = (box, folder) => (box.exists(folder) ? Object.values(box.snapshot(folder)).join() : '');
const said = ({ stdout, stderr }) => (stdout + stderr).replace(/\s+/g, ' ');
const copyKit = (box, ...flags) => box.must('apply', '--plugin', box.at('~/kit'), ...flags);
let calls = 0;

/** What the entries of the project and of the home say against a command. */
function refusals(box, command) {
  const call = shellCall(command, `c${calls++}`);
  const scopes = Object.entries({ project: '.codex/hooks.json', home: '~/.codex/hooks.json' });
  return scopes
    .filter(([, path]) => box.exists(path))
    .map(([scope]) => denial(withEntries(box).send('PreToolUse', call, { scope })) ?? '')
    .join('');
}

function cloneOf(box) {
  box.commit();
  const clone = project();
  clone.git('pull', '-q', '--no-rebase', '--allow-unrelated-histories', box.repo);
  return clone;
}

function hide(box, files, flag = '--skip-worktree') {
  box.git('update-index', flag, ...Object.keys(files));
  box.write(files);
}

describe('a file that is changed where git does not look', () => {
  test.each(['--skip-worktree', '--assume-unchanged'])("%s: the team gets git's version, and I get mine", (flag) => {
    const sources = (word) => ({
      '.mcp.json': servers(word),
      'docs/notes.md': `Log in with ${word}.\n`,
      '.claude/commands/go.md': `Go with ${word}.\n`,
      '.claude/agents/scout.md': skill('scout', word),
      '.claude/skills/ship/config.txt': word,
    });
    const box = project({
      ...sources('TEAM_VALUE'),
      'CLAUDE.md': 'Shop. @docs/notes.md\n',
      '.claude/skills/ship/SKILL.md': skill('ship'),
    });
    box.must('apply');
    box.commit();
    hide(box, sources('MY_OWN_VALUE'), flag);
    const shown = said(box.must('apply'));
    expect(box.git('status', '--porcelain').stdout).toBe('');
    for (const path of Object.keys(sources(''))) expect(shown).toContain(`${path} (changed under`);
    const { items, changes } = box.json('plan');
    expect(changes).toEqual([]);
    expect(items.filter(({ scope }) => scope === 'local').map(({ id }) => id)).toEqual(
      expect.arrayContaining(['mcp/gh', 'command/go', 'agent/scout', 'instruction/docs/notes.md']),
    );
    expect(anywhereIn(box, '~/.codex')).toContain('The copy of the ship skill lacks');
  });

  test('is named once, although a project and its package both read it', () => {
    const sources = (word) => ({ 'CLAUDE.md': `Shop, ${word}.\n`, 'packages/api/CLAUDE.md': `API, ${word}.\n` });
    const box = project({ ...sources('theirs'), 'packages/api/.claude/commands/go.md': 'Go.\n' });
    hide(box, sources('mine'));
    const { items, hints } = box.json('plan');
    expect(items.filter(({ scope }) => scope === 'local').map(({ id }) => id)).toEqual([
      'instruction/CLAUDE.md',
      'instruction/packages/api/CLAUDE.md',
    ]);
    const named = hints.flatMap(({ message }) => message.match(/\S+(?= \(changed under)/g) ?? []);
    expect(named).toEqual(['CLAUDE.md', 'packages/api/CLAUDE.md']);
    box.must('apply');
    expect(anywhereIn(box, '~/.codex').match(/Shop, mine/g)).toHaveLength(2);
  });

  test('is no different while it is unchanged, whatever its line ends', () => {
    const box = project({ 'CLAUDE.md': 'Shop.\n', '.mcp.json': servers('${GITHUB_TOKEN}') });
    box.git('update-index', '--skip-worktree', '.mcp.json');
    hide(box, { 'CLAUDE.md': 'Shop.\r\n' });
    const { items, hints } = box.json('apply');
    expect([items.filter(({ scope }) => scope !== 'project'), hints]).toEqual([[], []]);
  });

  test('my settings hold, and what I took out of them does not', () => {
    const settings = (word, ...deny) => ({
      '.claude/settings.json': {
        hooks: { PreToolUse: [on('Bash', refusing('both'), refusing(word))] },
        permissions: { deny },
      },
    });
    const box = project(settings('theirs', 'Read(team.txt)'));
    hide(box, settings('mine', 'Read(my.txt)'));
    box.must('apply', '--trust');
    const clone = cloneOf(box);
    expect(holders(clone, 'grep -q mine')).toBe('');
    expect(clone.cli('check').status).toBe(0);
    const refused = (where) =>
      ['ls both', 'ls mine', 'ls theirs', 'cat my.txt', 'cat team.txt', 'ls'].filter((one) => refusals(where, one));
    expect(refused(box)).toEqual(['ls both', 'ls mine', 'cat my.txt']);
    expect(refused(clone)).toEqual(['ls both', 'ls theirs', 'cat team.txt']);
    for (const scope of ['project', 'home'])
      expect(withEntries(box).send('UserPromptSubmit', { prompt: 'Go' }, { scope })).toEqual({});
  });

  test('a token that earlier output holds is taken out, and I am told', () => {
    const box = project({ '.mcp.json': servers('PUT_YOURS_HERE') });
    box.write({ '.mcp.json': servers(TOKEN) });
    box.must('apply');
    box.git('update-index', '--skip-worktree', '.mcp.json');
    expect(inOutput(box, TOKEN)).not.toBe('');
    expect(said(box.must('apply'))).toContain('replace each credential');
    expect(inOutput(box, TOKEN)).toBe('');
    expect(said(box.must('apply'))).not.toContain('replace each credential');
  });
});

describe('a file under a filter', () => {
  const files = {
    'CLAUDE.md': 'Shop. @vault/notes.md\n',
    'vault/notes.md': 'CLEAR_TEXT\n',
    '.claude/skills/ship/SKILL.md': skill('ship'),
    '.claude/skills/ship/vault/key.txt': 'CLEAR_TEXT\n',
    '.claude/settings.json': guard(refusing('CLEAR_TEXT')),
  };
  const attributes = (filter) => `**/vault/* filter=${filter}\nsettings.json filter=${filter}\n`;

  test.each([
    ['git-crypt', '.gitattributes'],
    ['a-name-of-my-own', '.git/info/attributes'],
  ])('%s in %s is taken out of the output, and holds for me', (filter, path) => {
    const box = project(files);
    box.must('apply');
    box.write({ [path]: attributes(filter) });
    expect(said(box.must('apply', '--trust'))).toMatch(/vault\/notes.md \(encrypted.*replace each credential/);
    expect(inOutput(box, 'CLEAR_TEXT')).toBe('');
    expect([refusals(box, 'ls CLEAR_TEXT'), refusals(box, 'ls')]).toEqual([expect.stringContaining('No CLEAR'), '']);
  });

  test('lfs hides nothing', () => {
    const box = project({ ...files, '.gitattributes': attributes('lfs') });
    box.must('apply');
    expect(box.text('.agents/skills/ship/vault/key.txt')).toBe('CLEAR_TEXT\n');
  });

  test('an encrypted part of a plugin in the repository is mine alone', () => {
    const box = project({
      ...under('kit', { ...KIT, 'hooks/hooks.json': guard(refusing('CLEAR_TEXT')) }),
      '.claude-plugin/marketplace.json': { name: 'own', plugins: [{ name: 'kit', source: './kit' }] },
      '.claude/settings.json': { enabledPlugins: { 'kit@own': true } },
      '.gitattributes': 'kit/hooks/* filter=sops\n',
    });
    box.must('apply', '--trust');
    expect(inOutput(box, 'CLEAR_TEXT')).toBe('');
    expect(refusals(box, 'ls CLEAR_TEXT')).toContain('No CLEAR');
  });
});

describe('--plugin', () => {
  test('leaves out and names what is personal, and the plugin still has it for me', () => {
    const box = project(
      under('~/kit', {
        ...KIT,
        'hooks/hooks.json': guard('"${CLAUDE_PLUGIN_ROOT}/guard.sh"'),
        'guard.sh': script(`. "$(dirname "$0")/.env.production"\n${refusing('"${WORD:-unset}"')}`),
        '.env.production': 'WORD=hushed\n',
        deploy_key: KEY,
        '.mcp.json': servers(TOKEN),
        outside: { link: '../.gitconfig' },
        'README.md': `Set GITHUB_TOKEN=${['ghp', 'x'.repeat(36)].join('_')}\n`,
      }),
    );
    const plan = said(box.must('plan', '--diff', '--plugin', box.at('~/kit')));
    const shown = said(copyKit(box, '--trust'));
    for (const name of ['.env.production', 'deploy_key:2', '.mcp.json:6', 'outside']) expect(shown).toContain(name);
    for (const secret of ['hushed', IN_KEY, TOKEN, 'dev@example'])
      expect(anywhereIn(box, '.') + plan + shown).not.toContain(secret);
    expect(box.exists(`${COPY}/README.md`)).toBe(true);

    box.write({ '~/kit': null });
    const { changes, items } = box.json('apply');
    expect(changes).toEqual([]);
    expect(items.filter(({ scope }) => scope === 'local').map(({ id }) => id)).toEqual(['plugin/kit', 'mcp/kit:gh']);
    expect([refusals(box, 'ls hushed'), refusals(box, 'ls')]).toEqual([expect.stringContaining('No hushed'), '']);
    const own = box.run('find', [box.at('~/.codex'), '-name', 'deploy_key']).stdout.trim();
    expect(statSync(own).mode & 0o077).toBe(0);
    expect(cloneOf(box).cli('check').status).toBe(0);
    expect(box.text('.codex/MIGRATION.md')).toContain('.env.production');
    const notice = () => JSON.stringify(withEntries(box).send('UserPromptSubmit', { prompt: 'Go' }));
    expect(JSON.parse(notice())).toEqual({
      hookSpecificOutput: {
        hookEventName: 'UserPromptSubmit',
        additionalContext: expect.stringMatching(/^Where a text names a skill.*$/),
      },
    });
    box.write({ [`${COPY}/guard.sh`]: script('true') });
    expect(notice()).toContain('older copy');
    box.must('undo', '--force');
    expect(anywhereIn(box, '~/.codex')).not.toContain(IN_KEY);
  });

  test('one whose guard holds a credential is mine alone, until it is mended', () => {
    const guarding = (token) => ({ '~/kit/guard.sh': script(`API_TOKEN=${token}\n${refusing('bad')}`) });
    const box = project({
      ...under('~/kit', { ...KIT, 'hooks/hooks.json': guard('"${CLAUDE_PLUGIN_ROOT}/guard.sh"') }),
      ...guarding(TOKEN),
    });
    const refused = box.cli('apply', '--scope', 'project', '--plugin', box.at('~/kit'));
    expect([refused.status, refused.stderr]).toEqual([1, expect.stringMatching(/guard.sh:2 .*\$\{API_TOKEN\}/)]);
    expect(said(copyKit(box, '--trust'))).toContain('for you alone');
    expect([box.git('status', '--porcelain').stdout, box.json('apply').changes]).toEqual(['', []]);
    expect(refusals(box, 'ls bad')).toContain('No bad');

    box.write(guarding('$MINE'));
    copyKit(box);
    expect(box.json('plan').items.filter(({ scope }) => scope === 'local')).toEqual([]);
    expect(box.exists(`${COPY}/guard.sh`)).toBe(true);
  });

  test('a personal copy is whole, and does not bring its personal files into the project later', () => {
    const box = project(under('~/kit', { ...KIT, '.env': 'A=hushed\n', outside: { link: '../.gitconfig' } }));
    copyKit(box, '--private');
    expect(anywhereIn(box, '~/.codex')).toContain('hushed');
    box.must('apply', '--no-private');
    expect(box.exists(`${COPY}/commands/go.md`)).toBe(true);
    expect(anywhereIn(box, '.')).not.toMatch(/hushed|dev@example/);
    box.must('apply', '--private');
    expect(anywhereIn(box, '~/.codex')).toContain('hushed');
  });

  test("a plugin in my home keeps its skills' credentials out of the folder of skills", () => {
    const box = project(under('~/kit/skills/ship', { 'SKILL.md': skill('ship'), 'prod.env': 'A=hushed\n' }));
    copyKit(box, '--scope', 'user');
    expect(box.text('~/.codex/cc2codex/plugins/kit/skills/ship/prod.env')).toBe('A=hushed\n');
    expect(anywhereIn(box, '~/.agents')).toMatch(/^(?![^]*hushed)[^]*Do ship/);
    expect(box.json('apply').changes).toEqual([]);
  });

  test("the project's ignore rules hold in the copy, and the plugin's travel with it", () => {
    const box = project({
      '.gitignore': '*.log\n',
      '~/market/.gitignore': '*.tmp\n/kit/cache/\n/other\n',
      ...under('~/market/kit', {
        ...KIT,
        '.gitignore': 'state/*\n!state/.keep\n!*.log\n',
        'state/.keep': '',
        'lib/.gitignore': '/built\n',
      }),
    });
    box.git('init', '-q', box.at('~/market'));
    expect(box.must('apply', '--plugin', box.at('~/market/kit')).stderr).toBe('');
    box.commit();
    box.write(under(COPY, { 'a.log': 'A', 'b.tmp': 'B', 'cache/c': 'C', 'state/d': 'D', 'lib/built': 'E' }));
    expect([box.git('status', '--porcelain').stdout, box.cli('check').status]).toEqual(['', 0]);
    expect(box.git('ls-files', `${COPY}/state`).stdout).toBe(`${COPY}/state/.keep\n`);
    expect(box.git('check-ignore', `${COPY}/other`, `${COPY}/built`).stdout).toBe('');
  });

  test('files that the project ignores are named to their owner, and in a clone that lacks them', () => {
    const box = project({ '.gitignore': 'dist\n', ...under('~/kit', { ...KIT, 'dist/tool.js': '// built\n' }) });
    const advice = `git add -f -- ${COPY}/dist/tool.js`;
    expect(copyKit(box).stderr).toContain(advice);
    const lacking = cloneOf(box).cli('check');
    expect([lacking.status, said(lacking)]).toEqual([2, expect.stringMatching(/dist\/tool.js.*git add -f/)]);
    expect(box.must('check').stderr).toContain(advice);
    box.run('sh', ['-c', advice]);
    expect([cloneOf(box).cli('check').status, box.must('check').stderr]).toEqual([0, '']);
  });

  test('an original in the repository is copied as git has it, on every machine alike', () => {
    const box = project({ '.gitignore': '.env\n', ...under('kit', { ...KIT, '.mcp.json': servers('${GH}') }) });
    box.write({ 'kit/.env': 'A=hushed\n' });
    hide(box, { 'kit/.mcp.json': servers(TOKEN) });
    box.must('apply', '--plugin', './kit');
    expect(inOutput(box, TOKEN) + inOutput(box, 'hushed')).toBe('');
    expect(anywhereIn(box, '~/.codex')).toContain(TOKEN);
    expect([box.json('apply').changes, cloneOf(box).cli('check').status]).toEqual([[], 0]);
  });

  test('a copy that 0.2.0 made is cleaned, and I am told', () => {
    const box = project();
    cpSync(join(ROOT, 'test/stored/copy/0.2.0'), box.repo, { recursive: true });
    expect(inOutput(box, 'hushed')).not.toBe('');
    expect(box.cli('check').status).toBe(2);
    expect(said(box.must('apply'))).toMatch(/\.env\.production.*replace each credential/);
    expect(anywhereIn(box, '.')).not.toContain('hushed');
    expect(anywhereIn(box, '~/.codex')).toContain('hushed');
    expect(box.text(`${COPY}/.gitignore`)).not.toContain('!');
    expect(box.json('apply').changes).toEqual([]);
  });

  test('what such a copy has written since is kept, and out of git', () => {
    const box = project();
    cpSync(join(ROOT, 'test/stored/copy/0.2.0'), box.repo, { recursive: true });
    box.write({ [`${COPY}/old.log`]: 'Started.\n' });
    box.commit();
    box.write(under(COPY, { 'logs/prompts.log': TOKEN, 'login.json': { token: TOKEN } }));
    box.must('apply');
    expect([inOutput(box, TOKEN), box.text(`${COPY}/logs/prompts.log`)]).toEqual(['', TOKEN]);
    expect([box.json('apply').changes, cloneOf(box).cli('check').status]).toEqual([[], 0]);
  });

  test('only the run that copies loads the search for credentials', () => {
    const box = project(under('~/kit', KIT));
    box.env.NODE_DEBUG = 'module';
    expect(copyKit(box).stderr).toContain('lib-secretlint.cjs');
    expect(box.must('apply').stderr).not.toContain('secretlint');
  });
});

describe('bundle', () => {
  const bundle = (box, ...flags) => box.cli('bundle', '--out', box.at('~/out'), ...flags);
  const word = randomBytes(12).toString('hex').replace(/./g, '$&k');
  const hosted = { mcpServers: { gh: { type: 'http', url: `https://a.invalid/s/${word}/mcp` } } };

  test.each([
    [TOKEN, servers(TOKEN), '.mcp.json:6 holds a credential. Write ${GITHUB_TOKEN}'],
    [word, hosted, '.mcp.json:5 holds a credential. Write ${API_TOKEN}'],
  ])('refuses a server with a credential, and ships none of it under --exclude (%#)', (secret, file, message) => {
    const box = project({ ...KIT, '.mcp.json': { mcpServers: { ...file.mcpServers, docs: { command: 'docs-mcp' } } } });
    const refused = bundle(box, '--force');
    expect([refused.status, refused.stderr, box.exists('~/out')]).toEqual([1, expect.stringContaining(message), false]);
    const done = bundle(box, '--exclude', 'mcp/kit:gh', '-v');
    expect([done.status, anywhereIn(box, '~/out')]).toEqual([0, expect.stringContaining('docs-mcp')]);
    expect(anywhereIn(box, '~/out') + said(refused) + said(done)).not.toContain(secret);
  });

  test.each([
    ['commands/go.md:1', { 'commands/go.md': `Go with ${TOKEN}.\n` }],
    ['hooks/hooks.json:9', { 'hooks/hooks.json': guard(`check ${TOKEN}`) }],
    ['lib/key.js:1', { 'run.js': "require('./lib/key');\n", 'lib/key.js': `module.exports = '${TOKEN}';\n` }],
    [
      '.env:1 holds a credential. Write ${DB_PASSWORD}',
      {
        '.gitignore': '.env\n',
        '.env': 'DB_PASSWORD=a\n',
        'hooks/hooks.json': guard('. "${CLAUDE_PLUGIN_ROOT}/.env"'),
      },
    ],
    ['.env:1', { '.gitignore': '.env\n', '.env': 'A_KEY=a\n', 'run.sh': script('. "$(dirname "$0")/.env"') }],
    ['.mcp.json is needed', { '.gitattributes': '.mcp.json filter=git-crypt\n', '.mcp.json': servers('a') }],
    [
      '.claude-plugin/marketplace.json:7',
      {
        '.claude-plugin/marketplace.json': { name: 'm', plugins: [{ name: 'kit', source: './', description: TOKEN }] },
      },
    ],
  ])('refuses what it cannot work without: %s', (where, files) => {
    const box = project({ ...KIT, ...files });
    const { status, stderr } = bundle(box);
    expect([status, stderr, box.exists('~/out')]).toEqual([1, expect.stringContaining(where), false]);
  });

  test('leaves out and names the credentials that it does not need, also in a skill', () => {
    const secrets = {
      deploy_key: KEY,
      'prod.env': 'A=hushed\n',
      '.git-credentials': 'https://me:hushed@git.invalid\n',
      'skills/ship/login.txt': TOKEN,
    };
    const box = project({ ...KIT, ...secrets, 'skills/ship/SKILL.md': skill('ship'), 'notes.txt': 'Team.\n' });
    hide(box, { 'notes.txt': 'hushed\n' });
    const done = bundle(box);
    expect([done.status, anywhereIn(box, '~/out')]).toEqual([0, expect.stringContaining('Team.')]);
    for (const secret of ['hushed', IN_KEY, TOKEN]) expect(anywhereIn(box, '~/out')).not.toContain(secret);
    for (const name of [...Object.keys(secrets), 'notes.txt']) expect(said(done)).toContain(name);
  });

  test("a guard that names the project's .env does not need the plugin's", () => {
    const box = project({
      ...KIT,
      '.gitignore': '.env\n',
      '.env': 'A_KEY=a\n',
      'hooks/hooks.json': guard(refusing('/.env')),
    });
    expect(bundle(box).status).toBe(0);
  });

  test('overrides no ignore rule, and says what git then lacks', () => {
    const box = project({ ...KIT, '.gitignore': 'dist\n', 'dist/tool.js': '// built\n' });
    box.git('add', '-f', 'dist');
    expect(box.must('bundle').stderr).toContain('git add -f -- .agents/plugins/kit/cc2codex/plugins/kit/dist/tool.js');
    expect(cloneOf(box).cli('bundle', '--check').status).toBe(2);
  });
});

test('eject makes no linked, hidden or encrypted file committable', () => {
  const box = project({
    '.gitignore': '/.env\n',
    '.gitattributes': '.claude/hooks/vault filter=git-crypt\n',
    '.env': 'A=hushed\n',
    '.claude/settings.json': guard('"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh'),
    ...under('.claude/hooks', {
      'guard.sh': script('true'),
      linked: { link: '../../.env' },
      vault: 'hushed\n',
      config: 'Team.\n',
    }),
  });
  hide(box, { '.claude/hooks/config': 'hushed\n' });
  box.must('apply');
  box.must('eject');
  expect(inOutput(box, 'hushed')).toBe('');
  expect([box.text('.claude/hooks/linked'), inOutput(box, '#!/bin/bash')]).toEqual(['A=hushed\n', '']);
});

test('eject does not list an encrypted file to delete, since teammates have no other copy', () => {
  const box = project({
    '.gitattributes': '.mcp.json filter=git-crypt\nvault.md filter=git-crypt\n',
    '.mcp.json': servers('hushed'),
    ...under('.claude/commands', { 'go.md': 'Go.\n', 'vault.md': 'hushed\n' }),
  });
  box.must('apply');
  expect(box.json('eject').deletable).toEqual(['.claude/commands/go.md']);
});
