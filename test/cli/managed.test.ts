// The sandbox points CC2CODEX_MANAGED_DIR at ~/managed. test/real/managed.test.ts compares with both real CLIs.
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { markdown, on } from '../parity/kit.mjs';
import { project } from '../support/project.ts';
import { convertedProject, shellCall } from '../support/runtime.ts';

const MAIN = '~/managed/managed-settings.json';
const guard = (word) => ({ PreToolUse: [on('Bash', `grep -q ${word} && { echo no >&2; exit 2; }; exit 0`)] });
const guarded = (word) => ({ hooks: guard(`${word}-hook`), permissions: { deny: [`Bash(echo ${word}-rule)`] } });
const WORDS = ['managed', 'user', 'project'].flatMap((scope) => [`${scope}-hook`, `${scope}-rule`]);

const refused = (box, words = WORDS) =>
  words.filter((word) =>
    ['home', 'project'].some(
      (scope) => box.send('PreToolUse', shellCall(`echo ${word}`), { scope }).hookSpecificOutput?.permissionDecision,
    ),
  );

test('inspect lists the managed items and what they overrule, and no committed file knows of them', () => {
  const box = project({
    [MAIN]: {
      ...guarded('managed'),
      model: 5,
      env: { STAGE: 'base' },
      allowManagedHooksOnly: true,
      claudeMd: 'MARK_KEY',
    },
    '~/managed/managed-settings.d/10-stage.json': { env: { STAGE: 'MARK_DROP_IN' } },
    '~/managed/managed-mcp.json': { mcpServers: { ours: { command: 'ours' } } },
    '~/managed/CLAUDE.md': 'MARK_POLICY\n',
    '~/managed/.claude/skills/s/SKILL.md': markdown('description: S', 'MARK_SKILL'),
    '~/.claude/skills/s/SKILL.md': markdown('description: S', 'Mine.'),
    '~/.claude/settings.json': { ...guarded('user'), env: { STAGE: 'mine' }, claudeMdExcludes: ['**/CLAUDE.md'] },
    '~/.claude.json': { mcpServers: { mine: { command: 'mine' } } },
    '.claude/settings.json': guarded('project'),
  });
  const { items } = box.json('inspect');
  expect(items.filter(({ managed, loaded }) => managed && loaded).map(({ id }) => id)).toEqual(
    expect.arrayContaining([
      'instruction/managed/CLAUDE.md',
      'permission/deny/Bash(echo managed-rule)',
      'skill/s',
      'mcp/ours',
    ]),
  );
  expect(items.filter(({ loaded }) => !loaded).map(({ kind, notes }) => `${kind} ${notes[0].code}`)).toEqual([
    'hook managed-overrules',
    'skill source-shadowed',
    'setting source-invalid-entry',
  ]);
  expect(box.cli('inspect', 'permissions').stdout).toMatch(/managed-rule\) +managed/);

  box.must('apply');
  const config = parse(box.text('~/.codex/config.toml'));
  expect([Object.keys(config.mcp_servers), config.shell_environment_policy.set.STAGE]).toEqual([
    ['cc2codex', 'mcp::ours'],
    'MARK_DROP_IN',
  ]);
  expect(box.text('~/.codex/AGENTS.md')).toMatch(/MARK_POLICY[^]*MARK_KEY/);
  expect(box.text('~/.agents/skills/s/SKILL.md')).toContain('MARK_SKILL');
  expect(box.text('~/.codex/MIGRATION.md')).toMatch(/requirements\.toml[^]*additional_developer_instructions/);
  expect(box.text('~/.codex/MIGRATION.md')).toContain('you can switch them off');
  box.write({ '~/managed': null });
  expect(box.cli('check', '--scope', 'project').status).toBe(0);
});

test('their precedence holds, and follows each change at once', () => {
  const box = convertedProject({
    '~/.claude/settings.json': guarded('user'),
    '.claude/settings.json': guarded('project'),
  });
  box.commit();
  box.write({ [MAIN]: guarded('managed') });
  expect(refused(box)).toEqual(WORDS);

  box.write({
    '~/managed/managed-settings.d/only.json': { allowManagedHooksOnly: true, allowManagedPermissionRulesOnly: true },
  });
  expect(refused(box)).toEqual(['managed-hook', 'managed-rule']);

  const hooks = WORDS.filter((word) => word.endsWith('hook'));
  box.write({
    '~/managed/managed-settings.d/only.json': {},
    '.claude/settings.json': { ...guarded('project'), disableAllHooks: true },
  });
  box.commit();
  expect(refused(box, hooks)).toEqual(['managed-hook']);
  box.write({ [MAIN]: { ...guarded('managed'), disableAllHooks: false } });
  expect(refused(box, hooks)).toEqual(hooks);
  box.write({ [MAIN]: { ...guarded('managed'), disableAllHooks: true } });
  expect(refused(box, hooks)).toEqual([]);
});

test("the server's settings give way again on signing out, and a drop-in of their name is only a drop-in", () => {
  const REMOTE = '~/.claude/remote-settings.json';
  const words = ['managed-rule', 'drop-in-rule', 'server-rule'];
  const box = convertedProject({
    [MAIN]: guarded('managed'),
    '~/managed/managed-settings.d/remote-settings.json': guarded('drop-in'),
    '.claude/settings.json': guarded('project'),
  });
  expect(refused(box, words)).toEqual(['managed-rule', 'drop-in-rule']);
  box.write({ [REMOTE]: guarded('server') });
  expect(refused(box, words)).toEqual(['server-rule']);
  box.write({ [REMOTE]: null });
  expect(refused(box, words)).toEqual(['managed-rule', 'drop-in-rule']);
});

test("the server's rules end on signing out where there is no managed file", () => {
  const box = convertedProject({
    '~/.claude/remote-settings.json': guarded('managed'),
    '.claude/settings.json': guarded('project'),
  });
  expect(refused(box, ['managed-rule'])).toEqual(['managed-rule']);
  box.write({ '~/.claude/remote-settings.json': null });
  expect(refused(box, ['managed-rule'])).toEqual([]);
});

test("while Codex works in the home, a file in the server's name takes no managed rule away", () => {
  const box = convertedProject({ [MAIN]: guarded('managed') });
  const inHome = (word) => box.send('PreToolUse', shellCall(`echo ${word}`), { scope: 'home', cwd: box.home });
  expect(inHome('other')).toEqual({});
  box.write({ '~/.claude/remote-settings.json': { model: 'x' } });
  expect(inHome('managed-rule').hookSpecificOutput.permissionDecision).toBe('deny');
});
