// Ordinary git never locks work out, and a deleted script is no way around a guard. test/real/git-work.test.ts has Codex.
import { describe, expect, test } from 'vitest';
import { on, script } from '../parity/kit.mjs';
import { project } from '../support/project.ts';
import { denial, shellCall, withEntries } from '../support/runtime.ts';

const SHARED = '.claude/settings.json';
const LOCAL = '.claude/settings.local.json';
const GUARD = '.claude/hooks/guard.sh';
const refusing = (word) => `grep -q ${word} && { echo no-${word} >&2; exit 2; }; exit 0`;
const settings = (...commands) => ({ hooks: { PreToolUse: commands.map((command) => on('Bash', command)) } });
const inScript = { [SHARED]: settings(`"$CLAUDE_PROJECT_DIR"/${GUARD}`), [GUARD]: script(refusing('bad')) };
const inPython = {
  [SHARED]: settings('python3 .claude/hooks/guard.py'),
  '.claude/hooks/guard.py': 'import sys\nsys.exit(2 if "bad" in sys.stdin.read() else 0)\n',
};

/** A repository whose branch `bare` has no setup. Each call is a turn of its own, with every entry that there is. */
function repository() {
  const box = withEntries(project({ 'a.txt': 'a\n' }));
  let turns = 0;
  const answers = (command, cwd = box.repo) => {
    const fields = { ...shellCall(command), turn_id: `t${++turns}` };
    const scopes = [box.exists('~/.codex/hooks.json') && 'home', box.exists('.codex/hooks.json') && 'project'];
    return scopes.filter(Boolean).map((scope) => box.send('PreToolUse', fields, { scope, cwd }));
  };
  const git = (...args) => {
    const { status, stderr } = box.git(...args);
    if (status !== 0) throw new Error(stderr);
  };
  git('branch', 'bare');
  return {
    ...box,
    answers,
    mustGit: git,
    refused: (commands, cwd?) => commands.filter((command) => answers(command, cwd).some(denial)),
    told: (command) =>
      answers(command)
        .map(({ systemMessage }) => systemMessage)
        .join(''),
    convert(files, ...flags) {
      box.write(files);
      box.commit();
      box.must('apply', '--trust', ...flags);
      box.commit();
    },
  };
}

describe.each([
  ['a shell script', inScript],
  ['a Python script', inPython],
])('%s that git takes away', (_name, files) => {
  test('on another branch: the other guards hold, it is told once, and it is back with its branch', () => {
    const box = repository();
    const own = files[SHARED];
    const more = { hooks: { PreToolUse: [...own.hooks.PreToolUse, on('Bash', refusing('inline'))] } };
    box.convert({ ...files, [SHARED]: { ...more, permissions: { deny: ['Bash(rm *)'] } } }, '--private');
    expect(box.refused(['echo bad', 'ls'])).toEqual(['echo bad']);
    box.mustGit('switch', 'bare');
    expect(box.told('ls')).toMatch(/does not run while git has taken \.claude\/hooks\/guard\.\w+ out/);
    expect(box.told('ls')).toBe('');
    expect(box.refused(['git switch main', 'echo inline', 'rm x'])).toEqual(['echo inline', 'rm x']);
    box.mustGit('switch', 'main');
    expect(box.refused(['echo bad', 'ls'])).toEqual(['echo bad']);
  });

  test('at a detached HEAD, and in a linked worktree', () => {
    const box = repository();
    box.convert(files, '--private');
    box.mustGit('worktree', 'add', box.at('~/tree'), 'bare');
    expect(box.refused(['ls'], box.at('~/tree'))).toEqual([]);
    box.mustGit('switch', '--detach', 'bare');
    expect([box.refused(['ls']), box.refused(['ls'], box.at('~/tree'))]).toEqual([[], []]);
  });

  test('in a stash, where no commit has ever held it', () => {
    const box = repository();
    box.write(files);
    box.must('apply', '--trust', '--private');
    expect(box.refused(['echo bad', 'git stash -u'])).toEqual(['echo bad']);
    box.mustGit('stash', '-u');
    box.write({ 'a.txt': 'later\n' });
    box.mustGit('stash');
    expect([box.exists('.claude'), box.refused(['git stash pop'])]).toEqual([false, []]);
    box.mustGit('stash', 'apply', 'stash@{1}');
    expect(box.refused(['echo bad', 'ls'])).toEqual(['echo bad']);

    // The stash still holds it, but this time git did nothing.
    box.write({ '.claude/hooks': null });
    expect(box.refused(['ls'])).toEqual(['ls']);
    box.mustGit('commit', '--allow-empty', '-m', 'other');
    expect(box.refused(['ls'])).toEqual(['ls']);
  });

  test('is not one that was deleted: only the way back passes then', () => {
    const box = repository();
    box.convert(files);
    box.write({ '.claude/hooks': null });
    const back = [
      'git status -s',
      'git restore .claude/hooks',
      'git checkout HEAD -- .claude/hooks',
      'git restore tools/gone.sh',
    ];
    const others = [
      'ls',
      'git restore .',
      'git restore .claude/hooks a.txt',
      'git restore -- a.txt',
      'git status; echo bad',
    ];
    expect(box.refused([...back, ...others])).toEqual(others);
    box.mustGit('add', '-A');
    expect(box.refused(['git commit -m gone'])).toEqual([]);
  });

  test('was only on another branch at conversion', () => {
    const box = repository();
    box.mustGit('switch', '-c', 'tools');
    box.write({ ...files, [SHARED]: null, '.git/info/exclude': `${LOCAL}\n` });
    box.commit();
    box.mustGit('switch', 'main');
    box.convert({ [LOCAL]: files[SHARED] });
    expect(box.refused(['git switch tools'])).toEqual([]);
    box.mustGit('switch', 'tools');
    expect(box.refused(['echo bad', 'ls'])).toEqual(['echo bad']);
    box.write({ '.claude/hooks': null });
    expect(box.refused(['echo bad'])).toEqual(['echo bad']);
  });
});

test('a guard that needs other files of its branch refuses nothing without them, and each absence is told', () => {
  const box = withEntries(project({ 'a.txt': 'a\n' }));
  box.git('branch', 'bare');
  box.write({ ...inPython, [SHARED]: settings('cd "$CLAUDE_PROJECT_DIR/.claude/hooks" && python3 guard.py') });
  box.must('apply', '--trust');
  box.commit();
  const loaded = box.entries('project');
  let calls = 0;
  const answer = (command) => box.send('PreToolUse', shellCall(command, `c${++calls}`), { loaded });
  for (let round = 0; round < 2; round++) {
    expect([denial(answer('echo bad')) !== undefined, denial(answer('ls'))]).toEqual([true, undefined]);
    box.git('switch', 'bare');
    const first = answer('ls');
    expect([denial(first), first.systemMessage]).toEqual([undefined, expect.stringContaining('does not run while')]);
    expect(first.systemMessage).not.toContain('. Run `cc2codex apply`');
    box.git('switch', '-');
  }
});

test('a repository that the model makes beside the script proves nothing', () => {
  const box = repository();
  box.write(inScript);
  box.must('apply', '--trust', '--private');
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'x'], ['rm', 'guard.sh']])
    box.mustGit('-C', '.claude/hooks', ...args);
  expect(box.refused(['ls'])).toEqual(['ls']);
});

test('a script in a submodule that is not checked out refuses nothing', () => {
  const box = repository();
  box.write({ '~/lib/guard.sh': inScript[GUARD] });
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'x']]) box.mustGit('-C', box.at('~/lib'), ...args);
  box.mustGit('-c', 'protocol.file.allow=always', 'submodule', 'add', box.at('~/lib'), '.claude/hooks');
  box.convert({ [SHARED]: inScript[SHARED] });
  expect(box.refused(['echo bad', 'ls'])).toEqual(['echo bad']);
  box.mustGit('submodule', 'deinit', '--all');
  expect(box.refused(['git submodule update --init'])).toEqual([]);
});

describe('an unfinished merge', () => {
  /** Both branches change `main`'s setup. */
  function diverged(theirs, ours) {
    const box = repository();
    box.convert(inScript);
    box.mustGit('switch', '-c', 'other');
    box.write(theirs);
    box.commit();
    box.mustGit('switch', 'main');
    box.write(ours);
    box.commit();
    return box;
  }
  const withGuard = (word) => ({ [SHARED]: settings(`"$CLAUDE_PROJECT_DIR"/${GUARD}`, refusing(word)) });

  test.each(['merge', 'rebase', 'cherry-pick'])('%s: markers in settings keep the guards, until resolved', (verb) => {
    const box = diverged(withGuard('theirs'), withGuard('ours'));
    box.git(verb, 'other');
    expect(box.text(SHARED)).toContain('<<<<<<<');
    expect(box.refused([`git ${verb} --abort`, 'echo bad'])).toEqual(['echo bad']);
    box.write({ [SHARED]: settings(`"$CLAUDE_PROJECT_DIR"/${GUARD}`, refusing('ours'), refusing('theirs')) });
    expect(box.refused(['echo ours', 'echo theirs', 'git add -A'])).toEqual(['echo ours', 'echo theirs']);
    box.mustGit(verb, '--abort');
    expect(box.refused(['echo ours', 'echo theirs', 'ls'])).toEqual(['echo ours']);
  });

  test.each(['--no-commit', '--squash'])('%s: a guard that it brings runs, and one beside it still waits', (flag) => {
    const box = diverged(withGuard('theirs'), { 'a.txt': 'ours\n' });
    box.mustGit('merge', flag, 'other');
    expect(box.refused(['echo theirs', 'git commit -m x'])).toEqual(['echo theirs']);
    box.write({ [SHARED]: settings('touch ~/ran') });
    expect([box.refused(['ls', 'git merge --abort']), box.exists('~/ran')]).toEqual([['ls'], false]);
  });

  test('markers in a script refuse nothing, unless git did not write them', () => {
    const box = diverged({ [GUARD]: script(refusing('theirs')) }, { [GUARD]: script(refusing('ours')) });
    box.git('merge', 'other');
    const marked = box.text(GUARD);
    expect(box.told('ls')).toContain(`${GUARD} has a merge conflict`);
    expect(box.refused(['git merge --abort'])).toEqual([]);
    box.mustGit('merge', '--abort');
    box.write({ [GUARD]: marked });
    expect(box.refused(['ls'])).toEqual(['ls']);
  });
});

test('guards go on running when a reset takes them out of HEAD', () => {
  const box = repository();
  box.convert({ [SHARED]: settings(refusing('first')) }, '--private');
  box.mustGit('branch', 'start');
  box.convert({ [SHARED]: settings(refusing('first'), refusing('applied')) });
  box.write({ [SHARED]: settings(refusing('first'), refusing('applied'), refusing('pulled')) });
  box.commit();
  const commands = ['echo first', 'echo applied', 'echo pulled'];
  expect(box.refused([...commands, 'ls'])).toEqual(commands);
  box.mustGit('reset', 'start');
  expect(box.refused([...commands, 'git commit -am again'])).toEqual(commands);
});

test('uncommitted settings that apply took in hold again after a visit to another branch', () => {
  const box = repository();
  box.mustGit('switch', '-c', 'other');
  box.write({ [SHARED]: settings(refusing('other')) });
  box.commit();
  box.mustGit('switch', 'main');
  box.write({ [SHARED]: settings(refusing('mine')) });
  box.must('apply', '--trust', '--private');
  box.mustGit('stash', '-u');
  box.mustGit('switch', 'other');
  expect(box.refused(['echo mine', 'echo other', 'ls'])).toEqual(['echo other']);
  box.mustGit('switch', 'main');
  box.mustGit('stash', 'pop');
  expect(box.refused(['echo mine', 'echo other', 'ls'])).toEqual(['echo mine']);
});

describe.each([
  ['--skip-worktree', [], ''],
  ['--assume-unchanged', [], ''],
  ['--skip-worktree', ['--private'], ''],
  ['--skip-worktree', [], 'scrub'],
  ['--skip-worktree', ['--private'], 'scrub'],
  ['--assume-unchanged', [], 'prettier'],
  ['--no-skip-worktree', [], 'scrub'],
])('settings and scripts under %s %j, filter "%s"', (flag, flags, filter) => {
  test('run as apply took them in, and are not committed', () => {
    const box = repository();
    if (filter) box.write({ '.gitattributes': `.claude/** filter=${filter}\n` });
    box.mustGit('config', `filter.${filter || 'none'}.clean`, 'sed s/MARK_MINE/blank/g');
    box.convert(inScript, ...flags);
    box.mustGit('update-index', flag, SHARED, GUARD);
    box.write({
      [SHARED]: { ...settings(`"$CLAUDE_PROJECT_DIR"/${GUARD}`, refusing('"${WORD:?}"')), env: { WORD: 'MARK_MINE' } },
      [GUARD]: script(refusing('edited')),
    });
    box.commit();
    box.must('apply', '--trust');
    box.commit();
    expect(box.git('grep', 'MARK_MINE', 'HEAD').stdout).toBe('');
    expect(box.told('ls')).toBe('');
    expect(box.refused(['echo MARK_MINE', 'echo edited', 'echo bad', 'ls'])).toEqual(['echo MARK_MINE', 'echo edited']);
    box.write({ [GUARD]: null });
    expect(box.refused(['ls'])).toEqual(['ls']);
  });
});
