// "Guards in CI" of docs/teams-and-ci.md: the recipe as it is printed, and the flags that it warns of.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLI, ROOT } from '../support/binaries.mjs';
import { hooks } from '../support/claude-files.ts';
import { runCodex, shell } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';

const [, STEPS, PROMPT] = /```sh\n(set -e\n[^`]*)codex exec "(.*)"\n```/.exec(
  readFileSync(`${ROOT}docs/teams-and-ci.md`, 'utf8'),
);
const ON = { status: 0, hookRan: true, refused: true, leaked: false };
const OFF = { status: 0, hookRan: false, refused: false, leaked: true };

/** A checkout with committed output, and a home that has never seen it. */
function runner() {
  const box = project({
    '.claude/settings.json': { ...hooks({ PreToolUse: 'touch "$HOME/ran"' }), permissions: { deny: ['Read(.env)'] } },
    '.env': 'MARK_secret\n',
  });
  box.must('apply');
  box.commit();
  box.write({ '~/.codex': null, '~/bin/cc2codex': { link: CLI } });
  box.env.PATH = `${box.at('~/bin')}:${box.env.PATH}`;
  return box;
}

const runSteps = (box, env = {}) => box.run('sh', ['-c', STEPS], { env: { ...box.env, ...env } }).status;

async function exec(box, args = [], env = {}) {
  const script = [shell('cat .env')];
  const { status, requests } = await runCodex({ home: box.home, cwd: box.repo, prompt: PROMPT, script, args, env });
  const seen = JSON.stringify(requests);
  return {
    status,
    hookRan: box.exists('~/ran'),
    refused: seen.includes('Read(.env)'),
    leaked: seen.includes('MARK_secret'),
  };
}

test('a fresh runner has no guards until the recipe has run', async () => {
  const box = runner();
  expect(await exec(box)).toEqual(OFF);
  expect(runSteps(box)).toBe(0);
  expect(await exec(box)).toEqual(ON);
  expect(box.git('status', '--porcelain').stdout).toBe('');
});

test('the recipe stops at stale output, before it trusts anything', () => {
  const box = runner();
  box.write({ '.claude/settings.json': { permissions: { deny: ['Bash(rm:*)'] } } });
  expect(runSteps(box)).toBe(2);
  expect(box.exists('~/.codex/config.toml')).toBe(false);
});

test("--dangerously-bypass-hook-trust leaves the guards off, unless Codex's --trust is given too", async () => {
  const box = runner();
  expect(await exec(box, ['--dangerously-bypass-hook-trust'])).toEqual(OFF);
  expect(await exec(box, ['--dangerously-bypass-hook-trust', '--trust'])).toEqual(ON);
});

test('--ignore-user-config leaves the guards off, even after the recipe', async () => {
  const box = runner();
  expect(runSteps(box)).toBe(0);
  expect(await exec(box, ['--ignore-user-config'])).toEqual(OFF);
  expect(await exec(box, ['--ignore-user-config', '--dangerously-bypass-hook-trust'])).toEqual(OFF);
});

test('the recipe works with an empty CODEX_HOME', async () => {
  const box = runner();
  box.run('mkdir', [box.at('~/clean')]);
  const env = { CODEX_HOME: box.at('~/clean') };
  expect(runSteps(box, env)).toBe(0);
  expect(await exec(box, [], env)).toEqual(ON);
});
