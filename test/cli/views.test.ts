import { diffLines } from 'diff';
import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { everyday } from '../bench/setups.mjs';
import { hooks, installed, markdown, on, script } from '../parity/kit.mjs';
import { CLI } from '../support/binaries.mjs';
import { project } from '../support/project.ts';

const guard = on('Bash', '.claude/hooks/guard.sh');
const small = { ...hooks({ PreToolUse: [guard] }), '.claude/hooks/guard.sh': script('true'), 'CLAUDE.md': 'Shop.\n' };
const many = (count, fileOf) => Object.fromEntries(Array.from({ length: count }, (_, index) => fileOf(index)));
const onTerminal = (box, args, env = {}) =>
  box.run('script', ['-qec', `"${process.execPath}" "${CLI}" ${args}`, '/dev/null'], {
    env: { ...box.env, TERM: 'xterm', ...env },
  }).stdout;

test('--json has the documented fields', () => {
  expect(project(small).json('plan')).toMatchObject({
    version: 1,
    items: expect.arrayContaining([
      expect.objectContaining({
        id: 'hook/PreToolUse/guard',
        kind: 'hook',
        scope: 'project',
        source: { path: '.claude/settings.json', line: expect.any(Number) },
        outcome: 'wrapped',
        targets: expect.arrayContaining(['.codex/hooks.json']),
        notes: expect.any(Array),
      }),
    ]),
    changes: expect.arrayContaining([expect.objectContaining({ path: '.codex/hooks.json', action: 'create' })]),
  });
});

test('--format markdown prints the report that apply writes, and --diff the changes', () => {
  const box = project(small);
  const { stdout } = box.cli('plan', '--format', 'markdown');
  expect(box.cli('plan', '--diff').stdout).toMatch(
    /^--- \/dev\/null\n\+\+\+ b\/AGENTS\.md\n@@.*\n(?:\+.*\n)*\+Shop\.$/m,
  );
  box.cli('apply');
  expect(stdout).toBe(box.text('.codex/MIGRATION.md'));
});

test.each(['PreToolUse', 'Stop', 'Notification'])(
  'one more %s hook is a line or two of the report, and leaves hooks.json alone',
  (event) => {
    const box = project({
      ...small,
      ...hooks({ PreToolUse: [guard], Notification: [on('', 'ring')] }),
      '.claude/hooks/audit.sh': script('true'),
    });
    box.cli('apply');
    const [report, entries] = [box.text('.codex/MIGRATION.md'), box.text('.codex/hooks.json')];
    const settings = JSON.parse(box.text('.claude/settings.json'));
    settings.hooks[event] = [
      on(event === 'PreToolUse' ? 'Bash' : '', '.claude/hooks/audit.sh'),
      ...(settings.hooks[event] ?? []),
    ];
    box.write({ '.claude/settings.json': settings });
    box.cli('apply');
    const changed = diffLines(report, box.text('.codex/MIGRATION.md')).filter(({ added, removed }) => added || removed);
    expect([1, 2]).toContain(changed.reduce((sum, { count }) => sum + count, 0));
    expect(box.text('.codex/hooks.json')).toBe(entries);
  },
);

test('the terminal view of 500 items is short, and ends with the next step', () => {
  const box = project({
    ...many(200, (n) => [
      `.claude/commands/c${n}.md`,
      markdown('description: A command\nmodel: opus', 'Use $ARGUMENTS.'),
    ]),
    ...many(200, (n) => [
      `.claude/agents/a${n}.md`,
      markdown(`name: a${n}\ndescription: An agent\ntools: Read`, 'Review.'),
    ]),
    ...hooks({
      PreToolUse: Array.from({ length: 50 }, (_, n) => on('Bash', `guard${n}`)),
      TeammateIdle: Array.from({ length: 50 }, (_, n) => on('', `idle${n}`)),
    }),
  });
  const { stdout } = box.cli('plan');
  expect(stdout).toContain('500 items');
  expect(stdout.split('\n').length).toBeLessThan(32);
  expect(stdout.split('\n\n').at(-1)).toContain('Next: Run `cc2codex apply --trust`');
  expect(box.cli('plan', '--verbose').stdout).toContain('command/c199');
});

test('colour appears on a terminal only', () => {
  const box = project(small);
  const { stdout, stderr } = box.cli('plan');
  expect(stdout + stderr).not.toContain('\x1b');
  expect(onTerminal(box, 'plan')).toMatch(/\x1b\[32m/);
  expect(onTerminal(box, 'plan', { NO_COLOR: '1' })).not.toMatch(/\x1b\[\d+m/);
});

test('apply ends with what is inactive, and --trust prints what it switches on', () => {
  const box = project({
    ...small,
    '.mcp.json': { mcpServers: { db: { command: 'db-server', args: ['--read-only'] } } },
  });
  expect(box.cli('apply').stdout).toMatch(/Not active yet[^]*Next: Run `cc2codex apply --trust`/);
  const { stdout } = box.cli('apply', '--trust');
  expect(stdout.split('Trusted\n')[1]).toMatch(/\.claude\/hooks\/guard\.sh[^]*db-server --read-only/);
  expect(stdout).not.toContain('Not active');
});

test('CLAUDE_CONFIG_DIR and CODEX_HOME are honoured, and shown', () => {
  const box = project({ '~/claude/CLAUDE.md': 'Mine.\n', '~/.claude/CLAUDE.md': 'Unread.\n' });
  Object.assign(box.env, { CLAUDE_CONFIG_DIR: box.at('~/claude'), CODEX_HOME: box.at('~/codex') });
  expect(box.json('apply').changes.map(({ path }) => path)).toContain('~/codex/AGENTS.md');
  expect(box.text('~/codex/AGENTS.md')).toContain('Mine.');
  expect(box.exists('~/.codex')).toBe(false);
});

test('a later apply shows only the items that changed', () => {
  const box = project(small);
  expect(box.cli('apply').stdout).not.toContain('Changed items');
  box.write({ '.claude/commands/ship.md': 'Ship it.\n' });
  const { stdout } = box.cli('apply');
  expect(stdout).toMatch(/Changed items\n +command\/ship .* added/);
  expect(stdout).not.toContain('hook/PreToolUse/guard');
});

test('an everyday setup fits one screen, which ends with the verdict and the next step', () => {
  const box = project();
  box.write(everyday(box));
  box.env.COLUMNS = '80';
  const [plan, apply, trusting, check] = [['plan'], ['apply'], ['apply', '--trust'], ['check']].map((args) => {
    const { stdout } = box.must(...args);
    const lines = stdout.trimEnd().split('\n');
    expect(lines.length).toBeLessThan(24);
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
    return stdout;
  });
  for (const text of [plan, apply]) expect(text).toMatch(/^Guards +3 converted, but off until trusted$/m);
  expect(trusting).toMatch(/protect\.sh[^]*start\.sh[^]*\nGuards +3 converted, within[^]*\nNot checked[^]*\n\nNext: /);
  expect(trusting).toMatch(/`\$command-0`,\snot\s`\/command-0`/);
  expect(check).toContain("the project's Codex output is current");
});

test('text is wrapped by the cells that it takes, and a command stays whole', () => {
  const name = '請求書の確認と承認の手順';
  const box = project(
    many(3, (n) => [
      `.claude/agents/${name}${n}.md`,
      markdown(`name: ${name}${n}\ndescription: A\nmodel: opus`, 'Go.'),
    ]),
  );
  box.env.COLUMNS = '44';
  const folder = './././././././././././././././././././././.';
  const lines = (box.must('plan', '-C', folder).stdout + box.must('inspect').stdout).split('\n');
  const tooWide = lines.filter((line) => stringWidth(line) > 44 && !line.includes('cc2codex apply'));
  expect(tooWide).toEqual([]);
  expect(lines).toContain(`\`cc2codex apply -C ${folder} --trust\``);
});

test('a faulty allow rule casts no doubt on the guards', () => {
  const doubts = (list) => {
    const box = project({
      '.claude/settings.json': { permissions: { deny: ['Bash(sudo:*)'], [list]: ['Read(src/allow/a'] } },
    });
    return box.must('plan').stdout.includes('faulty one');
  };
  expect(['allow', 'ask'].map(doubts)).toEqual([false, true]);
});

describe('a guard whose program is missing', () => {
  const guardsOf = (commands) => hooks({ PreToolUse: commands.map((command) => on('Bash', command)) });
  const stalled = (box) =>
    box.json('inspect', 'hook/*').items.flatMap(({ label, cannotRun }) => (cannotRun ? label : []));
  const files = {
    'bin/ok.sh': script('exit 0'),
    'bin/plain.sh': 'exit 0\n',
    'bin/odd.sh': script('exit 0').replace(/^#!.*/, '#!/usr/bin/env absent-shell'),
  };

  test('is named in the terminal, and not in the report', () => {
    const box = project(guardsOf(['tests-first']));
    expect(box.must('apply', '--trust').stdout).toMatch(
      /but not all can run here\nCannot run .*`tests-first` is not on PATH/,
    );
    expect(box.must('check').stdout).toContain('Cannot run');
    expect(box.text('.codex/MIGRATION.md')).not.toMatch(/Cannot run|not on PATH/);
  });

  test("is looked for in a plugin's copy as the run will write it", () => {
    const commands = ['ok.sh', 'odd.sh'].map((name) => on('Bash', `\${CLAUDE_PLUGIN_ROOT}/bin/${name}`));
    const box = project({
      '~/kit/.claude-plugin/plugin.json': { name: 'kit' },
      '~/kit/hooks/hooks.json': { hooks: { PreToolUse: commands } },
      '~/kit/bin/ok.sh': files['bin/ok.sh'],
      '~/kit/bin/odd.sh': files['bin/odd.sh'],
    });
    const { stdout } = box.must('plan', '--plugin', box.at('~/kit'));
    expect([stdout.includes('`absent-shell` is not on'), stdout.includes('does not exist')]).toEqual([true, false]);
  });

  test('is found behind wrappers, pipes and interpreters', () => {
    const commands = [
      'timeout 5 absent-a',
      'cat | absent-b || exit 0',
      'absent-c || absent-d',
      'bash bin/gone.sh',
      'bash -e bin/gone',
      'node $PWD/gone.js -p',
      '"$CLAUDE_PROJECT_DIR"/bin/plain.sh',
      'cd bin && ./odd.sh',
      'bash -c "absent-e --strict"',
    ];
    expect(stalled(project({ ...files, ...guardsOf(commands) })).sort()).toEqual(commands.sort());
  });

  test('is not mistaken for what the shell provides, looks for or cannot know yet', () => {
    const box = project({
      ...files,
      ...guardsOf([
        'read -r line; [[ -n $line ]] && printf ok; ulimit -n',
        'deny () { exit 2; }; deny',
        'command -v "absent" >/dev/null && absent',
        'if type -P absent; then absent; fi',
        '[ -x bin/gone.sh ] && bin/gone.sh',
        '"$CHECKER" --strict',
        'cd "$TOOLS" && ./check.sh',
        'absent bin/ok.sh || bash bin/ok.sh',
        'PATH="$PATH:/opt/tools" absent',
        '. bin/plain.sh; defined_there',
        'bash bin/plain.sh',
      ]),
    });
    const plugin = {
      'hooks/hooks.json': guardsOf(['"${CLAUDE_PLUGIN_ROOT}/g.sh"'])['.claude/settings.json'],
      'g.sh': script('true'),
    };
    box.write(installed(box.home, { p: plugin }));
    expect(stalled(box)).toEqual([]);
  });
});
