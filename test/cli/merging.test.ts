import { describe, expect, test } from 'vitest';
import { parseToml } from '../../src/codex/toml.ts';
import { hooks, servers, SETUP, skill } from '../support/claude-files.ts';
import { sample } from '../support/sample.ts';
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

const EXAMPLE = '<<<<<<< HEAD\nmine\n=======\nyours\n>>>>>>> topic\n';
const SKILL = '.agents/skills/ship/SKILL.md';
const CONFIG = '.codex/config.toml';
const edit = (box, path, from, to) => {
  expect(box.text(path)).toMatch(from);
  box.write({ [path]: box.text(path).replace(from, to) });
};

function expectKept(box, path) {
  const before = box.snapshot();
  const { status, changes } = box.json('apply');
  expect([status, changes.filter(({ action }) => action === 'conflict')]).toMatchObject([1, [{ path }]]);
  expect(box.snapshot()).toEqual(before);
  const text = box.text(path);
  box.cli('undo');
  expect(box.text(path)).toBe(text);
}

describe('a conflict that is only an example', () => {
  const withText = (text) => ({
    'CLAUDE.md': text,
    '.claude/skills/ship/SKILL.md': skill('ship', text),
    '.claude/skills/ship/notes.txt': text,
    '.claude/agents/helper.md': agent('helper', text),
  });
  const outputs = [SKILL, '.agents/skills/ship/notes.txt', '.codex/agents/helper.toml', 'AGENTS.md'];

  test.each(
    sample([
      ['a line is added beside it', EXAMPLE, 'Last.', 'Last.\nBy hand.'],
      ['it is changed', EXAMPLE, 'yours', 'theirs'],
      ['a line is dropped', EXAMPLE, 'First.\n', ''],
      ['the edit adds it', '', 'Last.', `${EXAMPLE}Last.`],
      ['the edit adds it around a line', '', 'First.\n', '<<<<<<< HEAD\nFirst.\n=======\n>>>>>>> topic\n'],
    ]),
  )('does not cost an edit where %s', (_, example, from, to) => {
    const box = project(withText(`${example}Last.\n`));
    box.must('apply');
    box.commit();
    box.write(withText(`First.\n${example}Last.\n`));
    box.must('apply');
    box.commit();
    for (const path of outputs) edit(box, path, from, to);
    const edited = outputs.map(box.text);
    const conflicts = box.json('apply').changes.filter(({ action }) => action === 'conflict');
    expect(conflicts.map(({ path }) => path).sort()).toEqual(outputs.toSorted());
    box.must('undo');
    expect(outputs.map(box.text)).toEqual(edited);
  });

  test("stays in people's own text and keys when a real one is mended", () => {
    const side = (name) => ({ 'CLAUDE.md': `${EXAMPLE}Use ${name}.\n`, '.mcp.json': servers(name) });
    const theirs = { 'AGENTS.md': `Ours:\n${EXAMPLE}`, [CONFIG]: `developer_instructions = """\n${EXAMPLE}"""\n` };
    const box = branched({ ...theirs, '.claude/commands/go.md': 'Go' }, side('aa'), side('ab'));
    expect(box.git('-c', 'merge.conflictStyle=diff3', 'merge', 'left').stdout).toMatch(/in .codex.config[^]*in AGENTS/);
    box.write(side('ac'));
    box.must('apply');
    box.must('undo');
    expect(Object.keys(theirs).map(box.text)).toEqual(Object.values(theirs));
  });
});

describe('a real conflict in a text', () => {
  const text = (name, edited?: number) => `${EXAMPLE}Ship ${name}.\n${prose(edited)}`;
  const side = (name, edited?: number) => ({
    'CLAUDE.md': text(name, edited),
    '.claude/skills/ship/SKILL.md': skill('ship', text(name, edited)),
    '.claude/settings.json': { ...hooks({ Stop: 'true' }), env: { STAGE: name, ZONE: 'one' } },
  });
  const conflicted = (start = (box) => box.git('merge', 'left')) => {
    const box = branched(side('base'), side('aa', 3), side('ab', 30));
    start(box);
    expect(box.text(SKILL)).toMatch(/Ship a[ab].\r?\n[=|]{7}/);
    box.write(side('both'));
    return box;
  };

  test.each(
    sample([
      ['a merge', (box) => box.git('-c', 'merge.conflictStyle=diff3', 'merge', 'left')],
      ['a cherry-pick', (box) => box.git('cherry-pick', 'left')],
      ['a squash that was staged', (box) => [box.git('merge', '--squash', 'left'), box.git('add', '-A')]],
      [
        'a stash',
        (box) => [box.git('reset', '-q', 'main'), box.git('stash'), box.git('merge', 'left'), box.git('stash', 'pop')],
      ],
      [
        'a merge that somebody committed with its markers',
        (box) => [
          box.git('merge', 'left'),
          box.commit(),
          box.write({ '.git/index': null }),
          box.git('reset', '--hard'),
        ],
      ],
    ]),
  )('is mended after %s', (_, start) => {
    const box = conflicted(start);
    box.must('apply');
    expect(box.text(SKILL)).toContain(text('both'));
    expect(box.text('AGENTS.md')).toContain(text('both'));
    box.must('check');
  });

  test('is mended after its markers were deleted', () => {
    const box = conflicted();
    edit(box, SKILL, /<{7} HEAD\n(Ship ab.\n)={7}\n(Ship aa.\n)>{7} left\n/, '$1$2');
    box.must('apply');
    expect(box.text(SKILL)).toContain(text('both'));
  });

  test.each(
    sample([
      [SKILL, 'Rule 20.', 'By hand.'],
      [SKILL, 'Rule 20.\n', ''],
      [SKILL, 'Ship aa.', 'Ship by hand.'],
      ['AGENTS.md', 'Rule 20.', 'By hand.'],
      ['AGENTS.md', 'Ship aa.', 'Ship by hand.'],
      [CONFIG, '"aa"', '"by hand"'],
      [CONFIG, '"ab"', '"by hand"'],
    ]),
  )('does not cost an edit of %s from %j to %j', (path, from, to) => {
    const box = conflicted();
    edit(box, path, from, to);
    expectKept(box, path);
  });

  test('does not cost an edit of a key outside the markers, which --force overwrites', () => {
    const box = conflicted();
    edit(box, CONFIG, '"one"', '"by hand"');
    expect(box.json('apply').changes).toContainEqual(expect.objectContaining({ path: CONFIG, action: 'conflict' }));
    box.must('apply', '--force');
    expect(parseToml(box.text(CONFIG)).shell_environment_policy.set).toMatchObject({ STAGE: 'both', ZONE: 'one' });
  });

  test('does not cost an edit that the other branch committed', () => {
    const box = conflicted((box) => {
      box.git('checkout', '-q', 'left');
      edit(box, SKILL, 'Rule 20.', 'By hand.');
      box.commit();
      box.git('checkout', '-q', 'right');
      box.git('merge', 'left');
    });
    expectKept(box, SKILL);
  });

  test('does not cost an edit of a hook entry on the other side', () => {
    const box = conflicted();
    const [path, entries] = ['.codex/hooks.json', box.text('.codex/hooks.json')];
    const edited = entries.replace(/"timeout": \d+/, '"timeout": 7');
    box.write({ [path]: `<<<<<<< HEAD\n${entries}=======\n${edited}>>>>>>> left\n` });
    expectKept(box, path);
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

  test.each(
    sample([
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
    ]),
  )("one plain apply settles %s, and both sides' keys stay ours", (_, command, resolve) => {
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
