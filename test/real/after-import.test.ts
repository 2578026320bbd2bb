import { expect, test } from 'vitest';
import { markdown, on, script } from '../parity/kit.mjs';
import { ROOT } from '../support/binaries.mjs';
import { runCodex, shell } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';

function imported() {
  const box = project(({ repo }) => ({
    '.gitignore': '.claude/settings.local.json\n',
    '.claude/settings.json': {
      hooks: {
        PreToolUse: [on('Bash', '"$CLAUDE_PROJECT_DIR"/.claude/hooks/count.sh')],
        Stop: [on('', 'echo stopped')],
      },
    },
    '.claude/hooks/count.sh': script('echo x >> runs.log'),
    '.claude/settings.local.json': {
      env: { MINE: 'PRIVATE_VALUE' },
      hooks: { SessionStart: [on('', 'echo --token PRIVATE_FLAG')] },
    },
    '.claude/commands/db/migrate.md': markdown('description: Migrate', 'Write a migration.'),
    'CLAUDE.md': 'We call the Claude API from src/claude.ts.\n',
    '~/.claude.json': {
      projects: {
        [repo]: {
          mcpServers: {
            tracker: {
              type: 'http',
              url: 'http://127.0.0.1:9/mcp',
              headers: { Authorization: 'Bearer PRIVATE_TOKEN' },
            },
          },
        },
      },
    },
  }));
  expect(box.run(process.execPath, [`${ROOT}test/support/codex-import.mjs`]).status).toBe(0);
  return box;
}

const leftovers = ({ items }) =>
  items
    .flatMap(({ scope, id, notes }) =>
      notes.filter(({ code, fix }) => code.startsWith('import-') && fix).map(({ code }) => `${code} ${scope} ${id}`),
    )
    .sort();

test("names each thing that Codex's importer left, with the step to take", () => {
  const box = imported();
  const { stdout } = box.cli('plan');
  for (const word of ['copies tokens', 'twice', 'source-command-db-migrate', 'both']) expect(stdout).toContain(word);
  const plan = box.json('apply');
  expect(plan.status).toBe(0);
  expect(leftovers(plan)).toEqual([
    expect.stringMatching(/^import-doubled-hook local hook\/SessionStart/),
    'import-doubled-hook project hook/PreToolUse/count',
    expect.stringMatching(/^import-doubled-hook project hook\/Stop/),
    expect.stringMatching(/^import-leaked-value local hook\/SessionStart/),
    'import-leaked-value local mcp/tracker',
    expect.stringMatching(/^import-leaked-value local setting\/env.MINE/i),
    expect.stringMatching(/^import-renamed-skill project command\/db.migrate/),
    expect.stringMatching(/^import-reworded-instructions project instruction\//),
  ]);
  expect(JSON.stringify(plan)).not.toContain('PRIVATE_');
});

test('the hook that is reported does run twice, and once after the steps are taken', async () => {
  const box = imported();
  const runs = async () => {
    box.write({ 'runs.log': '' });
    box.cli('apply');
    const args = ['--dangerously-bypass-hook-trust', '--trust'];
    await runCodex({ home: box.home, cwd: box.repo, script: [shell('true')], args });
    return box.text('runs.log');
  };
  expect(await runs()).toBe('x\nx\n');

  const file = JSON.parse(box.text('.codex/hooks.json'));
  for (const groups of Object.values(file.hooks)) groups.splice(0, groups.length - 1);
  box.write({
    '.codex/hooks.json': file,
    '.codex/config.toml': null,
    '.agents/skills/source-command-db-migrate': null,
    'AGENTS.md': null,
  });
  expect(await runs()).toBe('x\n');
  expect(leftovers(box.json('plan'))).toEqual([]);
});
