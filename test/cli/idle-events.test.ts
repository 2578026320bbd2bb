// hook.sh starts no Node for an event with nothing to do, and never skips one that has work.
import { expect, test } from 'vitest';
import { hooks, on, permissions } from '../parity/kit.mjs';
import { convertedProject, denial, shellCall } from '../support/runtime.ts';

const USER_STOP = { '~/.claude/settings.json': { hooks: { Stop: [on('', 'exit 2')] } } };

/** A conversation that has had its first prompt. `starts` says whether an event started Node. */
function conversation(files, scopes) {
  const box = convertedProject(files);
  box.write({ '~/bin/node': `#!/bin/sh\necho >> "$HOME/starts"\nexec '${process.execPath}' "$@"\n` });
  const env = { PATH: `${box.at('~/bin')}:${box.env.PATH}` };
  let calls = 0;
  const send = (scope, event, fields = {}) =>
    box.send(
      event,
      { transcript_path: box.at('~/rollout.jsonl'), ...shellCall('ls', `c${++calls}`), ...fields },
      { scope, env },
    );
  const starts = (scope, event) => {
    const before = box.text('~/starts');
    send(scope, event);
    return box.text('~/starts') !== before;
  };
  for (const event of ['SessionStart', 'UserPromptSubmit']) for (const scope of scopes) send(scope, event);
  return { ...box, send, starts };
}

test('of four entries around a call, only the one with the guard starts Node', () => {
  const box = conversation({ ...hooks({ PreToolUse: [on('Bash', 'true')] }), ...USER_STOP }, ['project', 'home']);
  const call = () =>
    ['PreToolUse', 'PostToolUse'].flatMap((event) => ['project', 'home'].map((scope) => box.starts(scope, event)));
  call();
  expect(call()).toEqual([true, false, false, false]);
  expect([box.starts('project', 'Stop'), box.starts('home', 'Stop')]).toEqual([false, true]);
  // The Stop hook has blocked, and the next call must reset the count of blocks in a row.
  expect([box.starts('home', 'PreToolUse'), box.starts('home', 'PreToolUse')]).toEqual([true, false]);
});

test("the home's entry goes on checking the project's rules while the project's own entry has not run", () => {
  const box = conversation({ ...permissions({ deny: ['Bash(make:*)'] }), ...USER_STOP }, ['home']);
  box.send('home', 'PreToolUse');
  expect(denial(box.send('home', 'PreToolUse', shellCall('make')))).toContain('Bash(make:*)');
});

test('a guard that apply adds holds on the next call', () => {
  const box = conversation(hooks({ Stop: [on('', 'true')] }), ['project']);
  expect(box.starts('project', 'PreToolUse')).toBe(false);
  box.write(hooks({ PreToolUse: [on('', 'exit 2')] }));
  box.must('apply');
  expect(denial(box.send('project', 'PreToolUse'))).toContain('exit 2');
});

test('without a transcript from Codex, calls are still recorded for a Stop hook', () => {
  const box = convertedProject(hooks({ Stop: [on('', 'cp "$(jq -r .transcript_path)" copy.jsonl')] }));
  for (const event of ['SessionStart', 'UserPromptSubmit']) box.send(event);
  box.send('PostToolUse', { ...shellCall('make MARK_CALL'), tool_response: '' });
  box.send('Stop');
  expect(box.text('copy.jsonl')).toContain('MARK_CALL');
});

test('a hook that is pulled runs on the next call, with no apply', () => {
  const box = conversation(hooks({ Stop: [on('', 'true')] }), ['project']);
  box.commit();
  box.send('project', 'UserPromptSubmit');
  expect([box.starts('project', 'PreToolUse'), box.starts('project', 'PostToolUse')]).toEqual([false, false]);

  const settings = { hooks: { PostToolUse: [on('', 'touch ~/ran')] } };
  box.write({ '.claude/settings.json': settings });
  box.send('project', 'PostToolUse');
  box.send('project', 'PostToolUse');
  expect(box.exists('~/ran')).toBe(false);
  box.commit();
  box.send('project', 'PostToolUse');
  expect(box.exists('~/ran')).toBe(true);
});

test("the home's entry sees the rule that a project without output gains, whatever the file's date", () => {
  const box = conversation(USER_STOP, ['home']);
  expect(box.starts('home', 'PreToolUse')).toBe(false);
  box.write(permissions({ deny: ['Bash(make:*)'] }));
  box.run('touch', ['-t', '200001010000', '.claude/settings.json']);
  expect(denial(box.send('home', 'PreToolUse', shellCall('make')))).toContain('Bash(make:*)');
});

test('instructions keep PostToolUse busy only when a call can make them due', () => {
  const always = conversation({ '.gitignore': 'CLAUDE.local.md\n', 'CLAUDE.local.md': 'Mine.\n' }, ['home']);
  expect(always.starts('home', 'PostToolUse')).toBe(false);
  always.send('home', 'PostCompact', { agent_id: 'a1' });
  expect(always.starts('home', 'PostToolUse')).toBe(true);
  expect(conversation({ 'src/CLAUDE.md': 'Short.\n' }, ['project']).starts('project', 'PostToolUse')).toBe(true);
});
