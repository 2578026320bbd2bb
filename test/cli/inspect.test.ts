import { describe, expect, test } from 'vitest';
import { hooks, installed, on } from '../parity/kit.mjs';
import { project } from '../support/project.ts';

const withHiddenHook = ({ home }) => ({
  ...installed(home, {
    again: { 'hooks/hooks.json': { hooks: { Stop: [on('', 'bash "${CLAUDE_PLUGIN_ROOT}/stop.sh"')] } }, 'stop.sh': '' },
  }),
  ...hooks({ PreToolUse: [on('Edit|Write', 'protect-env')] }),
  'CLAUDE.md': 'Shop.\n',
});

test('shows settings and plugin hooks in one table, with their origin, and writes nothing', () => {
  const box = project(withHiddenHook);
  const start = box.snapshot();
  const { stdout, status } = box.cli('inspect', 'hooks');
  expect(status).toBe(0);
  expect(stdout).toMatch(/PreToolUse +Edit\|Write +project +\.claude\/settings\.json:\d+\s+protect-env/);
  expect(stdout).toMatch(
    /Stop +\* +plugin again \(user\) +~\/\S+hooks\.json:\d+\s+bash "\$\{CLAUDE_PLUGIN_ROOT\}\/stop\.sh"/,
  );
  expect(stdout).not.toContain('CLAUDE.md');
  expect(box.snapshot()).toEqual(start);
});

test('gives the same as JSON, and every kind when none is named', () => {
  const box = project(withHiddenHook);
  expect(box.json('inspect', 'hook').items).toMatchObject([
    { event: 'PreToolUse', matcher: 'Edit|Write', scope: 'project', loaded: true },
    { event: 'Stop', plugin: 'again', scope: 'user', loaded: true },
  ]);
  expect(box.json('inspect').items.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(['hook', 'plugin', 'instruction']),
  );
});

test('names a settings file that Claude rejects, since its hooks are missing', () => {
  const { stdout } = project({ '.claude/settings.json': '{\n  "hooks": {},\n}\n' }).cli('inspect', 'hooks');
  expect(stdout).toContain('Claude Code loads no hooks here.');
  expect(stdout).toMatch(/\.claude\/settings\.json:[23]\s+.*comma/);
});

test('fits the screen, and --verbose cuts nothing', () => {
  const command = `check ${'--long-option value '.repeat(15)}--last`;
  const box = project(hooks({ PreToolUse: [on('Edit|Write|MultiEdit|NotebookEdit', command)] }));
  box.env.COLUMNS = '60';
  const widest = (...flags) =>
    Math.max(
      ...box
        .must('inspect', ...flags)
        .stdout.split('\n')
        .map(({ length }) => length),
    );
  expect(widest()).toBeLessThanOrEqual(60);
  expect(box.must('inspect').stdout).toContain('…');
  expect(box.must('inspect', '--verbose').stdout).toContain('--last');
});

describe('with the id of an item', () => {
  const agent = (name) => ({
    [`.claude/agents/${name}.md`]: `---\nname: ${name}\ndescription: A\nmodel: opus\n---\nGo.\n`,
  });
  const files = { ...agent('reviewer'), ...agent('reviewer-2'), '.claude/commands/ship.md': 'Ship it.\n' };

  test('it shows the source, the outcome, what it becomes, and every note with its fix', () => {
    const box = project(files);
    const { stdout } = box.must('inspect', 'agent/reviewer', '/ship');
    expect(stdout).toMatch(
      /^agent\/reviewer\n[^]*\.claude\/agents\/reviewer\.md[^]*partial[^]*reviewer\.toml[^]*Fix: /,
    );
    expect(stdout).toMatch(/\ncommand\/ship\n[^]*Becomes +\$ship/);
    expect(stdout).not.toContain('reviewer-2');
    const planned = box.json('plan').items.find(({ id }) => id === 'agent/reviewer');
    expect(box.json('inspect', 'agent/reviewer').items).toMatchObject([planned]);
    expect(box.exists('.codex')).toBe(false);
  });

  test.each([
    ['agent/rev', '`agent/reviewer`, `agent/reviewer-2`'],
    ['command/shpi', '`command/ship`'],
    ['agnts', '`agents`'],
    ['nothing-alike', 'lists the ids'],
  ])('%s gets help', (name, help) => {
    expect(project(files).cli('inspect', name)).toMatchObject({ status: 1, stderr: expect.stringContaining(help) });
  });
});

test('an outcome that no item has is not taken for a misspelt name', () => {
  const { status, stderr } = project({ 'CLAUDE.md': 'Be brief.\n' }).cli('inspect', 'partial');
  expect([status, stderr]).toEqual([1, expect.stringContaining('No item is partial.')]);
});
