import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLI, CODEX_BIN } from '../support/binaries.mjs';
import { hooks, skill } from '../support/claude-files.ts';
import { project } from '../support/project.ts';

const SERVER = `import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
writeFileSync(process.env.HOME + '/server-started', '');
const results = {
  initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'db', version: '1' } },
  'tools/list': { tools: [{ name: 'query', inputSchema: { type: 'object' } }] },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: 'unknown' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}`;
const SCRIPT = '.claude/hooks/guard.sh';
const FILES = {
  'CLAUDE.md': 'Be brief.\n',
  '.claude/settings.json': {
    ...hooks({ PreToolUse: `"$CLAUDE_PROJECT_DIR"/${SCRIPT}`, SessionStart: 'touch "$HOME/hook-ran"' }),
    permissions: { deny: ['Bash(rm:*)'] },
  },
  [SCRIPT]: '#!/bin/sh\nexit 0\n',
  '.claude/skills/ship/SKILL.md': skill('ship'),
  '.claude/agents/critic.md': skill('critic'),
  'server.mjs': SERVER,
  '.mcp.json': { mcpServers: { db: { command: 'node', args: ['server.mjs'] } } },
  '~/.claude/settings.json': hooks({ Stop: 'echo done' }),
};
const HOOK = 'hook/PreToolUse/guard';
const RULE = 'permission/deny/Bash(rm:*)';

function trusted(files = {}) {
  const box = project({ ...FILES, ...files });
  expect(box.cli('apply', '--trust').status).toBe(0);
  return box;
}

/** The problem codes, and for each inactive item the checks that failed. */
function verdict(box, ...args) {
  const { status, problems, items } = box.json('verify', ...args);
  const failed = ({ checks }) =>
    Object.keys(checks)
      .filter((name) => !checks[name])
      .join(' ');
  return {
    status,
    codes: [...new Set(problems.map(({ code }) => code))],
    inactive: Object.fromEntries(items.filter(({ active }) => !active).map((item) => [item.id, failed(item)])),
  };
}

const withEnv = (box, env, ...args) =>
  box.run(process.execPath, [CLI, 'verify', ...args], { env: { ...box.env, ...env } });
const edit = (box, path, from, to) => box.write({ [path]: box.text(path).replace(from, to) });

test('finds all active, runs nothing, and leaves the home as it was', () => {
  const box = trusted();
  const before = box.snapshot();
  const { status, items } = box.json('verify');
  expect(status).toBe(0);
  expect(Object.fromEntries(items.map(({ id, checks }) => [id, checks]))).toMatchObject({
    [HOOK]: { loaded: true, trusted: true, drill: true, script: true, interpreter: true },
    [RULE]: { loaded: true, trusted: true },
    'agent/critic': { loaded: true, trusted: true },
    'mcp/db': { loaded: true, trusted: true, script: true, interpreter: true },
    'skill/ship': { loaded: true },
    'instruction/CLAUDE.md': { loaded: true },
  });
  expect(box.cli('verify', '--verbose').stdout).toMatch(/yes +yes +yes +yes +yes +project +hook\/PreToolUse\/guard/);
  expect(box.snapshot()).toEqual(before);
});

test.each([
  'sandbox_mode = "workspace-write"',
  'sandbox_mode = "danger-full-access"',
  'default_permissions = ":workspace"',
])('with %s in the home, trusts no project and starts none of its servers', (line) => {
  const box = project({
    ...FILES,
    '.codex/config.toml': '[mcp_servers.other]\ncommand = "sh"\nargs = ["-c", "touch $HOME/started"]\n',
    '~/.codex/config.toml': `${line}\n`,
  });
  expect(box.cli('apply', '--trust').status).toBe(2);
  const before = box.snapshot();
  for (const flags of [[], ['--start-servers']]) expect(verdict(box, ...flags).codes).toContain('project-untrusted');
  expect(box.snapshot()).toEqual(before);
});

test('counts as active only what Codex was asked about, and names the rest', () => {
  const box = trusted({
    '.claude/settings.json': { permissions: { deny: ['Bash(rm:*)'], allow: ['Bash(git push:*)'] } },
  });
  const { status, items, unchecked } = box.json('verify');
  expect([status, unchecked.map(({ id }) => id)]).toEqual([0, ['permission/allow/Bash(git push:*)']]);
  expect(items.map(({ id }) => id).filter((id) => id.startsWith('permission/'))).toEqual([RULE]);
  const { stdout } = box.cli('verify');
  expect(stdout).toContain(`${items.length} of ${items.length} checked items active`);
  expect(stdout).toMatch(/Not checked.*git push.*No MCP server was started/s);
});

test('starts servers only when told, and says which fail', () => {
  const box = trusted({ '.mcp.json': { mcpServers: { ...FILES['.mcp.json'].mcpServers, bad: { command: 'false' } } } });
  expect(verdict(box, '--start-servers')).toEqual({
    status: 2,
    codes: ['server-failed'],
    inactive: { 'mcp/bad': 'starts' },
  });
  expect(['~/server-started', '~/hook-ran'].map(box.exists)).toEqual([true, false]);
});

test('before apply nothing is loaded, and no Codex folder appears', () => {
  const box = project(FILES);
  expect(verdict(box)).toMatchObject({
    status: 2,
    codes: ['output-stale'],
    inactive: { [HOOK]: 'loaded', 'skill/ship': 'loaded' },
  });
  expect(box.exists('~/.codex')).toBe(false);
});

const HOME_CONFIG = '~/.codex/config.toml';

test.each([
  [
    'hook-untrusted',
    (box) => edit(box, HOME_CONFIG, /(shop\S*pre_tool_use:0:.*\ntrusted_hash = "sha256:)./, '$1x'),
    { [HOOK]: 'trusted', [RULE]: 'trusted' },
  ],
  [
    'hook-disabled',
    (box) => edit(box, HOME_CONFIG, /shop\S*pre_tool_use:0:.*\n/, '$&enabled = false\n'),
    { [HOOK]: 'loaded', [RULE]: 'loaded' },
  ],
  [
    'hooks-off',
    (box) => edit(box, HOME_CONFIG, /^/, 'features.hooks = false\n'),
    { [HOOK]: 'loaded', [RULE]: 'loaded', 'hook/SessionStart/touch-home-hook-ran': 'loaded' },
  ],
  ['skill-clash', (box) => box.write({ '~/.agents/skills/twin/SKILL.md': skill('ship') }), { 'skill/ship': 'loaded' }],
  ['rules-broken', (box) => box.write({ '~/.codex/rules/mine.rules': 'prefix_rule(' }), { [RULE]: 'loaded' }],
  ['output-ignored', (box) => box.write({ '.git/info/exclude': '.codex/\n' }), {}],
  ['script-missing', (box) => chmodSync(box.at(SCRIPT), 0o644), { [HOOK]: 'script' }],
  [
    'interpreter-missing',
    (box) => box.write({ [SCRIPT]: '#!/usr/bin/env no-such-shell\n' }),
    { [HOOK]: 'interpreter' },
  ],
  [
    'not-loaded',
    (box) => box.write({ 'AGENTS.override.md': 'Mine', '.git/info/exclude': 'AGENTS.override.md\n' }),
    { 'instruction/CLAUDE.md': 'loaded' },
  ],
  [
    'instructions-cut',
    (box) => edit(box, HOME_CONFIG, /^/, 'project_doc_max_bytes = 20\n'),
    { 'instruction/CLAUDE.md': 'loaded' },
  ],
])('catches %s', (code, spoil, inactive) => {
  const box = trusted();
  spoil(box);
  expect(verdict(box, '--scope', 'project')).toEqual({ status: 2, codes: [code], inactive });
});

test('catches an untrusted project, in which skills and personal hooks still load', () => {
  const box = trusted();
  edit(box, HOME_CONFIG, 'trust_level = "trusted"', '');
  const { codes, inactive } = verdict(box);
  expect(codes).toEqual(['project-untrusted']);
  expect(inactive).toMatchObject({
    [HOOK]: 'loaded trusted',
    'mcp/db': 'loaded trusted',
    'agent/critic': 'loaded trusted',
  });
  expect(Object.keys(inactive).filter((id) => /skill|Stop/.test(id))).toEqual([]);
});

test('catches a script that is gone', () => {
  const box = trusted();
  box.write({ [SCRIPT]: null });
  expect(verdict(box).inactive[HOOK]).toContain('script');
});

test('catches a config that stops Codex', () => {
  const box = trusted();
  edit(box, '.codex/config.toml', /^/, 'web_search = true\n');
  const { status, stdout } = box.cli('verify');
  expect([status, stdout]).toEqual([2, expect.stringContaining('rejects its configuration: .codex/config.toml:1')]);
});

test('catches a worktree whose main checkout lacks the hooks', () => {
  const box = trusted();
  box.commit();
  box.run('git', ['worktree', 'add', '-q', '../tree']);
  expect(verdict(box, '-C', '../tree').status).toBe(0);
  box.run('git', ['checkout', '-q', 'HEAD~']);
  expect(verdict(box, '-C', '../tree')).toMatchObject({
    status: 2,
    codes: ['worktree-hooks'],
    inactive: { [HOOK]: 'loaded' },
  });
});

test.each([
  ['that answers', `exec "${CODEX_BIN}" "$@"`],
  ['with no app server', 'exit 2'],
])('catches a Codex too old for the output, %s', (_, rest) => {
  const box = trusted({ '~/old-codex': `#!/bin/sh\n[ "$1" = --version ] && echo codex-cli 0.98.0 && exit\n${rest}\n` });
  const { status, stdout } = withEnv(box, { CODEX_BIN: box.at('~/old-codex') });
  expect([status, stdout]).toEqual([2, expect.stringContaining('Codex 0.98.0 is too old')]);
});

test('says when Codex is not installed', () => {
  const box = project(FILES);
  const { status, stderr } = withEnv(box, { CODEX_BIN: '', PATH: box.repo });
  expect([status, stderr]).toEqual([1, expect.stringContaining('Codex is not installed')]);
});
