import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { markdown, on } from '../parity/kit.mjs';
import { project } from '../support/project.ts';

const personal = (box) => ({
  '.gitignore': '.env\n.claude/settings.local.json\nCLAUDE.local.md\nkey.txt\n',
  '.env': 'DATABASE=PRIVATE_DOTENV\n',
  'CLAUDE.md': 'Shop. @.env\n',
  '.claude/skills/deploy/SKILL.md': markdown('description: Deploy', 'Use key.txt.'),
  '.claude/skills/deploy/key.txt': 'PRIVATE_SKILL_FILE\n',
  '.claude/settings.local.json': {
    env: { MINE: 'PRIVATE_LOCAL_ENV' },
    hooks: { Stop: [on('', 'notify --token PRIVATE_HOOK_FLAG')] },
    permissions: { allow: ['Bash(echo PRIVATE_LOCAL_ENV)'] },
  },
  '~/.claude/settings.json': { env: { THEIRS: 'PRIVATE_USER_ENV', ANTHROPIC_API_KEY: 'PRIVATE_SIGN_IN' } },
  '~/.codex/config.toml': 'notify = [\n  "ring", "PRIVATE_THEIRS"\n] # PRIVATE_COMMENT\n',
  '~/.claude.json': {
    mcpServers: {
      db: { command: 'db', args: ['postgres://me:PRIVATE_IN_URL@localhost/db'], env: { DSN: 'PRIVATE_SERVER_ENV' } },
      hosted: { type: 'http', url: 'http://127.0.0.1:9/s/PRIVATE_IN_PATH_0123456789/mcp' },
      keyed: { command: 'keyed', args: ['--key', 'PRIVATE_ARGUMENT', '${HOME}'] },
    },
    projects: {
      [box.repo]: {
        mcpServers: {
          tracker: { type: 'http', url: 'http://127.0.0.1:9/mcp', headers: { 'X-Who': 'PRIVATE_HEADER' } },
        },
      },
    },
  },
});

const VIEWS = [
  ['plan', '--verbose', '--diff'],
  ['plan', '--json', '--diff'],
  ['plan', '--format', 'markdown'],
  ['check', '--scope', 'all', '--diff'],
  ['inspect'],
  ['inspect', '--json'],
  ['apply', '--trust', '--verbose'],
];

test('no view shows a personal value', () => {
  const box = project(personal);
  for (const args of VIEWS) {
    const { stdout, stderr } = box.cli(...args);
    expect(stdout).toContain('tracker');
    expect((stdout + stderr).match(/.*PRIVATE_.*/g), args.join(' ')).toBeNull();
  }
});

test('nor does the diff that replaces or removes one', () => {
  const box = project(personal);
  box.cli('apply');
  box.write({
    '.claude/settings.local.json': { env: { MINE: 'PRIVATE_NEW' } },
    '~/.claude/settings.json': {},
    '~/.claude.json': {},
    '.env': 'DATABASE=other\n',
  });
  const { stdout } = box.cli('plan', '--diff');
  expect(stdout).toContain('config.toml');
  expect(stdout.match(/.*PRIVATE_.*/g)).toBeNull();
});

test('personal values reach no committable file, and only files that nobody else can read', () => {
  const box = project(personal);
  const { changes } = box.json('apply');
  expect(box.run('git', ['grep', '--untracked', '-l', 'PRIVATE_']).stdout).toBe('');
  const holders = changes.map(({ path }) => path).filter((path) => box.text(path).includes('PRIVATE_'));
  expect(holders).not.toEqual([]);
  expect(holders.filter((path) => statSync(box.at(path)).mode & 0o077)).toEqual([]);
  expect(holders.filter((path) => box.text(path).includes('PRIVATE_SIGN_IN'))).toEqual([]);
});

test('outside a repository, an imported .env stays out of the project output', () => {
  const box = project({ '.env': 'DATABASE=PRIVATE_DOTENV\n', 'CLAUDE.md': 'Shop. @.env\n' });
  box.write({ '.git': null });
  box.cli('apply');
  expect(box.text('AGENTS.md')).toContain('Shop.');
  expect(box.text('AGENTS.md')).not.toContain('PRIVATE_');
});

test('a token that was committed to the Claude setup is masked in the report and the views', () => {
  const token = `ghp_${'a1'.repeat(18)}`;
  const box = project({
    '.claude/settings.json': {
      hooks: { Stop: [on('', `notify ${token}`)] },
      permissions: { allow: [`Bash(curl -u me:${token}:*)`] },
    },
    '.mcp.json': { mcpServers: { tracker: { command: 'tracker', env: { TRACKER_TOKEN: token } } } },
  });
  for (const args of VIEWS) expect(box.cli(...args).stdout).not.toContain('a1a1a1');
  expect(box.text('.codex/MIGRATION.md')).toContain('notify ****');
});
