import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { codexCommand, runCodex, shell } from '../support/codex-driver.mjs';
import { reporter, startsOf } from '../support/mcp-servers.mjs';
import { project } from '../support/project.ts';

/** Nothing is sent to it: these servers are only listed. */
const HTTP = { type: 'http', url: 'http://127.0.0.1:9/mcp' };
const stdio = (home, name, env = {}) => ({ command: 'node', args: [`${home}/server.mjs`, name], env });

function applied(files) {
  const box = project((at) => ({ '~/server.mjs': reporter, ...files(at) }));
  const plan = box.json('apply', '--trust');
  expect(plan.status).toBe(0);
  expect(box.json('plan').changes).toEqual([]);
  return { ...box, plan };
}

/** The `reporter` servers that a session in this folder starts. */
async function startedIn(box, cwd) {
  box.write({ '~/starts.log': null });
  const run = await runCodex({ home: box.home, cwd, script: [shell('sleep 1')] });
  expect(run.status, run.stderr).toBe(0);
  expect(run.stderr).not.toMatch(/MCP (server|client|startup)\b/);
  return startsOf(box.text);
}

async function merged({ home, repo }, name) {
  const { status, stdout, stderr } = await codexCommand(['mcp', 'get', name, '--json'], { home, cwd: repo });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

function otherProject(box, files) {
  box.write(Object.fromEntries(Object.entries(files).map(([path, body]) => [`~/other/${path}`, body])));
  box.run('git', ['init', '-q', box.at('~/other')]);
  return box.at('~/other');
}

test('Codex accepts every key that a server can get', async () => {
  const box = applied(() => ({
    '.claude/settings.json': {
      env: { MCP_TIMEOUT: '45000' },
      permissions: { deny: ['mcp__web__drop', 'mcp__off'], ask: ['mcp__web', 'mcp__web__wipe'] },
    },
    '.mcp.json': {
      mcpServers: {
        web: { ...HTTP, timeout: 1500, oauth: { clientId: 'id', callbackPort: 8080, scopes: 'read write' } },
        off: { command: 'true' },
      },
    },
  }));
  const strict = await codexCommand(['app-server', '--strict-config', '--disable', 'plugins'], {
    ...box,
    cwd: box.repo,
  });
  expect(strict.status, strict.stderr).toBe(0);
  expect(await merged(box, 'web')).toMatchObject({
    disabled_tools: ['drop'],
    startup_timeout_sec: 45,
    tool_timeout_sec: 2,
  });
  expect((await merged(box, 'off')).enabled).toBe(false);
});

test("a user server gives way to a project's, hands it nothing, and keeps its name elsewhere", async () => {
  const box = applied(({ home }) => ({
    '.mcp.json': { mcpServers: { db: stdio(home, 'project') } },
    '~/.claude.json': { mcpServers: { db: stdio(home, 'user', { PROBE: 'private' }) } },
  }));
  const here = await startedIn(box, box.repo);
  expect(Object.keys(here)).toEqual(['project']);
  expect(here.project.env.PROBE).toBeUndefined();

  const other = otherProject(box, { 'CLAUDE.md': 'Other.\n' });
  expect(box.json('apply', '-C', other).items.find(({ id }) => id === 'mcp/db').becomes).toBeUndefined();
  expect((await startedIn(box, other)).user.env.PROBE).toBe('private');
  expect(Object.keys(await startedIn(box, box.repo))).toEqual(['project']);
});

test('each project gets its own local server of one name, and other folders get none', async () => {
  const box = applied(({ home, repo }) => ({
    'CLAUDE.md': 'Shop.\n',
    '~/.claude.json': {
      projects: {
        [repo]: { mcpServers: { db: stdio(home, 'shop', { PROBE: 'private' }) } },
        [`${home}/other`]: { mcpServers: { db: stdio(home, 'other') } },
      },
    },
  }));
  const other = otherProject(box, { 'CLAUDE.md': 'Other.\n' });
  expect(box.json('apply', '--trust', '-C', other).status).toBe(0);
  expect(box.json('plan').changes).toEqual([]);
  expect(Object.keys(await startedIn(box, box.repo))).toEqual(['shop']);
  expect(Object.keys(await startedIn(box, other))).toEqual(['other']);
  expect(await startedIn(box, box.home)).toEqual({});

  const holders = box.run('grep', ['-rl', '"private"', box.at('~/.codex/cc2codex'), box.at('~/.codex/config.toml')]);
  expect(
    holders.stdout
      .trim()
      .split('\n')
      .map((path) => statSync(path).mode & 0o777),
  ).toEqual([0o600]);
});

test("the user's own Codex servers stay, and Codex starts", async () => {
  const own = `[mcp_servers.a]\nurl = "${HTTP.url}"\nenabled = false\n[mcp_servers.b]\nurl = "${HTTP.url}"\nenabled = false\n`;
  const box = applied(({ home, repo }) => ({
    'CLAUDE.md': 'Shop.\n',
    '~/.codex/config.toml': own,
    '~/.claude.json': {
      mcpServers: { a: stdio(home, 'user') },
      projects: { [repo]: { mcpServers: { b: stdio(home, 'local') } } },
    },
  }));
  expect(box.plan.items.find(({ id }) => id === 'mcp/a').notes[0].code).toBe('mcp-own-version');
  expect(box.text('~/.codex/config.toml')).toContain(own);
  expect(Object.keys(await startedIn(box, box.repo))).toEqual(['local']);
});

test("nothing is written when the user's own table and the project's would stop Codex", async () => {
  const box = project({
    '.mcp.json': { mcpServers: { db: HTTP } },
    '~/.codex/config.toml': '[mcp_servers.db]\ncommand = "true"\n',
  });
  const before = box.snapshot();
  const { status, stderr } = box.cli('apply', '--trust');
  expect(status).toBe(1);
  expect(stderr).toContain('Rename [mcp_servers.db] in ~/.codex/config.toml');
  expect(box.snapshot()).toEqual(before);
});

test('a relative server starts in its monorepo package, also in a linked worktree', async () => {
  const box = project({
    'apps/my web/.mcp.json': { mcpServers: { db: { command: 'node', args: ['server.mjs', 'db'] } } },
    'apps/my web/server.mjs': reporter,
    'apps/my web/src/a.ts': '',
  });
  expect(box.json('apply', '--trust', '-C', 'apps/my web').status).toBe(0);
  box.commit();
  box.run('git', ['worktree', 'add', '-q', box.at('~/tree')]);
  for (const root of [box.at('apps/my web'), box.at('~/tree/apps/my web')])
    expect((await startedIn(box, `${root}/src`)).db.cwd).toBe(root);
});

test('a server that cannot start says why', async () => {
  const box = applied(() => ({ '.mcp.json': { mcpServers: { db: { command: './gone.sh' } } } }));
  const input = '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}\n';
  const { stdout } = box.run('node', ['.codex/cc2codex/mcp-launcher.mjs', 'project', 'db'], { input });
  expect(JSON.parse(stdout).error.message).toMatch(/could not start the MCP server "db".*gone\.sh ENOENT/);
});

test('a server starts with my own token, which git does not see, and one that I took out stays off', async () => {
  const mcpJson = (mcpServers) => ({ '.mcp.json': { mcpServers } });
  const box = applied(({ home }) =>
    mcpJson({ db: stdio(home, 'db', { KEY: 'theirs' }), old: stdio(home, 'old', { A: '${HOME}' }) }),
  );
  box.commit();
  box.git('update-index', '--skip-worktree', '.mcp.json');
  box.write(mcpJson({ db: stdio(box.home, 'db-of-mine', { KEY: 'mine' }) }));
  box.must('apply', '--trust');
  expect(box.git('status', '--porcelain').stdout).toBe('');
  const started = await startedIn(box, box.repo);
  expect([started['db-of-mine'].env.KEY, started.old]).toEqual(['mine', undefined]);
});
