import { expect, test } from 'vitest';
import { idMatcher } from '../../src/claude/rules/item-ids.ts';
import { hooks, markdown, on } from '../parity/kit.mjs';
import { project } from '../support/project.ts';

const OPTIONS = '.codex/cc2codex.json';
const setup = {
  ...hooks({ PreToolUse: [on('Bash', 'guard')] }),
  '.claude/commands/ship.md': markdown('description: Ship', 'Ship it.'),
  '~/.claude/commands/my-diary.md': markdown('description: Diary', 'Write.'),
  '~/.claude/settings.json': { permissions: { deny: ['Bash(rm:*)'] } },
};
const outcomeOf = (plan, id) => plan.items.find((item) => item.id === id).outcome;

test('apply remembers --exclude and --report, so a bare check and apply repeat them', () => {
  const box = project(setup);
  const plan = box.json('apply', '--exclude', 'command/sh*', '--report', 'docs/codex.md');
  expect(outcomeOf(plan, 'command/ship')).toBe('skipped');
  expect(JSON.parse(box.text(OPTIONS))).toEqual({ version: 1, exclude: ['command/sh*'], report: 'docs/codex.md' });
  expect([box.exists('docs/codex.md'), box.exists('.codex/MIGRATION.md'), box.exists('.agents/skills/ship')]).toEqual([
    true,
    false,
    false,
  ]);
  expect(box.cli('check').status).toBe(0);
  expect(box.json('apply').changes).toEqual([]);
});

test('an option that names a personal item stays out of the project', () => {
  const box = project(setup);
  box.cli('apply', '--exclude', 'command/my-diary');
  expect(box.run('git', ['grep', '--untracked', '-l', 'my-diary']).stdout).toBe('');
  expect(outcomeOf(box.json('plan'), 'command/my-diary')).toBe('skipped');
});

test("a project's options cannot switch off a person's guards, and an excluded guard is reported first", () => {
  const box = project({ ...setup, [OPTIONS]: { exclude: ['*'] } });
  const { items } = box.json('apply');
  expect(items.filter(({ scope }) => scope === 'user').map(({ outcome }) => outcome)).not.toContain('skipped');
  expect(box.text('.codex/MIGRATION.md')).toContain('**Weaker guards:** `hook/PreToolUse/guard`');
});

test('a hand-written options file keeps its bytes through apply and undo', () => {
  const text = '{"exclude":["command/ship"]}';
  const box = project({ ...setup, [OPTIONS]: text });
  expect(outcomeOf(box.json('apply'), 'command/ship')).toBe('skipped');
  expect(box.text(OPTIONS)).toBe(text);
  box.cli('undo');
  expect(box.text(OPTIONS)).toBe(text);
});

test('a pattern that matches nothing is named and not remembered', () => {
  const box = project(setup);
  expect(box.cli('apply', '--exclude', 'comand/ship')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('matches no item'),
  });
  expect(box.exists(OPTIONS)).toBe(false);
});

test.each([
  ['{\n  "exclude": [],\n}', ':3: not valid JSON'],
  ['{\n  "trust": true\n}', ':2: "trust" is not an option'],
  ['{\n  "exclude": "hook/*"\n}', ':2: "exclude" must be a list'],
  ['{\n  "version": 3\n}', ':2: "version" must be 1'],
  ['{\n  "plugins": ["../../elsewhere"]\n}', ':2: "plugins" must be'],
  ...['../out.md', '/tmp/out.md', '~/out.md', '.git/hooks/a.md', 'CLAUDE.md', '.claude/rules/a.md', 'run.sh'].map(
    (path) => [`{\n  "report": "${path}"\n}`, ':2: "report" must be'],
  ),
])('refuses the options %j with line and cause', (text, cause) => {
  const box = project({ ...setup, [OPTIONS]: text });
  const start = box.snapshot();
  expect(box.cli('apply')).toMatchObject({ status: 1, stderr: expect.stringContaining(OPTIONS + cause) });
  expect(box.snapshot()).toEqual(start);
});

test("--report does not overwrite somebody's Markdown, even with --force", () => {
  const box = project({ ...setup, 'README.md': '# Shop\n' });
  expect(box.cli('apply', '--report', 'README.md', '--force').status).toBe(1);
  expect(box.text('README.md')).toBe('# Shop\n');
});

test('--trust trusts no folder when there is no setup at all', () => {
  const box = project();
  expect(box.json('apply', '--trust').changes).toEqual([]);
});

test.each([
  ['hook/*/a?', 'hook/Stop/ab', true],
  ['*/Bash(*:**)', 'permission/deny/Bash(rm:*)', true],
  ['*b*b', 'ab', false],
  ['mcp/d', 'mcp/db', false],
  [`${'*a'.repeat(30)}*b`, 'a'.repeat(80), false],
])('the pattern %s against %s', (pattern, id, isMatch) => {
  expect(idMatcher([pattern])(id)).toBe(isMatch);
});

test('`$schema` is accepted, and stays when the options change', () => {
  const file = '.codex/cc2codex.json';
  const box = project({ '.claude/commands/a.md': 'A.\n', [file]: { $schema: './options.schema.json' } });
  box.must('apply');
  box.must('apply', '--exclude', 'command/a');
  expect(JSON.parse(box.text(file))).toEqual({ $schema: './options.schema.json', version: 1, exclude: ['command/a'] });
});
