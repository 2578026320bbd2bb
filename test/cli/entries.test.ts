// The hook entries and hook.sh, started as Codex starts them.
import { symlinkSync } from 'node:fs';
import { userInfo } from 'node:os';
import { describe, expect, test } from 'vitest';
import { COMMAND, echoJson, hooks, markdown, on, permissions, preToolUse } from '../parity/kit.mjs';
import { convertedProject, denial, hasZsh, shellCall } from '../support/runtime.ts';

const SCRIPT = '.codex/cc2codex/hook.sh';
const GUARD = hooks({ PreToolUse: [on('Bash', `[ "${COMMAND}" = bad ] || exit 0; echo MARK_NO >&2; exit 2`)] });
const NO_NODE = { env: { CC2CODEX_NODE: 'absent' } };
const verdicts = (box, options) =>
  ['bad', 'good'].map((word) => denial(box.send('PreToolUse', shellCall(word), options)));
const WORKING = [expect.stringMatching(/MARK_NO$/), undefined];

describe('finding Node', () => {
  const OLD_NODE = '#!/bin/sh\n[ "$1" = --version ] && echo v16.20.0 && exit; echo SyntaxError >&2; exit 2\n';

  test('skips an old one on PATH, and takes a recent one from each version manager', () => {
    const box = convertedProject({
      ...GUARD,
      '~/bin/node': OLD_NODE,
      '~/.nvm/versions/node/v16.1.0/bin/node': OLD_NODE,
    });
    for (const name of ['sh', 'bash', 'jq']) {
      symlinkSync(box.run('sh', ['-c', `command -v ${name}`]).stdout.trim(), box.at(`~/bin/${name}`));
    }
    for (const bin of [
      '~/.nvm/versions/node/v22.1.0/bin',
      '~/.volta/tools/image/node/22.1.0/bin',
      '~/Library/Application Support/fnm/node-versions/v22.1.0/installation/bin',
      '~/.asdf/installs/nodejs/22.1.0/bin',
      '~/.local/share/mise/installs/node/22/bin',
    ]) {
      box.write({ [`${bin}/node`]: `#!/bin/sh\necho "$0" > "$HOME/used"; exec '${process.execPath}' "$@"\n` });
      expect(verdicts(box, { env: { PATH: box.at('~/bin') } })).toEqual(WORKING);
      expect(box.text('~/used')).toBe(`${box.at(bin)}/node\n`);
      box.write({ [bin]: null });
    }
  });

  test('without one, calls are held only once the scope has a guard, which needs no new entry', () => {
    const box = convertedProject(
      hooks({ PreToolUse: [on('', { command: 'log', async: true })], Stop: [on('', 'true')] }),
    );
    const entries = box.entries('project');
    expect(box.send('PreToolUse', shellCall('ls'), NO_NODE)).toEqual({
      systemMessage: expect.stringContaining('Node.js'),
    });

    box.write(permissions({ deny: ['Read(.env)'] }));
    box.must('apply');
    expect(box.entries('project')).toEqual(entries);
    expect(denial(box.send('PreToolUse', shellCall('ls'), NO_NODE))).toContain('Node.js 20');
    expect(Object.keys(box.send('Stop', {}, NO_NODE))).toEqual(['systemMessage']);
  });

  test("the home's entry counts a local guard too", () => {
    const box = convertedProject({
      '.gitignore': '.claude/\n',
      '.claude/settings.local.json': { permissions: { deny: ['Read(.env)'] } },
      '~/.claude/settings.json': { hooks: { Stop: [on('', 'true')] } },
    });
    expect(denial(box.send('PreToolUse', shellCall('ls'), { ...NO_NODE, scope: 'home' }))).toContain('Node.js 20');
  });
});

test('hook.sh works under each shell, and with CRLF line ends', () => {
  const box = convertedProject(GUARD);
  for (const shell of ['sh', ...(hasZsh ? ['zsh'] : [])]) expect(verdicts(box, { shell })).toEqual(WORKING);
  box.write({ [SCRIPT]: box.text(SCRIPT).replaceAll('\n', '\r\n') });
  expect(verdicts(box)).toEqual(WORKING);
});

test('a hook.sh that is gone, empty or in conflict holds calls, and does not make Stop loop', () => {
  const box = convertedProject(GUARD);
  for (const content of [null, '', '<<<<<<< HEAD\n']) {
    box.write({ [SCRIPT]: content });
    expect(denial(box.send('PreToolUse', shellCall('good')))).toContain('cc2codex apply');
    expect(box.send('Stop')).toEqual({ status: 1, stderr: expect.stringContaining('cc2codex apply') });
  }
});

test('commandWindows answers in JSON, from a package of a worktree whose name no shell may read', () => {
  const folder = "apps/o'w $x %y% é";
  const files = Object.entries(GUARD).map(([path, body]) => [`${folder}/${path}`, body]);
  const box = convertedProject(Object.fromEntries(files));
  box.must('apply', '-C', folder);
  box.git('worktree', 'add', '-q', '--detach', box.at('~/other'));
  const { commandWindows } = JSON.parse(box.text(`${folder}/.codex/hooks.json`)).hooks.PreToolUse.at(-1).hooks[0];
  expect(commandWindows).toMatch(/^node -e "[^"$%`]+"$/);

  const cwd = box.at(`~/other/${folder}`);
  const input = JSON.stringify({ session_id: 's', cwd, ...shellCall('bad') });
  const answer = () => JSON.parse(box.run('sh', ['-c', commandWindows], { cwd, input }).stdout);
  expect(denial(answer())).toContain('MARK_NO');
  box.write({ [`${folder}/.codex/cc2codex/runtime.mjs`]: '' });
  expect(denial(answer())).toContain('MARK_NO');
  box.write({ '~/.codex/cc2codex/state': null });
  expect(answer()).toEqual({ decision: 'block', reason: expect.stringContaining('cc2codex apply') });
});

describe('behind a start-up file that prints', () => {
  const noisy = (box, text) => (
    box.write({ '~/startup.sh': `echo '${text}'\n` }),
    { env: { BASH_ENV: box.at('~/startup.sh') } }
  );
  const isBash = userInfo().shell?.endsWith('bash');

  test.runIf(isBash)('context before a call arrives with its result', () => {
    const box = convertedProject(
      hooks({ PreToolUse: [on('', echoJson(preToolUse({ additionalContext: 'MARK_HINT' })))] }),
    );
    const options = noisy(box, 'Welcome');
    expect(box.start('PreToolUse', shellCall('ls'), options).status).toBe(0);
    expect(box.send('PostToolUse', { ...shellCall('ls'), tool_response: 'a.txt' }, options).reason).toBe(
      'a.txt\n\nMARK_HINT',
    );
  });

  test.runIf(isBash)('a line that Codex takes for broken JSON is named', () => {
    const box = convertedProject(GUARD);
    const options = noisy(box, '[info] hello');
    box.start('SessionStart', { source: 'startup' }, options);
    expect(denial(box.send('PreToolUse', shellCall('good'), options))).toMatch(/prints "\[info\] hello"/);
  });
});

test("a skill's guard holds when CODEX_HOME takes no writes, and only once the skill is invoked", () => {
  const frontmatter = `description: Careful\nhooks: ${JSON.stringify(GUARD['.claude/settings.json'].hooks)}`;
  const box = convertedProject({ '.claude/skills/careful/SKILL.md': markdown(frontmatter, 'Take care.') });
  box.write({ '~/.codex/cc2codex/state': 'a file where the folder should be' });
  const options = { env: { TMPDIR: box.at('~/tmp') } };
  expect(verdicts(box, options)).toEqual([undefined, undefined]);
  box.send('UserPromptSubmit', { prompt: '$careful' }, options);
  expect(verdicts(box, options)).toEqual(WORKING);

  box.write({ '~/tmp': null });
  box.write({ '~/tmp': 'not a folder either' });
  expect(verdicts(box, options)).toEqual(WORKING);
});

test('a PowerShell guard refuses, with the fix, where there is no PowerShell', () => {
  const box = convertedProject({
    '.claude/settings.json': {
      env: { PATH: '/nowhere' },
      hooks: { PreToolUse: [on('Bash', { command: 'exit 0', shell: 'powershell' })] },
    },
  });
  expect(denial(box.send('PreToolUse', shellCall('ls')))).toContain('put pwsh on PATH');
});
