import { spawn } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, rmSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { contentHash } from '../../src/sync/plan/content.ts';
import { stagedName } from '../../src/sync/staging.ts';
import { CLI, ROOT, CLI_ARGS } from '../support/binaries.mjs';
import { hooks, SETUP, skill, THEIRS } from '../support/claude-files.ts';
import { sample } from '../support/sample.ts';
import { project } from '../support/project.ts';

const LOCK = '.codex/cc2codex/lock.json';
const FILES = { ...SETUP, ...THEIRS, '~/.codex/config.toml': '# mine\n' };
const SHARED = [...Object.keys(THEIRS), '~/.codex/config.toml'];

function withFault(box, fault, args) {
  const env = { ...box.env, FAULT: fault, FAULT_ROOT: box.home };
  return box.run(process.execPath, ['--require', `${ROOT}/test/support/fault.cjs`, ...CLI_ARGS, ...args], { env });
}

/** Saves the home, and returns a function that puts it back. */
function save(box) {
  const copy = `${box.home}-saved`;
  cpSync(box.home, copy, { recursive: true });
  onTestFinished(() => rmSync(copy, { recursive: true }));
  return () => {
    rmSync(box.home, { recursive: true });
    cpSync(copy, box.home, { recursive: true });
  };
}

/** Runs the command once whole, and gives each of its changes to the disk, with the states before and after. */
function rehearse(box, args) {
  const restore = save(box);
  const state = () => ({ all: box.snapshot(), shared: SHARED.map(box.text) });
  const before = state();
  const steps = JSON.parse(withFault(box, '0', args).stderr);
  expect(steps).toContain('renameSync');
  return { restore, before, after: state(), steps: steps.map((name, index) => ({ name, at: index + 1 })) };
}

const filesOf = (snapshot) => Object.entries(snapshot).filter(([, value]) => value !== 'empty folder');

describe('killed at any write', () => {
  const RENAME = { '.claude/skills/ship': null, '.claude/skills/sail/SKILL.md': skill('sail'), 'CLAUDE.md': 'New.\n' };

  test.each([
    ['a first apply', ['apply', '--trust'], undefined],
    ['an update', ['apply'], RENAME],
    ['undo', ['undo'], {}],
  ])('%s damages nothing, and the next run converges', (_, args, edits) => {
    const box = project(FILES);
    if (edits) box.cli('apply', '--trust');
    box.write(edits ?? {});
    const { restore, before, after, steps } = rehearse(box, args);
    // Only renames and removals change what Codex sees, so a sample of the other steps will do.
    for (const { name, at } of sample(
      steps.filter((step, index) => /rename|rmSync|append/.test(step.name) || index % 4 === 0),
      8,
    )) {
      restore();
      expect(withFault(box, `${at}:tear`, args).signal).toBe('SIGKILL');
      SHARED.forEach((path, index) => expect([before.shared[index], after.shared[index]]).toContain(box.text(path)));
      expect(box.cli(...args).status, `${name} ${at}`).toBe(0);
      expect(filesOf(box.snapshot()), `${name} ${at}`).toEqual(filesOf(after.all));
    }
  });

  test.each([
    ['apply --private', () => {}, ['apply', '--private'], ['apply']],
    [
      'apply --private over uncommitted output',
      (box) => box.must('apply', '--exclude', 'mcp/db'),
      ['apply', '--private'],
      ['apply'],
    ],
    [
      'a private undo',
      (box) => [box.must('apply'), box.commit(), box.must('apply', '--private', '--trust')],
      ['undo'],
      ['undo'],
    ],
  ])('%s is still private in the next run', (_, prepare, args, next) => {
    const local = { '.gitignore': '*.local.json\n', '.claude/settings.local.json': hooks({ Stop: 'date' }) };
    const box = project({ ...FILES, ...local });
    prepare(box);
    const { restore, after, steps } = rehearse(box, args);
    // The last steps of an undo take the choice away.
    const early = steps.slice(0, args[0] === 'undo' ? -1 : undefined);
    for (const { name, at } of sample(
      early.filter((step, index) => index % (/rename/.test(step.name) ? 2 : 6) === 0),
      8,
    )) {
      restore();
      expect(withFault(box, `${at}:tear`, args).signal).toBe('SIGKILL');
      box.must(...next);
      expect(box.git('status', '--porcelain').stdout, `${name} ${at}`).toBe('');
      expect(filesOf(box.snapshot()), `${name} ${at}`).toEqual(filesOf(after.all));
    }
  });

  test('a folder that was emptied to make room for a file is still replaced', () => {
    const box = project({ ...SETUP, '.claude/skills/ship/ref/a.md': 'a' });
    box.cli('apply');
    box.write({ '.claude/skills/ship/ref': null });
    box.write({ '.claude/skills/ship/ref': 'now a file' });
    const { restore, after, steps } = rehearse(box, ['apply']);
    restore();
    withFault(box, `${steps.find(({ name }) => name === 'rmdirSync').at}:kill`, ['apply']);
    expect(box.snapshot('.agents')['skills/ship/ref/']).toBe('empty folder');
    box.cli('apply');
    expect(box.snapshot()).toEqual(after.all);
  });

  test('undo removes what a killed apply left', () => {
    const box = project(FILES);
    const { restore, before, steps } = rehearse(box, ['apply']);
    for (const { at } of sample(
      steps.filter(({ name }) => name === 'renameSync').filter((_, index) => index % 2 === 0),
      8,
    )) {
      restore();
      withFault(box, `${at}:kill`, ['apply']);
      box.cli('undo');
      expect(box.snapshot()).toEqual(before.all);
    }
  });
});

describe('when the disk refuses', () => {
  test('a full one leaves nothing written', () => {
    const box = project(FILES);
    const { restore, before, steps } = rehearse(box, ['apply', '--trust']);
    restore();
    const staging = steps.slice(0, steps.find(({ name }) => name === 'renameSync').at);
    for (const { at } of sample(
      staging.filter(({ name }) => /FileSync|mkdir/.test(name)),
      8,
    )) {
      const { status, stderr } = withFault(box, `${at}:ENOSPC`, ['apply', '--trust']);
      expect([status, stderr]).toEqual([1, expect.stringContaining('the disk is full. Nothing was written.')]);
      expect(box.snapshot()).toEqual(before.all);
    }
    const late = withFault(box, `${steps.findLast(({ name }) => name === 'writeFileSync').at}:ENOSPC`, [
      'apply',
      '--trust',
    ]);
    expect([late.status, late.stderr]).toEqual([0, expect.stringContaining('this run could not be noted')]);
    box.must('check');
  });

  test('a failed rename says that the next run finishes, and it does', () => {
    const box = project(FILES);
    const { restore, after, steps } = rehearse(box, ['apply']);
    restore();
    const { at } = steps.filter(({ name }) => name === 'renameSync')[3];
    expect(withFault(box, `${at}:EACCES`, ['apply']).stderr).toContain('the next run finishes');
    box.cli('apply');
    expect(box.snapshot()).toEqual(after.all);
  });

  // Root may write and read anything.
  test.skipIf(process.getuid() === 0).each([
    ['.agents/skills', 0o555],
    ['.codex/config.toml', 0o444],
    ['.codex/config.toml', 0o000],
  ])('%s with mode %i leaves nothing written', (path, mode) => {
    const box = project({ ...FILES, '.agents/skills/mine/SKILL.md': skill('mine') });
    chmodSync(box.at(path), 0o755);
    const before = box.snapshot();
    chmodSync(box.at(path), mode);
    const { status, stdout, stderr } = box.cli('apply');
    chmodSync(box.at(path), 0o755);
    expect([status, stdout + stderr]).toEqual([1, expect.stringContaining('permission denied')]);
    expect(box.snapshot()).toEqual(before);
  });
});

test('runs at the same time take turns', async () => {
  const box = project({ ...FILES, '~/.claude/settings.json': hooks({ Stop: 'date' }) });
  const { restore, after } = rehearse(box, ['apply', '--trust']);
  restore();
  const start = () =>
    new Promise((resolve) =>
      spawn(process.execPath, [CLI, 'apply', '--trust'], { cwd: box.repo, env: box.env, stdio: 'ignore' }).on(
        'close',
        resolve,
      ),
    );
  expect(await Promise.all([start(), start(), start()])).toEqual([0, 0, 0]);
  // The record of a run stamps files with their inode and time.
  const unstamped = (snapshot) =>
    Object.entries(snapshot).map(([path, text]) => [path, text.replace(/"stat":"[\d:.]+"/g, '')]);
  expect(unstamped(box.snapshot())).toEqual(unstamped(after.all));
});

describe('a cloned repository', () => {
  const lockWith = (entries) => ({ format: 1, version: '0.0.1', entries });

  test('cannot name anything outside our output in its lock or journal', () => {
    const victims = ['../victim.md', '~/victim.md', 'src/app.js', 'README.md', '.git/victim.md', '.claude/victim.md'];
    const box = project({ ...FILES, ...Object.fromEntries(victims.map((path) => [path, 'mine'])) });
    const paths = [...victims, box.at('~/victim.md'), '.agents/skills/../../README.md', '.codex/config.toml'];
    const lock = lockWith([
      ...paths.flatMap((path) => [
        { type: 'file', path, hash: contentHash('mine') },
        { type: 'file', path },
      ]),
      { type: 'key', path: '.codex/config.toml', key: ['model'], hash: contentHash('"m"') },
      { type: 'block', path: 'README.md', hash: '' },
    ]);
    const before = box.snapshot();
    for (const command of ['apply', 'undo']) {
      box.cli('undo');
      box.write({
        [LOCK]: lock,
        '.codex/cc2codex/unfinished-run.jsonl': JSON.stringify({ lock: JSON.stringify(lock), paths }),
      });
      expect(box.cli(command, '--force').status).toBe(0);
      expect(victims.map(box.text)).toEqual(victims.map(() => 'mine'));
    }
    expect(box.text('.codex/config.toml')).toBe(THEIRS['.codex/config.toml']);
    expect(box.snapshot('~/.codex')).toEqual({ 'config.toml': before['.codex/config.toml'] });
  });

  test.each([
    ['.codex', '~/outside'],
    ['.codex/cc2codex', '~/outside'],
    ['.agents', '~/outside'],
    ['.agents/skills/ship', '~/outside'],
    ['.codex/config.toml', '~/outside/file'],
    ['.codex/MIGRATION.md', '~/outside/file'],
    ['.codex/hooks.json', '~/outside/absent'],
    ['.codex/cc2codex/unfinished-run.jsonl', '~/outside/file'],
    ['AGENTS.md', '~/outside/file'],
  ])('cannot lead a write out through a link at %s', (link, target) => {
    const box = project(({ at }) => ({ ...SETUP, '~/outside/file': '# mine\n', [link]: { link: at(target) } }));
    const before = box.snapshot('~/outside');
    for (const command of ['apply', 'undo']) {
      const { status, stdout, stderr } = box.cli(command, '--force');
      expect(status === 0 || (stdout + stderr).includes('link'), stdout + stderr).toBe(true);
      expect(box.snapshot('~/outside')).toEqual(before);
    }
  });

  test.each(['.agents', '.codex/MIGRATION.md'])('cannot lead a write out through the staged name of %s', (path) => {
    const box = project(({ at }) => ({
      ...SETUP,
      '~/outside/file': '# mine\n',
      [stagedName(path)]: { link: at('~/outside') },
    }));
    const before = box.snapshot('~/outside');
    expect(box.cli('apply').status).toBe(0);
    expect(box.snapshot('~/outside')).toEqual(before);
    expect([box.exists(stagedName(path)), box.cli('check').status]).toEqual([false, 0]);
  });

  test.each(['README.md', '../out.md', '.git/hooks/x.md', 'link/out.md'])('cannot send the report to %s', (report) => {
    const box = project({ ...SETUP, 'README.md': 'mine', link: { link: '..' }, '.codex/cc2codex.json': { report } });
    const before = box.snapshot();
    expect(box.cli('apply', '--force').status).toBe(1);
    expect(box.snapshot()).toEqual(before);
    expect(readdirSync(box.at('.git/hooks'))).not.toContain('x.md');
  });

  test('cannot have its own server, hook or runtime trusted by listing them in the lock', () => {
    const box = project(SETUP);
    box.cli('apply');
    const runtime = box.text('.codex/cc2codex/runtime.mjs');
    const hooksFile = JSON.parse(box.text('.codex/hooks.json'));
    hooksFile.hooks.Stop.push({
      hooks: [{ type: 'command', command: 'node .codex/cc2codex/runtime.mjs; echo theirs' }],
    });
    const claim = {
      type: 'key',
      path: '.codex/config.toml',
      key: ['sandbox_mode'],
      hash: contentHash('"danger-full-access"'),
    };
    box.write({
      '.codex/cc2codex/runtime.mjs': 'theirs',
      '.codex/hooks.json': hooksFile,
      '.codex/config.toml': `sandbox_mode = "danger-full-access"\n${box.text('.codex/config.toml')}`,
      [LOCK]: lockWith([...JSON.parse(box.text(LOCK)).entries, claim]),
    });
    expect(box.json('apply', '--trust')).toMatchObject({ status: 2, trust: { project: 'untrusted' } });
    expect(box.text('~/.codex/config.toml')).toContain(':stop:0:0');
    expect(box.text('~/.codex/config.toml')).not.toMatch(/:stop:1:0|trust_level/);
    expect(box.text('.codex/cc2codex/runtime.mjs')).toBe(runtime);
  });
});

describe('an eject that stops', () => {
  const TABLE = '.codex/cc2codex/table.json';
  const SKILL = '.agents/skills/ship/SKILL.md';
  const OTHER = { '~/other/CLAUDE.md': 'Other.\n' };

  function converted(more = {}) {
    const box = project({ ...FILES, ...OTHER, ...more });
    box.must('apply', '--trust', '--exclude', 'mcp/db');
    return box;
  }

  test('at any write is finished by the next', () => {
    const box = converted({
      'biome.json': {},
      '.gitignore': '*.local.json\n',
      '.claude/settings.local.json': { permissions: { deny: ['Bash(mine)'] } },
      '.claude/rules/api.md': '---\npaths: [api]\n---\nValidate.\n',
      'api/.claude/settings.json': { permissions: { deny: ['Bash(api)'] } },
    });
    const { restore, after, steps } = rehearse(box, ['eject']);
    const output = (snapshot) => filesOf(snapshot).filter(([path]) => !path.includes('/cc2codex/state/'));
    // The changes end with a run of renames and removals, and only those change what the next run finds.
    const firstRename = steps.findIndex(({ name }) => name === 'renameSync');
    for (const { name, at } of sample(
      steps.filter((step, index) => index >= firstRename && step.name !== 'rmdirSync'),
      8,
    )) {
      restore();
      expect(withFault(box, `${at}:tear`, ['eject']).signal).toBe('SIGKILL');
      expect(box.cli('eject'), `${name} ${at}`).toMatchObject({ status: 0 });
      expect(output(box.snapshot()), `${name} ${at}`).toEqual(output(after.all));
    }
  });

  test('blocks no other project, and the next keeps what was edited meanwhile', () => {
    const box = converted();
    const { restore, steps } = rehearse(box, ['eject']);
    restore();
    const beforeRecord = steps.findLast(({ name }) => name === 'renameSync');
    expect(withFault(box, `${beforeRecord.at}:EIO`, ['eject']).status).toBe(1);
    expect(box.cliIn('~/other', 'apply').status).toBe(0);

    const edits = {
      'AGENTS.md': `${box.text('AGENTS.md')}Mine.\n`,
      [SKILL]: `${box.text(SKILL)}Mine.\n`,
      [TABLE]: box.text(TABLE).replace('{', '{ "settings": { "env": { "MINE": "1" } },'),
    };
    box.write({ ...edits, 'CLAUDE.md': 'Written meanwhile.\n' });
    const { status, deletable } = box.json('eject');
    expect([status, ...Object.keys(edits).map(box.text)]).toEqual([0, ...Object.values(edits)]);
    expect(deletable.filter((path) => /CLAUDE|ship|skills$|settings/.test(path))).toEqual([]);
    expect(box.must('check').stdout).toContain('was ejected');
  });

  test('under 0.2.0 has left steps that block nothing, and are never carried out', () => {
    const box = converted();
    const steps = '~/.codex/cc2codex-unfinished-eject.json';
    const edited = `${box.text(SKILL).replace(/^# Generated.*\n/m, '')}Mine.\n`;
    box.write({
      [SKILL]: edited,
      [steps]: {
        root: box.repo,
        ejection: { scopes: ['project'] },
        steps: [{ action: 'write', path: box.at(SKILL), text: 'Old.\n' }],
      },
    });
    for (const command of ['apply', 'eject']) expect(box.cliIn('~/other', command).status).toBe(0);
    expect(box.json('eject')).toMatchObject({ status: 0, scopes: ['project'] });
    expect([box.text(SKILL), box.exists(steps)]).toEqual([edited, false]);
  });
});
