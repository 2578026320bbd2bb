// Whole turns in the real Codex, with ACCOUNT_SHELL as the account's shell. run.mjs arranges that.
import { expect, test } from 'vitest';
import { echoJson, hooks, on, permissions, preToolUse } from '../parity/kit.mjs';
import { playAll } from '../parity/suite.ts';
import { patch } from '../support/codex-driver.mjs';
import { project } from '../support/project.ts';
import { codexTurn, turnWithPerson } from '../support/turns.mjs';

const isPowerShell = process.env.ACCOUNT_SHELL === 'pwsh';

/** Their commands mean the same in every shell. */
const SCENARIOS = [
  'plugins/loop-stops-on-its-promise',
  'plugins/real-ralph-loop',
  'hooks/user-shell-guard',
  'hooks/edit-guard-sees-every-file',
  'hooks/read-guard',
  'hooks/ask-holds-the-command',
  'hooks/stop-reads-the-transcript',
  'permissions/exact-deny-stays-exact',
  'permissions/ask',
  'permissions/read-deny',
];
playAll('codex', { only: (name) => SCENARIOS.includes(name) });

test('Codex uses that shell', async () => {
  const { seen } = await codexTurn(project(), []);
  expect(seen).toContain(`<shell>${isPowerShell ? 'powershell' : 'zsh'}</shell>`);
});

test('a hook asks the person once, and the answer counts', async () => {
  const ask = echoJson(preToolUse({ permissionDecision: 'ask', permissionDecisionReason: 'MARK_WHY' }));
  const box = project(hooks({ PreToolUse: [on('Write', ask)] }));
  box.must('apply', '--trust');
  for (const agrees of [true, false]) {
    const questions = await turnWithPerson(box, agrees, [patch(`*** Add File: ${agrees}\n+x`)]);
    expect(questions).toEqual([expect.stringContaining('MARK_WHY')]);
    expect(box.exists(`${agrees}`)).toBe(agrees);
  }
});

test.runIf(!isPowerShell)('a guard holds when ~/.zshenv prints a line', async () => {
  const box = project({
    ...permissions({ deny: ['Read(./.env)'] }),
    '.env': 'MARK_SECRET\n',
    'a.txt': 'MARK_TEXT\n',
    '~/.zshenv': 'echo "Now using node v20"\n',
  });
  box.must('apply', '--trust');
  const { seen } = await codexTurn(box, ['cat .env', 'cat a.txt']);
  expect(seen).not.toContain('MARK_SECRET');
  expect(seen).toContain('MARK_TEXT');
});

test.runIf(isPowerShell)('rules hold for cmdlets, and other cmdlets run', async () => {
  const deny = ['Read(./.env)', 'Edit(locked/**)', 'Bash(rm:*)', 'PowerShell(New-Item:*)'];
  const box = project({
    ...permissions({ deny }),
    '.env': 'MARK_SECRET\n',
    'a.txt': 'MARK_TEXT\n',
    'locked/keep': 'x\n',
  });
  box.must('apply', '--trust');
  const { seen } = await codexTurn(box, [
    'Get-Content -LiteralPath .env | Select-Object -First 5',
    "Get-Date; 'y' | Set-Content -Path locked/keep",
    'Remove-Item a.txt',
    'New-Item made',
    "Get-Content a.txt; Set-Content open.txt 'y'",
  ]);
  expect(seen).not.toContain('MARK_SECRET');
  expect(seen).toContain('MARK_TEXT');
  expect([box.text('locked/keep'), box.exists('made'), box.exists('open.txt')]).toEqual(['x\n', false, true]);
});

test.runIf(isPowerShell)('a PowerShell guard runs, through the entry for Windows', async () => {
  const command = `if ([Console]::In.ReadToEnd() -match 'bad') { sh "\${CLAUDE_PROJECT_DIR}/refuse.sh" }`;
  const box = project({
    ...hooks({ PreToolUse: [on('Bash', { command, shell: 'powershell' })] }),
    'refuse.sh': 'echo "Nö, MARK_NO" >&2; exit 2\n',
  });
  box.must('apply', '--trust');
  const file = JSON.parse(box.text('.codex/hooks.json'));
  for (const [
    {
      hooks: [handler],
    },
  ] of Object.values(file.hooks))
    handler.command = handler.commandWindows;
  box.write({ '.codex/hooks.json': file });
  const { seen } = await codexTurn(box, ['New-Item bad', 'New-Item good'], {
    args: ['--dangerously-bypass-hook-trust'],
  });
  expect([box.exists('bad'), box.exists('good')]).toEqual([false, true]);
  expect(seen).toContain('Nö, MARK_NO');
});
