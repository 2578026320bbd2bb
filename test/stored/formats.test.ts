// Each folder is a home as that release left it, less the runtime. Never record one again: when this fails, the change
// breaks output that people have committed, or costs them their trust. Add a folder when a format changes.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../support/binaries.mjs';
import { project } from '../support/project.ts';
import { shellCall, withEntries } from '../support/runtime.ts';

const STORED = join(ROOT, 'test/stored');
const TABLES = ['.codex/cc2codex/table.json', '~/.codex/cc2codex/table.json'];
const UNCHANGED = ['.codex/cc2codex.json', '.codex/hooks.json', '~/.codex/hooks.json', '~/.codex/config.toml'];

function restored(release) {
  const box = project();
  cpSync(join(STORED, release), box.home, { recursive: true });
  for (const path of ['~/.codex/config.toml', ...TABLES]) {
    box.write({ [path]: box.text(path).replaceAll('@HOME@', box.home) });
  }
  box.commit();
  return withEntries(box);
}

describe.each(readdirSync(STORED).filter((name) => /^\d/.test(name)))('what %s stored', (release) => {
  test('apply keeps its options, its hook entries and their trust', () => {
    const box = restored(release);
    const before = UNCHANGED.map(box.text);
    const { status, items, trust } = box.json('apply');
    expect(status).toBe(0);
    expect(trust).toMatchObject({ project: 'trusted', untrustedHooks: [] });
    expect(items.find(({ id }) => id === 'command/ship').outcome).toBe('skipped');
    expect(UNCHANGED.map(box.text)).toEqual(before);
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
