import { describe, expect, test } from 'vitest';
import { parseToml } from '../../src/codex/toml.ts';
import { hooks, servers, SETUP, skill } from '../support/claude-files.ts';
import { project } from '../support/project.ts';

const LOCK = '.codex/cc2codex/lock.json';
const prose = (edited?: number) =>
  Array.from({ length: 40 }, (_, n) => `Rule ${n}.${n === edited ? ' More.' : ''}\n`).join('');
const agent = (name, text = 'Review.') => `---\nname: ${name}\ndescription: For ${name}\n---\n${text}\n`;

/** Applies and commits `base`, then each side on a branch of its own, and stays on the second. */
function branched(base, left, right) {
  const box = project(base);
  const start = box.snapshot('.');
  box.must('apply');
  box.commit();
  for (const [name, edits] of Object.entries({ left, right })) {
    box.git('checkout', '-q', '-b', name, 'main');
    box.write(edits);
    box.must('apply');
    box.commit();
  }
  // A forge merges without the repository's merge drivers.
  box.write({ '.git/info/attributes': '* merge=text\n' });
  return { ...box, start };
}

describe('unrelated branches', () => {
  const settings = (allow, deny) => ({
    '.claude/settings.json': {
      permissions: { allow: ['Bash(ls)', ...allow], ask: ['Bash(x)'], deny: [...deny, 'Bash(rm)'] },
    },
  });
  const base = {
    '.prettierrc': '{}\n',
    'CLAUDE.md': prose(),
    '.claude/skills/ship/SKILL.md': skill('ship', prose()),
    '.claude/skills/shop/SKILL.md': skill('shop'),
    '.claude/skills/shop/a.sh': 'a\n',
    '.claude/skills/shop/b.sh': 'b\n',
    '.claude/agents/worker.md': agent('worker'),
    ...settings([], []),
  };

  test.each([
    [
      'edit one text in two places, and files that are neighbours',
      {
        'CLAUDE.md': prose(1),
        '.claude/skills/ship/SKILL.md': skill('ship', prose(2)),
        '.claude/skills/shop/a.sh': 'A\n',
      },
      {
        'CLAUDE.md': prose(20),
        '.claude/skills/ship/SKILL.md': skill('ship', prose(37)),
        '.claude/skills/shop/b.sh': 'B\n',
      },
    ],
    [
      'add items that sort next to each other',
      { '.claude/commands/audit.md': 'A\n', '.claude/agents/alpha.md': agent('alpha'), ...settings(['Bash(zip)'], []) },
      { '.claude/commands/build.md': 'B\n', '.claude/agents/beta.md': agent('beta'), ...settings([], ['Bash(awk)']) },
    ],
    [
      'remove an item, and add the first of a kind',
      { '.claude/agents/worker.md': null, '.claude/commands/old.md': 'Old\n' },
      { '.mcp.json': { mcpServers: { docs: { type: 'http', url: 'https://docs.example.invalid/mcp' } } } },
    ],
  ])('that %s merge, and are current with no further apply', (_, left, right) => {
    const box = branched(base, left, right);
    const { status, stdout } = box.git('merge', '-m', 'merge', 'left');
    expect(status, stdout).toBe(0);
    expect(box.json('check')).toMatchObject({ status: 0, changes: [] });
  });

  test('still leave an edit by hand to be noticed', () => {
    const box = branched(base, { 'CLAUDE.md': prose(1) }, { 'CLAUDE.md': prose(38) });
    box.git('merge', '-m', 'merge', 'left');
    box.write({ 'AGENTS.md': box.text('AGENTS.md').replace('Rule 20.', 'Mine.') });
    expect(box.json('apply').changes).toContainEqual(
      expect.objectContaining({ path: 'AGENTS.md', action: 'conflict' }),
    );
  });
});

describe('after a real conflict', () => {
  const side = (name) => ({
    '.mcp.json': servers('db', name),
    '.claude/settings.json': { ...hooks({ Stop: 'true' }), env: { [name.toUpperCase()]: name } },
    '.claude/skills/ship/SKILL.md': skill('ship', `Ship ${name}.`),
  });
  const resolved = {
    '.mcp.json': servers('db', 'aa', 'ab'),
    '.claude/settings.json': { ...hooks({ Stop: 'true' }), env: { AA: 'aa', AB: 'ab' } },
    '.claude/skills/ship/SKILL.md': skill('ship', 'Ship both.'),
  };
  const withoutMarkers = (text) => text.replace(/^(?:<{7}|={7}|>{7}).*\n/gm, '');
  const oneSide = (box) => {
    box.git('checkout', '--ours', LOCK);
    box.git('checkout', '--theirs', '.codex/config.toml');
  };

  test.each([
    ['a merge that is left as git left it', 'merge', () => {}],
    ['a rebase that is left as git left it', 'rebase', () => {}],
    ["one side's lock and the other's config", 'merge', oneSide],
    ['a lock with its markers deleted', 'merge', (box) => box.write({ [LOCK]: withoutMarkers(box.text(LOCK)) })],
    [
      'a merge that kept one lock and was committed',
      'merge',
      (box) => {
        box.git('checkout', '--ours', '.');
        box.git('checkout', 'left', '--', '.codex/config.toml');
        box.write(resolved);
        box.commit();
      },
    ],
  ])("one plain apply settles %s, and both sides' keys stay ours", (_, command, resolve) => {
    const box = branched(SETUP, side('aa'), side('ab'));
    expect(box.git(command, 'left').stdout).toContain('CONFLICT');
    resolve(box);
    box.write(resolved);
    box.must('apply');
    expect(box.json('check')).toMatchObject({ status: 0, changes: [] });
    expect(Object.keys(parseToml(box.text('.codex/config.toml')).mcp_servers).sort()).toEqual(['aa', 'ab', 'db']);
    box.must('undo');
    expect(Object.keys(box.snapshot('.')).sort()).toEqual(Object.keys(box.start).sort());
  });

  test('a key that a person wrote stays theirs, though it equals ours', () => {
    const box = project(SETUP);
    box.must('apply');
    box.commit();
    const theirs = '\n[shell_environment_policy.set]\nSTAGE = "dev"\n';
    box.write({
      '.codex/config.toml': box.text('.codex/config.toml') + theirs,
      '.claude/settings.json': { env: { STAGE: 'dev' } },
    });
    box.commit();
    box.must('apply');
    box.must('undo');
    expect(box.text('.codex/config.toml').trim()).toBe(theirs.trim());
  });
});
