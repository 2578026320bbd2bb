// Each numbered folder is what that release left, less its programs: a home, an ejected project or a bundled plugin.
// Never record one again: when this fails, the change breaks output that people have committed, or costs them their
// trust. Add a folder when a format changes.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseTable } from '../../src/model/table/table.ts';
import { LOCK_FORMAT } from '../../src/sync/plan/lock.ts';
import { project } from '../support/project.ts';
import { shellCall } from '../support/runtime.ts';
import { restored, STORED, TABLES } from '../support/stored.ts';

const UNCHANGED = ['.codex/cc2codex.json', '.codex/hooks.json'];
const IN_HOME = ['~/.codex/hooks.json', '~/.codex/config.toml'];

const releasesIn = (folder) => readdirSync(join(STORED, folder)).filter((name) => /^\d/.test(name));

describe.each(releasesIn('.'))('what %s stored', (release) => {
  test("apply keeps its options and the project's hook entries, and all entries stay trusted", () => {
    const box = restored(release);
    const before = UNCHANGED.map(box.text);
    const { status, items, trust } = box.json('apply');
    expect(status).toBe(0);
    expect(trust).toMatchObject({ project: 'trusted', untrustedHooks: [] });
    expect(items.find(({ id }) => id === 'command/ship').outcome).toBe('skipped');
    expect(UNCHANGED.map(box.text)).toEqual(before);
    const migrated = IN_HOME.map(box.text);
    expect(box.cli('apply', '--trust').status).toBe(0);
    // The home of 0.1.0 has gained the ask relay, which alone waited for trust.
    const gained = /(\n\[hooks\.state\.".*:(session_start|user_prompt_submit|subagent_start):0:0"\]\n.*\n){3}$/;
    const after = IN_HOME.map((path) => (release === '0.1.0' ? box.text(path).replace(gained, '') : box.text(path)));
    expect([...UNCHANGED.map(box.text), ...after]).toEqual([...before, ...migrated]);
  });

  test('its hashes still tell an edited source from edited output, and the lock moves to the current format', () => {
    const box = restored(release);
    const skill = '.agents/skills/review/SKILL.md';
    const written = { [skill]: box.text(skill), 'AGENTS.md': box.text('AGENTS.md') };
    box.write({
      '.claude/commands/review.md': 'Review again.\n',
      'CLAUDE.md': 'New rules.\n',
      [skill]: `${written[skill]}Mine.\n`,
      'AGENTS.md': written['AGENTS.md'].replace('<!-- cc2codex:end', 'Mine.\n$&'),
    });
    const conflicts = box.json('apply').changes.filter(({ action }) => action === 'conflict');
    expect(conflicts.map(({ path }) => path)).toEqual([skill, 'AGENTS.md']);

    box.write(written);
    box.must('apply');
    expect(box.text(skill) + box.text('AGENTS.md')).toMatch(/Review again[^]*New rules/);
    expect(JSON.parse(box.text('.codex/cc2codex/lock.json')).format).toBe(LOCK_FORMAT);
    box.must('check');
  });

  test('a guard that goes in the same run is named, and none that stays', () => {
    const box = restored(release);
    const settings = JSON.parse(box.text('.claude/settings.json'));
    box.write({ '.claude/settings.json': { ...settings, permissions: {} } });
    const guards = box.json('check').stale.filter(({ guard }) => guard);
    expect(guards).toMatchObject([{ id: 'permission/deny/Bash(deploy:*)', guard: 'removed' }]);
  });

  test("today's runtime enforces its tables", () => {
    const box = restored(release);
    const tables = Object.fromEntries(TABLES.map((path) => [path, box.text(path)]));
    box.cli('apply');
    box.write(tables);
    const reason = (call, scope) =>
      box.send('PreToolUse', call, { scope }).hookSpecificOutput?.permissionDecisionReason;
    const patch = '*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch';
    expect(reason({ ...shellCall(patch), tool_name: 'apply_patch' }, 'project')).toContain('no writing');
    expect(reason(shellCall('X=1 deploy', 'c2'), 'project')).toContain('Bash(deploy:*)');
    expect(reason(shellCall('cat .env', 'c3'), 'home')).toContain('Read(.env)');
    expect(reason(shellCall('ls', 'c4'), 'project')).toBeUndefined();
  });

  test('undo finds all of its output through the locks', () => {
    const box = restored(release);
    expect(box.cli('undo', '--scope', 'all').status).toBe(0);
    const left = Object.keys(box.snapshot()).filter((path) => !/claude|gitconfig/i.test(path));
    expect(left).toEqual(['.codex/config.toml']);
    expect(box.text('~/.codex/config.toml')).not.toContain('trusted_hash');
  });
});

test('the grant, the model names and the ask relay of 0.2.0 outlast a bare apply', () => {
  const box = restored('0.2.0');
  box.must('apply');
  expect(JSON.parse(box.text('.codex/cc2codex/table.json')).models).toEqual({ haiku: 'gpt-6-luna' });
  const table = JSON.parse(box.text('~/.codex/cc2codex/table.json'));
  expect(table).toMatchObject({ hasAskRelay: true, grants: [{ rules: ['Bash(git commit:*)'] }] });
});

test("a table's separate list of judged hooks opens with the others", () => {
  const text = restored('0.2.0').text(TABLES[0]);
  const { judgedHooks, ...rest } = JSON.parse(text);
  expect(judgedHooks).not.toHaveLength(0);
  expect(parseTable(text, 'project')).toEqual({ ...rest, hooks: [...rest.hooks, ...judgedHooks] });
});

function restoredProject(folder, release) {
  const box = project();
  cpSync(join(STORED, folder, release), box.repo, { recursive: true });
  box.commit();
  return box;
}

test.each(releasesIn('ejected'))('a project that %s ejected is still known as such, and left alone', (release) => {
  const box = restoredProject('ejected', release);
  const before = box.snapshot('.');
  for (const command of ['apply', 'check', 'undo']) expect(box.must(command).stdout).toContain('ejected');
  expect(box.snapshot('.')).toEqual(before);
  expect(box.json('verify').items.map(({ id }) => id)).toContain('command/review');
});

test.each(releasesIn('bundle'))('a bundle that %s wrote is still ours, and keeps its options', (release) => {
  const box = restoredProject('bundle', release);
  box.write({ 'commands/review.md': 'Review again.\n' });
  const { status, items } = box.json('bundle');
  expect(status).toBe(0);
  expect(items.find(({ id }) => id === 'command/kit:ship').outcome).toBe('skipped');
  expect(box.text('.agents/plugins/kit/skills/review/SKILL.md')).toContain('Review again');
});

test.each(releasesIn('options'))(
  'options of version %s keep a plugin at its commit, and know its source',
  (version) => {
    const box = restoredProject('options', version);
    const before = box.text('.codex/cc2codex.json');
    box.must('apply');
    expect([box.text('.codex/cc2codex.json'), box.exists('.agents/skills/kit-go/SKILL.md')]).toEqual([before, true]);
    expect(box.json('plugin', 'list').plugins).toMatchObject([
      { name: 'kit', ...JSON.parse(before).pluginSources.kit },
    ]);
  },
);
