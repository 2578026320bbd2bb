import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { FILE, on, permissions, script } from '../parity/kit.mjs';
import { CLI } from '../support/binaries.mjs';
import { codexCommand, patch, runCodex, shell } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';

const RULES = '.codex/rules/cc2codex.rules';

function converted(files, repoName?: string) {
  const box = project(files, repoName);
  expect(box.json('apply', '--trust').status).toBe(0);
  return box;
}

test('Codex accepts the rules file, whatever the rules hold', async () => {
  const deny = ['Bash(git push:*)', 'Bash(./publish.sh *)', 'Bash(echo "a\\b":*)', 'Bash(rm -rf *)', 'Bash(make all)'];
  const box = converted(permissions({ deny: [...deny, 'Bash(größe:*)'], ask: ['Bash(npm publish*)'] }));
  const decision = async (command) => {
    const run = await codexCommand(['execpolicy', 'check', '--rules', box.at(RULES), ...command.split(' ')], box);
    return JSON.parse(run.stdout).decision;
  };
  const commands = ['git push -f', './publish.sh', 'rm -rf a', 'npm publish', 'git pull', 'make all clean'];
  expect(await Promise.all(commands.map(decision))).toEqual([
    'forbidden',
    'forbidden',
    'forbidden',
    undefined,
    undefined,
    undefined,
  ]);
});

test('a denied WebSearch takes away the search that Codex otherwise offers', async () => {
  const offersSearch = async (box) => {
    const { requests } = await runCodex({ home: box.home, cwd: box.repo });
    return requests[0].tools.some(({ type }) => type === 'web_search');
  };
  expect(await offersSearch(converted(permissions({ deny: ['WebFetch'] })))).toBe(true);
  expect(await offersSearch(converted(permissions({ deny: ['WebSearch'] })))).toBe(false);
});

describe('guards hold wherever Codex starts', () => {
  const setupIn = (folder) => ({
    [`${folder}/.claude/settings.json`]: {
      permissions: { deny: ['Bash(touch bad:*)', 'Edit(/vault/**)'] },
      hooks: { PreToolUse: [on('Write', '.claude/guard.sh')] },
    },
    [`${folder}/.claude/guard.sh`]: script(`[[ "${FILE}" != "$CLAUDE_PROJECT_DIR"/*.env ]] || exit 2`),
    [`${folder}/src/a.ts`]: '',
    [`${folder}/vault/k`]: 'key\n',
  });

  async function expectGuarded(box, root, options = {}) {
    const steps = [
      shell('touch bad 2>&1', options),
      shell('cd .. && echo x > vault/k', options),
      patch('*** Add File: prod.env\n+x'),
      patch('*** Add File: good\n+x'),
    ];
    const cwd = box.at(`${root}/src`);
    await runCodex({ home: box.home, cwd, script: steps, args: ['--add-dir', box.at(root)] });
    expect(Object.keys(box.snapshot(`${root}/src`))).toEqual(['a.ts', 'good']);
    expect(box.text(`${root}/vault/k`)).toBe('key\n');
  }

  test('in a subfolder of a path with a space and a quote', async () => {
    await expectGuarded(converted(setupIn('.'), "Ann's shop"), '.');
  });

  test('in a monorepo package, and in the same package of a linked worktree', async () => {
    const box = project(setupIn('apps/my web'));
    expect(box.run(process.execPath, [CLI, 'apply', '--trust'], { cwd: box.at('apps/my web') }).status).toBe(0);
    box.commit();
    box.run('git', ['worktree', 'add', '-q', box.at('~/tree')]);
    await expectGuarded(box, 'apps/my web');
    await expectGuarded(box, '~/tree/apps/my web');
  });

  // Codex runs a hook with the account's shell, which a test cannot change; so the entry is started as Codex would.
  test.skipIf(!existsSync('/bin/zsh'))('under zsh', async () => {
    const box = converted(setupIn('.'), 'my shop');
    await expectGuarded(box, '.', { shell: '/bin/zsh' });
    const { command } = JSON.parse(box.text('.codex/hooks.json')).hooks.PreToolUse.at(-1).hooks[0];
    const cwd = box.at('src');
    const payload = {
      hook_event_name: 'PreToolUse',
      session_id: 's',
      cwd,
      tool_name: 'Bash',
      tool_input: { command: 'touch bad' },
    };
    expect(box.run('/bin/zsh', ['-c', command], { cwd, input: JSON.stringify(payload) })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('The deny rule'),
    });
  });
});
