// The transcript that hooks get, from events and from a rollout that the tests write as Codex would.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { hooks, on } from '../parity/kit.mjs';
import { convertedProject, denial, shellCall } from '../support/runtime.ts';

const STATE = '~/.codex/cc2codex/state/sessions';
const LOG = 'cat >> ~/inputs.jsonl';

const line = (type, payload) => `${JSON.stringify({ timestamp: new Date().toISOString(), type, payload })}\n`;
const item = (fields) => line('event_msg', { type: 'item_completed', item: fields });
const said = (text) => item({ type: 'AgentMessage', content: [{ text }] });
const asked = (id, name, input) =>
  line('response_item', { type: 'function_call', name, call_id: id, arguments: JSON.stringify(input) });
const answered = (id, output) => line('response_item', { type: 'function_call_output', call_id: id, output });
const ran = (id, command, output = '', code = 0) =>
  item({ type: 'CommandExecution', id, command: ['bash', '-lc', command], aggregated_output: output, exit_code: code });
const parsed = (text) => text.split('\n').flatMap((one) => (one ? [JSON.parse(one)] : []));

function conversation(files = hooks({ Stop: [on('', 'true')] })) {
  const box = convertedProject(files);
  const rollout = box.at('~/rollout.jsonl');
  const record = (...lines) => appendFileSync(rollout, lines.join(''));
  const send = (event, fields = {}, options = {}) => box.send(event, { transcript_path: rollout, ...fields }, options);
  const lines = (session = 's1') => parsed(box.text(`${STATE}/${session}/transcript/${session}.jsonl`));
  const blocks = (type) => lines().flatMap(({ message }) => (message.content[0].type === type ? message.content : []));
  /** Runs a command as the model does while no event starts the runtime. */
  const run = (id, command) => {
    record(asked(id, 'exec_command', { cmd: command }));
    const { stdout, status } = box.run('bash', ['-c', `exec 2>&1; sleep 0.05; ${command}`]);
    record(ran(id, command, stdout, status));
  };
  record('');
  return { ...box, rollout, record, send, lines, blocks, runUnseen: run };
}

test('it grows by what is new, and waits for a line to be finished', () => {
  const box = conversation();
  const texts = () => {
    box.send('Stop');
    return box.blocks('text').map(({ text }) => text.slice(0, 5));
  };
  const long = 'é'.repeat(1_500_000);

  box.record(said('first'), '{"type":"item_completed" torn\n', said(long), said('third').slice(0, 70));
  expect(texts()).toEqual(['first', 'ééééé']);
  // What was converted is not read again, so a change there goes unseen.
  writeFileSync(box.rollout, said('FIRST'), { flag: 'r+' });
  box.record(said('third').slice(70));
  expect(texts()).toEqual(['first', 'ééééé', 'third']);
  const [one, two] = box.lines();
  expect(two).toMatchObject({ parentUuid: one.uuid, message: { content: [{ text: long }] } });
  expect(box.text(`${STATE}/s1/transcript/s1.jsonl`)).toContain('"role":"assistant"');

  writeFileSync(box.rollout, said('fresh'));
  expect(texts()).toEqual(['fresh']);
});

test('its calls and results are those that the hooks got', () => {
  const box = conversation({ ...hooks({ PostToolUse: [on('', LOG)] }), 'a.txt': 'one\ntwo\n', 'b.txt': 'b\n' });
  const commands = [
    'tail -n 1 a.txt',
    'rg one a.txt',
    'echo new > b.txt; echo three >> a.txt',
    `python3 - <<'PY'\ntext = open('a.txt').read()\nopen('a.txt', 'w').write(text.upper())\nPY`,
  ];
  for (const [index, command] of commands.entries()) {
    box.send('PreToolUse', shellCall(command, `c${index}`));
    const { stdout } = box.run('bash', ['-c', command]);
    box.record(ran(`c${index}`, command, stdout));
    box.send('PostToolUse', { ...shellCall(command, `c${index}`), tool_response: stdout });
  }
  const inputs = parsed(box.text('~/inputs.jsonl'));
  expect(inputs.map((input) => input.tool_name).join()).toBe('Bash,Read,Bash,Grep,Bash,Write,Edit,Bash,Edit');
  expect(box.blocks('tool_use').map(({ id, name, input }) => [id, name, input])).toEqual(
    inputs.map((input) => [input.tool_use_id, input.tool_name, input.tool_input]),
  );
  expect(box.lines().flatMap(({ toolUseResult }) => toolUseResult ?? [])).toEqual(
    inputs.map((one) => one.tool_response),
  );
});

test('calls that started no runtime are told as they were, whatever has become of their files', () => {
  const box = conversation({ ...hooks({ Stop: [on('', 'true')] }), 'a.txt': 'one\ntwo\n', 'log.txt': 'start\n' });
  const commands = [
    'sed -n 2p a.txt',
    'cat later.txt',
    'echo x >> log.txt',
    'echo x >> log.txt',
    'mkdir tmp; echo draft > tmp/draft.txt',
    'echo other > a.txt',
    'touch later.txt; rm -r tmp',
  ];
  for (const [index, command] of commands.entries()) box.runUnseen(`c${index}`, command);
  box.send('Stop');
  const parts = box.lines().filter(({ message }) => message.content[0].tool_use_id?.endsWith('_1'));
  expect(parts.map(({ toolUseResult }) => toolUseResult)).toMatchObject([
    { file: { filePath: box.at('a.txt'), content: 'two\n', startLine: 2 } },
    { filePath: box.at('log.txt'), newString: 'x\n', originalFile: null },
    { filePath: box.at('log.txt'), originalFile: 'start\nx\n' },
    { filePath: box.at('tmp/draft.txt'), type: 'create', content: 'draft\n' },
    { filePath: box.at('a.txt'), type: 'update', content: 'other\n' },
  ]);
});

test('a call that Codex records without an item has its result too', () => {
  const box = conversation();
  const patch = '*** Begin Patch\n*** Update File: a.txt\n@@\n-one\n+two\n*** End Patch\n';
  box.record(
    line('response_item', { type: 'custom_tool_call', name: 'apply_patch', call_id: 'patch', input: patch }),
    answered('patch', 'apply_patch verification failed'),
    asked('plan', 'update_plan', { plan: [{ step: 'Test', status: 'pending' }] }),
    answered('plan', 'Plan updated'),
    asked('server', 'exec_command', { cmd: 'npm start' }),
    answered('server', 'Chunk ID: 1\nProcess running with session ID 7\n'),
    line('event_msg', { type: 'task_complete' }),
  );
  box.send('Stop');
  expect(box.blocks('tool_use').map(({ name }) => name)).toEqual(['Edit', 'TodoWrite', 'TaskCreate', 'Bash']);
  box.record(ran('server', 'npm start', 'stopped', 1));
  box.send('Stop');
  expect(box.blocks('tool_use')).toHaveLength(4);
  expect(box.blocks('tool_result').map((block) => [block.tool_use_id, block.is_error])).toEqual([
    ['patch', true],
    ['plan', undefined],
    ['plan_1', undefined],
    ['server', true],
  ]);
});

test('the lines of one reply share an id, and have its own count of tokens', () => {
  const box = conversation();
  const counted = (input, cached) =>
    line('token_usage_record', { usage: { input_tokens: input, cached_input_tokens: cached, output_tokens: 5 } });
  box.record(said('Looking.'), asked('c1', 'exec_command', { cmd: 'make' }), counted(100, 0), ran('c1', 'make'));
  box.record(said('Done.'), counted(300, 100));
  box.send('Stop');
  const [text, use, last] = box.lines().flatMap(({ type, message }) => (type === 'assistant' ? message : []));
  expect(text).toMatchObject({ id: use.id, stop_reason: 'tool_use', usage: { input_tokens: 100, output_tokens: 5 } });
  expect(last).toMatchObject({ stop_reason: 'end_turn', usage: { input_tokens: 200, cache_read_input_tokens: 100 } });
  expect(last.id).not.toBe(use.id);
});

test('a fork from the middle of a fork has the turns up to there, also from an archived conversation', () => {
  const box = conversation();
  const start = (id, history) =>
    line('session_meta', { history_base: { thread_id: id, end_byte_offset: history.length } });
  const first = line('session_meta', {}) + said('one');
  const second = start('first', first) + said('two');
  box.write({
    '~/.codex/archived_sessions/rollout-first.jsonl': first + said('not this'),
    '~/.codex/sessions/2027/01/02/rollout-second.jsonl': second + said('nor this'),
  });
  box.send('Stop', {
    session_id: 'second',
    transcript_path: box.at('~/.codex/sessions/2027/01/02/rollout-second.jsonl'),
  });
  box.record(start('second', second), said('three'));
  box.send('Stop');
  expect(box.blocks('text').map(({ text }) => text)).toEqual(['one', 'two', 'three']);
});

test.each([true, false])(
  'two entries and parallel calls write each line once (Codex keeps a rollout: %s)',
  async (isSaved) => {
    const guard = (command) => ({ hooks: { PreToolUse: [on('Bash', command)], PostToolUse: [on('Read', command)] } });
    const box = conversation({
      '.claude/settings.json': guard('true'),
      '~/.claude/settings.json': guard('! grep -q forbidden || exit 2'),
      'a.txt': 'a\n',
    });
    const ids = ['c1', 'c2', 'c3'];
    const inBoth = (event, fields) =>
      ['project', 'home'].map((scope) => {
        const { command } = box.entries(scope)[event].at(-1).hooks[0];
        const child = spawn('bash', ['-c', command], {
          cwd: box.repo,
          env: box.env,
          stdio: ['pipe', 'ignore', 'ignore'],
        });
        const path = isSaved ? box.rollout : null;
        child.stdin.end(
          JSON.stringify({ session_id: 's1', turn_id: 't1', cwd: box.repo, transcript_path: path, ...fields }),
        );
        return once(child, 'exit');
      });
    await Promise.all([
      ...ids.flatMap((id) => inBoth('PreToolUse', shellCall('cat a.txt', id))),
      ...inBoth('PreToolUse', shellCall('./forbidden', 'refused')),
    ]);
    box.record(...ids.map((id) => ran(id, 'cat a.txt', 'a\n')));
    await Promise.all(
      ids.flatMap((id) => inBoth('PostToolUse', { ...shellCall('cat a.txt', id), tool_response: 'a\n' })),
    );

    const expected = [...ids.flatMap((id) => [id, `${id}_1`]), 'refused'];
    expect(
      box
        .blocks('tool_use')
        .map(({ id }) => id)
        .sort(),
    ).toEqual(expected);
    expect(
      box
        .blocks('tool_result')
        .map((block) => block.tool_use_id)
        .sort(),
    ).toEqual(expected);
  },
);

test('a killed writer holds nobody up and leaves no trace, and a deleted transcript comes back', () => {
  const box = conversation();
  const texts = () => {
    box.send('Stop');
    return box.blocks('text').map(({ text }) => text);
  };
  box.record(said('one'));
  texts();
  box.record(said('two'));
  appendFileSync(box.at(`${STATE}/s1/transcript/s1.jsonl`), '{"parentUuid":"half a li');
  box.write({ [`${STATE}/s1/transcript-writers/${box.run('true', []).pid}`]: '' });
  expect(texts()).toEqual(['one', 'two']);
  rmSync(box.at(`${STATE}/s1/transcript/s1.jsonl`));
  // Its process id may since have gone to another program.
  const reused = `${STATE}/s1/transcript-writers/${process.pid}`;
  box.write({ [reused]: '' });
  utimesSync(box.at(reused), 1, 1);
  expect(texts()).toEqual(['one', 'two']);
});

test('without a rollout, a patch that failed has its error by the end of the turn', () => {
  const box = conversation();
  const command = '*** Begin Patch\n*** Update File: a.txt\n@@\n-one\n+two\n*** End Patch\n';
  box.send('PreToolUse', {
    transcript_path: null,
    tool_name: 'apply_patch',
    tool_input: { command },
    tool_use_id: 'c1',
  });
  box.send('Stop', { transcript_path: null });
  expect(box.blocks('tool_result')).toMatchObject([{ tool_use_id: 'c1', is_error: true }]);
});

test('without a rollout, a gate still sees a typed command and an earlier read', () => {
  const gate = `t=$(jq -r .transcript_path); grep -q '<command-name>/ship<' "$t" && grep -q '"name":"Read"' "$t" || exit 2`;
  const box = conversation({
    ...hooks({ PreToolUse: [on('Write', gate)] }),
    '.claude/commands/ship.md': 'Ship it.\n',
    'a.txt': 'a\n',
  });
  const send = (event, fields) => box.send(event, { transcript_path: null, ...fields });
  send('UserPromptSubmit', { prompt: '$ship' });
  expect(denial(send('PreToolUse', shellCall('echo x > b.txt')))).toBeDefined();
  send('PreToolUse', shellCall('cat a.txt'));
  send('PostToolUse', { ...shellCall('cat a.txt'), tool_response: 'a\n' });
  expect(denial(send('PreToolUse', shellCall('echo x > b.txt')))).toBeUndefined();
});
