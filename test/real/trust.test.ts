import { describe, expect, test } from 'vitest';
import { handlersOf } from '../../src/codex/hooks-file.ts';
import { mayAllow } from '../../src/codex/rules.ts';
import { parseToml } from '../../src/codex/toml.ts';
import { trustHash } from '../../src/codex/trust.ts';
import { hooks, SETUP } from '../support/claude-files.ts';
import { runCodex, startAppServer } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';

const HOME_CONFIG = '~/.codex/config.toml';
const marking = (name) => hooks({ Stop: `touch "$HOME/${name}"` });

async function inCodex(box, use, cwd = box.repo) {
  const server = await startAppServer({ home: box.home, cwd });
  try {
    return await use(server, async () => (await server.request('hooks/list', { cwds: [cwd] })).data[0]);
  } finally {
    await server.close();
  }
}

const listed = (box, cwd) => inCodex(box, (_, list) => list(), cwd);

/** As a person does with /hooks. */
const trustTheirs = (box) =>
  inCodex(box, async (server, list) => {
    const theirs = (await list()).hooks.filter(({ command }) => command?.includes('runtime.mjs') === false);
    const value = Object.fromEntries(theirs.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
    await server.request('config/batchWrite', { edits: [{ keyPath: 'hooks.state', mergeStrategy: 'upsert', value }] });
  });

async function hookRuns(box, cwd, name = 'ran', options = {}) {
  await runCodex({ home: box.home, cwd, ...options });
  return box.exists(`~/${name}`);
}

test('the trust hash is the one that Codex computes', async () => {
  const events = [
    'PreToolUse',
    'PermissionRequest',
    'SessionStart',
    'UserPromptSubmit',
    'Stop',
    'SubagentStop',
    'PostCompact',
  ];
  const command = { type: 'command', command: `echo "é" 'x' \\` };
  const handlers = [
    command,
    { ...command, timeout: 0, statusMessage: 's' },
    { ...command, timeout: 86400, additionalContextLimit: 0 },
    { ...command, async: true, additionalContextLimit: 2500 },
    { ...command, onFailure: 'block' },
    { type: 'mcp_tool', server: 's', tool: 't' },
    {
      type: 'mcp_tool',
      server: 's',
      tool: 't',
      timeout: 5,
      statusMessage: 's',
      onFailure: 'block',
      input: { b: '${x}', a: [1] },
    },
  ];
  const groups = (list) => [{ hooks: list }, { matcher: 'A|B', hooks: list }];
  const brief = groups(handlers.slice(0, 3));
  const file = {
    hooks: { ...Object.fromEntries(events.map((one) => [one, groups(handlers)])), SessionEnd: brief, Interrupt: brief },
  };
  const box = project({ '~/.codex/hooks.json': file });
  const theirs = (await listed(box)).hooks.map(({ currentHash }) => currentHash);
  expect(handlersOf(file).filter((handler) => !theirs.includes(trustHash(handler)))).toEqual([]);
});

describe("the user's own Codex hooks", () => {
  test.each([
    ['project', '.claude/settings.json', '.codex/hooks.json'],
    ['user', '~/.claude/settings.json', '~/.codex/hooks.json'],
  ])('keep their position and trust through add, update and undo in %s scope', async (scope, source, path) => {
    const own = (name) => ({ type: 'command', command: `touch "$HOME/${name}"` });
    const box = project({ [source]: marking('first'), [path]: { hooks: { Stop: [{ hooks: [own('before')] }] } } });
    box.cli('apply', '--trust');
    const file = JSON.parse(box.text(path));
    file.hooks.Stop.push({ hooks: [own('after')] });
    file.hooks.SessionStart[0].hooks.push(own('inside'));
    box.write({ [path]: file });
    await trustTheirs(box);

    box.write({ [source]: marking('second') });
    expect(box.cli('apply').status).toBe(0);
    expect(await hookRuns(box, box.repo, 'second')).toBe(true);
    box.write({ '~/second': null, '~/before': null, '~/after': null, '~/inside': null });

    expect(box.cli('undo', '--scope', scope).status).toBe(0);
    const { hooks: left, warnings } = await listed(box);
    expect(warnings).toEqual([]);
    expect(left.map(({ key, trustStatus }) => `${key.split('hooks.json:')[1]} ${trustStatus}`)).toEqual([
      'session_start:0:0 trusted',
      'stop:0:0 trusted',
      'stop:2:0 trusted',
    ]);
    expect(await hookRuns(box, box.repo, 'second')).toBe(false);
    expect(['~/before', '~/after', '~/inside'].map(box.exists)).toEqual([true, true, true]);
  });
});

describe('--trust', () => {
  const MARKED = { '.claude/settings.json': marking('ran') };

  test("switches on our entries and nobody else's, also for project scope alone; without it nothing is trusted", async () => {
    const box = project({ ...MARKED, '.codex/hooks.json': marking('theirs') });
    expect(box.json('apply', '--scope', 'project').trust).toMatchObject({
      project: 'untrusted',
      untrustedHooks: ['project'],
    });
    expect(box.exists(HOME_CONFIG)).toBe(false);
    expect(box.json('apply', '--scope', 'project', '--trust')).toMatchObject({
      status: 0,
      trust: { project: 'trusted', untrustedHooks: [], granted: { project: true, hooks: ['project'] } },
    });
    expect(await hookRuns(box, box.repo)).toBe(true);
    expect(box.exists('~/theirs')).toBe(false);
    expect(box.json('apply', '--trust').changes).toEqual([]);
  });

  test('works in a linked worktree, once the main checkout has the hooks', async () => {
    const box = project(MARKED);
    box.run('git', ['worktree', 'add', '-q', '../tree']);
    const inTree = ['apply', '--trust', '-C', '../tree'];
    expect(box.json(...inTree)).toMatchObject({
      status: 2,
      trust: { withheld: [expect.stringContaining('main checkout')] },
    });
    box.cli('apply');
    expect(box.cli(...inTree).status).toBe(0);
    expect(await hookRuns(box, box.at('../tree'))).toBe(true);
  });

  test('in a monorepo trusts only the package when another one has a server that is not ours', async () => {
    const other = '[mcp_servers.x]\ncommand = "x"\n';
    const box = project({ 'web/.claude/settings.json': marking('ran'), 'api/.codex/config.toml': other });
    expect(box.cli('apply', '--trust', '-C', 'web').status).toBe(0);
    expect(Object.keys(parseToml(box.text(HOME_CONFIG)).projects)).toEqual([box.at('web')]);
    expect(await hookRuns(box, box.at('web'))).toBe(true);
  });

  test('covers a project and a Codex folder that are reached through links', async () => {
    const box = project(({ repo }) => ({
      ...MARKED,
      '~/.claude/settings.json': marking('user'),
      '~/dotfiles/config.toml': '',
      '~/.codex': { link: 'dotfiles' },
      '~/link': { link: repo },
    }));
    box.cli('apply', '--trust', '-C', box.at('~/link'));
    for (const options of [{ args: ['-C', box.at('~/link')] }, { env: { CODEX_HOME: undefined } }]) {
      box.write({ '~/ran': null, '~/user': null });
      expect([await hookRuns(box, box.repo, 'ran', options), box.exists('~/user')]).toEqual([true, true]);
    }
  });

  test.each([
    ['.codex/config.toml', '[mcp_servers.x]\ncommand = "x"\n', 'MCP server x'],
    ['.codex/config.toml', 'approval_policy = "never"\n', 'approval_policy'],
    ['.codex/rules/mine.rules', 'prefix_rule(pattern = ["curl"])\n', 'outside the sandbox'],
    ['tools/.codex/config.toml', 'sandbox_mode = "danger-full-access"\n', 'tools/.codex'],
    [HOME_CONFIG, '[projects."REPO"]\ntrust_level = "untrusted"\n', 'untrusted'],
  ])('is withheld for %s holding %j', (path, text, reason) => {
    const box = project(({ repo }) => ({ ...SETUP, [path]: text.replace('REPO', repo) }));
    expect(box.json('apply', '--trust')).toMatchObject({
      status: 2,
      trust: { project: 'untrusted', withheld: [expect.stringContaining(reason)] },
    });
    expect(box.text(HOME_CONFIG)).not.toContain('"trusted"');
  });

  test('is withheld for a key that somebody added to our server, unless it only limits it', () => {
    const box = project(SETUP);
    box.cli('apply');
    const config = box.text('.codex/config.toml');
    const statusWith = (line) => {
      box.write({ '.codex/config.toml': config.replace('[mcp_servers.db]\n', `$&${line}\n`) });
      return box.cli('apply', '--trust').status;
    };
    expect(['env = { NODE_OPTIONS = "-r x" }', 'startup_timeout_sec = 5'].map(statusWith)).toEqual([2, 0]);
  });

  test.each([
    [
      'prefix_rule(pattern=["a"], decision="forbidden") # prefix_rule()\nprefix_rule(decision = \'prompt\', pattern=["(b"],)',
      false,
    ],
    ['prefix_rule(pattern=["a"], decision="allow")', true],
    ['prefix_rule(pattern=["a"]) # decision="forbidden")', true],
    ['prefix_rule(pattern=["a"], justification=\'decision="prompt"\')', true],
    ['prefix_rule(pattern=["a"], decision="prompt" if False else "allow")', true],
    ['rule = prefix_rule\nrule(pattern=["a"])', true],
  ])('reads %j as able to allow: %s', (rules, expected) => {
    expect(mayAllow(rules)).toBe(expected);
  });
});
