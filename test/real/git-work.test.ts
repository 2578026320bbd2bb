// Git in mid-conversation, and the home's first rule, in the real Codex.
import { expect, test } from 'vitest';
import { markdown, on } from '../parity/kit.mjs';
import { shell } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';
import { codexTurn, turnWithPerson } from '../support/turns.mjs';

const SHARED = '.claude/settings.json';
const USERS = '~/.claude/settings.json';
const IN_SANDBOX = { args: ['-s', 'workspace-write'] };
const guarded = {
  [SHARED]: {
    permissions: { deny: ['Bash(touch ruled)'] },
    hooks: { PreToolUse: [on('Bash', 'python3 "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.py')] },
  },
  '.claude/hooks/guard.py': 'import sys\nsys.exit(2 if "touch bad" in sys.stdin.read() else 0)\n',
};

/** A step that the model takes just after the person has done something. */
const after = (act, command) => () => (act(), shell(command));

test.each([[['--private']], [[]]])('git stash -u of a setup that was never committed %j', async (flags) => {
  const box = project({ 'a.txt': '' });
  box.write(guarded);
  box.must('apply', '--trust', ...flags);
  const steps = [
    'touch bad',
    after(() => box.git('stash', '-u'), 'touch away'),
    'touch ruled',
    'touch again',
    after(() => box.git('stash', 'pop'), 'touch back'),
    'touch bad',
  ];
  const { requests } = await codexTurn(box, steps, IN_SANDBOX);
  expect(['bad', 'away', 'ruled', 'again', 'back'].filter(box.exists)).toEqual(['away', 'again', 'back']);
  expect(JSON.stringify(requests.at(-1)).match(/git has taken \S+/g)).toEqual(['git has taken .claude/hooks/guard.py']);
});

test('a script that the model deletes unseen still stops its calls', async () => {
  const box = project(guarded);
  box.must('apply', '--trust');
  await codexTurn(box, ['touch first', 'git ls-files "*.py" | xargs rm', 'touch bad'], IN_SANDBOX);
  expect(['first', '.claude/hooks/guard.py', 'bad'].filter(box.exists)).toEqual(['first']);
});

test("the project's entries hold the home's first rules in mid-conversation, and run none of its hooks", async () => {
  const box = project({ [SHARED]: { permissions: { ask: ['Bash(make:*)'] } } });
  box.must('apply', '--trust');
  const mine = {
    permissions: { deny: ['Bash(touch denied)'], ask: ['Bash(touch asked)'] },
    hooks: { Stop: [on('', 'echo once >> ~/stopped')] },
  };
  const steps = [shell('sleep 1'), after(() => box.write({ [USERS]: mine }), 'touch denied'), shell('touch asked')];
  const questions = await turnWithPerson(box, true, steps);
  expect([['denied', 'asked'].filter(box.exists), box.exists('~/stopped')]).toEqual([['asked'], false]);
  expect(questions).toEqual([expect.stringContaining('touch asked')]);
});

test('a home with only a skill verifies untrusted, and once trusted serves a repository that is not converted', async () => {
  const box = project({ '~/.claude/skills/s/SKILL.md': markdown('name: s\ndescription: About s', 'Text.') });
  box.must('apply');
  box.must('verify');
  box.must('apply', '--trust');
  box.write({ [SHARED]: { permissions: { deny: ['Bash(touch ruled)'] } } });
  await codexTurn(box, ['touch ruled', 'touch fine'], IN_SANDBOX);
  expect(['ruled', 'fine'].filter(box.exists)).toEqual(['fine']);
});
