import { expect, test } from 'vitest';
import { parseToml } from '../../src/codex/toml.ts';
import { findPlaces } from '../../src/cli/request.ts';
import { hookObstacles } from '../../src/sync/trust/obstacles.ts';
import { CLI } from '../support/binaries.mjs';
import { hooks } from '../support/claude-files.ts';
import { project } from '../support/project.ts';
import { codexTurn } from '../support/turns.mjs';

const HOME_CONFIG = '~/.codex/config.toml';
const GUARDED = { '.claude/settings.json': hooks({ PreToolUse: 'echo no >&2; exit 2' }) };
const feature = (name, value) => `[features]\n${name} = ${value}\n`;

/** What `apply --trust` says, beside what Codex then does. */
async function outcome(box, folder = box.repo) {
  const { status, trust } = box.json('apply', '--trust', '-C', folder);
  await codexTurn(box, ['touch bad'], { cwd: folder, args: ['-s', 'workspace-write'] });
  const holds = box.run('test', ['-e', 'bad'], { cwd: folder }).status !== 0;
  return { status, codes: trust.obstacles.map(({ code }) => code), holds };
}

const HOLDS = { status: 0, codes: [], holds: true };
const off = (code) => ({ status: 2, codes: [code], holds: false });

test.each([
  [feature('hooks', false), '', off('hooks-off')],
  [feature('codex_hooks', false), '', off('hooks-off')],
  ['', feature('hooks', false), off('hooks-off')],
  [feature('hooks', false), feature('codex_hooks', true), off('hooks-off')],
  [feature('hooks', false), feature('hooks', true), HOLDS],
])('agrees with Codex on %j in the home and %j in the project', async (home, shared, expected) => {
  expect(await outcome(project({ ...GUARDED, [HOME_CONFIG]: home, '.codex/config.toml': shared }))).toEqual(expected);
});

test.each([
  ['.bare', { '~/hub/.git': 'gitdir: ./.bare\n' }, off('bare-repository')],
  ['.git', {}, off('bare-repository')],
  ['shop.git', {}, HOLDS],
])('agrees with Codex on a worktree of the bare repository %s', async (name, files, expected) => {
  const box = project({ ...GUARDED, ...files });
  box.git('clone', '-q', '--bare', box.repo, box.at(`~/hub/${name}`));
  box.git('-C', box.at(`~/hub/${name}`), 'worktree', 'add', '-q', box.at('~/hub/main'), 'main');
  expect(await outcome(box, box.at('~/hub/main'))).toEqual(expected);
});

test('--private is the way out of a bare repository', async () => {
  const box = project({ ...GUARDED, '~/hub/.git': 'gitdir: ./.bare\n' });
  box.git('clone', '-q', '--bare', box.repo, box.at('~/hub/.bare'));
  box.git('-C', box.at('~/hub'), 'worktree', 'add', '-q', 'main', 'main');
  const cli = (...args) => box.cliIn('~/hub/main', ...args).stdout;
  expect(cli('apply', '--trust')).not.toContain('Every guard holds');
  expect(cli('verify', '--json')).toContain('"bare-repository"');
  expect(cli('apply', '--private', '--trust')).not.toContain('Commit');
  expect(await outcome(box, box.at('~/hub/main'))).toEqual(HOLDS);
});

test('names the file and the fix, and only --trust exits 2', () => {
  const box = project({ ...GUARDED, [HOME_CONFIG]: feature('hooks', false) });
  const { status, stdout } = box.cli('apply');
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/config\.toml\s+sets\s+`?features\.hooks[^]*Remove that/),
  ]);
});

test('a setup with no hook entry does not mind the feature', () => {
  expect(project({ 'CLAUDE.md': 'Hi.\n', [HOME_CONFIG]: feature('hooks', false) }).cli('apply', '--trust').status).toBe(
    0,
  );
});

test('an entry that its owner switched off stays off, and is named', () => {
  const box = project(GUARDED);
  box.must('apply', '--trust');
  box.write({ [HOME_CONFIG]: box.text(HOME_CONFIG).replace(/pre_tool_use.*\n/, '$&enabled = false\n') });
  expect(box.json('apply', '--trust')).toMatchObject({
    status: 2,
    trust: { obstacles: [{ code: 'hook-disabled', cause: expect.stringContaining('PreToolUse') }] },
  });
});

test("a worktree's committed settings hold, and a guard of its own that would not is named", async () => {
  const box = project({ '.claude/settings.json': hooks({ Stop: 'true' }) });
  expect(box.must('apply', '--trust').stdout).toContain('Commit the project files');
  box.commit();
  box.git('worktree', 'add', '-q', '../tree');
  box.write({ '../tree/.claude/settings.json': GUARDED['.claude/settings.json'] });
  box.git('-C', '../tree', 'commit', '-qam', 'guard');
  expect(await outcome(box, box.at('../tree'))).toEqual(HOLDS);

  box.write({ '../tree/.claude/agents/scout.md': '---\nname: scout\ndescription: Looks\ntools: Read\n---\nLook.\n' });
  expect(box.json('apply', '--trust', '-C', '../tree')).toMatchObject({
    status: 2,
    trust: { obstacles: [{ code: 'worktree-hooks' }] },
  });
});

test.each([
  ['requirements.toml', 'allow_managed_hooks_only = true\n', '', 1],
  ['requirements.toml', feature('hooks', false), feature('hooks', true), 1],
  ['managed_config.toml', feature('hooks', false), feature('hooks', true), 1],
  ['config.toml', feature('hooks', false), '', 1],
  ['config.toml', feature('hooks', false), feature('hooks', true), 0],
])("reads the machine's %s holding %j, beside %j in the home", (name, text, home, count) => {
  const box = project({ [`~/system/${name}`]: text, [HOME_CONFIG]: home });
  expect(hookObstacles(findPlaces(box.repo, box.env), box.at('~/system'))).toHaveLength(count);
});

test('in a home that is a repository, trusts and names the project alone', async () => {
  const box = project(GUARDED);
  box.write({ '.git': null });
  box.git('init', '-q', box.home);
  expect(box.must('apply', '--trust').stdout).toContain(box.repo);
  expect(Object.keys(parseToml(box.text(HOME_CONFIG)).projects)).toEqual([box.repo]);
  expect(await outcome(box)).toEqual(HOLDS);
});

test('withholds trust in a folder above the home', () => {
  const box = project({ ...GUARDED, 'me/.keep': '' });
  const env = { ...box.env, HOME: box.at('me') };
  const { status, stdout } = box.run(process.execPath, [CLI, 'apply', '--trust'], { env });
  expect([status, stdout]).toEqual([2, expect.stringMatching(/your\s+whole\s+home/)]);
  expect(box.text('me/.codex/config.toml')).not.toContain('trust_level');
});
