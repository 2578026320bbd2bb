import { diffLines } from 'diff';
import { expect, test } from 'vitest';
import { hooks, markdown, on, script } from '../parity/kit.mjs';
import { CLI } from '../support/binaries.mjs';
import { project } from '../support/project.ts';

const guard = on('Bash', '.claude/hooks/guard.sh');
const small = { ...hooks({ PreToolUse: [guard] }), '.claude/hooks/guard.sh': script('true'), 'CLAUDE.md': 'Shop.\n' };
const many = (count, fileOf) => Object.fromEntries(Array.from({ length: count }, (_, index) => fileOf(index)));
const onTerminal = (box, args, env = {}) =>
  box.run('script', ['-qec', `"${process.execPath}" "${CLI}" ${args}`, '/dev/null'], {
    env: { ...box.env, TERM: 'xterm', ...env },
  }).stdout;

test('--json has the documented fields', () => {
  expect(project(small).json('plan')).toMatchObject({
    version: 1,
    items: expect.arrayContaining([
      expect.objectContaining({
        id: 'hook/PreToolUse/guard',
        kind: 'hook',
        scope: 'project',
        source: { path: '.claude/settings.json', line: expect.any(Number) },
        outcome: 'wrapped',
        targets: expect.arrayContaining(['.codex/hooks.json']),
        notes: expect.any(Array),
      }),
    ]),
    changes: expect.arrayContaining([expect.objectContaining({ path: '.codex/hooks.json', action: 'create' })]),
  });
});

test('--format markdown prints the report that apply writes, and --diff the changes', () => {
  const box = project(small);
  const { stdout } = box.cli('plan', '--format', 'markdown');
  expect(box.cli('plan', '--diff').stdout).toMatch(
    /^--- \/dev\/null\n\+\+\+ b\/AGENTS\.md\n@@.*\n(?:\+.*\n)*\+Shop\.$/m,
  );
  box.cli('apply');
  expect(stdout).toBe(box.text('.codex/MIGRATION.md'));
});

test.each(['PreToolUse', 'Stop', 'Notification'])(
  'one more %s hook is a line or two of the report, and leaves hooks.json alone',
  (event) => {
    const box = project({
      ...small,
      ...hooks({ PreToolUse: [guard], Notification: [on('', 'ring')] }),
      '.claude/hooks/audit.sh': script('true'),
    });
    box.cli('apply');
    const [report, entries] = [box.text('.codex/MIGRATION.md'), box.text('.codex/hooks.json')];
    const settings = JSON.parse(box.text('.claude/settings.json'));
    settings.hooks[event] = [
      on(event === 'PreToolUse' ? 'Bash' : '', '.claude/hooks/audit.sh'),
      ...(settings.hooks[event] ?? []),
    ];
    box.write({ '.claude/settings.json': settings });
    box.cli('apply');
    const changed = diffLines(report, box.text('.codex/MIGRATION.md')).filter(({ added, removed }) => added || removed);
    expect([1, 2]).toContain(changed.reduce((sum, { count }) => sum + count, 0));
    expect(box.text('.codex/hooks.json')).toBe(entries);
  },
);

test('the terminal view of 500 items is short, and ends with the next step', () => {
  const box = project({
    ...many(200, (n) => [
      `.claude/commands/c${n}.md`,
      markdown('description: A command\nmodel: opus', 'Use $ARGUMENTS.'),
    ]),
    ...many(200, (n) => [
      `.claude/agents/a${n}.md`,
      markdown(`name: a${n}\ndescription: An agent\ntools: Read`, 'Review.'),
    ]),
    ...hooks({
      PreToolUse: Array.from({ length: 50 }, (_, n) => on('Bash', `guard${n}`)),
      TeammateIdle: Array.from({ length: 50 }, (_, n) => on('', `idle${n}`)),
    }),
  });
  const { stdout } = box.cli('plan');
  expect(stdout).toContain('500 items');
  expect(stdout.split('\n').length).toBeLessThan(60);
  expect(stdout.split('\n\n').at(-1)).toContain('Next: Run `cc2codex apply`');
  expect(box.cli('plan', '--verbose').stdout).toContain('command/c199');
});

test('colour and progress appear on a terminal only', () => {
  const box = project(small);
  const { stdout, stderr } = box.cli('plan');
  expect(stdout + stderr).not.toContain('\x1b');
  expect(onTerminal(box, 'plan')).toMatch(/Reading the Claude Code setup…[^]*\x1b\[32m/);
  expect(onTerminal(box, 'plan', { NO_COLOR: '1' })).not.toMatch(/\x1b\[\d+m/);
});

test('apply ends with what is inactive, and --trust prints what it switches on', () => {
  const box = project({
    ...small,
    '.mcp.json': { mcpServers: { db: { command: 'db-server', args: ['--read-only'] } } },
  });
  expect(box.cli('apply').stdout).toMatch(/Not active in Codex yet[^]*Next: Run `cc2codex apply --trust`/);
  const { stdout } = box.cli('apply', '--trust');
  expect(stdout.split('Trusted\n')[1]).toMatch(/\.claude\/hooks\/guard\.sh[^]*db-server --read-only/);
  expect(stdout).not.toContain('Not active');
});

test('CLAUDE_CONFIG_DIR and CODEX_HOME are honoured, and shown', () => {
  const box = project({ '~/claude/CLAUDE.md': 'Mine.\n', '~/.claude/CLAUDE.md': 'Unread.\n' });
  Object.assign(box.env, { CLAUDE_CONFIG_DIR: box.at('~/claude'), CODEX_HOME: box.at('~/codex') });
  expect(box.json('apply').changes.map(({ path }) => path)).toContain('~/codex/AGENTS.md');
  expect(box.text('~/codex/AGENTS.md')).toContain('Mine.');
  expect(box.exists('~/.codex')).toBe(false);
});

test('a later apply shows only the items that changed', () => {
  const box = project(small);
  expect(box.cli('apply').stdout).toContain('hook/PreToolUse/guard');
  box.write({ '.claude/commands/ship.md': 'Ship it.\n' });
  const { stdout } = box.cli('apply');
  expect(stdout).toMatch(/Changed items\n +native +command\/ship/);
  expect(stdout).not.toContain('hook/PreToolUse/guard');
});

test('the terminal view opens with the verdict, and says what to type', () => {
  const box = project({ ...small, '.claude/commands/ship.md': 'Ship it.\n' });
  const { stdout } = box.must('plan');
  expect(stdout.split('\n\n')[1]).toMatch(/^Every guard holds.*\nNothing needs a person\.\nEverything works\.$/);
  expect(stdout).toContain('`$ship`, not `/ship`');
});
