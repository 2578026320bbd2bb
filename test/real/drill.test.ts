import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, ROOT } from '../support/binaries.mjs';
import { hooks } from '../support/claude-files.ts';
import { project } from '../support/project.ts';
import { pathWithoutCurl } from '../support/residents.mjs';
import { codexTurn } from '../support/turns.mjs';

const mark = (name) => `touch "$HOME/ran-${name}"`;
const GUARDED = {
  '.claude/settings.json': hooks({
    PreToolUse: `${mark('guard')}; grep -q "touch bad" && { echo no >&2; exit 2; }; exit 0`,
    UserPromptSubmit: mark('prompt'),
    Stop: mark('stop'),
    SessionStart: mark('start'),
  }),
};

function verify(box, env = {}) {
  const { status, stdout } = box.run(process.execPath, [CLI, 'verify', '--json'], { env: { ...box.env, ...env } });
  const { items, problems } = JSON.parse(stdout);
  const drills = Object.fromEntries(
    items.map(({ id, scope, checks }) => [`${scope} ${id.split('/')[1]}`, checks.drill]),
  );
  return { status, drills, problems };
}

test('each entry refuses its canary, and nothing of the person runs or is recorded', () => {
  const box = project({
    ...GUARDED,
    '~/.claude/settings.json': hooks({ PreToolUse: mark('personal') }),
    '~/.codex/hooks.json': { hooks: { Stop: [{ hooks: [{ type: 'command', command: mark('native') }] }] } },
    '~/.codex/config.toml': `notify = ["sh", "-c", '${mark('notify')}']\n[features]\nshell_tool = false\n[mcp_servers.db]\ncommand = "sh"\nargs = ["-c", '${mark('server')}']\n`,
  });
  box.must('apply', '--trust');
  const before = box.snapshot();

  expect(verify(box)).toMatchObject({
    status: 0,
    drills: {
      'project PreToolUse': true,
      'project UserPromptSubmit': true,
      'project Stop': true,
      'user PreToolUse': true,
    },
  });
  expect(box.snapshot()).toEqual(before);
});

test('sees a runtime that answers nothing, as Codex does', async () => {
  const shim = `#!/bin/sh\ncase "$*" in *cc2codex*PreToolUse*) exit 0;; esac; exec ${process.execPath} "$@"\n`;
  const box = project({ ...GUARDED, '~/shim/node': shim });
  box.must('apply', '--trust');
  // The resident that an earlier event has started answers in its place.
  expect(verify(box, { PATH: `${box.at('~/shim')}:${process.env.PATH}` }).status).toBe(0);
  const env = { PATH: `${box.at('~/shim')}:${pathWithoutCurl(box)}` };
  expect(verify(box, env)).toMatchObject({
    status: 2,
    drills: { 'project PreToolUse': false, 'project Stop': true },
    problems: [{ code: 'drill-failed', message: expect.stringContaining('was to refuse a tool call') }],
  });
  await codexTurn(box, ['touch bad'], { env });
  expect(box.exists('bad')).toBe(true);
});

test('works through kept entries, and sees that a start-up file which prints stops their Stop hooks', () => {
  const box = project({ '~/startup.sh': 'echo Welcome\n' });
  cpSync(join(ROOT, 'test/stored/0.1.0'), box.home, { recursive: true });
  box.write({ ...GUARDED, '~/.codex/config.toml': box.text('~/.codex/config.toml').replaceAll('@HOME@', box.home) });
  box.must('apply');
  const drills = (env) => verify(box, env).drills;
  expect(drills()).toMatchObject({ 'project PreToolUse': true, 'project Stop': true });
  expect(drills({ BASH_ENV: box.at('~/startup.sh') })).toMatchObject({
    'project PreToolUse': true,
    'project Stop': false,
  });
});

test('leaves out a runtime that is too old to know the drill', () => {
  const box = project(GUARDED);
  box.must('apply', '--trust');
  const older = "import { writeFileSync } from 'node:fs';\nwriteFileSync(`${process.env.HOME}/ran-older`, '');\n";
  box.write({ '.codex/cc2codex/runtime.mjs': older });
  expect(verify(box)).toMatchObject({ status: 2, problems: [{ code: 'output-stale' }] });
  expect(box.exists('~/ran-older')).toBe(false);
});
