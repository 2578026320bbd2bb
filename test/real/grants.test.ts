import { expect, test } from 'vitest';
import { echoJson, hooks, markdown, on, permissions, preToolUse } from '../parity/kit.mjs';
import { patch, shell } from '../support/codex-driver.mjs';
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

const ALLOWS = { PreToolUse: [on('', echoJson(preToolUse({ permissionDecision: 'allow' })))] };
const adding = (box, path) => `*** Add File: ${box.at(path)}\n+x`;
const made = (box, ...paths) => paths.filter(box.exists);

test('a grant leaves to the person what Claude would ask about', async () => {
  const allow = ['Bash(rm:*)', 'Bash(find:*)', 'Bash(git commit:*)', 'Edit', 'Edit(~/notes/**)', 'Edit(~/.npmrc)'];
  const box = project({ ...permissions({ allow }), 'web/a': '', '../other/a.tmp': '', '~/notes/old': '' });
  box.must('apply', '--trust', '--grant');
  await codexTurn(box, [
    ...['rm -r ../other', 'find ../other -delete', 'cd web && git commit --allow-empty -m MARK_CD'].map((text) =>
      escalated(text),
    ),
    commit('MARK_WORKDIR', { workdir: box.at('web') }),
    commit('MARK_PLAIN'),
    ...['~/new', '~/.npmrc', '~/notes/a'].map((path) => patch(adding(box, path))),
  ]);
  expect(subjects(box)).toEqual(['MARK_PLAIN']);
  expect(made(box, '../other/a.tmp', '~/new', '~/.npmrc', '~/notes/a')).toEqual(['../other/a.tmp', '~/notes/a']);
});

test("a hook's allow answers for a command and a patch, but not for a sensitive file", async () => {
  const box = project(hooks(ALLOWS));
  expect(box.must('apply', '--trust').stdout).toMatch(/can approve leaving the sandbox/);
  const inShell = (path) => `apply_patch <<'END'\n*** Begin Patch\n${adding(box, path)}\n*** End Patch\nEND`;
  await codexTurn(box, [
    ...['~/a', '.git/hooks/pre-commit'].map((path) => escalated(`echo x > ${path}`)),
    ...['~/b', '~/.bashrc'].map((path) => patch(adding(box, path))),
    ...['~/c', '~/.zshrc'].map(inShell),
  ]);
  const paths = ['~/a', '~/b', '~/c', '.git/hooks/pre-commit', '~/.bashrc', '~/.zshrc'];
  expect(made(box, ...paths)).toEqual(['~/a', '~/b', '~/c']);
});

test("a hook's allow for some files does not answer for a patch with others", async () => {
  const allowsNotes = `grep -q '"file_path":"[^"]*/notes/' && ${echoJson(preToolUse({ permissionDecision: 'allow' }))}; true`;
  const box = project({ ...hooks({ PreToolUse: [on('Edit|Write', allowsNotes)] }), '~/notes/old': '' });
  box.must('apply', '--trust');
  await codexTurn(box, [patch(`${adding(box, '~/notes/a')}\n${adding(box, '~/b')}`), patch(adding(box, '~/notes/c'))]);
  expect(made(box, '~/notes/a', '~/b', '~/notes/c')).toEqual(['~/notes/c']);
});

const ANSWERS = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };
const inNotes = (answer) => [on('Write', `grep -q '"file_path":"[^"]*/notes/' && ${echoJson(answer)}; true`)];

test.each([
  ['a grant', permissions({ allow: ['Edit(/**)', 'Edit(~/notes/**)'] })],
  ['a PreToolUse hook', hooks({ PreToolUse: inNotes(preToolUse({ permissionDecision: 'allow' })) })],
  ['a PermissionRequest hook', hooks({ PermissionRequest: inNotes(ANSWERS) })],
])('%s judges the patch of a command from the folder that it runs in', async (_who, files) => {
  const box = project({ ...files, '~/notes/old': '', '~/other/old': '' });
  box.must('apply', '--trust', '--grant');
  const adds = (path) => `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch\nEND`;
  await codexTurn(box, [
    `cd ../../other && ${adds('a')}`,
    `cd ../../notes && ${adds('b')}`,
    shell(adds('c'), { workdir: box.at('~/notes') }),
    shell(adds('c'), { workdir: box.at('~/other') }),
    `cd .git && ${adds('hooks/pre-commit')}`,
  ]);
  const paths = ['~/other/a', '~/notes/b', '~/notes/c', '~/other/c', '.git/hooks/pre-commit'];
  expect(made(box, ...paths)).toEqual(['~/notes/b', '~/notes/c']);
});

const CLOSED = { enabled: true, allowUnsandboxedCommands: false, excludedCommands: ['git commit *'] };

test.each(['~/.claude/settings.json', '.claude/settings.json', '.claude/settings.local.json'])(
  'where %s lets no command leave the sandbox, only the person does',
  async (file) => {
    const mine = {
      permissions: { allow: ['Bash'] },
      hooks: { ...ALLOWS, PermissionRequest: [on('', echoJson(ANSWERS))] },
    };
    const box = project({
      '.gitignore': 'settings.local.json\n',
      '~/.claude/settings.json': mine,
      '~/.claude/commands/go.md': markdown('description: Go', '!`touch inside; touch ~/inline || true`'),
      [file]: { ...(file.startsWith('~') && mine), sandbox: CLOSED },
    });
    box.must('apply', '--trust', '--grant');
    const questions = await turnWithPerson(box, false, [escalated('touch ~/outside'), commit('MARK_EXCLUDED')], '$go');
    expect(questions).toEqual([expect.stringContaining('touch ~/outside')]);
    expect([made(box, 'inside', '~/inline', '~/outside'), subjects(box)]).toEqual([['inside'], ['MARK_EXCLUDED']]);
  },
);
