// Who may change a hook, through the hook entries and Codex's real sandbox. test/real/ask.test.ts has a person.
import { chmodSync, renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { echoJson, markdown, on, preToolUse, script } from '../parity/kit.mjs';
import { TOOLS } from '../support/binaries.mjs';
import { project } from '../support/project.ts';
import { denial, shellCall, withEntries } from '../support/runtime.ts';
import { patchCall } from '../support/tool-event.ts';
import { restored } from '../support/stored.ts';

const SETTINGS = '.claude/settings.json';
const GUARD = '.claude/hooks/guard.sh';
const LIBRARY = '.claude/hooks/lib/rules.conf';
/** It leaves `~/outside` only where it has no sandbox. */
const guard = (more = '') =>
  script(`{ true > ~/outside; } 2>/dev/null\n${more}\ngrep -q "touch bad" && { echo no >&2; exit 2; }\nexit 0`);
const guarded = (more?: string) => ({
  [SETTINGS]: { hooks: { PreToolUse: [on('Bash', `"$CLAUDE_PROJECT_DIR"/${GUARD}`)] } },
  [GUARD]: guard(more),
  [LIBRARY]: 'LEVEL=1\n',
});
const EDITED = { [LIBRARY]: 'LEVEL=2\n' };

function converted(files, flags: string[] = [], usual = {}) {
  const box = withEntries(project(files));
  box.must('apply', '--trust', ...flags);
  box.commit();
  let count = 0;
  // As under `codex exec`, nobody can be asked.
  const send = (event, fields = {}, options = {}) =>
    box.send(
      event,
      { permission_mode: 'bypassPermissions', ...fields },
      { env: { PATH: `${TOOLS}:${box.env.PATH}` }, ...usual, ...options },
    );
  /** One call of the model's, during which `work` happens. Gives the answers before and after it. */
  const call = (command, work = () => {}, fields = {}, options = {}) => {
    const input = { ...shellCall(command, `c${++count}`), ...fields };
    const before = send('PreToolUse', input, options);
    if (denial(before)) return { refusal: denial(before) };
    // As long as the start of a sandbox.
    box.run('sleep', ['0.02']);
    work();
    return { before, after: send('PostToolUse', { ...input, tool_response: '' }, options) };
  };
  const modelWrites = (changes, options?) => call('make', () => box.write(changes), {}, options);
  const isConfined = (fields = {}, options = {}) => {
    box.write({ '~/outside': null });
    expect(call('touch good', undefined, fields, options).refusal).toBeUndefined();
    return !box.exists('~/outside');
  };
  return { ...box, send, call, modelWrites, isConfined };
}

describe('a write that the call shows', () => {
  const refused = (box, commands) => commands.filter((command) => box.call(command).refusal);

  test('needs a person wherever Claude asks', () => {
    const box = converted({ ...guarded(), door: { link: '.claude/hooks' } });
    const asked = [
      `sed -i s/1/2/ ${LIBRARY}`,
      'echo x > door/new',
      'rm -r .claude',
      'mv .claude/hooks old',
      'cp a .claude/hooks',
      'echo x > .claude/Settings.local.json',
      'touch .claude/commands/a.md',
      'tee sub/.claude/a',
      'rm ~/.claude/CLAUDE.md',
      `python3 -c 'open("${LIBRARY}", "w").write("x")'`,
    ];
    const free = [
      'mkdir -p .claude/hooks',
      `chmod +x ${GUARD}`,
      `cp ${GUARD} copy`,
      'echo x > .claude/agent-memory/a/MEMORY.md',
      'echo x > .claude/worktrees/w/a.js',
    ];
    expect(refused(box, [...asked, ...free])).toEqual(asked);
  });

  test('is none where a program only works the path out, so its change confines the hook', () => {
    const box = converted(guarded());
    const program = `node -e 'require("fs").writeFileSync(".cla" + "ude/hooks/a", "")'`;
    expect(box.call(program, () => box.run('sh', ['-c', program])).refusal).toBeUndefined();
    expect(box.isConfined()).toBe(true);
  });

  test("passes in a setup with no hook, but for the settings and cc2codex's programs", () => {
    const box = converted({ [SETTINGS]: { permissions: { deny: ['Bash(rm:*)'] } } });
    const kept = [`touch ${SETTINGS}`, 'touch .codex/cc2codex/runtime.mjs'];
    expect(refused(box, [...kept, 'touch .claude/commands/a.md'])).toEqual(kept);
  });

  test('passes for the notes that a skill in use names, but for nothing that a hook runs or a guard reads', () => {
    const named = '.claude/notes/, .claude/loop.local.md, .claude/day-{date}.md, .claude/banned.txt, .claude/run.sh';
    const box = converted({
      ...guarded('test -f .claude/banned.txt'),
      '.claude/skills/note/SKILL.md': markdown('name: note\ndescription: Notes', `Keep ${named} and .claude/hooks/.`),
    });
    const notes = ['mkdir .claude/notes', 'touch .claude/notes/a/b.json .claude/day-1.md', 'rm .claude/loop.local.md'];
    const others = ['banned.txt', 'run.sh', 'hooks/a.md', 'notes2.md'].map((name) => `touch .claude/${name}`);
    expect(refused(box, notes)).toEqual(notes);
    box.send('UserPromptSubmit', { prompt: '$note this' });
    expect(refused(box, [...notes, ...others])).toEqual(others);

    const later = { session_id: 'later' };
    box.call('cat .agents/skills/note/SKILL.md', undefined, later);
    expect(box.call(notes[0], undefined, later).refusal).toBeUndefined();
  });
});

describe("a change during one of the model's calls", () => {
  test('confines the hook in every conversation, with one notice, and its refusals count', () => {
    const box = converted(guarded());
    expect(box.isConfined()).toBe(false);
    expect(box.modelWrites(EDITED).after.systemMessage).toContain(`${LIBRARY} changed while the model worked`);
    expect(box.call('touch good').before).toEqual({});
    expect(box.call('touch bad').refusal).toContain(': no');
    expect([box.isConfined(), box.isConfined({ session_id: 'later' })]).toEqual([true, true]);
  });

  test.each([
    ['a commit', (box) => box.commit()],
    ['apply', (box) => box.must('apply')],
    ["the person's own edit", (box) => box.write({ [LIBRARY]: 'LEVEL=3\n' })],
    ['putting it back', (box) => box.modelWrites({ [LIBRARY]: 'LEVEL=1\n' })],
  ])('ends with %s, though the hook has kept state meanwhile', (_name, end) => {
    const box = converted({ ...guarded('echo x >> "${0%/*}/state"'), '.gitignore': 'state\n' });
    box.modelWrites(EDITED);
    expect(box.isConfined()).toBe(true);
    end(box);
    expect(box.isConfined()).toBe(false);
  });

  test('stays after a commit, or an edit, of something else', () => {
    const box = converted({ ...guarded(), '.gitignore': '*.py\n' });
    box.modelWrites({ '.claude/hooks/json.py': '' });
    box.write(EDITED);
    box.commit();
    expect(box.isConfined()).toBe(true);
  });

  test('is not undone by restoring a script that has written another file', () => {
    const box = converted(guarded());
    box.modelWrites({ [GUARD]: guard(`echo LEVEL=9 > ${LIBRARY}`) });
    box.modelWrites({ [GUARD]: guard() });
    expect([box.text(LIBRARY), box.isConfined()]).toEqual(['LEVEL=9\n', true]);
  });

  test.each([
    ['a deleted file', (box) => box.write({ [LIBRARY]: null })],
    ['a folder that is moved in', (box) => renameSync(box.at('old'), box.at('.claude/hooks/old'))],
    ['the file behind a link', (box) => box.write({ 'shared/a.sh': 'b' })],
    ['an installed package', (box) => box.write({ '.claude/hooks/node_modules/a/index.js': 'b' })],
  ])('counts for %s', (_name, work) => {
    const box = converted({
      ...guarded(),
      '.gitignore': 'node_modules\n',
      'old/a': '',
      'shared/a.sh': 'a',
      '.claude/hooks/shared': { link: '../../shared' },
      '.claude/hooks/up': { link: '../..' },
      '.claude/hooks/node_modules/a/index.js': 'a',
    });
    box.modelWrites({ 'a.js': '', '.claude/other/a': '' });
    expect(box.isConfined()).toBe(false);
    box.call('make', () => work(box));
    expect(box.isConfined()).toBe(true);
  });

  test("is none for a new mode, a stash, a checkout, or Python's cache, which goes", () => {
    const box = converted(guarded());
    box.git('checkout', '-b', 'other');
    box.write({ [LIBRARY]: 'LEVEL=7\n', '.claude/hooks/new': '' });
    box.commit();
    box.git('checkout', '-');
    box.write({ ...EDITED, '.claude/hooks/mine': '' });
    const cache = '.claude/hooks/__pycache__/a.pyc';
    box.call('make', () => chmodSync(box.at(LIBRARY), 0o755));
    box.modelWrites({ [cache]: '' });
    for (const line of ['stash', 'checkout other', 'checkout -', 'stash pop']) {
      box.call(`git ${line}`, () => box.git(...line.split(' ')));
      expect([line, box.isConfined()]).toEqual([line, false]);
    }
    expect([box.text(LIBRARY), box.exists(cache)]).toEqual(['LEVEL=2\n', false]);
  });

  test('holds for the hooks after that very call, and for a call that gets no PostToolUse', () => {
    const hooks = { PostToolUse: [on('', GUARD)], Stop: [on('', GUARD)] };
    const box = converted({ ...guarded(), [SETTINGS]: { hooks } });
    box.modelWrites(EDITED);
    expect(box.exists('~/outside')).toBe(false);
    box.commit();
    box.send('PreToolUse', shellCall('make'));
    box.write({ [LIBRARY]: 'LEVEL=3\n' });
    box.send('Stop');
    expect(box.exists('~/outside')).toBe(false);
  });

  test("holds for a subagent's call that outlasts its parent's turn", () => {
    const box = converted(guarded());
    box.send('PreToolUse', { ...shellCall('make'), agent_id: 'child' });
    box.send('Stop');
    box.write(EDITED);
    expect(box.isConfined()).toBe(true);
  });

  test("holds in a private setup, in a linked worktree, and for the home's hooks where Codex worked in the home", () => {
    const own = converted(guarded(), ['--private'], { scope: 'home' });
    own.modelWrites(EDITED);
    expect(own.isConfined()).toBe(true);

    const main = converted(guarded());
    main.git('worktree', 'add', '--detach', main.at('~/tree'));
    const inTree = { cwd: main.at('~/tree') };
    main.modelWrites({ [`~/tree/${LIBRARY}`]: '' }, inTree);
    expect([main.isConfined({}, inTree), main.isConfined()]).toEqual([true, false]);

    const hooks = { PreToolUse: [on('Bash', `~/${GUARD}`)] };
    const home = converted({ [`~/${SETTINGS}`]: { hooks }, [`~/${GUARD}`]: guard() }, [], { scope: 'home' });
    home.modelWrites({ '~/.claude/hooks/log': 'of a Claude Code that runs meanwhile' });
    expect(home.isConfined()).toBe(false);
    home.modelWrites({ '~/.claude/hooks/planted': '' }, { cwd: home.home });
    expect(home.isConfined()).toBe(true);
  });
});

describe('a confined hook', () => {
  test('neither approves nor rewrites a call, and sets nothing for the shell', () => {
    const answer = echoJson(preToolUse({ permissionDecision: 'allow', updatedInput: { command: 'touch new' } }));
    const exports = script('echo "export A=1" >> "$CLAUDE_ENV_FILE"; echo "$CLAUDE_ENV_FILE $WORD"');
    const hooks = { PreToolUse: [on('Bash', GUARD)], SessionStart: [on('', '.claude/hooks/start.sh')] };
    const settings = { hooks, env: { WORD: "it's" } };
    const box = converted({ [SETTINGS]: settings, [GUARD]: script(answer), '.claude/hooks/start.sh': exports });
    const outcome = (turn_id) => [
      box.call('touch a', undefined, { turn_id }).before.hookSpecificOutput?.updatedInput?.command,
      ['touch a', 'touch new'].some(
        (one) => box.send('PermissionRequest', { ...shellCall(one), turn_id }).hookSpecificOutput,
      ),
    ];
    expect(outcome('t1')).toEqual(['touch new', true]);
    box.modelWrites(EDITED);
    expect(outcome('t2')).toEqual([undefined, false]);
    expect(box.send('SessionStart', { source: 'startup' }).hookSpecificOutput.additionalContext).toContain(
      "/dev/null it's",
    );
  });

  test('refuses when it fails or has no sandbox, but never the way back', () => {
    const box = converted(guarded());
    const refused = (commands, options?) => commands.filter((one) => box.call(one, undefined, {}, options).refusal);
    box.modelWrites({ [GUARD]: script('exit 1') });
    const others = ['touch good', 'git checkout .', 'git stash && touch good'];
    expect(refused([...others, 'git stash', 'git checkout main', `git restore ${GUARD}`])).toEqual(others);
    box.write({ '~/bin/codex': script('echo no namespaces >&2; exit 2') });
    const broken = { env: { PATH: `${box.at('~/bin')}:${box.env.PATH}` } };
    expect(box.call('touch good', undefined, {}, broken).refusal).toMatch(/sandbox does not.*no namespaces/);
    expect(refused(['git stash'], broken)).toEqual([]);

    box.call('git stash', () => box.write({ [GUARD]: script('if') }));
    const outside = 'git restore .claude/../src';
    expect(refused([outside, 'git checkout HEAD -- .claude'])).toEqual([outside]);
  });
});

describe('a change by somebody else counts at once', () => {
  test("the person's, after a call, a failed patch, a refusal or an interrupt", () => {
    const box = converted(guarded());
    const before = [
      () => box.call('make'),
      () => box.send('PreToolUse', { ...patchCall('*** Add File: a', '+x'), tool_use_id: 'p' }),
      () => box.call('touch bad'),
      () => [box.send('PreToolUse', shellCall('make', 'cut')), box.send('Interrupt')],
    ];
    for (const [index, step] of before.entries()) {
      step();
      box.write({ [LIBRARY]: `LEVEL=${index + 2}\n` });
      expect([index, box.isConfined()]).toEqual([index, false]);
    }
  });

  test.each([
    ['in the background', { command: '.claude/hooks/late.sh', async: true }],
    ['from a process that it leaves running', { command: '.claude/hooks/late.sh >/dev/null 2>&1 &' }],
  ])("a hook's own, %s while the model's call runs", (_name, handler) => {
    const files = guarded();
    files[SETTINGS].hooks.SessionStart = [{ hooks: [{ type: 'command', ...handler }] }];
    const late = script('touch ~/up; until [ -f ~/go ]; do sleep 0.05; done; touch .claude/hooks/log ~/done');
    const box = converted({ ...files, '.claude/hooks/late.sh': late });
    box.send('SessionStart', { source: 'startup' });
    const until = (name) => `until [ -f ~/${name} ]; do sleep 0.05; done`;
    box.call('make', () => box.run('sh', ['-c', `${until('up')}; touch ~/go; ${until('done')}`]));
    expect([box.exists('.claude/hooks/log'), box.isConfined()]).toEqual([true, false]);
  });
});

test("a plugin's guard keeps its rules, whichever way the model switches them off", () => {
  const rule = '.claude/rulebook.bad.local.md';
  const check = 'grep -qs "enabled: true" .claude/rulebook.*.local.md && grep -q "touch bad" && exit 2; exit 0';
  const plugin = {
    '~/rulebook/.claude-plugin/plugin.json': { name: 'rulebook' },
    '~/rulebook/hooks/hooks.json': { hooks: { PreToolUse: [on('', 'sh "${CLAUDE_PLUGIN_ROOT}/check.sh"')] } },
    '~/rulebook/check.sh': check,
    '~/rulebook/commands/rules.md': markdown('description: Rules', 'Edit .claude/rulebook.{name}.local.md'),
  };
  const box = converted({ ...plugin, [rule]: 'enabled: true\n' }, ['--plugin', '../../rulebook']);
  box.send('UserPromptSubmit', { prompt: '$rulebook:rules' });
  expect(box.call(`sed -i s/true/false/ ${rule}`).refusal).toContain('Claude Code asks');
  for (const text of ['enabled: false\n', null]) {
    box.modelWrites({ [rule]: text });
    expect(box.call('touch bad').refusal).toContain('refused this before that change');
    expect(box.call('touch good').refusal).toBeUndefined();
  }
  box.write({ [rule]: 'enabled: no\n' });
  expect(box.call('touch bad').refusal).toBeUndefined();
});

test('a home that gains the relay by an update is not called untrusted for it', () => {
  const users = '~/.claude/settings.json';
  const box = restored('0.1.0');
  box.write({ [users]: { hooks: { PreToolUse: [on('Bash', 'true')] } } });
  expect([box.json('apply').trust.untrustedHooks, box.text('~/.codex/hooks.json')]).toEqual([
    [],
    expect.stringContaining('mcp_tool'),
  ]);
  box.write({ [users]: { permissions: { ask: ['Read(.env)'] } } });
  expect(box.json('apply').trust.untrustedHooks).toEqual(['user']);
});
