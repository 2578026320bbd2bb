import { describe, expect, test } from 'vitest';
import { actionOf, rememberShellPatches } from '../../src/runtime/tools/action.ts';
import { toolResponse } from '../../src/runtime/tools/responses.ts';
import { rewriteOf } from '../../src/runtime/tools/rewrite.ts';
import { project } from '../support/project.ts';
import { listed, patchCall, patchText, shellCall, toolEvent } from '../support/tool-event.ts';

const toolCalls = (event) => actionOf(event).calls;
const summary = (box, calls) =>
  calls.map(({ name, input }) => `${name} ${input.file_path?.slice(box.repo.length + 1) ?? ''}`.trim());
const ADD = patchText('*** Add File: n', '+x');

describe('a patch', () => {
  const files = { 'a.txt': 'one\ntwo\nthree\nfour\n', 'b.txt': 'b\n', 'c.txt': 'c\n' };
  const everyKind = patchCall(
    '*** Add File: n.txt\n+new',
    '*** Update File: a.txt\n@@\n-one\n+1\n@@\n-three\n+3',
    '*** Update File: b.txt\n*** Move to: sub/b.txt\n@@\n-b\n+B',
    '*** Delete File: c.txt',
  );

  test('is a call for each new file, run of changed lines, move and delete', () => {
    const box = project(files);
    const edit = (path, from, to) => [
      'Edit',
      { file_path: box.at(path), old_string: from, new_string: to, replace_all: false },
    ];
    expect(toolCalls(toolEvent(box, everyKind)).map(({ name, input }) => [name, input])).toEqual([
      ['Write', { file_path: box.at('n.txt'), content: 'new\n' }],
      edit('a.txt', 'one', '1'),
      edit('a.txt', 'three', '3'),
      ['Bash', { command: 'mv b.txt sub/b.txt' }],
      edit('b.txt', '', ''),
      edit('sub/b.txt', 'b', 'B'),
      ['Bash', { command: 'rm c.txt' }],
      edit('c.txt', 'c\n', ''),
    ]);
  });

  test('once applied, names only the files that are there', () => {
    const box = project({ 'a.txt': '1\ntwo\n3\nfour\n', 'n.txt': 'new\n', 'sub/b.txt': 'B\n' });
    const event = toolEvent(box, { ...everyKind, hook_event_name: 'PostToolUse' });
    const calls = toolCalls(event);
    expect(summary(box, calls)).toEqual(['Write n.txt', 'Edit a.txt', 'Edit a.txt', 'Bash', 'Edit sub/b.txt', 'Bash']);
    expect(toolResponse(event, calls[1])).toMatchObject({ originalFile: files['a.txt'], newString: '1' });
  });

  test.each([
    ['a changed line', 'eval(x)\nb = 1\n', [' eval(x)', '-b = 1', '+b = 2'], [['b = 1', 'b = 2']]],
    ['an insertion', 'eval(x)\neval(y)\n', [' eval(x)', '+b', ' eval(y)'], [['\ne', '\nb\ne']]],
    ['a line that comes twice', 'f(1)\nend\nf(2)\nend\n', [' f(2)', '-end', '+stop'], [['2)\nend', '2)\nstop']]],
    ['a line that is removed and added', 'eval(x)\nb\n', ['-eval(x)', '-b', '+eval(x)', '+c'], [['b', 'c']]],
    ['a removal', 'a\nb\nc\n', [' a', '-b', ' c'], [['b\n', '']]],
    ['a file with CRLF', 'a\r\nb\r\n', ['-a', '-b', '+c'], [['a\nb', 'c']]],
    ['a last line without its end', 'a\nb', ['+c'], [['b', 'b\nc\n']]],
    ['lines that are not in the file', 'a\n', [' eval(x)', '-q', '+r'], [['q', 'r']]],
  ])('takes little untouched text for %s', (_, text, lines, edits) => {
    const calls = toolCalls(toolEvent(project({ a: text }), patchCall('*** Update File: a', '@@', ...lines)));
    expect(calls.map(({ input }) => [input.old_string, input.new_string])).toEqual(edits);
  });

  test('that deletes a file and adds it again removes nothing', () => {
    const box = project(files);
    const calls = toolCalls(toolEvent(box, patchCall('*** Delete File: ./a.txt', '*** Add File: a.txt', '+x')));
    expect(summary(box, calls)).toEqual(['Write a.txt']);
  });

  test.each([
    ['a here-document', `true; apply_patch <<'E'\n${ADD}E`, 'n'],
    ['an indented here-document', `true; applypatch <<-E\n${ADD.replace(/^/gm, '\t')}E`, 'n'],
    ['an argument', `apply_patch '${ADD}'`, 'n'],
    ['a here-string', `apply_patch <<< '${ADD}'`, 'n'],
    ['a pipe', `cat <<'E' | apply_patch\n${ADD}E`, 'n'],
    ['printf', `printf '%s\\n' '*** Begin Patch' '*** Add File: n' +x '*** End Patch' | apply_patch`, 'n'],
    ['a substitution', `apply_patch "$(cat <<'E'\n${ADD}E\n)"`, 'n'],
    ['a variable', `P=$(cat <<'E'\n${ADD}E\n); echo "$P" | apply_patch`, 'n'],
    ['a file', 'apply_patch < saved.patch', 'n'],
    ['a file that the script writes', `cat > p <<'E'\n${ADD}E\napply_patch < p`, 'n'],
    ['an inner shell', `bash -lc "cd sub; apply_patch <<'E'\n${ADD}E"`, 'sub/n'],
    ['a new folder', `mkdir new && cd new && apply_patch '${ADD}'`, 'new/n'],
    ['a path in a variable', `D=sub; apply_patch <<E\n${ADD.replace(': n', ': $D/n')}E`, 'sub/n'],
  ])('is found in %s', (_, command, path) => {
    const box = project({ 'saved.patch': ADD, 'sub/a': '' });
    const calls = summary(box, toolCalls(toolEvent(box, shellCall(command))));
    expect(calls.filter((call) => call !== 'Write p')).toEqual(['Bash', `Write ${path}`]);
  });

  test('is checked from both folders when a `cd` before it may fail', () => {
    const box = project();
    const calls = toolCalls(toolEvent(box, shellCall(`cd gone; apply_patch '${ADD}'`)));
    expect(summary(box, calls)).toEqual(['Bash', 'Write gone/n', 'Write n']);
  });

  test('is not found in text that only looks like one', () => {
    const box = project();
    expect(summary(box, toolCalls(toolEvent(box, shellCall(`cat > notes <<'E'\napply_patch\n${ADD}E`))))).toEqual([
      'Bash',
      'Write notes',
    ]);
  });

  test('is skipped the second time only if the shell call showed the same changes', () => {
    const [box, state] = [project(), new Map()];
    const second = (path) =>
      toolEvent(box, { ...patchCall(`*** Add File: ${path}`, '+x'), parent_tool_use_id: 'call' }, {}, state);
    expect(toolCalls(second('n'))).toHaveLength(1);
    const first = toolEvent(box, shellCall(`apply_patch <<'E'\n${ADD}E`), {}, state);
    rememberShellPatches(first, actionOf(first));
    expect(toolCalls(second('n'))).toEqual([]);
    expect(toolCalls(second('other'))).toHaveLength(1);
  });

  test('that failed inside a script that went on changed nothing', () => {
    const box = project();
    const done = { hook_event_name: 'PostToolUse', tool_response: 'bash: line 1: apply_patch: command not found\n' };
    expect(toolCalls(toolEvent(box, { ...shellCall(`apply_patch '${ADD}'; true`), ...done }))).toHaveLength(1);
  });
});

test.each([
  ['mcp__my_db__get_row', [], 'mcp__my-db__get_row'],
  ['mcp__my_db__get_row', ['mcp__my-db__get-row'], 'mcp__my-db__get-row'],
  ['mcp__my_db__get_row', ['mcp__*__get-*'], 'mcp__my-db__get-row'],
  ['mcp__my_db__get_row', ['mcp__other__get-row'], 'mcp__my-db__get_row'],
  ['mcp__kit_probe__ping', [], 'mcp__plugin_kit_probe__ping'],
  ['mcp__own_srv__ping', ['mcp__own-srv'], 'mcp__own-srv__ping'],
])('%s beside the rules %j is %s', (called, rules, name) => {
  const servers = [
    { name: 'my-db', codexName: 'my-db' },
    { name: 'plugin:kit:probe', codexName: 'kit-probe' },
  ];
  const event = toolEvent(
    project(),
    { tool_name: called, tool_input: {} },
    { user: { servers, ...listed('deny', rules) } },
  );
  expect(toolCalls(event)).toEqual([{ name, input: {} }]);
});

test.each([
  ['spawn_agent', { message: 'Look\nclosely' }, 'Agent', { description: 'Look', subagent_type: 'general-purpose' }],
  [
    'collaborationspawn_agent',
    { task_name: 't', message: 'm', agent_type: 'kit-critic' },
    'Agent',
    { prompt: 'm', subagent_type: 'kit:critic' },
  ],
  [
    'update_plan',
    { plan: [{ step: 's', status: 'pending' }] },
    'TodoWrite',
    { todos: [{ content: 's', status: 'pending' }] },
  ],
  [
    'request_user_input_async',
    { questions: [{ title: 'q', options: ['a'] }] },
    'AskUserQuestion',
    { questions: [{ question: 'q', options: [{ label: 'a' }] }] },
  ],
  ['wait_agent', { timeout_ms: 1 }, 'wait_agent', { timeout_ms: 1 }],
])('%s has its twin', (tool, given, name, input) => {
  const tables = { project: { agents: [{ name: 'kit:critic', role: 'kit-critic' }] } };
  expect(toolCalls(toolEvent(project(), { tool_name: tool, tool_input: given }, tables))[0]).toMatchObject({
    name,
    input,
  });
});

describe("a hook's updatedInput", () => {
  function rewrite(box, payload, index, change) {
    const event = toolEvent(box, payload);
    const calls = toolCalls(event);
    return rewriteOf(event, calls, new Map([[calls[index], { ...calls[index].input, ...change }]]));
  }

  test('leaves a command alone when it only shortens a read', () => {
    expect(rewrite(project({ a: 'x\n' }), shellCall('cat a'), 1, { limit: 10 })).toBeUndefined();
  });

  test('changes its own file of a patch and no other', () => {
    const box = project({ a: 'x\ny\n' });
    const payload = patchCall('*** Delete File: d', '*** Update File: a', '@@', '-y', '+z');
    expect(rewrite(box, payload, 2, { new_string: 'w' }).command).toBe(
      patchText('*** Delete File: d', `*** Update File: ${box.at('a')}`, '@@', ' x', '-y', '+w'),
    );
  });

  test.each([
    ['a file that a command reads', shellCall('cat a'), 1, { file_path: '/b' }],
    ['a command that is gone', shellCall('ls'), 0, { command: undefined }],
    ['a delete', patchCall('*** Delete File: a'), 0, { new_string: 'z' }],
    ['text that is not in the file', patchCall('*** Update File: a', '-x', '+y'), 0, { old_string: 'q' }],
    ['a path with a line break', patchCall('*** Add File: n', '+x'), 0, { file_path: '/n\n*** Delete File: a' }],
  ])('is refused for %s', (_, payload, index, change) => {
    expect(rewrite(project({ a: 'x\n' }), payload, index, change)).toMatch('nothing ran');
  });
});
