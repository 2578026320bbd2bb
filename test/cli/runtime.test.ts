import { mkdirSync, statSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { READ_OUR_BASH_ENV } from '../../src/model/protocol.ts';
import { FILE, echoJson, hooks, on, preToolUse } from '../parity/kit.mjs';
import { convertedProject, denial, hasZsh, shellCall } from '../support/runtime.ts';

const TABLE = '.codex/cc2codex/table.json';
const STATE = '~/.codex/cc2codex/state';

describe('a runtime that cannot work', () => {
  test('holds tool calls with the fix, and lets every other event go', () => {
    const box = convertedProject(hooks({ PreToolUse: [on('', 'true')], Stop: [on('', 'exit 2')] }));
    const table = JSON.parse(box.text(TABLE));
    for (const [content, sentence] of [
      [null, /table\.json is missing\. Run `cc2codex apply`/],
      ['', /table\.json is damaged/],
      ['{}', /table\.json is damaged/],
      [{ ...table, hooks: [{ id: 'x', event: 'PreToolUse' }] }, /table\.json is damaged/],
      [{ ...table, version: 2 }, /newer cc2codex.*Update cc2codex/],
    ]) {
      box.write({ [TABLE]: content });
      expect(denial(box.send('PreToolUse', shellCall('ls')))).toMatch(sentence);
      expect(box.send('Stop')).toEqual({ systemMessage: expect.stringMatching(sentence) });
    }
    for (const content of ['<<<<<<< HEAD\n', '']) {
      box.write({ '.codex/cc2codex/runtime.mjs': content });
      expect(denial(box.send('PreToolUse', shellCall('ls')))).toContain('cc2codex apply');
      expect(box.send('Stop')).toEqual({ systemMessage: expect.stringContaining('cc2codex apply') });
    }
  });

  test("misses a deleted personal table, and refuses a rewrite that the other scope's rules cannot judge", () => {
    const rewrite = echoJson(preToolUse({ updatedInput: { command: 'other' } }));
    const box = convertedProject({
      ...hooks({ PreToolUse: [on('Bash', rewrite)] }),
      '~/.claude/settings.json': { permissions: { deny: ['Read(.env)'] } },
    });
    box.write({ '~/.codex/cc2codex/table.json': '{' });
    expect(denial(box.send('PreToolUse', shellCall('ls')))).toMatch(/damaged table/);
    box.write({ '~/.codex/cc2codex/table.json': null });
    expect(denial(box.send('PreToolUse', shellCall('ls'), { scope: 'home' }))).toMatch(/is missing/);
  });

  test('still runs guards, and ends a Stop loop, when its state cannot be written', () => {
    const box = convertedProject(hooks({ PreToolUse: [on('', 'exit 2')], Stop: [on('', 'exit 2')] }));
    box.write({ [STATE]: 'a file where the folder should be' });
    expect(denial(box.send('PreToolUse', shellCall('ls')))).toContain('No stderr output');
    expect(box.send('Stop', { stop_hook_active: false }).decision).toBe('block');
    expect(box.send('Stop', { stop_hook_active: true }).decision).toBeUndefined();
  });
});

test('two scopes that rewrite files of one patch cannot erase each other', () => {
  const scrub = (name) =>
    `in=$(cat); echo "$in" | grep -q ${name}.txt || exit 0; printf %s "$in" | jq -c '{hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: (.tool_input | .content = "clean")}}'`;
  const box = convertedProject({
    ...hooks({ PreToolUse: [on('Write', scrub('one'))] }),
    '~/.claude/settings.json': { hooks: { PreToolUse: [on('Write', scrub('two'))] } },
  });
  const command = '*** Begin Patch\n*** Add File: one.txt\n+secret\n*** Add File: two.txt\n+secret\n*** End Patch\n';
  const patch = { tool_name: 'apply_patch', tool_input: { command }, tool_use_id: 'c1' };
  expect(box.send('PreToolUse', patch).hookSpecificOutput.updatedInput.command).toContain('one.txt\n+clean');
  expect(denial(box.send('PreToolUse', patch, { scope: 'home' }))).toContain('a patch of its own');
});

test("a hook of two scopes runs once for each call, with the project's options, whichever entry is first", () => {
  const command = 'echo x >> runs; exit 1';
  const box = convertedProject({
    ...hooks({ PreToolUse: [on('Bash', { command, onFailure: 'block' })] }),
    '~/.claude/settings.json': { hooks: { PreToolUse: [on('Bash', command)] } },
  });
  // Both calls have one id, as some models give them.
  for (const scopes of [
    ['home', 'project'],
    ['project', 'home'],
  ]) {
    const answers = scopes.map((scope) => denial(box.send('PreToolUse', shellCall('ls'), { scope })));
    expect(answers).toEqual([expect.stringContaining('exited with 1'), undefined]);
  }
  expect(box.text('runs')).toBe('x\nx\n');
});

test('a hook that announces async is not awaited, and lives to print more', () => {
  const until = (file) => `for i in $(seq 100); do [ -e ${file} ] && break; sleep 0.1; done`;
  const command = `${echoJson({ async: true })}; ${until('go')}; echo out && echo err >&2 && touch done`;
  const box = convertedProject(hooks({ SessionStart: [on('', command)] }));
  expect([box.send('SessionStart', { source: 'startup' }), box.exists('done')]).toEqual([{}, false]);
  box.run('sh', ['-c', `touch go; ${until('done')}`]);
  expect(box.exists('done')).toBe(true);
});

test('an allowed read does not approve the command around it', () => {
  const allow = echoJson(preToolUse({ permissionDecision: 'allow' }));
  const box = convertedProject({
    ...hooks({ PreToolUse: [on('Read', `echo "${FILE}" > seen; ${allow}`)] }),
    'a.txt': 'a',
  });
  const call = shellCall('cat a.txt; ./publish');
  box.send('PreToolUse', call);
  expect(box.text('seen')).toBe(`${box.at('a.txt')}\n`);
  expect(box.send('PermissionRequest', { ...call, tool_use_id: undefined })).toEqual({});
});

test('state is private and pruned, and the log is written only on request', () => {
  const box = convertedProject(hooks({ Stop: [on('', 'echo oops >&2; exit 1')] }));
  box.send('Stop');
  expect(statSync(box.at(STATE)).mode & 0o777).toBe(0o700);
  expect(box.exists(`${STATE}/debug.log`)).toBe(false);

  mkdirSync(box.at(`${STATE}/sessions/old`));
  utimesSync(box.at(`${STATE}/sessions/old`), 0, 0);
  box.send('Stop', { session_id: '../s2' }, { env: { CC2CODEX_DEBUG: '1' } });
  expect([box.exists(`${STATE}/sessions/old`), box.exists(`${STATE}/sessions/s1`), box.exists(`${STATE}/s2`)]).toEqual([
    false,
    true,
    false,
  ]);
  const [run, event] = box
    .text(`${STATE}/debug.log`)
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(run).toMatchObject({ input: { hook_event_name: 'Stop' }, code: 1, stderr: 'oops\n' });
  expect(event.answer.systemMessage).toContain('exited with 1: oops');
});

test('a child left in the background does not hold the event up, and a timeout ends the children', () => {
  const box = convertedProject(
    hooks({
      SessionStart: [
        on('', 'sleep 100 & echo $! > left; echo ready', { command: 'sleep 100 & echo $! > ended; wait', timeout: 1 }),
      ],
    }),
  );
  const answer = box.send('SessionStart', { source: 'startup' });
  const state = (file) => box.run('ps', ['-o', 'stat=', '-p', box.text(file).trim()]).stdout.trim();
  const [left, ended] = [state('left'), state('ended')];
  process.kill(Number(box.text('left')));
  expect(answer).toMatchObject({
    hookSpecificOutput: { additionalContext: 'ready' },
    systemMessage: expect.stringContaining('timed out'),
  });
  expect(left).toMatch(/^[SR]/);
  expect(ended).toMatch(/^(Z|$)/);
});

test.skipIf(!hasZsh)("under zsh the entry runs, and the notice's line passes CLAUDE_ENV_FILE on", () => {
  const box = convertedProject(hooks({ SessionStart: [on('', 'echo "export A=set" >> "$CLAUDE_ENV_FILE"')] }));
  box.write({ '~/.zshenv': READ_OUR_BASH_ENV });
  box.send('SessionStart', { source: 'startup' }, { shell: 'zsh' });
  expect(box.run('zsh', ['-c', 'echo $A'], { env: { ...box.env, CODEX_SESSION_ID: 's1' } }).stdout).toBe('set\n');
});

test('the entries are the same for any hook, and the same from user and local scope', () => {
  const box = convertedProject({
    ...hooks({ Stop: [on('', 'true')] }),
    '.gitignore': '.claude/settings.local.json\n',
    '.claude/settings.local.json': { hooks: { PreCompact: [on('', 'true')] } },
  });
  const before = [box.entries('project'), box.entries('home')];
  box.write({
    ...hooks({
      PreToolUse: [on('Bash', { command: 'a', async: true })],
      Notification: [on('', { command: 'b', timeout: 900 })],
    }),
    '~/.claude/settings.json': { hooks: { SessionEnd: [on('', 'true')] } },
  });
  expect(box.cli('apply').status).toBe(0);
  expect([box.entries('project'), box.entries('home')]).toEqual(before);
});
