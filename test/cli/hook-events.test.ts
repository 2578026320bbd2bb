import { expect, test } from 'vitest';
import { HOOK_EVENTS } from '../../src/model/hooks.ts';
import { hooks, markdown, on } from '../parity/kit.mjs';
import { convertedProject, shellCall } from '../support/runtime.ts';
import { patchCall } from '../support/tool-event.ts';

const FAILED_CALL = { type: 'CommandExecution', id: 'failing', exit_code: 3, aggregated_output: '' };
const AGENT = { agent_id: 'a1', agent_type: 'default' };

/** A conversation in which everything happens once. An event that needs another occasion adds it here. */
const conversation = (box) => [
  ['SessionStart', { source: 'startup' }],
  ['UserPromptSubmit', { prompt: '$greet' }],
  ['PreModelRequest'],
  ['PostModelRequest', { status: 'failed', error: '429' }],
  ['PreToolUse', shellCall('ls')],
  ['PreToolUse', { tool_name: 'update_plan', tool_input: { plan: [{ step: 'Test', status: 'completed' }] } }],
  ['PreToolUse', { ...shellCall('cat .agents/skills/greet/SKILL.md', 'skill'), turn_id: 't2' }],
  ['PermissionRequest', shellCall('ls')],
  ['PostToolUse', { ...shellCall('ls'), tool_response: '' }],
  ['PostToolUse', { ...shellCall('make', 'failing'), tool_response: '', transcript_path: box.at('~/rollout.jsonl') }],
  ['PostToolUse', { ...patchCall('*** Add File: watched.txt', '+a'), tool_use_id: 'patch', tool_response: '' }],
  ['SubagentStart', AGENT],
  ['SubagentStop', AGENT],
  ['PreCompact', { trigger: 'auto' }],
  ['PostCompact', { trigger: 'auto' }],
  ['Stop', { transcript_path: box.at('~/rollout.jsonl') }],
  ['Interrupt'],
  ['SessionEnd'],
];

test('every event that the registry calls supported fires, on each Codex event that it names', () => {
  const supported = Object.entries(HOOK_EVENTS).filter(([, { outcome }]) => outcome !== 'manual');
  const marking = (event) => on(event === 'FileChanged' ? 'watched.txt' : '', `touch "fired/${event}-on-$OCCASION"`);
  const box = convertedProject({
    ...hooks(Object.fromEntries(supported.map(([event]) => [event, [marking(event)]]))),
    '.claude/commands/greet.md': markdown('description: Greets\nallowed-tools: Bash(echo:*)', 'Say !`echo hi`'),
    '~/rollout.jsonl': `${JSON.stringify({ type: 'event_msg', payload: { type: 'item_completed', item: FAILED_CALL } })}\n`,
    'CLAUDE.md': 'Be brief.\n',
    '.claude/rules/watched.md': markdown('paths: watched.txt', 'Take care.'),
    'fired/.keep': '',
  });
  for (const [event, fields] of conversation(box)) {
    if (box.entries('project')[event]) box.send(event, fields, { env: { OCCASION: event } });
  }

  const claimed = supported.flatMap(([event, descriptor]) => descriptor.on.map((codex) => `${event}-on-${codex}`));
  // Some hooks run in the background.
  const unfired = () => claimed.filter((name) => !box.exists(`fired/${name}`));
  return expect.poll(unfired, { timeout: 20_000 }).toEqual([]);
});
