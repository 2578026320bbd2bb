import { expect, test } from 'vitest';
import { markdown, permissions } from '../parity/kit.mjs';
import { shell } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';
import { codexTurn, turnWithPerson } from '../support/turns.mjs';

const escalated = (command, more) =>
  shell(command, { sandbox_permissions: 'require_escalated', justification: 'Needed.', ...more });
const commit = (word, more) => escalated(`git commit --allow-empty -m ${word}`, more);
const subjects = (box) =>
  box
    .git('log', '--format=%s')
    .stdout.split('\n')
    .filter((line) => line.startsWith('MARK'));

test('a grant is personal, covers the rules of its day, and can be taken back', async () => {
  const box = project(permissions({ allow: ['Bash(git commit:*)', 'Read', `Bash(echo ghp_${'a1'.repeat(18)})`] }));
  box.must('apply', '--trust');
  box.commit();
  expect(box.must('apply', '--trust', '--grant').stdout).toMatch(/Granted in this project[^]*Bash\(git commit:\*\)/);
  expect(box.run('grep', ['-rl', 'ghp_a1', box.at('~/.codex')]).stdout).toBe('');
  expect([box.git('status', '--porcelain').stdout, box.cli('check').status]).toEqual(['', 0]);

  box.write({ ...permissions({ allow: ['Bash(git commit:*)', 'Bash(git tag:*)'] }), '~/other/a': '' });
  expect(box.must('apply', '--trust').stdout).toMatch(/older than these rules[^]*Bash\(git tag:\*\)/);
  const steps = [
    commit('MARK_GRANTED'),
    escalated('git tag late'),
    commit('MARK_AWAY', { workdir: box.at('~/other') }),
  ];
  expect(await turnWithPerson(box, false, steps)).toEqual([
    expect.stringContaining('git tag'),
    expect.stringContaining('MARK_AWAY'),
  ]);

  box.must('apply', '--no-grant');
  expect(await turnWithPerson(box, false, [commit('MARK_LATE')])).toHaveLength(1);
  expect(subjects(box)).toEqual(['MARK_GRANTED']);
});

test("a command's allowed-tools answer while it runs, typed or picked, also under codex exec", async () => {
  const command = markdown('description: Saves\nallowed-tools: Bash(git add:*), Bash(git commit:*)', 'Commit.');
  const box = project({ 'CLAUDE.md': 'Shop.\n', '~/.claude/commands/save.md': command });
  box.must('apply', '--trust', '--grant');
  await codexTurn(box, [commit('MARK_TYPED')], { prompt: '$save' });
  await codexTurn(box, [commit('MARK_IDLE'), 'cat ~/.agents/skills/save/SKILL.md', commit('MARK_PICKED')]);
  expect(subjects(box)).toEqual(['MARK_PICKED', 'MARK_TYPED']);
});
