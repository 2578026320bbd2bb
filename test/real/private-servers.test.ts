// A project's private server stands in the home's config, so Codex starts its line in every folder.
import { parse, stringify } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { script } from '../parity/kit.mjs';
import { call, shell, startAppServer } from '../support/codex-driver.mjs';
import { reporter, startsOf } from '../support/mcp-servers.mjs';
import { project } from '../support/project.ts';
import { codexTurn } from '../support/turns.mjs';

/** `folder` of the repository has the server. `node` on the PATH logs each start of its launcher. */
function withPrivateServer(folder = '.') {
  const box = project({
    '~/s': reporter,
    '~/bin/node': script(`case $* in *' local '*) echo >> ~/launchers ;; esac; exec '${process.execPath}' "$@"`),
    'app/src/a': '',
    'app/CLAUDE.md': 'App.\n',
    '~/work/shop-2/a': '',
    '~/plain/a': '',
  });
  const mcpServers = { db: { command: box.at('~/s'), args: ['db'] } };
  box.write({ '~/.claude.json': { projects: { [box.at(folder)]: { mcpServers } } } });
  box.commit();
  expect(box.cliIn(folder, 'apply', '--trust').status).toBe(0);
  box.git('worktree', 'add', '-q', box.at('~/tree'));
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'a'], ['worktree', 'add', box.at('~/other-tree')]])
    box.git('-C', box.at('~/work/shop-2'), ...args);
  return { ...box, withLog: { PATH: `${box.at('~/bin')}:${process.env.PATH}` } };
}

/** The folder in which the server ran, if the model could call it. */
async function servedIn(box, folder) {
  box.write({ '~/starts.log': '' });
  const { seen } = await codexTurn(box, ['sleep 2', call('ping', {}, 'mcp__db')], { cwd: box.at(folder) });
  return seen.includes('db ping answered') && startsOf(box.text).db.cwd;
}

test('it serves its project, a subfolder, a link to it and its worktrees', async () => {
  const box = withPrivateServer();
  box.git('worktree', 'add', '-q', box.at('~/relative'));
  box.write({ '~/link': { link: box.repo }, '~/relative/.git': 'gitdir: ../work/shop/.git/worktrees/relative\n' });
  const places = { '.': '.', 'app/src': '.', '~/link/app': '.', '~/tree/app': '~/tree', '~/relative': '~/relative' };
  for (const [folder, root] of Object.entries(places)) expect(await servedIn(box, folder)).toBe(box.at(root));
});

test("a package's serves that package in a worktree", async () => {
  const box = withPrivateServer('app');
  expect([await servedIn(box, '~/tree/app/src'), await servedIn(box, '~/tree')]).toEqual([box.at('~/tree/app'), false]);
});

test('elsewhere no Node starts, and Codex lists a sound server without tools', async () => {
  const box = withPrivateServer();
  const steps = [shell('sleep 1'), call('list_mcp_resources')];
  const server = await startAppServer({ home: box.home, env: box.withLog, script: (_, index) => steps[index % 3] });
  onTestFinished(() => server.close());
  const stateIn = async (folder) => {
    const { thread } = await server.request('thread/start', { cwd: box.at(folder), model: 'gpt-5.5' });
    await server.turn(thread.id, 'go');
    const { data } = await server.request('mcpServerStatus/list', { threadId: thread.id });
    const { runtimeStatus, tools } = data.find(({ name }) => name === 'mcp::db');
    return [runtimeStatus, Object.keys(tools).length];
  };
  for (const folder of ['~/work/shop-2', '~/other-tree', '~/plain', '~/work'])
    expect(await stateIn(folder)).toEqual(['connected', 0]);
  expect(box.exists('~/launchers')).toBe(false);
  expect(await stateIn('.')).toEqual(['connected', 3]);
  expect(box.exists('~/launchers')).toBe(true);
  expect(server.messages.filter(({ method, params }) => method === 'warning' || params?.error)).toEqual([]);
});

test('elsewhere `codex exec` has nothing to wait for', async () => {
  const box = withPrivateServer();
  box.write({ '~/bin/sh': script('case $3 in */projects/*) echo $$ > ~/stand-in ;; esac; exec /bin/sh "$@"') });
  const untilGone = async () => {
    await expect.poll(() => box.text('~/stand-in'), { timeout: 60_000 }).not.toBe('');
    await expect.poll(() => box.exists(`~/proc/${box.text('~/stand-in').trim()}`), { timeout: 30_000 }).toBe(false);
    return shell('touch ~/plain/gone');
  };
  box.write({ '~/proc': { link: '/proc' } });
  const options = { cwd: box.at('~/plain'), env: box.withLog, args: ['-s', 'workspace-write'] };
  const { stderr } = await codexTurn(box, [untilGone], options);
  expect([box.exists('~/plain/gone'), box.exists('~/launchers')]).toEqual([true, false]);
  expect(stderr).not.toMatch(/Failed|ERROR|MCP/);
});

test('a line that starts Node itself, as on Windows, has the same effect', async () => {
  const box = withPrivateServer();
  const config = parse(box.text('~/.codex/config.toml'));
  const [command, ...args] = config.mcp_servers['mcp::db'].args.slice(3);
  Object.assign(config.mcp_servers['mcp::db'], { command, args });
  box.write({ '~/.codex/config.toml': stringify(config) });
  expect([command, await servedIn(box, 'app'), await servedIn(box, '~/plain')]).toEqual(['node', box.repo, false]);
});
