import { expect, test } from 'vitest';
import { installed, markdown, mcpServer, on, script } from '../parity/kit.mjs';
import { project } from '../support/project.ts';
import { codexTurn } from '../support/turns.mjs';

const TABLE = '.codex/cc2codex/table.json';

function leave(box, ...flags) {
  box.must('apply', '--trust');
  const { deletable } = JSON.parse(box.must('eject', '--json', ...flags).stdout);
  box.write(Object.fromEntries(deletable.map((path) => [path, null])));
  box.commit();
  return deletable;
}

test('an ejected project works without its Claude files, and follows edits with no new trust', async () => {
  const box = project({
    'CLAUDE.md': 'MARK_MEMORY\n',
    '.claude/settings.json': {
      permissions: { deny: ['Bash(touch one:*)'] },
      hooks: { PreToolUse: [on('Bash', '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh')] },
      enableAllProjectMcpServers: true,
    },
    '.claude/hooks/guard.sh': script(
      '. "$(dirname "$0")/../lib/refuse.sh"\ngrep -qf "$CLAUDE_PROJECT_DIR/.claude/words" && refuse; exit 0',
    ),
    '.claude/lib/refuse.sh': 'refuse() { echo MARK_NO >&2; exit 2; }\n',
    '.claude/words': 'touch bad\n',
    '.claude/rules/api.md': markdown('paths: ["api/**"]', 'MARK_RULE'),
    '.claude/commands/fix.md': 'Fix #$ARGUMENTS.\n',
    '.claude/server.mjs': mcpServer,
    '.mcp.json': { mcpServers: { probe: { command: 'node', args: ['.claude/server.mjs', 'MARK_SERVER'] } } },
    'api/a.txt': 'a\n',
  });
  expect(leave(box)).toEqual(['.claude/commands', '.claude/rules', '.claude/settings.json', '.mcp.json', 'CLAUDE.md']);

  const waitForServer = 'until [ -e ~/mcp.log ]; do sleep 0.2; done';
  const first = await codexTurn(box, ['touch bad', 'touch one', 'touch good', 'cat api/a.txt', waitForServer], {
    prompt: '$fix 7',
  });
  expect(['bad', 'one', 'good'].map(box.exists)).toEqual([false, false, true]);
  for (const text of ['MARK_MEMORY', 'MARK_RULE', 'Fix #']) expect(first.seen).toContain(text);
  expect(first.seen).not.toContain('cc2codex apply');
  expect(box.text('~/mcp.log')).toContain('MARK_SERVER');
  expect(box.git('grep', '-lF', box.home).stdout).toBe('');

  box.write({
    [TABLE]: box.text(TABLE).replace('touch one', 'touch two'),
    '.claude/words': 'touch worse\n',
    '.codex/instructions/rules/api.md': 'MARK_EDITED\n',
  });
  const second = await codexTurn(box, ['touch bad', 'touch worse', 'touch one', 'touch two', 'cat api/a.txt']);
  expect(['bad', 'worse', 'one', 'two'].map(box.exists)).toEqual([true, false, true, false]);
  expect(second.seen).toContain('MARK_EDITED');

  const verified = box.json('verify');
  expect(verified.status).toBe(0);
  expect(verified.items.map(({ id }) => id)).toEqual(
    expect.arrayContaining(['permission/deny/Bash(touch two:*)', 'command/fix']),
  );
  box.write({ '.claude/hooks/guard.sh': null });
  expect(box.cli('verify').status).toBe(2);
});

test("an ejected home keeps its plugin's guard and command when all of Claude's folder goes", async () => {
  const box = project(({ home }) => ({
    ...installed(home, {
      safe: {
        'hooks/hooks.json': { hooks: { PreToolUse: [on('Bash', '"${CLAUDE_PLUGIN_ROOT}/guard.sh"')] } },
        'guard.sh': script('grep -q "touch bad" && { echo MARK_NO >&2; exit 2; }; exit 0'),
        'commands/help.md': markdown('description: Helps', 'Read ${CLAUDE_PLUGIN_ROOT}/guard.sh'),
      },
    }),
    '~/.claude/projects/shop/chat.jsonl': '{}\n',
  }));
  expect(leave(box, '--scope', 'user').join()).not.toContain('projects');
  box.write({ '~/.claude': null, '~/market': null });

  const { seen } = await codexTurn(box, ['touch bad', 'touch good'], { prompt: '$safe:help' });
  expect(['bad', 'good'].map(box.exists)).toEqual([false, true]);
  expect(seen).toContain(`Read ${box.home}/.codex/cc2codex/plugins/safe/guard.sh`);
  expect(box.cli('verify', '--scope', 'user').status).toBe(0);
});

test('packages are ejected and verified with their repository', async () => {
  const box = project({
    'CLAUDE.md': 'Root.\n',
    'api/.claude/settings.json': { permissions: { deny: ['Bash(touch bad)'] } },
  });
  expect(leave(box)).toEqual(['CLAUDE.md', 'api/.claude']);
  await codexTurn(box, ['touch bad', 'touch good'], { cwd: box.at('api') });
  expect(['api/bad', 'api/good'].map(box.exists)).toEqual([false, true]);
  expect(box.json('verify')).toMatchObject({
    status: 0,
    items: expect.arrayContaining([expect.objectContaining({ kind: 'permission' })]),
  });
});
