// What only an interactive Codex shows: approvals, compaction, interrupts and messages for the user.
import { setTimeout as pause } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { COMMAND, echoJson, hooks, on, preToolUse } from '../parity/kit.mjs';
import { say, shell, startAppServer } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';

const LOG = 'cat >> "$CLAUDE_PROJECT_DIR/events.log"';
const escalated = (cmd) => shell(cmd, { sandbox_permissions: 'require_escalated', justification: 'needed' });
const permission = (decision) => echoJson({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } });
const byCommand = (answers: Record<string, string>) =>
  `case "${COMMAND}" in ${Object.entries(answers)
    .map(([word, answer]) => `*${word}*) ${answer};;`)
    .join(' ')} esac`;

async function converse(box, script) {
  const asked = [];
  const onRequest = async ({ params }) => (
    asked.push(params.command ?? params.message),
    { decision: 'decline', action: 'decline' }
  );
  const server = await startAppServer({ home: box.home, cwd: box.repo, script, onRequest });
  onTestFinished(() => server.close());
  const start = async () => (await server.request('thread/start', { cwd: box.repo, model: 'gpt-5.5' })).thread.id;
  const runs = () =>
    server.messages.filter(({ method }) => method === 'hook/completed').map(({ params }) => params.run);
  return {
    ...server,
    asked,
    start,
    runs,
    // An entry of the kind `context` goes to the model alone.
    shown: () =>
      runs().flatMap(({ entries }) => entries.filter(({ kind }) => kind !== 'context').map(({ text }) => text)),
  };
}

function converted(files) {
  const box = project(files);
  expect(box.cli('apply', '--trust').status).toBe(0);
  return box;
}

/** The inputs that the hooks logged, once there are `count` of them. */
async function logged(box, count) {
  const lines = () => box.text('events.log').split('\n').slice(0, -1);
  for (let tries = 0; lines().length < count && tries < 600; tries++) await pause(50);
  return lines().map((line) => JSON.parse(line));
}

test('hooks answer the permission prompt, and a person hears of the rest', async () => {
  const allow = echoJson(preToolUse({ permissionDecision: 'allow' }));
  const box = converted({
    '.claude/settings.json': {
      permissions: { ask: ['Bash(touch ruled)'] },
      hooks: {
        PreToolUse: [on('Bash', byCommand({ early: allow, ruled: allow }))],
        PermissionRequest: [
          on(
            'Bash',
            byCommand({
              granted: permission({ behavior: 'allow', updatedPermissions: [] }),
              refused: permission({ behavior: 'deny', message: 'MARK_REFUSED' }),
              changed: permission({ behavior: 'allow', updatedInput: { command: 'true' } }),
              asked: 'exit 2',
            }),
          ),
        ],
        Notification: [on('permission_prompt|idle_prompt', LOG)],
      },
    },
  });
  const names = ['early', 'granted', 'refused', 'changed', 'asked'];
  const codex = await converse(box, [...names.map((name) => escalated(`touch ${name}`)), shell('touch ruled')]);
  await codex.turn(await codex.start(), 'go');

  expect([...names, 'ruled'].filter(box.exists)).toEqual(['early', 'granted']);
  expect(codex.asked).toEqual([expect.stringContaining('touch asked'), expect.stringContaining('touch ruled')]);
  expect(JSON.stringify(codex.requests.at(-1))).toContain('MARK_REFUSED');
  const types = (await logged(box, 3)).map((input) => input.notification_type);
  expect(types.sort()).toEqual(['idle_prompt', 'permission_prompt', 'permission_prompt']);
  expect(codex.runs().filter(({ status }) => status === 'failed')).toEqual([]);
});

test('compaction runs its hooks, and a block holds it', async () => {
  const box = converted(
    hooks({
      PreCompact: [on('manual', `${LOG}; [ -e ready ] || exit 2`), on('auto', 'touch wrong')],
      PostCompact: [on('', LOG)],
      SessionStart: [on('compact', 'echo MARK_AFTER')],
    }),
  );
  const codex = await converse(box, []);
  const threadId = await codex.start();
  const compact = () =>
    Promise.all([
      codex.waitFor(({ method }) => method === 'turn/completed'),
      codex.request('thread/compact/start', { threadId }),
    ]);
  await codex.turn(threadId, 'one');
  await compact();
  expect(codex.requests).toHaveLength(1);
  box.write({ ready: '' });
  await compact();
  await codex.turn(threadId, 'two');

  const events = (await logged(box, 3)).map((input) => `${input.hook_event_name} ${input.trigger}`);
  expect(events).toEqual(['PreCompact manual', 'PreCompact manual', 'PostCompact manual']);
  expect(box.exists('wrong')).toBe(false);
  expect(JSON.stringify(codex.requests.at(-1))).toContain('MARK_AFTER');
  expect(codex.runs().filter(({ status }) => status === 'failed')).toEqual([]);
});

test('an interrupt runs its hook', async () => {
  const box = converted(hooks({ Interrupt: [on('', LOG)] }));
  let reached;
  const isWaiting = new Promise((resolve) => (reached = resolve));
  const codex = await converse(box, [() => (reached(), new Promise(() => {}))]);
  const threadId = await codex.start();
  const { turn } = await codex.request('turn/start', { threadId, input: [{ type: 'text', text: 'go' }] });
  await isWaiting;
  await codex.request('turn/interrupt', { threadId, turnId: turn.id });
  expect(await logged(box, 1)).toMatchObject([{ hook_event_name: 'Interrupt', session_id: threadId }]);
});

test('the user hears of stale personal output, and of a script that is gone', async () => {
  const box = converted({
    ...hooks({ Stop: [on('', 'python3 .claude/gate.py')] }),
    '.claude/gate.py': 'pass\n',
    '~/.claude/settings.json': { hooks: { Stop: [on('', 'true')] } },
  });
  const codex = await converse(box, () => say('done'));
  const session = async () => {
    const before = codex.shown().length;
    await codex.turn(await codex.start(), 'go');
    return codex.shown().slice(before);
  };
  expect(await session()).toEqual([]);

  box.write({ '~/.claude/commands/new.md': 'New.\n', '.claude/gate.py': null });
  expect(await session()).toEqual([
    expect.stringMatching(/older copy of .*\.claude\/commands\/new\.md\. Run `cc2codex apply`/),
    expect.stringMatching(/gate\.py.*could not run.*Restore its script/),
  ]);
  expect(codex.requests).toHaveLength(2);
});
