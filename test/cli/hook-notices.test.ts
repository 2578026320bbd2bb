// What a hook answers and Codex cannot follow is told when it happens, once in a conversation.
import { expect, test } from 'vitest';
import { echoJson, hooks, on } from '../parity/kit.mjs';
import { convertedProject, denial, shellCall } from '../support/runtime.ts';

const withHook = (event, command) => convertedProject(hooks({ [event]: [on('', command)] }));

test('a tool hook that ends the turn, but not a Stop hook', () => {
  const ending = echoJson({ continue: false, stopReason: 'Enough.' });
  expect(withHook('PreToolUse', ending).send('PreToolUse', shellCall('make')).systemMessage).toContain('end a turn');
  expect(withHook('Stop', ending).send('Stop')).toEqual({ continue: false, stopReason: 'Enough.' });
});

test('a refusal that is set aside, but not one that counts', () => {
  const box = convertedProject(hooks({ PreToolUse: [on('Bash', 'echo Use the Read tool >&2; exit 2')] }));
  const [refused, first, second] = ['make', 'cat a', 'cat b'].map((line) => box.send('PreToolUse', shellCall(line)));
  expect([denial(refused), refused.systemMessage]).toEqual([expect.stringContaining('Read tool'), undefined]);
  expect([first, second]).toEqual([{ systemMessage: expect.stringContaining('does not count') }, {}]);
});

test('text for the summary, but not a hook that prints none', () => {
  const told = (command) => withHook('PreCompact', command).send('PreCompact', { trigger: 'auto' }).systemMessage;
  expect([told('echo Keep the plan'), told('echo {}')]).toEqual([expect.stringContaining('summary'), undefined]);
});
