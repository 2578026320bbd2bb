// A conversation goes on with its guards when the checkout loses the output.
import { readdirSync, statSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hooks, on, permissions, under } from '../parity/kit.mjs';
import { project } from '../support/project.ts';
import { denial, shellCall, TEXTS, withEntries } from '../support/runtime.ts';

const OWN = '.codex/cc2codex';
const STATE = '~/.codex/cc2codex/state';
const REFUSE = 'grep -q bad || exit 0; echo MARK_NO >&2; exit 2';
const GUARD = hooks({ PreToolUse: [on('Bash', REFUSE)], Stop: [on('', 'echo x >> ~/stops')] });
const WORKING = [expect.stringContaining('MARK_NO'), undefined];
const CONFLICT = '<<<<<<< HEAD\n';

/** A conversation that has just begun. The branch `old` is from before the conversion. */
function conversation(files = GUARD, options = {}, flags = []) {
  const box = withEntries(project(files));
  box.git('branch', 'old');
  box.must('apply', '--trust', ...flags);
  box.commit();
  const loaded = box.entries('project', options.folder);
  const send = (event, fields) => box.send(event, fields, { ...options, loaded });
  send('SessionStart', { source: 'startup' });
  return { ...box, send, verdicts: () => ['bad', 'good'].map((word) => denial(send('PreToolUse', shellCall(word)))) };
}

const copiesIn = (box) => readdirSync(box.at(`${STATE}/copies`));

describe.each(TEXTS)('%s', (text) => {
  test.each(['.', 'api'])('guards and hooks of %s go on on an older branch, and the person is told once', (folder) => {
    const box = conversation(under(folder, GUARD), { text, folder });
    box.git('switch', '-q', 'old');
    expect(box.send('PreToolUse', shellCall('good')).systemMessage).toContain('last good hooks and rules');
    expect(box.send('UserPromptSubmit', { prompt: 'go' })).toEqual({});
    expect(box.verdicts()).toEqual(WORKING);
    box.send('Stop');
    expect(box.text('~/stops')).toBe('x\n');
  });

  test('so they do with any file of the output gone, empty or in conflict', () => {
    const box = conversation(GUARD, { text });
    for (const [name, content] of [
      ['table.json', CONFLICT],
      ['table.json', null],
      ['runtime.mjs', CONFLICT],
      ['runtime.mjs', ''],
      ['hook.sh', CONFLICT],
    ]) {
      box.write({ [`${OWN}/${name}`]: content });
      expect(box.verdicts()).toEqual(WORKING);
      box.git('checkout', '-q', '.');
    }
  });

  test("another release's runtime takes over at once, unless it keeps no copy", () => {
    const box = conversation(GUARD, { text });
    const runtime = box.text(`${OWN}/runtime.mjs`);
    box.write({ [`${OWN}/runtime.mjs`]: 'process.exit(0);\n' });
    expect(box.verdicts()).toEqual(WORKING);

    const logging = `(await import('node:fs')).appendFileSync(process.env.HOME + '/ran', process.argv[2] + ' ');\n`;
    box.write({ [`${OWN}/runtime.mjs`]: logging + runtime });
    expect(box.verdicts()).toEqual(WORKING);
    expect(box.text('~/ran')).toBe('Keep PreToolUse PreToolUse ');
  });

  test('a copy that is damaged or deleted gives way to the checkout', () => {
    const box = conversation(GUARD, { text });
    box.write({ [`${STATE}/copies/${copiesIn(box)[0]}/runtime.mjs`]: CONFLICT });
    expect(box.verdicts()).toEqual(WORKING);
    box.write({ [`${STATE}/copies`]: null });
    expect(box.verdicts()).toEqual(WORKING);
    box.git('switch', '-q', 'old');
    expect(box.verdicts()).toEqual(WORKING);
  });

  test('`undo` ends the guards, and refuses nothing', () => {
    const box = conversation(GUARD, { text });
    box.must('undo');
    expect(box.send('PreToolUse', shellCall('bad'))).toEqual({ systemMessage: expect.stringContaining('do not run') });
    expect([box.send('Stop'), box.exists('~/stops')]).toEqual([{}, false]);
  });
});

test('the last table is the one that stays, and the way back brings a newer one', () => {
  const box = conversation(permissions({ deny: ['Bash(first)'] }));
  box.write(GUARD);
  box.must('apply');
  expect(box.verdicts()).toEqual(WORKING);
  box.write({ '.codex': null });
  expect(box.verdicts()).toEqual(WORKING);
  box.write(permissions({ deny: ['Bash(good)'] }));
  box.must('apply');
  expect(box.verdicts()).toEqual([undefined, expect.stringContaining('Bash(good)')]);
});

describe("a subagent's start", () => {
  const HOOKS = '.codex/hooks.json';
  const spawn = (id) => ({ tool_name: 'spawn_agent', tool_input: { message: 'm' }, tool_use_id: id });

  test('finds the entries in the checkout, which then is clean again', () => {
    const box = conversation(hooks({ Stop: [on('', 'true')] }));
    const entries = box.text(HOOKS);
    box.git('switch', '-q', 'old');
    for (const id of ['a', 'b', 'c']) box.send('PreToolUse', shellCall('ls', id));
    expect(box.exists('.codex')).toBe(false);
    for (const id of ['a', 'b']) box.send('PreToolUse', spawn(id));
    box.send('PostToolUse', spawn('a'));
    expect(box.text(HOOKS)).toBe(entries);
    box.send('PostToolUse', spawn('b'));
    expect(box.exists('.codex')).toBe(false);

    box.send('PreToolUse', spawn('failing'));
    box.send('Stop');
    expect(box.exists('.codex')).toBe(false);
  });

  test("leaves a branch's own file alone, and says what that costs", () => {
    const box = conversation();
    box.write({ [HOOKS]: '{}' });
    expect(box.send('PreToolUse', spawn('a')).systemMessage).toContain('runs without');
    box.send('PostToolUse', spawn('a'));
    expect(box.text(HOOKS)).toBe('{}');
  });

  test('leaves the file that git has brought back meanwhile', () => {
    const box = conversation();
    box.git('switch', '-q', 'old');
    box.send('PreToolUse', spawn('a'));
    box.git('switch', '-qf', 'main');
    box.send('PostToolUse', spawn('a'));
    expect(box.git('status', '--porcelain').stdout).toBe('');
  });
});

test("a plugin's guard runs from the copy, also when git leaves its folder behind", () => {
  const plugin = under('~/kit', {
    '.claude-plugin/plugin.json': { name: 'kit' },
    'hooks/hooks.json': { hooks: { PreToolUse: [on('Bash', '"${CLAUDE_PLUGIN_ROOT}/guard.sh"')] } },
    'guard.sh': `#!/bin/sh\n${REFUSE}\n`,
  });
  const box = conversation({ ...plugin, 'CLAUDE.md': 'a\n' }, {}, ['--scope', 'project', '--plugin', '../../kit']);
  box.git('switch', '-q', 'old');
  box.write({ [`${OWN}/plugins/kit/__pycache__/a`]: '' });
  expect(box.verdicts()).toEqual(WORKING);
});

test("the home's entry does not take the project for one that was never converted", () => {
  const box = conversation({ ...GUARD, '~/.claude/settings.json': { permissions: { deny: ['Read(.env)'] } } });
  box.git('switch', '-q', 'old');
  const home = withEntries(box);
  expect(home.send('UserPromptSubmit', { prompt: 'go' }, { scope: 'home' })).toEqual({});
  const another = home.send('UserPromptSubmit', { prompt: 'go', session_id: 's2' }, { scope: 'home' });
  expect(another.systemMessage).toContain('not converted');
});

test('projects share one private copy of the programs, and what no turn has used goes', () => {
  const box = conversation();
  box.git('clone', '-q', box.repo, box.at('~/clone'));
  box.must('apply', '--trust', '-C', box.at('~/clone'));
  withEntries(box).send('SessionStart', { source: 'startup', session_id: 's2' }, { folder: '~/clone' });
  expect(copiesIn(box)).toHaveLength(1);
  expect(statSync(box.at(`${STATE}/kept`)).mode & 0o777).toBe(0o700);

  const [own, clone] = [box.repo, box.at('~/clone')].map((root) => `${STATE}/kept${root}/.codex/output.json`);
  box.write({ [`${STATE}/copies/unused/runtime.mjs`]: '' });
  for (const path of [own, clone, ...copiesIn(box).map((name) => `${STATE}/copies/${name}`)])
    utimesSync(box.at(path), 0, 0);
  box.send('UserPromptSubmit', { prompt: 'go' });
  expect([box.exists(own), box.exists(clone), copiesIn(box).length]).toEqual([true, false, 1]);
});

test('the model may not write the copy', () => {
  const box = conversation();
  const copy = box.at(`${STATE}/copies/${copiesIn(box)[0]}/hook.sh`);
  expect(denial(box.send('PreToolUse', shellCall(`echo > ${copy}`)))).toContain('is refused');
  expect(denial(box.send('PreToolUse', shellCall(`cat ${copy}`)))).toBeUndefined();
});
