import { expect, test } from 'vitest';
import { isOneTurn } from '../../src/model/protocol.ts';
import { verdictOf } from '../../src/claude/rules/hooks/verdict.ts';
import { needsToAsk } from '../../src/model/table/guards.ts';
import { reasonToAsk, shownCall } from '../../src/runtime/events/ask.ts';
import { actionOf } from '../../src/runtime/tools/action.ts';
import { isReviewedByPerson, modelProvider } from '../../src/runtime/open/codex-transcript.ts';
import { converted, entry } from '../support/convert.ts';
import { project } from '../support/project.ts';
import { listed, patchCall, shellCall, toolEvent } from '../support/tool-event.ts';

const hook = (event, command, more = {}) => ({ id: 'h', event, handler: { type: 'command', command }, ...more });

test.each([
  [hook('PreToolUse', 'npx some-guard'), true],
  [hook('PreToolUse', 'grep -q rm && exit 2; exit 0'), true],
  [hook('PreToolUse', '', { handler: { type: 'http', url: 'http://127.0.0.1:9' } }), true],
  [hook('Stop', './done.sh', { scripts: ['done.sh'] }), true],
  [hook('Stop', 'cd .claude/hooks && npm start'), true],
  [hook('PreToolUse', '', { handler: { type: 'prompt', prompt: 'Is it safe?' } }), false],
  [hook('PostToolUse', 'npx prettier -w .'), false],
])('%j needs the relay: %s', (row, isSo) => {
  expect(needsToAsk(row)).toBe(isSo);
});

test.each([
  ['ask', true],
  ['deny', false],
])('with one %s rule there is a relay: %s', (list, isThere) => {
  const permissions = [entry('permission', 'a', 'settings.json', { list, rule: 'Bash(git push:*)' })];
  const { keys, outputs } = converted({ permissions });
  expect(['mcp_servers.cc2codex' in keys, outputs.some(({ name }) => name === 'ask relay')]).toEqual([
    isThere,
    isThere,
  ]);
  expect(outputs.some(({ role }) => role === 'rules')).toBe(!isThere);
});

test.each([undefined, true])(
  "the home's entry asks for a project's rule only if that table has the relay: %s",
  (hasAskRelay) => {
    const tables = { project: { ...listed('ask', ['Bash(git push:*)']), hasAskRelay } };
    const event = { ...toolEvent(project(), shellCall('git push'), tables), own: [] };
    expect(reasonToAsk(event, actionOf(event), verdictOf()) !== undefined).toBe(hasAskRelay === true);
  },
);

test('a question shows every file of a long patch first, says what it cuts, and hides nothing behind control characters', () => {
  const lines = Array.from({ length: 60 }, (_, count) => `+line ${count}`);
  const shown = shownCall(patchCall('*** Add File: a', ...lines, '*** Delete File: b'), '', []).split('\n');
  expect([shown.slice(0, 3), shown.length]).toEqual([['Add File: a', 'Delete File: b', '+line 0'], 10]);
  expect(shown.at(-1)).toMatch(/^… and \d+ more characters, not shown$/);
  expect(shownCall({ ...shellCall('rm a\r\x1b[2Kls \u202E'), cwd: '/b' }, '/a', [])).toBe(
    'Bash in /b: rm a\uFFFD\uFFFD[2Kls \uFFFD',
  );
});

test('half a line, as a killed Codex leaves it in the transcript, hides neither the reviewer nor the provider', () => {
  const lines = [
    { type: 'session_meta', payload: { model_provider: 'ours' } },
    { type: 'turn_context', payload: { approvals_reviewer: 'auto_review' } },
  ].map((line) => JSON.stringify(line));
  const halves = lines.map((line) => line.slice(0, -10));
  const box = project({ 'rollout.jsonl': `${[...halves, ...lines, ...halves].join('\n')}\n` });
  const payload = { transcript_path: box.at('rollout.jsonl') };
  expect([isReviewedByPerson(payload), modelProvider(payload)]).toEqual([false, 'ours']);
});

test.each([
  [['exec', 'fix it'], true],
  [['-c', 'a="b c"', 'review'], true],
  [['-p', 'review'], false],
  [['resume', 'exec'], false],
  [['review this'], false],
])('whether Codex ends after one turn, with the options %j', (options, expected) => {
  expect(isOneTurn(options)).toBe(expected);
});
