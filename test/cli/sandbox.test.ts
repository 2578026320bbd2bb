// The sandbox as the entries and the plan see it. No real run stands behind the outputs of macOS and Windows.
import { expect, test } from 'vitest';
import { coversLeaving } from '../../src/convert/leaving.ts';
import { markdown, permissions } from '../parity/kit.mjs';
import { project } from '../support/project.ts';
import { convertedProject, shellCall } from '../support/runtime.ts';

const OUTPUTS = {
  'changes `.git`': [
    "fatal: Unable to create '/p/.git/index.lock': Read-only file system",
    "fatal: Unable to create '/p/.git/index.lock': Operation not permitted",
    "fatal: Unable to create 'C:/p/.git/index.lock': Permission denied",
    "error: cannot open '.git/FETCH_HEAD': Read-only file system",
  ],
  'changes `.agents` or `.codex`': ['tee: .agents/x: Read-only file system'],
  'writes outside': [
    "OSError: [Errno 30] Read-only file system: '/h/x'",
    "  code: 'EROFS',",
    'zsh: operation not permitted: /h/x',
    "Error: EPERM: operation not permitted, open '/h/x'",
  ],
  'uses the network': [
    'curl: (6) Could not resolve host: mock.invalid',
    "curl: (7) Failed to connect to 127.0.0.1 port 8099 after 0 ms: Couldn't connect to server",
    'npm error request to http://mock.invalid/x failed, reason: getaddrinfo EAI_AGAIN mock.invalid',
    'urllib.error.URLError: <urlopen error [Errno -3] Temporary failure in name resolution>',
    'urllib.error.URLError: <urlopen error [Errno 8] nodename nor servname provided, or not known>',
    'urllib.error.URLError: <urlopen error [Errno 1] Operation not permitted>',
    "NewConnectionError('<HTTPConnection object>: Failed to establish a new connection: [Errno 1]')",
    'dial tcp: lookup mock.invalid: no such host',
    '  [cause]: Error: connect EPERM 127.0.0.1:8099 - Local (undefined:undefined)',
    'TypeError: fetch failed',
    'error connecting to mock.invalid',
  ],
};
const LINE = "touch: cannot touch '/x': Read-only file system";

/** Gives the notice for a command and its output. */
function conversation() {
  const turn = { type: 'turn_context', payload: { sandbox_policy: { type: 'workspace-write' } } };
  const box = convertedProject({
    ...permissions({ deny: ['Bash(sudo:*)'] }),
    'rollout.jsonl': `${JSON.stringify(turn)}\n`,
    'docs/faults.md': `# Faults\n${LINE}\n`,
  });
  let turns = 0;
  const noticeFor = (command, output) => {
    const fields = { transcript_path: box.at('rollout.jsonl'), turn_id: `t${turns++}`, tool_response: output };
    return box.send('PostToolUse', { ...fields, ...shellCall(command) }).hookSpecificOutput?.additionalContext;
  };
  return noticeFor;
}

test.each(Object.entries(OUTPUTS))('a command that %s is known by its output', (limit, outputs) => {
  const noticeFor = conversation();
  expect(outputs.filter((output) => !noticeFor('./run.sh', `start\n${output}\nend`)?.includes(limit))).toEqual([]);
});

test('other faults, and words that a command only shows, bring no notice', () => {
  const noticeFor = conversation();
  const misses = [
    ['git commit', "fatal: Unable to create '/p/.git/index.lock': File exists."],
    ['./stop.sh', 'kill: (1) - x: Operation not permitted'],
    ['npm test', '✓ handles EROFS on a read-only file system'],
    ['git log -1 | tail', LINE],
    ['nl docs/faults.md && npm test', `     2\t${LINE}`],
    ['rg -n touch . ; npm test', `docs/faults.md:2:${LINE}`],
    [`python3 -c "print(open('docs/faults.md').read())"`, LINE],
    ['gh pr diff', `+${LINE}`],
    [`node -p "'x: Read-only file system'"`, 'x: Read-only file system'],
  ];
  expect(misses.filter(([command, output]) => noticeFor(command, output))).toEqual([]);
  expect(noticeFor('./run.sh > docs/faults.md 2>&1; cat docs/faults.md', LINE)).toContain('met the sandbox');
});

test('the allow rules that cover a command which has to leave it', () => {
  const hits = ['*', 'git:*', 'git add *', 'git push origin main', 'gh pr view:*', 'npm:*', 'curl *'];
  const misses = ['git status:*', 'git stash list:*', 'git branch', 'git merge-base *', 'npm test:*', 'gh --version'];
  hits.push('git -C * commit *', 'python -m pip install:*', 'mkdir -p ~/.x/*', 'pnpm dlx *');
  misses.push('git config user.name', 'git branch --show-current', 'git -C * log *', 'cp ~/a b', '~/bin/x:*');
  const asRules = (specifiers) => specifiers.map((specifier) => `Bash(${specifier})`);
  const covering = ['Bash', 'Edit(~/.notes/**)', ...asRules(hits)];
  expect(
    [...covering, ...asRules(misses), 'Bash(ghostscript:*)', 'Read', 'Edit', 'Edit(src/**)'].filter((rule) =>
      coversLeaving(rule, 'project'),
    ),
  ).toEqual(covering);
});

test('a skill is partial until its person grants it, and the committed report stays the same', () => {
  const skill = (tools) => markdown(`description: x\nallowed-tools: ${tools}`, 'Run `git commit`.');
  const box = project({
    '.claude/skills/ours/SKILL.md': skill('Bash(git commit:*)'),
    '.claude/skills/reader/SKILL.md': skill('Bash(git log:*)'),
    '~/.claude/skills/mine/SKILL.md': skill('Bash'),
  });
  const outcomes = (...args) => Object.fromEntries(box.json(...args).items.map(({ id, outcome }) => [id, outcome]));
  const all = (outcome) => ({ 'skill/ours': outcome, 'skill/mine': outcome, 'skill/reader': 'native' });
  expect(outcomes('apply', '--trust')).toEqual(all('partial'));
  box.commit();
  expect(outcomes('apply', '--grant')).toEqual(all('wrapped'));
  expect(outcomes('plan')).toEqual(all('wrapped'));
  expect(box.git('status', '--short').stdout).toBe('');
  expect(box.text('.codex/MIGRATION.md')).toContain('skill-leaves-sandbox');

  box.write({ '.claude/skills/ours/SKILL.md': skill('Bash(git commit:*), Bash(git push:*)') });
  expect(outcomes('plan')['skill/ours']).toBe('partial');
});
