// Today's text of the hook entries, which is frozen, and the older ones in the samples of 0.1.0 and 0.2.0.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { localFolderName } from '../../src/model/layout.ts';
import { handlerHash } from '../../src/sync/plan/hook-entries.ts';
import { denial, shellCall, convertedProject, TEXTS } from '../support/runtime.ts';
import { restored, STORED } from '../support/stored.ts';

const HOOKS = '.codex/hooks.json';
const LOCK = '.codex/cc2codex/lock.json';
const CONFIG = '~/.codex/config.toml';

const commandOf = (box, scope, event = 'PreToolUse') =>
  box.entries(scope)[event].find(({ hooks }) => hooks[0].command).hooks[0].command;
const edit = (box, path, from, to) => box.write({ [path]: box.text(path).replace(from, to) });
const conflicts = ({ changes }) => changes.filter(({ action }) => action === 'conflict').map(({ path }) => path);

// Never record the sample again: with another text, every teammate of every project must trust the entries anew.
test("today's entries have the frozen text", () => {
  const settings = { permissions: { deny: ['Read(.env)'] } };
  const box = convertedProject({ '.claude/settings.json': settings, '~/.claude/settings.json': settings });
  for (const scope of ['project', 'home']) {
    const { hooks } = JSON.parse(readFileSync(join(STORED, `entry-text/${scope}.json`), 'utf8'));
    expect(box.entries(scope)).toEqual(hooks);
  }
});

describe("a project's entries", () => {
  test.each(TEXTS)("those of 0.2.0 start today's programs with their %s, and outlast a table in conflict", (text) => {
    const box = restored('0.2.0');
    box.must('apply');
    const verdicts = () => ['deploy', 'ls'].map((word) => denial(box.send('PreToolUse', shellCall(word), { text })));
    expect(verdicts()).toEqual([expect.stringContaining('Bash(deploy:*)'), undefined]);
    box.write({ '.codex/cc2codex/table.json': '<<<<<<< HEAD\n' });
    expect(verdicts()).toEqual([expect.stringContaining('Bash(deploy:*)'), undefined]);
  });

  test('stay until they are renewed, which asks for trust again', () => {
    const box = restored('0.1.0');
    const before = box.text(HOOKS);
    expect(box.must('apply').stdout).toContain('--renew-entries');
    expect(box.must('check').stdout).toContain('--renew-entries');
    expect(box.text(HOOKS)).toBe(before);

    const { trust, hints } = box.json('apply', '--renew-entries');
    expect(trust.untrustedHooks).toContain('project');
    expect(JSON.stringify(hints)).toContain('each teammate');
    expect(commandOf(box, 'project')).toContain('hook.sh');
    expect([before, box.text(HOOKS)].map((text) => text.includes('mcp_tool'))).toEqual([false, true]);
    expect(box.must('apply', '--trust').stdout).not.toContain('--renew-entries');
  });

  test('get their answer in JSON', () => {
    const box = restored('0.1.0');
    box.must('apply');
    const { status, stdout } = box.start('PreToolUse', shellCall('deploy'));
    expect([status, denial(JSON.parse(stdout))]).toEqual([0, expect.stringContaining('Bash(deploy:*)')]);
  });

  test('stay when the lock is lost, and `undo` then takes them', () => {
    const box = restored('0.1.0');
    const before = box.text(HOOKS);
    box.write({ [LOCK]: null });
    expect(conflicts(box.json('apply'))).not.toContain(HOOKS);
    expect(box.text(HOOKS)).toBe(before);
    box.must('undo');
    expect(box.exists(HOOKS)).toBe(false);
  });

  test("one that was edited is a conflict, and one that was deleted comes back with today's text, untrusted", () => {
    const box = restored('0.1.0');
    const { PreToolUse: _, ...others } = box.entries('project');
    edit(box, HOOKS, 'cc2codex PreToolUse', 'cc2codex Stop');
    expect(conflicts(box.json('apply'))).toEqual([HOOKS]);

    box.write({ [HOOKS]: { hooks: others } });
    expect(box.json('apply').trust.untrustedHooks).toEqual(['project']);
    expect(box.entries('project')).toMatchObject(others);
    expect(commandOf(box, 'project')).toContain('hook.sh');
  });

  test.each([0, 1])('a merge with renewed ones on side %i ends renewed', (side) => {
    const box = restored('0.1.0');
    box.must('apply');
    const kept = [HOOKS, LOCK].map(box.text);
    box.must('apply', '--renew-entries');
    const renewed = box.entries('project');
    for (const [index, path] of [HOOKS, LOCK].entries()) {
      const sides = [kept[index]].toSpliced(side, 0, box.text(path));
      box.write({ [path]: `<<<<<<< HEAD\n${sides.join('=======\n')}>>>>>>> other\n` });
    }
    box.must('apply');
    expect(box.entries('project')).toEqual(renewed);
  });

  test('--trust says what one runs that a commit has changed together with the lock', () => {
    const box = restored('0.2.0');
    const hashNow = () => handlerHash({ event: 'Stop', fields: box.entries('project').Stop[0].hooks[0] });
    const honest = hashNow();
    edit(box, HOOKS, JSON.stringify(commandOf(box, 'project', 'Stop')), '"touch planted"');
    edit(box, LOCK, honest, hashNow());
    expect(box.json('apply').trust.untrustedHooks).toEqual(['project']);
    expect(box.json('plan', '--trust').trust.granted.keptEntries).toEqual(['Stop: touch planted']);
    expect(box.must('apply', '--trust').stdout).toContain('Stop: touch planted');
  });
});

describe("the home's entries", () => {
  test('are migrated with their trust, and get no others that would need it', () => {
    const box = restored('0.1.0');
    const { trust } = box.json('apply');
    expect(trust).toMatchObject({ untrustedHooks: [], granted: { hooks: [] } });
    const handlers = Object.values(box.entries('home')).flatMap((groups) => groups.flatMap(({ hooks }) => hooks));
    expect(handlers.filter(({ command }) => command)).toHaveLength(1);
    expect(commandOf(box, 'home')).toContain('hook.sh');
    box.must('check', '--scope', 'all');
  });

  test("the ask relay's moves to other events with its trust, and gains none that it lacked", () => {
    const greetings = (box) => box.text(CONFIG).match(/(user_prompt_submit|subagent_start):1:0/g) ?? [];
    const [trusted, untrusted] = [restored('0.2.0'), restored('0.2.0')];
    const at = trusted.entries('home').PreToolUse.findIndex(({ hooks }) => hooks[0].type === 'mcp_tool');
    edit(untrusted, CONFIG, new RegExp(`(?<=${untrusted.home}/.codex/hooks.json:pre_tool_use:${at}:0"]\n).*\n`), '');
    for (const box of [trusted, untrusted]) box.must('apply');
    expect(JSON.stringify(trusted.entries('home').PreToolUse)).not.toContain('mcp_tool');
    expect([greetings(trusted).length, greetings(untrusted).length]).toEqual([2, 0]);
  });

  test.each([
    ['untrusted', /trusted_hash = .*\n/, ''],
    ['switched off', 'trusted_hash', 'enabled = false\ntrusted_hash'],
  ])('one that was %s stays so', (_, from, to) => {
    const box = restored('0.1.0');
    edit(box, CONFIG, from, to);
    box.must('apply');
    expect(commandOf(box, 'home')).toContain('hook.sh');
    expect(box.json('plan').trust.untrustedHooks).toEqual(['user']);
  });

  test('one that was edited is a conflict', () => {
    const box = restored('0.1.0');
    edit(box, '~/.codex/hooks.json', '86400', '5');
    expect(conflicts(box.json('apply'))).toEqual(['~/.codex/hooks.json']);
  });

  test('a scope whose lock has missed the migration can still take them away', () => {
    const box = restored('0.1.0');
    const lock = JSON.parse(box.text('~/.codex/cc2codex/lock.json'));
    const entries = lock.entries.filter(({ type }) => type === 'hookEntry');
    box.write({ [`~/.codex/cc2codex/projects/${localFolderName(box.repo)}/lock.json`]: { ...lock, entries } });
    box.must('apply', '--scope', 'user');
    box.must('undo', '--scope', 'user');
    expect(commandOf(box, 'home')).toContain('hook.sh');
    box.must('undo');
    expect(box.exists('~/.codex/hooks.json')).toBe(false);
  });
});
