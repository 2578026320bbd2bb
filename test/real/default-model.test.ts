// The tools that only Codex's default model has.
import { expect, test } from 'vitest';
import { on } from '../parity/kit.mjs';
import { call, code, isChild } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';
import { codexTurn } from '../support/turns.mjs';

test('an encrypted task stays whole, and its own subagent gets what a hook adds', async () => {
  const add = `jq -c '{hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: (.tool_input | .prompt += " MARK_FOR_" + .description)}}'`;
  const box = project({ '.claude/settings.json': { hooks: { PreToolUse: [on('Task', add)] } } });
  box.must('apply', '--trust');
  const spawn = (name) =>
    call('spawn_agent', { message: `gAAAAA${name}`, task_name: name, fork_turns: 'none' }, 'collaboration');
  const children = [];
  const first = [[spawn('one'), spawn('two')]];
  const script = (request) => {
    if (isChild(request)) return void children.push(JSON.stringify(request.input));
    return (
      first.shift() ?? (children.length < 2 ? call('wait_agent', { timeout_ms: 10_000 }, 'collaboration') : undefined)
    );
  };
  const { seen } = await codexTurn(box, [], { script, model: null });
  expect(seen).not.toMatch(/gAAAAA\w+ MARK/);
  const marks = children.map((input) =>
    input
      .match(/gAAAAA\w+|MARK_FOR_\w+/g)
      .sort()
      .join(' '),
  );
  expect(marks.sort()).toEqual(['MARK_FOR_one gAAAAAone', 'MARK_FOR_two gAAAAAtwo']);
});

test('web searches and pages meet WebSearch hooks and WebFetch rules', async () => {
  const box = project({
    '.claude/settings.json': {
      permissions: { deny: ['WebFetch(domain:*.blocked.test)'] },
      hooks: {
        PreToolUse: [
          on(
            'WebSearch|WebFetch',
            `jq -r '.tool_input | .query // .url' | tee -a ~/log | grep -q secret && exit 2; true`,
          ),
        ],
      },
    },
  });
  box.must('apply', '--trust');
  const inputs = [
    { search_query: [{ q: 'our secret' }] },
    { open: [{ ref_id: 'https://www.Blocked.test/a' }] },
    { open: [{ ref_id: 'https://open.test/blocked.test' }] },
  ];
  const { requests } = await codexTurn(
    box,
    inputs.map((input) => code(`text(await tools.web__run(${JSON.stringify(input)}))`)),
    {
      model: null,
      args: ['-c', 'model_providers.mock.supports_standalone_web_search=true'],
    },
  );
  const results = requests.findLast(({ input }) => input).input.filter(({ type }) => type.endsWith('_output'));
  expect(results.map(({ output }) => JSON.stringify(output).includes('blocked by PreToolUse'))).toEqual([
    true,
    true,
    false,
  ]);
  expect(box.text('~/log')).toBe('our secret\nhttps://www.Blocked.test/a\nhttps://open.test/blocked.test\n');
});
