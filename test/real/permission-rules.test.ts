import { expect, test } from 'vitest';
import { runClaude, toolResults } from '../support/claude-driver.mjs';
import { project } from '../support/project.ts';
import { CONDITION_CASES, CONDITIONS, DENY_CASES, READ_ONLY_CASES } from '../support/rule-cases.ts';

const UNASKED = ['--allowedTools', 'Bash,Read', '--permission-mode', 'acceptEdits'];

/** Makes all the calls in one turn, and resolves to their results in order. */
async function play(box, calls, args) {
  const turn = calls.map((call) =>
    typeof call === 'string'
      ? { tool: 'Bash', input: { command: call } }
      : { tool: call[0], input: { file_path: box.at(call[1]), ...(call[0] === 'Write' && { content: 'x' }) } },
  );
  const env = { CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1' };
  const run = await runClaude({
    home: box.home,
    cwd: box.repo,
    prompt: 'go',
    script: [turn],
    args,
    env,
    timeoutMs: 150_000,
  });
  const results = new Map(toolResults(run).map((result) => [result.id, result]));
  return calls.map((_, index) => results.get(`toolu_mock_${index + 1}`));
}

test.each(Object.entries(DENY_CASES))('Claude denies the recorded calls: %s', async (_, cases) => {
  const { deny, userDeny = [], files, refused, stricter = [], run } = cases;
  const box = project((box) => ({
    '.claude/settings.json': { permissions: { deny: deny(box) } },
    '~/.claude/settings.json': { permissions: { deny: userDeny } },
    ...files,
  }));
  const calls = [...refused, ...stricter, ...run];
  const results = await play(box, calls, UNASKED);
  expect(calls.filter((_, index) => /has been denied|denied by your|deny rule/.test(results[index].text))).toEqual(
    refused,
  );
});

test('Claude runs a hook for the recorded conditions', async () => {
  const hooks = CONDITIONS.map((condition) => ({
    type: 'command',
    if: condition,
    command: `echo '${condition}' >> ~/"$(jq -r .tool_use_id)"`,
  }));
  const box = project({ '.claude/settings.json': { hooks: { PreToolUse: [{ hooks }] } } });
  await play(
    box,
    CONDITION_CASES.map(([call]) => call),
    UNASKED,
  );
  const ran = (index) => new Set(box.text(`~/toolu_mock_${index + 1}`).match(/.+/g));
  expect(CONDITION_CASES.map(([call], index) => [call, ran(index)])).toEqual(
    CONDITION_CASES.map(([call, conditions]) => [call, new Set(conditions)]),
  );
});

test('Claude runs the recorded read-only commands unasked, and no others', async () => {
  const calls = [...READ_ONLY_CASES.run, ...READ_ONLY_CASES.refused];
  const results = await play(project({ 'a.txt': 'a\n' }), calls, []);
  const ran = ({ isError, text }) => !isError || text.startsWith('Exit code');
  expect(calls.filter((_, index) => ran(results[index]))).toEqual(READ_ONLY_CASES.run);
});
