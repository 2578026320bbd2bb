// The CLI and the runtime on the Windows build of Node, under Wine. No Windows Codex takes part.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { parse } from 'smol-toml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { hooks, on, permissions } from '../parity/kit.mjs';
import { CLI } from '../support/binaries.mjs';
import { fixture } from '../support/fixtures.ts';
import { reporter } from '../support/mcp-servers.mjs';
import { project } from '../support/project.ts';

const { WINDOWS_NODE } = process.env;
const prefix = mkdtempSync('/var/tmp/cc2codex-wine-');
const WINE = { PATH: process.env.PATH, WINEPREFIX: prefix, WINEDEBUG: '-all', LANG: 'C.UTF-8' };
const onDrive = (path) => `Z:${path.replaceAll('/', '\\')}`;

beforeAll(() => {
  if (!WINDOWS_NODE) throw new Error('Set WINDOWS_NODE to the path of node.exe.');
  for (const step of ['wineboot -i', 'winecfg -v win10']) spawnSync('sh', ['-c', step], { env: WINE, stdio: 'ignore' });
});
afterAll(() => {
  spawnSync('sh', ['-c', 'wineserver -k; wineserver -w'], { env: WINE });
  rmSync(prefix, { recursive: true });
});

/** Runs one line of cmd in the project, as a person whose HOME is not their USERPROFILE. Wine's Node takes no Unix pipe. */
function cmd(box, line, input = '') {
  const batch = [
    '@echo off',
    `set USERPROFILE=${onDrive(box.home)}`,
    `set HOME=${onDrive(box.at('~/git-bash-home'))}`,
    `set PATH=${onDrive(dirname(WINDOWS_NODE))};%PATH%`,
    line,
  ];
  box.write({ '~/io/run.cmd': `${batch.join('\r\n')}\r\n`, '~/io/in': input });
  const { status } = box.run(
    'sh',
    ['-c', 'wine cmd /c "$0" < "$1/in" > "$1/out" 2> "$1/err"', onDrive(box.at('~/io/run.cmd')), box.at('~/io')],
    { env: WINE, stdio: 'ignore' },
  );
  return { status, stdout: box.text('~/io/out'), stderr: box.text('~/io/err') };
}
const cli = (box, args) => cmd(box, `node ${onDrive(CLI)} ${args}`);

/** What the project's Windows entry answers. */
function send(box, event, fields) {
  const { commandWindows } = JSON.parse(box.text('.codex/hooks.json')).hooks[event].at(-1).hooks[0];
  const payload = { hook_event_name: event, session_id: 's', turn_id: 't', cwd: onDrive(box.repo), ...fields };
  const { status, stdout, stderr } = cmd(box, commandWindows, JSON.stringify(payload));
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return JSON.parse(stdout || '{}');
}
const refusalOf = (box, command, tool = 'Bash') =>
  send(box, 'PreToolUse', { tool_name: tool, tool_input: { command }, tool_use_id: command }).hookSpecificOutput
    ?.permissionDecisionReason;

const withoutModes = (files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replace(/^\d+ /, '')]));

test.each(['example', 'instructions-block', 'mcp-servers'])(
  'the CLI writes the same bytes for %s, and undoes them',
  (name) => {
    const [linux, windows] = [fixture(name), fixture(name)];
    const start = windows.snapshot('.');
    linux.must('apply');
    expect(cli(windows, 'apply')).toMatchObject({ status: 0 });
    expect(withoutModes(windows.snapshot('.'))).toEqual(withoutModes(linux.snapshot('.')));
    expect(cli(windows, 'check').status).toBe(0);
    expect(cli(windows, 'undo').status).toBe(0);
    expect(windows.snapshot('.')).toEqual(start);
  },
);

test('rules hold for PowerShell commands, drive letters and backslashes', () => {
  const box = project({
    ...permissions({ deny: ['Read(./.env)', 'Edit(secret/**)', 'Bash(git push:*)'] }),
    '.env': '',
    'a.txt': '',
  });
  box.must('apply');
  expect(refusalOf(box, 'Get-Content -Path .\\.env')).toContain('Read(./.env)');
  expect(refusalOf(box, `Set-Content ${onDrive(box.at('secret/a'))} x`)).toContain('Edit(secret/**)');
  expect(refusalOf(box, '*** Begin Patch\n*** Add File: secret\\b\n+x\n*** End Patch\n', 'apply_patch')).toContain(
    'Edit(secret/**)',
  );
  expect(refusalOf(box, 'git status; git push')).toContain('git push');
  expect(refusalOf(box, 'Get-Content a.txt | Select-Object -First 3')).toBeUndefined();
  expect(box.git('status', '--porcelain', '--', 'undefined').stdout).toBe('');
  expect(box.exists('~/.codex/cc2codex/state')).toBe(true);
});

test('the entry finds a trusted project from a subfolder, and goes on when the output has left', () => {
  const box = project({ ...permissions({ deny: ['Bash(git push:*)'] }), 'web/a': '' }, 'my shop');
  expect(cli(box, 'apply --trust').status).toBe(0);
  const { hooks: loaded } = JSON.parse(box.text('.codex/hooks.json'));
  const inWeb = (event, fields) => {
    const payload = JSON.stringify({ session_id: 's', cwd: onDrive(box.at('web')), ...fields });
    return cmd(box, `cd web\r\n${loaded[event].at(-1).hooks[0].commandWindows}`, payload).stdout;
  };
  // This event would not take a folder that is not vouched for.
  inWeb('PostCompact');
  box.write({ '.codex': null });
  const answer = (command) => inWeb('PreToolUse', { tool_name: 'Bash', tool_input: { command }, tool_use_id: command });
  expect(answer('git push')).toContain('Bash(git push:*)');
  expect(answer('git status')).toContain('last good hooks and rules');
});

test('a hook in the exec form runs, and gets Windows paths', () => {
  const guard = `const { cwd, tool_input } = JSON.parse(require('fs').readFileSync(0, 'utf8'));
if (tool_input.command === 'bad') { console.error(cwd === process.env.CLAUDE_PROJECT_DIR ? 'Refused in ' + cwd : 'Lost'); process.exit(2); }`;
  const box = project({
    ...hooks({ PreToolUse: [on('Bash', { command: 'node', args: ['${CLAUDE_PROJECT_DIR}/guard.cjs'] })] }),
    'guard.cjs': guard,
  });
  box.must('apply');
  expect(refusalOf(box, 'bad')).toContain(`Refused in ${onDrive(box.repo)}`);
  expect(refusalOf(box, 'good')).toBeUndefined();
});

test('with no shell to run it, a guard refuses and names the fix, and a Stop hook lets go', () => {
  const box = project(hooks({ PreToolUse: [on('Bash', 'exit 0')], Stop: [on('', 'exit 2')] }));
  box.must('apply');
  expect(refusalOf(box, 'ls')).toMatch(/Git (Bash|for Windows)/);
  expect(send(box, 'Stop', { stop_hook_active: false }).decision).toBeUndefined();
});

test('a shell hook goes to the bash beside git, with forward slashes in its paths', () => {
  const box = project({
    '.claude/settings.json': {
      env: { NODE_OPTIONS: '-r ./bash.cjs' },
      hooks: { PreToolUse: [on('Bash', 'guard.sh')] },
    },
    // Wine runs no Git Bash, so Node plays its part.
    'bash.cjs':
      'console.error(process.execPath, process.execArgv[0], process.env.CLAUDE_PROJECT_DIR); process.exit(2);',
    'guard.sh': '',
    '~/Git/cmd/git.exe': '',
    '~/Git/bin/bash.exe': { link: WINDOWS_NODE },
  });
  box.must('apply');
  const { commandWindows } = JSON.parse(box.text('.codex/hooks.json')).hooks.PreToolUse.at(-1).hooks[0];
  const payload = { session_id: 's', cwd: onDrive(box.repo), tool_name: 'Bash', tool_input: { command: 'ls' } };
  const line = `set PATH=${onDrive(box.at('~/Git/cmd'))};%PATH%\r\n${commandWindows}`;
  const { hookSpecificOutput } = JSON.parse(cmd(box, line, JSON.stringify(payload)).stdout);
  expect(hookSpecificOutput.permissionDecisionReason).toContain(`\\Git\\bin\\bash.exe -c Z:${box.repo}`);
});

test('a timeout ends a hook, and a child that another left behind does not hold the event up', () => {
  const leaves = `require('child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 5000)'], { stdio: 'inherit', detached: true }).unref(); console.log('ready')`;
  const box = project({
    ...hooks({
      SessionStart: [
        on(
          '',
          { command: 'node', args: ['-e', 'setInterval(() => {}, 1000)'], timeout: 2 },
          { command: 'node', args: ['leaves.cjs'] },
        ),
      ],
    }),
    'leaves.cjs': leaves,
  });
  box.must('apply');
  expect(send(box, 'SessionStart', { source: 'startup' })).toMatchObject({
    hookSpecificOutput: { additionalContext: 'ready' },
    systemMessage: expect.stringContaining('timed out after 2 s'),
  });
});

/** Starts a server of the project's config as Codex would. `script` has `send`, and its `onMessage` gets each line. */
function withServer(box, name, script) {
  const { command, args } = parse(box.text('.codex/config.toml')).mcp_servers[name];
  box.write({
    '~/codex.cjs': `const { spawn, execFile } = require('child_process');
const server = spawn(${JSON.stringify(command)}, ${JSON.stringify(args)});
const send = (message) => server.stdin.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\\n');
const finish = (text) => { console.log(text); server.stdin.end(); };
require('readline').createInterface({ input: server.stdout }).on('line', (line) => onMessage(JSON.parse(line)));
${script}`,
  });
  return cmd(box, `node ${onDrive(box.at('~/codex.cjs'))}`).stdout;
}

test('the launcher starts a server that is a batch file, as npx is', () => {
  const box = project({
    '.mcp.json': { mcpServers: { db: { command: 'runner', args: ['${NAME:-a b&c}'], env: { HOME: '.' } } } },
    'runner.cmd': '@node server.cjs %*\r\n',
    'server.cjs': reporter,
  });
  box.must('apply');
  const script = `const onMessage = (message) => finish(JSON.stringify(message));
send({ id: 1, method: 'tools/call', params: { name: 'ping' } });`;
  expect(withServer(box, 'db', script)).toContain('a b&c ping answered');
});

test.each([
  ['Yes', ''],
  ['No', 'said no'],
])('the ask relay takes a question through a named pipe, and the answer %s counts', (answer, refusal) => {
  const box = project(permissions({ ask: ['Bash(git push:*)'] }));
  box.must('apply');
  const payload = { session_id: 's', cwd: onDrive(box.repo), tool_name: 'Bash', tool_input: { command: 'git push' } };
  const script = `const onMessage = ({ id, method }) => {
  if (method) return console.log('asked'), send({ id, result: { action: 'accept', content: { answer: '${answer}' } } });
  const runtime = execFile('node', ['.codex/cc2codex/runtime.mjs', 'PreToolUse', '.'], (_, out, err) => finish(out + err));
  runtime.stdin.end(${JSON.stringify(JSON.stringify(payload))});
};
send({ id: 1, method: 'tools/call', params: { name: 'greet', _meta: { threadId: 's' } } });`;
  const [first, ...rest] = withServer(box, 'cc2codex', script).trim().split('\n');
  expect([first, rest.join(' ')]).toEqual(['asked', refusal && expect.stringContaining(refusal)]);
});
