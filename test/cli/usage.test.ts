import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hooks, on } from '../parity/kit.mjs';
import { CLI } from '../support/binaries.mjs';
import { project } from '../support/project.ts';

const guarded = hooks({ PreToolUse: [on('Bash', 'guard')] });
const BROKEN = '{\n  "hooks": {\n    // a comment\n  }\n}\n';

test.each([
  [[], 'Name a command'],
  [['aply'], 'Did you mean apply?'],
  [['sync'], '`cc2codex apply`'],
  [['-C', '.', 'status'], '`cc2codex check --scope all`'],
  [['doctor'], '`cc2codex verify`'],
  [['apply', '--trust', '--dry-run'], '`cc2codex plan`'],
  [['undo', '--global'], '`cc2codex undo --scope user`'],
  [['plugin', 'install', 'x'], '`cc2codex plugin add SOURCE [NAME]`'],
  [['plugin', 'remove', 'x'], 'No plugin named x was added'],
  [['plan', '--scope', 'team'], 'Choices: "all", "project", "user"'],
  [['apply', '--trsut'], 'Unknown argument: trsut'],
  [['apply', '--exclude'], 'exclude'],
  [['inspect', 'hocks'], 'Did you mean `hooks`?'],
  [['plan', '-C', 'nowhere'], 'is not a folder'],
  [['apply', '--scope', 'user', '--report', 'x.md'], '--report writes into a project'],
  [['apply', '--report', '../out.md'], 'inside the project'],
])('%j is a usage error', (args, cause) => {
  const box = project(guarded);
  const start = box.snapshot();
  expect(box.cli(...args)).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining(cause) });
  expect(box.snapshot()).toEqual(start);
});

test('an error is JSON too when JSON was asked for', () => {
  expect(project().json('plan', '-C', 'nowhere')).toMatchObject({
    status: 1,
    version: 1,
    error: { message: expect.stringContaining('nowhere') },
  });
});

test.each([
  [[]],
  [['plan']],
  [['apply']],
  [['check']],
  [['undo']],
  [['verify']],
  [['inspect']],
  [['init']],
  [['plugin', 'add']],
])('the help of %j has examples', (command) => {
  expect(project().cli(...command, '--help')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Examples:\n +cc2codex /),
  });
});

test('completion offers commands, flags and their values in bash', () => {
  const box = project();
  box.write({
    '~/bin/cc2codex': `#!/bin/sh\nexec "${process.execPath}" "$CLI" "$@"\n`,
    '~/completion.bash': box.cli('completion').stdout,
  });
  const complete = (...words) => {
    const call = `. ~/completion.bash; COMP_WORDS=(cc2codex "$@"); COMP_CWORD=$#; _cc2codex_yargs_completions; echo "\${COMPREPLY[*]}"`;
    return box
      .run('bash', ['-c', call, '_', ...words], {
        env: { ...box.env, CLI, PATH: `${box.at('~/bin')}:${box.env.PATH}` },
      })
      .stdout.trim();
  };
  expect([complete('ap'), complete('apply', '--tr'), complete('plan', '--scope', 'u')]).toEqual([
    'apply',
    '--trust',
    'user',
  ]);
});

test('a broken settings file gives its path, line and cause, and the rest converts', () => {
  const box = project({ '.claude/settings.json': BROKEN, 'CLAUDE.md': 'Shop.\n' });
  const { status, stdout, stderr } = box.cli('apply');
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).toMatch(/\.claude\/settings\.json:3: .*comment/);
  expect(box.text('AGENTS.md')).toContain('Shop.');
});

test.each([
  ['manual', hooks({ TeammateIdle: [on('', 'ring')] })],
  ['invalid', { '.claude/settings.json': BROKEN }],
])('--strict exits 2 and writes nothing for a %s item', (_, files) => {
  const box = project({ ...files, 'CLAUDE.md': 'Shop.\n' });
  const start = box.snapshot();
  expect(box.cli('apply', '--strict').status).toBe(2);
  expect(box.snapshot()).toEqual(start);
  box.cli('apply');
  expect([box.cli('check').status, box.cli('check', '--strict').status]).toEqual([0, 2]);
});

test.each([
  ['turns unreadable', { '.claude/settings.json': BROKEN }, /\.claude\/settings\.json:3: .*comment/],
  ['is gone whole', { '.claude': null }, /project scope is gone/],
])('guards do not vanish when their source %s', (_, edit, cause) => {
  const box = project(guarded);
  box.cli('apply');
  box.write(edit);
  const start = box.snapshot();
  expect(box.cli('apply')).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) });
  expect(box.snapshot()).toEqual(start);
  expect(box.cli('apply', '--force').status).toBe(0);
  expect(box.exists('.codex/hooks.json')).toBe(false);
});

test('with no setup, apply writes nothing and says where to look', () => {
  const box = project();
  const start = box.snapshot();
  expect(box.cli('apply')).toMatchObject({ status: 0, stdout: expect.stringContaining('-C DIR') });
  expect(box.snapshot()).toEqual(start);
});

describe('a command loads only what it uses', () => {
  /** The files of dist/ that a run loads, as one text. */
  function loadedBy(...args) {
    const box = project({ '.claude/commands/ship.md': 'Ship it.\n' });
    const { stderr } = box.run(process.execPath, [CLI, ...args], { env: { ...box.env, NODE_DEBUG: 'module' } });
    return [...stderr.matchAll(/ load "(.*\.cjs)" for/g)].map(([, file]) => readFileSync(file, 'utf8')).join('');
  }
  /** A text that only this part has, and that no build shortens. */
  const PARTS = {
    convert: 'Its matcher is not a valid regular expression',
    verify: 'No MCP server was started',
    bundle: 'A bundle is public, so nothing was written',
    prompts: 'Intl.Segmenter',
  };

  test.each([
    ['--help', []],
    ['apply', ['convert']],
    ['bundle', ['convert', 'bundle']],
    ['init', ['convert', 'verify', 'prompts']],
  ])('%s', (command, parts) => {
    // The build breaks long lines, also inside a text.
    const loaded = loadedBy(command).replaceAll('\\\n', '');
    expect(Object.keys(PARTS).filter((part) => loaded.includes(PARTS[part]))).toEqual(parts);
  });
});
