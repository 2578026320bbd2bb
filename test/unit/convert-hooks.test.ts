import { describe, expect, test } from 'vitest';
import { convertHooks } from '../../src/convert/hooks/index.ts';
import { convertScope } from '../../src/convert/index.ts';
import { STANDING_EVENTS } from '../../src/model/hooks.ts';
import { emptyScopeSetup } from '../../src/model/setup.ts';
import { contextOf, converted, setting } from '../support/convert.ts';

function convert(event, matcher, handler = {}, { scope = 'project', settings = [], config = {} } = {}) {
  const hook = {
    id: 'hook/x',
    kind: 'hook',
    scope,
    event,
    matcher,
    handler: { type: 'command', command: 'check', ...handler },
    scripts: [],
    notes: [],
  };
  return convertHooks({
    ...contextOf(scope, { existing: { config } }),
    setup: { ...emptyScopeSetup(scope), hooks: [hook], settings },
  });
}

const mcp = (input, more) => ({ type: 'mcp_tool', server: 'srv', tool: 'check', input, ...more });

const FOR_ALL_SCRIPTS = ['hook-script-unchecked', 'permission-ask-relay'];

describe('outcomes', () => {
  test.each([
    ['PreToolUse', 'Bash', {}, 'wrapped', ['typed-input']],
    ['PreToolUse', 'Bash', { async: true }, 'wrapped', []],
    ['PreToolUse', 'Edit|Write|MultiEdit|NotebookEdit', {}, 'wrapped', []],
    ['PreToolUse', '*', {}, 'wrapped', ['sees-no-task', 'typed-input', 'sees-no-search']],
    ['PreToolUse', '*', { if: 'Edit(*.ts)' }, 'wrapped', []],
    ['PreToolUse', 'mcp__db__.*', {}, 'wrapped', ['mcp-spelling']],
    ['PreToolUse', 'Task', {}, 'partial', ['agent-task']],
    ['PreToolUse', 'Read|Grep', {}, 'partial', ['read-guard']],
    ['PreToolUse', 'EnterPlanMode|Edit', {}, 'partial', ['tool-guard']],
    ['PreToolUse', 'ExitPlanMode', {}, 'partial', ['plan-exit']],
    ['TaskCompleted', undefined, {}, 'wrapped', ['event-differs']],
    ['PreToolUse', 'Bash|WebFetch', {}, 'partial', ['typed-input', 'web-guard']],
    ['PreToolUse', 'WebSearch', {}, 'partial', ['web-guard']],
    ['PreToolUse', 'Write', { type: 'prompt', prompt: 'Safe?' }, 'partial', ['asks-a-model', 'cannot-end-turn']],
    ['Stop', '', { type: 'agent', prompt: 'Done?' }, 'wrapped', ['asks-a-model']],
    ['PermissionRequest', 'Bash', { type: 'prompt', prompt: 'Safe?' }, 'manual', ['needs-model', 'guard-lost']],
    ['PreToolUse', 'Bash', { shell: 'powershell' }, 'wrapped', ['typed-input', 'powershell']],
    ['PreToolUse', 'Bash(git push)', {}, 'skipped', ['never-runs']],
    ['PreToolUse', 'bash', {}, 'skipped', ['never-runs']],
    ['PreToolUse', '(', {}, 'skipped', ['never-runs']],
    ['PreToolUse', 'Edit', { if: 'Edit(*.py)|Write(*.py)' }, 'skipped', ['never-runs']],
    ['PostToolUse', 'Task', {}, 'partial', ['agent-task', 'agent-result']],
    ['PostToolUse', 'Skill', {}, 'wrapped', []],
    ['PostToolUse', 'TodoWrite', {}, 'wrapped', []],
    ['PostToolUseFailure', 'Bash', {}, 'wrapped', []],
    ['PostToolUseFailure', undefined, {}, 'partial', ['shell-failures-only']],
    ['PostToolUseFailure', 'Edit', {}, 'manual', ['matcher-unused']],
    ['Stop', '(', {}, 'wrapped', []],
    ['Stop', undefined, { if: 'Bash' }, 'skipped', ['never-runs']],
    ['Stop', undefined, { command: '${CLAUDE_PLUGIN_ROOT}/a.sh' }, 'skipped', ['never-runs']],
    ['Stop', undefined, { asyncRewake: true }, 'partial', ['no-rewake']],
    ['PreCompact', undefined, {}, 'wrapped', ['event-differs']],
    ['Notification', undefined, {}, 'partial', ['nearest-event']],
    ['Notification', 'auth_success', {}, 'manual', ['matcher-unused']],
    ['SessionEnd', 'clear', {}, 'manual', ['matcher-unused']],
    ['TeammateIdle', undefined, {}, 'manual', ['no-event']],
    ['PreToolUse', 'Bash', mcp({ line: '${tool_input.command}' }), 'partial', ['mcp-guard', 'mcp-other-scope']],
    ['PreToolUse', 'Bash', mcp({}, { if: 'Bash(git *)' }), 'manual', ['mcp-unfit', 'guard-lost']],
    ['Stop', undefined, mcp({ list: [{ none: null }] }), 'manual', ['mcp-unfit']],
    ['PostToolUse', 'Edit', mcp({ path: '${tool_input.file_path}' }), 'manual', ['mcp-unfit']],
  ])('%s on %s with %j is %s', (event, matcher, handler, outcome, codes) => {
    const { items, table, events } = convert(event, matcher, handler);
    const own = items[0].notes.map(({ code }) => code).filter((code) => !FOR_ALL_SCRIPTS.includes(code));
    expect([items[0].outcome, own]).toEqual([
      outcome,
      codes.map((code) => (code === 'typed-input' ? `guard-${code}` : `hook-${code}`)),
    ]);
    const isRun = ['wrapped', 'partial'].includes(outcome) && handler.type !== 'mcp_tool';
    expect([table.hooks.length > 0, events.length > 0]).toEqual([isRun, isRun]);
  });
});

test("what a hook's code says changes no note", () => {
  const notesOf = (command) => convert('PreToolUse', 'Write', { command }).items[0].notes.map(({ code }) => code);
  expect(notesOf('true')).toEqual(FOR_ALL_SCRIPTS);
  expect(notesOf(`claude -p x; echo '{"async":true,"continue":false}'`)).toEqual(FOR_ALL_SCRIPTS);
});

test("an mcp_tool hook's matcher takes Codex's spelling", () => {
  const [entry] = convert('PreToolUse', 'mcp__my-db__drop, mcp__my-db__wipe', mcp({}, { timeout: 1.5 })).hooks;
  expect(entry.group).toMatchObject({ matcher: 'mcp__my_db__drop|mcp__my_db__wipe', hooks: [{ timeout: 2 }] });
});

test('only StopFailure needs an entry for each model request', () => {
  expect(convert('StopFailure').events).toContain('PostModelRequest');
  expect(convert('Stop').events).not.toContain('PostModelRequest');
});

test('every SessionStart command gets CLAUDE_ENV_FILE passed on, named or not', () => {
  const keysFor = (event) => convert(event, '', { command: 'some-tool init' }).config.map(({ key }) => key.at(-1));
  expect([keysFor('SessionStart'), keysFor('Stop')]).toEqual([['BASH_ENV', 'SHLVL'], []]);
});

test("a BASH_ENV of the user's own is left alone", () => {
  const config = { shell_environment_policy: { set: { BASH_ENV: '~/mine' } } };
  expect(convert('SessionStart', '', {}, { config }).config).toEqual([]);
});

test("Claude's sign-in variables stay out of the table", () => {
  const settings = ['STAGE', 'ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'].map((name) => ({
    key: ['env', name],
    value: 1,
  }));
  expect(convert('Stop', '', {}, { settings }).table.settings).toEqual({ env: { STAGE: '1' } });
});

describe('runtime outputs', () => {
  const outputs = (scope, table, events) => {
    const context = contextOf(scope);
    const values = { ...convertScope(emptyScopeSetup(scope), context), table, events };
    return context.target.render(values).outputs.map(({ path, event }) => event ?? path);
  };

  test('a scope gets every standing entry and those that it asks for, or nothing', () => {
    expect(outputs('project', { settings: { env: { A: '1' } }, hooks: [] }, [])).toEqual([]);
    expect(outputs('project', {}, ['PreToolUse', 'PostModelRequest'])).toEqual([
      '.codex/cc2codex/runtime.mjs',
      '.codex/cc2codex/hook.sh',
      '.codex/cc2codex/table.json',
      ...STANDING_EVENTS,
      'PostModelRequest',
    ]);
  });

  test('a table with no entries says so, or a hook that comes later would be taken to run', () => {
    const { outputs: files } = converted({ settings: [setting('disableAllHooks', true)] });
    expect(JSON.parse(files.find(({ role }) => role === 'table').content).follows.calledOn).toEqual([]);
  });

  test('settings that the other entry needs get a table alone', () => {
    expect(outputs('user', { settings: { env: { A: '1' } } }, [])).toEqual(['~/.codex/cc2codex/table.json']);
    expect(outputs('project', { settings: { disableAllHooks: true } }, [])).toEqual(['.codex/cc2codex/table.json']);
  });
});
