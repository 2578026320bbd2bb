import { existsSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { willPrompt } from '../../src/runtime/guards/prompts.ts';
import { FILE, on, permissions, script } from '../parity/kit.mjs';
import { CLI } from '../support/binaries.mjs';
import { call, codexCommand, inputOf, patch, runCodex, shell, startAppServer } from '../support/codex-driver.mjs';
import { reporter } from '../support/mcp-servers.mjs';
import { project } from '../support/project.ts';

const RULES = '.codex/rules/cc2codex.rules';

function converted(files, repoName?: string) {
  const box = project(files, repoName);
  expect(box.json('apply', '--trust').status).toBe(0);
  return box;
}

const lastOutput = (request) => inputOf(request).findLast(({ kind }) => kind.endsWith('_output')).text;

/** Plays a turn in a session that can ask, and resolves to the commands and servers that a person was asked about. */
async function withPerson(box, script, decision, cwd = box.repo) {
  const asked = [];
  const onRequest = async ({ params }) => {
    asked.push(params.command ?? params.serverName);
    return params.serverName ? { action: decision, content: {} } : { decision };
  };
  const server = await startAppServer({ home: box.home, cwd, script, onRequest });
  onTestFinished(() => server.close());
  const { thread } = await server.request('thread/start', { cwd, model: 'gpt-5.5', approvalPolicy: 'on-request' });
  await server.turn(thread.id, 'go');
  return asked;
}

test('Codex accepts the rules file, whatever the rules hold', async () => {
  const deny = ['Bash(git push:*)', 'Bash(./publish.sh *)', 'Bash(echo "a\\b":*)', 'Bash(rm -rf *)', 'Bash(make all)'];
  const box = converted(permissions({ deny, ask: ['Bash(npm publish*)', 'Bash(größe:*)'] }));
  const decision = async (command) => {
    const run = await codexCommand(['execpolicy', 'check', '--rules', box.at(RULES), ...command.split(' ')], box);
    return JSON.parse(run.stdout).decision;
  };
  const commands = ['git push -f', './publish.sh', 'rm -rf a', 'npm publish', 'git pull', 'make all clean'];
  expect(await Promise.all(commands.map(decision))).toEqual([
    'forbidden',
    'forbidden',
    'forbidden',
    'prompt',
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

describe('an ask rule', () => {
  test('makes Codex ask for each command that the runtime lets through', async () => {
    const box = converted(permissions({ ask: ['Bash(touch asked:*)'] }));
    const plain = [
      'touch asked',
      `touch asked 'a b' "c d" e'f'"g" --date=2020-01-01 ./x,y:z@1%+`,
      `true && touch asked || true; touch asked | cat\ntouch asked '' "" 'é\n$x' "it's!"`,
      'cd . && /usr/bin/true -- 1 && touch asked',
    ];
    expect(plain.filter((command) => willPrompt(command, [['touch', 'asked']]))).toEqual(plain);
    const others = [
      'touch asked > log',
      'touch asked *',
      'A=1 touch asked',
      '(touch asked)',
      'export A && touch asked',
    ];
    const asked = await withPerson(
      box,
      [...plain, ...others].map((command) => shell(command)),
      'decline',
    );
    expect([asked.length, box.exists('asked')]).toEqual([plain.length, false]);
  });

  test('lets a person approve any other command, or an edit, in the form that the refusal gives', async () => {
    const box = converted({
      ...permissions({ ask: ['Edit(notes.txt)'] }),
      '.gitignore': '.claude/settings.local.json\n',
      '.claude/settings.local.json': { permissions: { ask: ['Bash(echo * done)'] } },
    });
    const asTold = (request) => shell(/^env CC2CODEX_ASK=1 .*/m.exec(lastOutput(request))[0]);
    const steps = [shell(`echo "it's" done > log`), asTold, shell('echo note > notes.txt'), asTold];
    expect(await withPerson(box, steps, 'accept')).toHaveLength(2);
    expect([box.text('log'), box.text('notes.txt')]).toEqual(["it's done\n", 'note\n']);
  });

  test('makes Codex ask before an MCP tool, even a read-only one', async () => {
    const box = converted({
      ...permissions({ ask: ['mcp__my-db__drop-all'] }),
      '.mcp.json': { mcpServers: { 'my-db': { command: 'node', args: ['server.cjs', 'db'] } } },
      'server.cjs': reporter,
    });
    const outputs = [];
    const end = (request) => void outputs.push(lastOutput(request));
    const steps = [call('ping', {}, 'mcp__my_db'), call('drop_all', {}, 'mcp__my_db'), end];
    expect(await withPerson(box, steps, 'accept')).toEqual(['my-db']);
    expect(outputs).toEqual([expect.stringContaining('drop-all answered')]);
  });

  test("is not answered by a hook's approval", async () => {
    const allow = `echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}'`;
    const settings = { permissions: { ask: ['Bash(touch asked:*)'] }, hooks: { PreToolUse: [on('Bash', allow)] } };
    const box = converted({ '.claude/settings.json': settings });
    expect(await withPerson(box, [shell('touch asked')], 'decline')).toHaveLength(1);
    expect(box.exists('asked')).toBe(false);
  });

  test('refuses in a worktree whose own checkout lacks the rules file', async () => {
    const box = converted(permissions({ ask: ['Bash(touch asked:*)'] }));
    box.commit();
    box.run('git', ['worktree', 'add', '-q', box.at('~/tree')]);
    box.write({ [`~/tree/${RULES}`]: null });
    expect(await withPerson(box, [shell('touch asked'), shell('touch free')], 'accept', box.at('~/tree'))).toEqual([]);
    expect([box.exists('~/tree/asked'), box.exists('~/tree/free')]).toEqual([false, true]);
  });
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
    const [
      {
        hooks: [{ command }],
      },
    ] = JSON.parse(box.text('.codex/hooks.json')).hooks.PreToolUse;
    const cwd = box.at('src');
    const payload = {
      hook_event_name: 'PreToolUse',
      session_id: 's',
      cwd,
      tool_name: 'Bash',
      tool_input: { command: 'touch bad' },
    };
    const { stdout } = box.run('/bin/zsh', ['-c', command], { cwd, input: JSON.stringify(payload) });
    expect(JSON.parse(stdout).hookSpecificOutput.permissionDecision).toBe('deny');
  });
});
