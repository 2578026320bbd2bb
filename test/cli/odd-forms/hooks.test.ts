import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { echoJson, hooks, markdown, on, script } from '../../parity/kit.mjs';
import { project } from '../../support/project.ts';
import { patchCall, shellCall } from '../../support/tool-event.ts';
import { applied, contextOf, denies } from './applied.ts';

const UNCHECKED = { code: 'hook-script-unchecked' };
const SAYS = { '.claude/hooks/a.sh': script('echo "said $1"') };
const atStart = (...handlers) => hooks({ SessionStart: [on('', ...handlers)] });
const started = (box, cwd?) => contextOf(box.send('SessionStart', { source: 'startup' }, { cwd }));

test('the project folder in three quotings', () => {
  const forms = ['"$CLAUDE_PROJECT_DIR"/.claude/hooks/a.sh 1', '"$CLAUDE_PROJECT_DIR/.claude/hooks/a.sh" 2'];
  const box = applied({ ...SAYS, ...atStart(...forms, '$CLAUDE_PROJECT_DIR/.claude/hooks/a.sh 3') });
  expect(box.items).toMatchObject(Array.from({ length: 3 }, () => ({ outcome: 'wrapped', notes: [UNCHECKED] })));
  expect(started(box).match(/said \d/g)).toHaveLength(3);
});

test('a relative script path, with Codex started in a subfolder', () => {
  const box = applied({ ...SAYS, 'sub/a': '', ...atStart('bash .claude/hooks/a.sh it') });
  expect(started(box, box.at('sub'))).toBe('said it');
});

test('an installed tool, with no script to look at', () => {
  expect(applied(atStart('acme-hooks run lint')).items).toMatchObject([
    { id: 'hook/SessionStart/acme-hooks-run-lint', outcome: 'wrapped', notes: [UNCHECKED] },
  ]);
});

test('several lines of shell that start with a comment', () => {
  expect(started(applied(atStart("# don't tidy\nif [ -d .claude ]; then\n  echo found\nfi")))).toBe('found');
});

test('a long inline program', () => {
  const box = applied(atStart(`node -e "const words = [${"'a|b',".repeat(400)}]; console.log(words.length)"`));
  expect(box.items[0].id.length).toBeLessThan(60);
  expect(started(box)).toBe('400');
});

test('the exec form, where no shell reads the arguments', () => {
  const handler = { command: 'bash', args: ['${CLAUDE_PROJECT_DIR}/.claude/hooks/a.sh', '$HOME; x'] };
  const box = applied({ ...SAYS, ...atStart(handler) });
  expect(box.text('.codex/MIGRATION.md')).toContain('- `.claude/hooks/`');
  expect(started(box)).toBe('said $HOME; x');
});

test('two rules in one condition, which Claude never matches', () => {
  const box = applied(hooks({ PostToolUse: [on('Edit|Write', { command: 'fmt', if: 'Edit(*.py)|Write(*.py)' })] }));
  expect(box.items).toMatchObject([{ outcome: 'skipped', notes: [{ code: 'hook-never-runs' }] }]);
});

test('one script under several conditions', () => {
  const handlers = ['tag', 'merge'].map((verb) => ({ command: 'exit 2', if: `Bash(git ${verb}:*)` }));
  const box = applied(hooks({ PreToolUse: [on('Bash', ...handlers)] }));
  expect(Object.keys(box.outcomes).sort()).toEqual([
    'hook/PreToolUse/exit-2-if-bash-git-merge',
    'hook/PreToolUse/exit-2-if-bash-git-tag',
  ]);
  const verdicts = ['git tag a', 'git merge a', 'git log'].map((command) =>
    denies(box.send('PreToolUse', shellCall(command))),
  );
  expect(verdicts).toEqual([true, true, false]);
});

test('a variable that no hook is given', () => {
  const box = applied(hooks({ PreToolUse: [on('Bash', 'echo "[$TOOL_INPUT]" > seen')] }));
  expect(box.items[0].notes).toContainEqual(expect.objectContaining({ code: 'hook-unset-variable' }));
  box.send('PreToolUse', shellCall('ls'));
  expect(box.text('seen')).toBe('[]\n');
});

test('invented keys in an answer', () => {
  const box = applied(hooks({ Stop: [on('', echoJson({ note: 'ok', decision: 'block', reason: 'More' }))] }));
  expect(box.send('Stop')).toEqual({ decision: 'block', reason: 'Stop hook feedback:\nMore' });
});

test('a hook that echoes its input', () => {
  expect(
    applied(hooks({ PreToolUse: [on('', 'cat')] })).send('PreToolUse', patchCall('*** Add File: a', '+a')),
  ).toEqual({});
});

test('plain context that starts like JSON', () => {
  expect(started(applied(atStart('echo "[git] clean"')))).toBe('[git] clean');
});

test('a Stop gate with no loop guard', () => {
  const box = applied(hooks({ Stop: [on('', 'false || exit 2')] }));
  const decisions = Array.from({ length: 9 }, (_, turn) => box.send('Stop', { stop_hook_active: turn > 0 }).decision);
  expect(decisions).toEqual([...Array(8).fill('block'), undefined]);
});

test("a script on somebody else's machine", () => {
  expect(applied(atStart('python3 /Users/ann/bin/a.py')).codes('hook/SessionStart/a')).toEqual([
    'hook-script-elsewhere',
    UNCHECKED.code,
  ]);
});

test('a missing script is a fault unless the command tests for that file', () => {
  const commands = ['[ -x ./a.sh ] && ./a.sh', '[[ -f b.sh ]] && sh b.sh', '[ -f other ] && ./c.sh'];
  const { items } = project(atStart(...commands)).json('plan');
  const faulty = items.filter(({ notes }) => notes.some(({ code }) => code === 'hook-script-uncommitted'));
  expect(faulty.map(({ id }) => id)).toEqual(['hook/SessionStart/c']);
});

test('a script that is called directly but is not executable', () => {
  const box = project({ ...SAYS, ...atStart('.claude/hooks/a.sh direct', 'sh .claude/hooks/a.sh') });
  chmodSync(box.at('.claude/hooks/a.sh'), 0o644);
  expect(box.json('plan').items).toMatchObject([
    { id: 'hook/SessionStart/a', notes: [UNCHECKED] },
    { id: 'hook/SessionStart/a-direct', notes: [{ code: 'hook-script-not-executable' }, UNCHECKED] },
  ]);
});

test('an event with no hooks', () => {
  const box = applied(hooks({ Stop: [] }));
  expect([box.items, box.exists('.codex/hooks.json')]).toEqual([[], false]);
});

test('hook scripts with no settings file', () => {
  const box = applied(SAYS);
  expect([box.items, box.exists('.codex/hooks.json')]).toEqual([[], false]);
});

test('loose and regular-expression matchers', () => {
  const box = applied(
    hooks({
      PreToolUse: [on('mcp__', 'exit 2'), on('Bash|mcp__.*(?:drop|wipe)', 'echo No >&2; exit 2')],
      SubagentStart: [
        on(
          '^(kit:)?critic$',
          echoJson({ hookSpecificOutput: { hookEventName: 'SubagentStart', additionalContext: 'Hi' } }),
        ),
      ],
    }),
  );
  const calls = [
    shellCall('ls'),
    ...['mcp__db__drop', 'mcp__db__list'].map((name) => ({ tool_name: name, tool_input: {} })),
  ];
  expect(calls.map((call) => denies(box.send('PreToolUse', call)))).toEqual([true, true, false]);
  const greetings = ['critic', 'critics'].map((name) =>
    contextOf(box.send('SubagentStart', { agent_id: name, agent_type: name })),
  );
  expect(greetings).toEqual(['Hi', undefined]);
});

test("hooks in a skill's frontmatter, which start when it is invoked", () => {
  const block =
    'description: Careful\nhooks:\n  PreToolUse:\n    - hooks:\n        - type: command\n          command: exit 2';
  const box = applied({ '.claude/skills/careful/SKILL.md': markdown(block, 'Take care.') });
  expect(denies(box.send('PreToolUse', shellCall('ls')))).toBe(false);
  box.send('UserPromptSubmit', { prompt: '$careful' });
  expect(denies(box.send('PreToolUse', shellCall('ls')))).toBe(true);
});
