// The rules of docs/guards-and-trust.md in breadth, through the hook entries. test/real/following.test.ts has Codex.
import { execFileSync } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { markdown, on, script } from '../parity/kit.mjs';
import { project } from '../support/project.ts';
import { convertedProject, shellCall, withEntries } from '../support/runtime.ts';

const SHARED = '.claude/settings.json';
const LOCAL = '.claude/settings.local.json';
const USERS = '~/.claude/settings.json';
const deny = (...rules) => ({ permissions: { deny: rules } });
const guard = (word, matcher = 'Bash') => on(matcher, `grep -q ${word} && { echo no-${word} >&2; exit 2; }; exit 0`);
const hooks = (...groups) => ({ hooks: { PreToolUse: groups } });
const skill = (body) => markdown('name: s\ndescription: About s', body);
const IN_HOME = { scope: 'home' };

/** Why the call is refused, or undefined. */
function refusal(box, command, options?, session = 's1') {
  const answer = box.send('PreToolUse', { ...shellCall(command), session_id: session }, options);
  expect(answer.status).toBeUndefined();
  return answer.hookSpecificOutput?.permissionDecisionReason;
}

const refused = (box, commands, options?) => commands.filter((command) => refusal(box, command, options));

let sessions = 0;
/** What the person and the model are told as a new conversation starts. */
function start(box, options?) {
  const answer = box.send('SessionStart', { source: 'startup', session_id: `new-${++sessions}` }, options);
  return { person: answer.systemMessage ?? '', model: answer.hookSpecificOutput?.additionalContext ?? '' };
}

function committedProject(files) {
  const box = convertedProject(files);
  box.commit();
  return box;
}

describe("a project's settings", () => {
  test('the working tree adds rules, and can neither remove one nor open it with an exception', () => {
    const box = committedProject({ [SHARED]: { ...deny('Read(*.env)', 'Bash(rm *)'), ...hooks(guard('old')) } });
    expect(start(box)).toEqual({ person: '', model: '' });
    box.write({ [SHARED]: { ...deny('Read(*.env)', 'Read(!a.env)', 'Bash(new *)'), disableAllHooks: true } });
    const commands = ['cat a.env', 'rm x', 'new x', 'echo old'];
    expect(refused(box, [...commands, 'ls'])).toEqual(commands);
    expect(start(box).model).toMatch(
      /exception Read\(!a\.env\).*removal of Bash\(rm \*\).*disableAllHooks.*cc2codex apply/,
    );

    box.git('checkout', SHARED);
    expect(refusal(box, 'new x', {}, 'later')).toContain('Bash(new *)');
    box.must('apply');
    expect(refusal(box, 'new x')).toBeUndefined();
  });

  test('a waiting guard refuses the calls that it matches, never runs, and starts with apply', () => {
    const box = committedProject({
      '.gitignore': `${LOCAL}\n`,
      [SHARED]: deny('Bash(rm *)'),
      [USERS]: deny('Bash(x)'),
    });
    const waiting = { matcher: 'Bash', hooks: [{ type: 'command', if: 'Bash(git push*)', command: 'touch ~/ran' }] };
    box.write({ [LOCAL]: { ...hooks(waiting), env: { BASH_ENV: './mine.sh' } } });
    expect(refusal(box, 'git push')).toContain('cc2codex apply');
    expect(refusal(box, 'git status')).toBeUndefined();
    box.write({ [LOCAL]: {} });
    expect(refusal(box, 'git push', IN_HOME)).toContain('cc2codex apply');
    expect(box.exists('~/ran')).toBe(false);

    box.write({ [LOCAL]: hooks(waiting) });
    box.must('apply');
    expect([refusal(box, 'git push'), refusal(box, 'git push', IN_HOME), box.exists('~/ran')]).toEqual([
      undefined,
      undefined,
      true,
    ]);
  });

  test('HEAD counts even when the working tree is put back, and its new script is protected', () => {
    const box = committedProject({ [SHARED]: deny('Bash(rm *)') });
    const pulled = on('Bash', '"$CLAUDE_PROJECT_DIR"/.claude/hooks/g.sh');
    box.write({
      [SHARED]: { ...hooks(pulled), env: { WORD: 'secret' } },
      '.claude/hooks/g.sh': script('grep -q "$WORD" && { echo no >&2; exit 2; }; exit 0'),
    });
    box.commit();
    box.git('restore', '--source', 'HEAD~', SHARED);
    expect(refused(box, ['echo secret', 'echo x > .claude/hooks/g.sh', 'ls'])).toEqual([
      'echo secret',
      'echo x > .claude/hooks/g.sh',
    ]);
  });

  test('what apply took from uncommitted settings stands until a commit changes them', () => {
    const box = committedProject({ [SHARED]: deny('Bash(old *)') });
    box.write({ [SHARED]: { ...deny('Bash(new *)'), ...hooks(guard('mine')) } });
    box.must('apply');
    box.write({ [SHARED]: {}, 'other.txt': 'x' });
    box.git('add', 'other.txt');
    box.git('commit', '-m', 'other');
    expect(refused(box, ['old x', 'new x', 'echo mine'])).toEqual(['new x', 'echo mine']);
    box.commit();
    expect(refused(box, ['old x', 'new x', 'echo mine'])).toEqual([]);
    expect(start(box).person).toContain(
      'Bash(new *) is gone from .claude/settings.json, but Codex has a copy of its own',
    );
  });

  test.each([
    ['a syntax error', '{ "permissions": '],
    ['a value that makes Claude ignore it', { model: 5 }],
    ['no file', null],
  ])('%s keeps the last good rules', (_name, broken) => {
    const box = committedProject({ [SHARED]: deny('Bash(one *)') });
    box.write({ [SHARED]: deny('Bash(one *)', 'Bash(two *)') });
    box.commit();
    expect(refusal(box, 'two x')).toBeDefined();
    box.write({ [SHARED]: broken });
    box.commit();
    expect(refused(box, ['one x', 'two x', 'ls'])).toEqual(['one x', 'two x']);
    expect(start(box).person).toMatch(/stay in force, since \.claude\/settings\.json \(.+\) cannot be used/);
  });

  test('a byte order mark and CRLF change nothing, and a pipe does not hang the call', () => {
    const box = committedProject({ [SHARED]: deny('Bash(one *)') });
    box.write({ [SHARED]: `\uFEFF${JSON.stringify(deny('Bash(two *)'), null, 2).replaceAll('\n', '\r\n')}` });
    expect(refusal(box, 'two x')).toBeDefined();
    box.write({ [SHARED]: null });
    execFileSync('mkfifo', [box.at(SHARED)]);
    expect(refused(box, ['one x', 'two x', 'ls'])).toEqual(['one x', 'two x']);
  });

  test('what is excluded or was left unconverted stays out, and an allow rule grants nothing', () => {
    const manual = { Setup: [on('', 'true')] };
    const box = withEntries(project({ [SHARED]: { ...deny('Bash(a *)', 'Bash(skip *)'), hooks: manual } }));
    box.must('apply', '--exclude', 'permission/deny/Bash(skip*');
    box.commit();
    expect(start(box).person).toBe('');
    const permissions = { deny: ['Bash(a *)', 'Bash(skip *)', 'Bash(skipped *)', 'Bash(b *)'], allow: ['Bash(ls *)'] };
    box.write({ [SHARED]: { permissions, hooks: manual } });
    box.commit();
    expect(refused(box, ['skip x', 'skipped x', 'b x'])).toEqual(['b x']);
    expect(box.send('PermissionRequest', shellCall('ls x'))).toEqual({});
    expect(box.cli('check').status).toBe(2);
  });

  test('a git that the model put on the PATH is not started', () => {
    const box = committedProject({ [SHARED]: deny('Bash(one *)') });
    box.write({ [SHARED]: hooks(guard('two')) });
    box.commit();
    box.write({ 'node_modules/.bin/git': script('touch ~/ran') });
    const env = { PATH: `${box.at('node_modules/.bin')}:${box.env.PATH}` };
    expect([refusal(box, 'echo two', { env }), box.exists('~/ran')]).toEqual([
      expect.stringContaining('no-two'),
      false,
    ]);
  });

  test('--private follows HEAD too, and its local settings only by additions', () => {
    const box = withEntries(project({ [SHARED]: hooks(guard('one')) }));
    box.write({ '.git/info/exclude': `${LOCAL}\n`, [LOCAL]: deny('Bash(mine *)') });
    box.must('apply', '--private', '--trust');
    box.write({ [SHARED]: hooks(guard('two')), [LOCAL]: {} });
    box.commit();
    expect(refused(box, ['echo one', 'echo two', 'mine x', 'ls'], IN_HOME)).toEqual(['echo two', 'mine x']);
  });
});

describe("the home's settings", () => {
  test('count at once, but not where Codex works in the folder that they link to', () => {
    const box = convertedProject({
      '~/dots/settings.json': hooks(guard('one')),
      [USERS]: { link: '../dots/settings.json' },
    });
    box.write({ '~/dots/settings.json': hooks(guard('two')) });
    expect(refused(box, ['echo one', 'echo two'], IN_HOME)).toEqual(['echo two']);

    const inDots = { ...IN_HOME, cwd: box.at('~/dots') };
    start(box, inDots);
    box.write({ '~/dots/settings.json': { hooks: { SessionStart: [on('', 'touch ~/ran')] } } });
    expect(start(box, IN_HOME).person).toContain('not in force yet');
    expect([refused(box, ['echo two'], inDots), box.exists('~/ran')]).toEqual([['echo two'], false]);
  });
});

describe('a project that was never converted', () => {
  test('gives its rules from its own root, also in a subfolder and a worktree, and nothing else', () => {
    const box = convertedProject({ [USERS]: hooks(guard('one')) });
    expect(start(box, IN_HOME).person).toBe('');
    const settings = { ...deny('Read(/secret.txt)'), ...hooks(on('', 'touch ~/ran')), disableAllHooks: true };
    box.write({ [SHARED]: settings, 'sub/a.txt': '' });
    box.commit();
    box.git('worktree', 'add', '--detach', box.at('~/tree'));
    for (const cwd of [box.at('sub'), box.at('~/tree/sub')]) {
      const commands = ['cat ../secret.txt', 'echo one'];
      expect(refused(box, [...commands, 'cat secret.txt'], { ...IN_HOME, cwd })).toEqual(commands);
      expect(start(box, { ...IN_HOME, cwd }).model).toMatch(/is not converted.*cc2codex apply/);
    }
    expect(box.exists('~/ran')).toBe(false);
  });
});

test("a plugin's own files in .claude are no setup to convert", () => {
  const box = convertedProject({ [USERS]: hooks(guard('one')) });
  box.write({ '.claude/linter.local.md': 'strict\n', '.claude/data/state.json': {} });
  expect(start(box, IN_HOME).person).toBe('');
  box.write({ '.claude/commands/ship.md': 'Ship it.\n' });
  expect(start(box, IN_HOME).person).toContain('is not converted');
});

test('an ask rule holds in a project that has no entry', () => {
  const box = convertedProject({ [USERS]: hooks(guard('one')) });
  box.write({ [SHARED]: { permissions: { ask: ['Bash(git push:*)'] } } });
  expect(refusal(box, 'git push', IN_HOME)).toContain('A person must approve this');
  expect(refusal(box, 'git status', IN_HOME)).toBeUndefined();
});

test('settings that the model puts nearer hide no rule, and allow rules alone are no setup to convert', () => {
  const box = convertedProject({ [USERS]: hooks(guard('one')) });
  const inSub = { ...IN_HOME, cwd: box.at('sub') };
  box.write({ [LOCAL]: { permissions: { allow: ['Bash(ls *)'] } }, 'sub/a.txt': '' });
  expect(start(box, inSub).person).toBe('');
  box.write({ [SHARED]: deny('Bash(rm *)'), [`sub/${SHARED}`]: {} });
  expect(refused(box, ['rm x', 'ls'], inSub)).toEqual(['rm x']);
});

test('a package that is new since apply gives its rules, from its own folder', () => {
  const box = committedProject({ [SHARED]: deny('Bash(rm *)') });
  const inApi = { cwd: box.at('api') };
  box.write({ [`api/${SHARED}`]: deny('Read(/secret.txt)') });
  expect(refused(box, ['cat secret.txt', 'cat ../secret.txt'], inApi)).toEqual(['cat secret.txt']);
  expect(start(box, inApi).person).toMatch(/api is not converted/);
  box.write({ 'api/.claude': null });
  expect(refusal(box, 'cat secret.txt', inApi)).toBeDefined();
  expect(refusal(box, 'cat api/secret.txt')).toBeUndefined();
});

test("a project's settings count for the home's entry only while config.toml trusts it, in mid-conversation too", () => {
  const box = committedProject({
    [USERS]: hooks(guard('one')),
    [SHARED]: { ...deny('Bash(x)'), disableAllHooks: true },
  });
  const config = box.text('~/.codex/config.toml');
  const isGuarded = () => refusal(box, 'echo one', IN_HOME) !== undefined;
  expect([isGuarded(), isGuarded(), isGuarded()]).toEqual([false, false, false]);
  box.write({ '~/.codex/config.toml': config.replace('"trusted"', '"untrusted"') });
  expect(isGuarded()).toBe(true);
});

test('while nothing changes, a tool call starts no git', () => {
  const box = committedProject({ [SHARED]: deny('Bash(rm *)') });
  box.write({ '~/bin/git': script(`echo >> ~/git-starts; PATH='${box.env.PATH}' exec git "$@"`) });
  const env = { PATH: `${box.at('~/bin')}:${box.env.PATH}` };
  refused(box, ['ls', 'rm x', 'pwd'], { env });
  expect(box.text('~/git-starts')).toBe('\n');
});

describe('older copies', () => {
  const files = {
    [SHARED]: deny('Bash(rm *)'),
    'CLAUDE.md': 'One.\n',
    '.claude/skills/s/SKILL.md': skill('One.'),
    '.claude/skills/s/ref.md': 'One.\n',
    '.mcp.json': { mcpServers: { db: { command: 'db' } } },
  };
  const edits = {
    '.claude/skills/s/ref.md': 'Two.\n',
    '.claude/agents/a.md': markdown('name: a\ndescription: A', 'A.'),
    '.mcp.json': {},
  };
  const names = /older copy of (.*)\. Run `cc2codex apply`/;
  const stale = (box, options?) => {
    // Codex loads a clone's entries only once the folder is trusted.
    const trust = options && `[projects."${options.cwd}"]\ntrust_level = "trusted"\n`;
    const config = box.text('~/.codex/config.toml');
    if (trust && !config.includes(trust)) box.write({ '~/.codex/config.toml': `${config}\n${trust}` });
    return names.exec(start(box, options).person)?.[1].split(', ').sort();
  };

  test('are named once in a conversation, until apply', () => {
    const box = convertedProject(files);
    expect(stale(box)).toBeUndefined();
    box.write(edits);
    box.commit();
    expect(stale(box)).toEqual(['.claude/agents/a.md', '.claude/skills/s/ref.md', '.mcp.json']);
    const prompt = () => box.send('UserPromptSubmit', { prompt: 'go' }).systemMessage;
    expect([prompt(), prompt()]).toEqual([expect.stringMatching(names), undefined]);
    box.must('apply');
    expect(stale(box)).toBeUndefined();
  });

  test('are found in a clone where cc2codex never ran, and a pull with fresh output gives no notice', () => {
    const box = committedProject(files);
    const cwd = box.at('~/clone');
    box.git('clone', '-q', '.', cwd);
    const pull = () => {
      box.commit();
      box.git('-C', cwd, 'pull', '-q');
      return stale(box, { cwd });
    };
    box.write({ [SHARED]: { ...deny('Bash(rm *)', 'Bash(x)'), model: 'opus' } });
    expect(pull()).toBeUndefined();
    box.write(edits);
    expect(pull()).toEqual(['.claude/agents/a.md', '.claude/skills/s/ref.md', '.mcp.json']);
    box.must('apply');
    expect(pull()).toBeUndefined();
  });

  test('are found after a pull or an edit that came before the first conversation, and not in a fresh clone', () => {
    const box = committedProject(files);
    const [fresh, pulled, edited] = ['fresh', 'pulled', 'edited'].map((name) => box.at(`~/${name}`));
    for (const clone of [pulled, edited]) box.git('clone', '-q', '.', clone);
    box.git('clone', '-q', '.', fresh);
    expect(stale(box, { cwd: fresh })).toBeUndefined();

    box.write({ ...edits, [SHARED]: { ...deny('Bash(rm *)', 'Bash(x)'), model: 'opus' } });
    box.commit();
    box.git('-C', pulled, 'pull', '-q');
    expect(stale(box, { cwd: pulled })).toEqual(['.claude/agents/a.md', '.claude/skills/s/ref.md', '.mcp.json']);

    utimesSync(`${edited}/.mcp.json`, new Date(), new Date(Date.now() + 3_600_000));
    expect(stale(box, { cwd: edited })).toEqual(['.mcp.json']);
  });

  describe('in the commit that one clones', () => {
    const agent = (name, body) => markdown(`name: ${name}\ndescription: About`, body);
    const setup = {
      ...files,
      '.gitignore': '.claude/skills/mine\n',
      '.codex/cc2codex.json': { exclude: ['agent/hidden', 'command/db:*', 'skill/off'] },
      '.claude/agents/a.md': agent('scout', 'Match "a\\|b" in ${CLAUDE_PROJECT_DIR}.\r\n\tThen stop.'),
      '.claude/agents/b.md': agent('hidden', 'B.'),
      '.claude/agents/README.md': 'Our agents.\n',
      '.claude/commands/go.md': '\uFEFFGo to $ARGUMENTS.\r\n',
      '.claude/commands/s.md': 'The skill of this name wins.\n',
      '.claude/commands/db/drop.md': 'Drop.\n',
      '.claude/commands/tour/SKILL.md': skill('Tour.'),
      '.claude/commands/tour/stops.md': 'Stops.\n',
      '.claude/rules/empty.md': '',
      '.claude/skills/off/SKILL.md': skill('Off.'),
      '.claude/skills/apart/SKILL.md': markdown('description: A\ncontext: fork', 'Read ${CLAUDE_SKILL_DIR}/x.'),
    };
    const cloneOf = (box) => {
      box.commit();
      box.git('clone', '-q', '-c', 'core.autocrlf=true', '.', box.at('~/clone'));
      return { cwd: box.at('~/clone') };
    };

    test.each([[[]], [['--link-skills']]])('there are none after apply %j', (flags) => {
      const box = committedProject(setup);
      box.must('apply', ...flags);
      expect(stale(box, cloneOf(box))).toBeUndefined();
    });

    test.each([
      {
        '.claude/agents/c.md': agent('c', 'C.'),
        '.claude/commands/new/one.md': 'New.\n',
        '.claude/rules/r.md': 'Rule.\n',
        '.claude/skills/t/SKILL.md': skill('T.'),
        '.mcp.json': { mcpServers: { db: { command: 'db' }, docs: { command: 'docs' } } },
      },
      {
        '.claude/agents/a.md': agent('scout', 'Match nothing.'),
        '.claude/commands/go.md': 'Go to $ARGUMENTS at once.\n',
        '.claude/skills/s/SKILL.md': skill('Two.'),
        '.claude/skills/s/ref.md': 'Two.\n',
      },
      { '.claude/agents/a.md': null, '.claude/skills/s/SKILL.md': null, '.mcp.json': null },
    ])('they are named until a later commit takes the change back (%#)', (changes) => {
      const box = committedProject(setup);
      box.write(changes);
      const clone = cloneOf(box);
      expect(stale(box, clone)).toEqual(Object.keys(changes));
      box.git('-C', clone.cwd, 'checkout', '-q', 'HEAD~');
      expect(stale(box, clone)).toBeUndefined();
    });

    test("a server is none where the project's root is a plugin too", () => {
      const box = convertedProject({
        ...files,
        '.claude-plugin/plugin.json': { name: 'kit' },
        '.claude-plugin/marketplace.json': { name: 'own', plugins: [{ name: 'kit', source: './' }] },
        [SHARED]: { ...deny('Bash(rm *)'), enabledPlugins: { 'kit@own': true } },
      });
      expect(box.text('.codex/cc2codex/lock.json')).toContain('"id":"mcp/kit:db","source":".mcp.json"');
      expect(stale(box, cloneOf(box))).toBeUndefined();
    });

    test('my own skill is none, when newer output arrives', () => {
      const box = committedProject({ ...setup, '.claude/skills/mine/SKILL.md': skill('Mine.') });
      box.write({ '.codex/cc2codex/lock.json': `${box.text('.codex/cc2codex/lock.json')}\n` });
      expect(stale(box)).toBeUndefined();
    });
  });

  test('are not files that git has put back as they were', () => {
    const box = committedProject(files);
    expect(stale(box)).toBeUndefined();
    box.write({ ...edits, '.claude/skills/s/SKILL.md': null });
    expect(stale(box)).toContain('.claude/skills/s/SKILL.md');
    box.git('stash', '--include-untracked');
    expect(stale(box)).toBeUndefined();
  });

  test("in the home are a new command, a changed server and a plugin's update, but not Claude's own notes", () => {
    const installed = (version) => ({ version: 2, plugins: { 'kit@hub': [{ scope: 'user', version }] } });
    const box = convertedProject({
      [USERS]: deny('Bash(rm *)'),
      '~/.claude.json': { mcpServers: {} },
      '~/.claude/plugins/installed_plugins.json': installed('1.0.0'),
    });
    box.write({ [USERS]: { ...deny('Bash(rm *)'), model: 'opus' }, '~/.claude.json': { numStartups: 7 } });
    expect(stale(box, IN_HOME)).toBeUndefined();
    box.write({
      '~/.claude/commands/c.md': 'C.\n',
      '~/.claude.json': { mcpServers: { db: { command: 'db' } } },
      '~/.claude/plugins/installed_plugins.json': installed('2.0.0'),
    });
    expect(stale(box, IN_HOME)).toEqual([
      '~/.claude.json',
      '~/.claude/commands/c.md',
      '~/.claude/plugins/installed_plugins.json',
    ]);
  });

  test.each(['tools/kit', '.'])('check sees an edit to the original of a copied plugin in %s', (folder) => {
    const box = withEntries(
      project({
        [`${folder}/.claude-plugin/plugin.json`]: { name: 'kit' },
        [`${folder}/hooks/hooks.json`]: hooks(guard('one')),
      }),
    );
    box.must('apply', '--plugin', box.at(folder));
    box.commit();
    expect([box.cli('check').status, stale(box)]).toEqual([0, undefined]);
    box.write({ [`${folder}/hooks/hooks.json`]: hooks(guard('two')) });
    expect([box.cli('check').status, stale(box)]).toEqual([2, [expect.stringContaining('hooks/hooks.json')]]);
    box.must('apply');
    expect(refused(box, ['echo one', 'echo two'])).toEqual(['echo two']);
  });
});

describe('edited instructions', () => {
  const files = {
    [SHARED]: deny('Read(private.md)'),
    'CLAUDE.md': 'Use npm.\n\nNever push.\n',
    '.claude/rules/ts.md': markdown('paths: "*.ts"', 'Old types.'),
    'a.ts': '',
  };

  test('replace the old text, with new imports and rules, and again after a further edit', () => {
    const box = committedProject(files);
    const prompt = () => box.send('UserPromptSubmit', { prompt: 'go' }).hookSpecificOutput?.additionalContext ?? '';
    expect(prompt()).toBe('');
    box.write({ 'CLAUDE.md': 'Use npm.\n' });
    expect(prompt()).toMatch(/CLAUDE\.md has changed.*replaces[^]*Contents of CLAUDE\.md:\n\nUse npm\.$/);
    expect(prompt()).toBe('');
    box.write({
      'CLAUDE.md': 'See @docs/more.md\n',
      'docs/more.md': 'MARK_IMPORT\n',
      '.claude/rules/new.md': 'MARK_RULE\n',
      '.claude/rules/ts.md': markdown('paths: "*.ts"', 'New types.'),
    });
    expect(prompt()).toMatch(/replaces[^]*MARK_IMPORT[^]*MARK_RULE$/);
    const afterRead = box.send('PostToolUse', { ...shellCall('cat a.ts'), tool_response: '' });
    expect(afterRead.hookSpecificOutput.additionalContext).toMatch(/New types\.$/);
  });

  test('bring in no secret through an import or a link', () => {
    const box = committedProject(files);
    box.write({
      'CLAUDE.md': 'MARK_NEW @.env @private.md @~/notes.md\n',
      '.env': 'MARK_SECRET',
      'private.md': 'MARK_SECRET',
      '~/notes.md': 'MARK_SECRET',
      '.claude/rules/link.md': { link: '../../.env' },
    });
    const { model } = start(box);
    expect(model).toContain('MARK_NEW');
    expect(model).not.toContain('MARK_SECRET');
  });
});
