import { describe, expect, test } from 'vitest';
import { rewrittenInput, toolCalls, toolResponse } from '../../src/runtime/tools/index.ts';
import { project } from '../support/project.ts';
import { listed, patchCall, patchText, shellCall, toolEvent } from '../support/tool-event.ts';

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

  test('is a call for each file, with deletes and both ends of a move', () => {
    const box = project(files);
    const edit = (path, from, to) => [
      'Edit',
      { file_path: box.at(path), old_string: from, new_string: to, replace_all: false },
    ];
    expect(toolCalls(toolEvent(box, everyKind)).map(({ name, input }) => [name, input])).toEqual([
      ['Write', { file_path: box.at('n.txt'), content: 'new\n' }],
      edit('a.txt', 'one\ntwo\nthree', '1\ntwo\n3'),
      edit('b.txt', 'b\n', ''),
      ['Write', { file_path: box.at('sub/b.txt'), content: 'B\n' }],
      edit('c.txt', 'c\n', ''),
    ]);
  });

  test('once applied, names only the files that are there', () => {
    const box = project({ 'a.txt': '1\ntwo\n3\nfour\n', 'n.txt': 'new\n', 'sub/b.txt': 'B\n' });
    const event = toolEvent(box, { ...everyKind, hook_event_name: 'PostToolUse' });
    const calls = toolCalls(event);
    expect(summary(box, calls)).toEqual(['Write n.txt', 'Edit a.txt', 'Write sub/b.txt']);
    expect(toolResponse(event, calls[1])).toMatchObject({ originalFile: files['a.txt'], newString: '1\ntwo\n3' });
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
    expect(summary(box, toolCalls(toolEvent(box, shellCall(command))))).toEqual(['Bash', `Write ${path}`]);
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
    ]);
  });

  test('is skipped the second time only if the shell call showed the same changes', () => {
    const [box, state] = [project(), new Map()];
    const second = (path) =>
      toolEvent(box, { ...patchCall(`*** Add File: ${path}`, '+x'), parent_tool_use_id: 'call' }, {}, state);
    expect(toolCalls(second('n'))).toHaveLength(1);
    toolCalls(toolEvent(box, shellCall(`apply_patch <<'E'\n${ADD}E`), {}, state));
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
  ["sed -n '1,20p' a.md", ['a.md']],
  ['nl -ba a.md | head -n 5 && cd src && tail -3 b.ts', ['a.md', 'src/b.ts']],
  ['cat src/*.ts a.md a.md missing src', ['src/b.ts', 'a.md']],
  ['cd nowhere; cat a.md', ['a.md']],
  ['rg word a.md; wc -l a.md; sed -i s/a/b/ a.md; echo cat a.md', []],
])('the command %s reads %j', (command, paths) => {
  const box = project({ 'a.md': '', 'src/b.ts': '' });
  const [, ...reads] = toolCalls(toolEvent(box, shellCall(command)));
  expect(reads).toEqual(
    paths.map((path) => ({ name: 'Read', input: { file_path: box.at(path) }, isPartOfShell: true })),
  );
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
  expect(toolCalls(toolEvent(project(), { tool_name: tool, tool_input: given }, tables))).toMatchObject([
    { name, input },
  ]);
});

describe("a hook's updatedInput", () => {
  function rewrite(box, payload, index, change) {
    const event = toolEvent(box, payload);
    const calls = toolCalls(event);
    return rewrittenInput(event, calls, new Map([[calls[index], { ...calls[index].input, ...change }]]));
  }

  test('stays inside the form that makes Codex ask', () => {
    const { input } = rewrite(project(), shellCall("env CC2CODEX_ASK=1 bash -c 'deploy'"), 0, {
      command: "deploy '-n'",
    });
    expect(input.command).toBe(`env CC2CODEX_ASK=1 bash -c 'deploy '"'"'-n'"'"''`);
  });

  test('leaves a command alone when it only shortens a read', () => {
    expect(rewrite(project({ a: 'x\n' }), shellCall('cat a'), 1, { limit: 10 })).toEqual({
      input: { command: 'cat a' },
    });
  });

  test('changes its own file of a patch and no other', () => {
    const box = project({ a: 'x\ny\n' });
    const payload = patchCall('*** Delete File: d', '*** Update File: a', '@@', '-y', '+z');
    expect(rewrite(box, payload, 1, { new_string: 'w' }).input.command).toBe(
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
    expect(rewrite(project({ a: 'x\n' }), payload, index, change)).toEqual({
      refusal: expect.stringContaining('nothing ran'),
    });
  });
});
