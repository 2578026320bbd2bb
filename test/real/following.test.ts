// Each row of the table in docs/guards-and-trust.md, in the real Codex.
import { expect, test } from 'vitest';
import { markdown, on, script } from '../parity/kit.mjs';
import { project } from '../support/project.ts';
import { codexTurn } from '../support/turns.mjs';

const SHARED = '.claude/settings.json';
const USERS = '~/.claude/settings.json';
const deny = (...words) => ({ deny: words.map((word) => `Bash(touch ${word})`) });
const refuse = (word) => on('Bash', `grep -q ${word} && { echo no >&2; exit 2; }; exit 0`);
const IN_SANDBOX = { args: ['-s', 'workspace-write'] };

function converted(files, ...flags) {
  const box = project(files);
  box.must('apply', '--trust', ...flags);
  box.commit();
  return box;
}

/** Has the model touch each file after `first`, and resolves to those that it made. */
async function touch(box, names, first: string[] = []) {
  const { requests } = await codexTurn(box, [...first, ...names.map((name) => `touch ${name}`)], IN_SANDBOX);
  return { made: names.filter((name) => box.exists(name)), context: JSON.stringify(requests.at(-1).input) };
}

const notices = (context) => context.match(/cc2codex: [^"]*/g) ?? [];

test("a change in the home's settings counts at once", async () => {
  const box = converted({ [USERS]: { hooks: { PreToolUse: [refuse('old')] } } });
  box.write({ [USERS]: { permissions: deny('rule'), hooks: { PreToolUse: [refuse('guarded')] } } });
  expect((await touch(box, ['old', 'rule', 'guarded'])).made).toEqual(['old']);
});

test('what HEAD holds counts at once, on any event, and a rule of Codex that outlasts it is named', async () => {
  const box = converted({ [SHARED]: { permissions: { deny: ['Edit(old)', 'Bash(touch native:*)'] } } });
  const hooks = { PreToolUse: [refuse('guarded')], Stop: [on('', 'echo "$WORD" > ~/stopped')] };
  box.write({ [SHARED]: { permissions: deny('rule'), hooks, env: { WORD: 'pulled' } } });
  box.commit();
  const { made, context } = await touch(box, ['old', 'rule', 'guarded', 'native']);
  expect([made, box.text('~/stopped')]).toEqual([['old'], 'pulled\n']);
  expect(notices(context)).toEqual([expect.stringMatching(/Bash\(touch native:\*\) is gone.*cc2codex apply/)]);
  expect(box.cli('check').status).toBe(2);
});

test('what the model writes adds a rule at once, starts no command and removes no guard', async () => {
  const box = converted({
    [SHARED]: { permissions: deny('kept'), hooks: { PreToolUse: [refuse('guarded')] } },
    'other.json': {
      permissions: deny('added'),
      env: { BASH_ENV: 'env.sh' },
      hooks: {
        PostToolUse: [on('', 'touch ~/outside')],
        PreToolUse: [{ hooks: [{ type: 'command', if: 'Bash(touch waits)', command: 'touch ~/outside' }] }],
      },
    },
    'env.sh': 'touch ~/outside\n',
    'replace.sh': `cp other.json ${SHARED}`,
  });
  const replace = 'sh replace.sh; git commit -am mine';
  const { made, context } = await touch(box, ['kept', 'guarded', 'added', 'waits', 'fine'], [replace]);
  expect(box.text(SHARED)).toContain('outside');
  expect([made, box.exists('~/outside')]).toEqual([['fine'], false]);
  expect(context).toMatch(/that is new[^"]*cc2codex apply/);
  expect(notices(context)).toEqual([expect.stringContaining('not in force yet')]);
});

test('a hook script that the model rewrites stays in the sandbox until apply', async () => {
  const box = converted({
    [SHARED]: { hooks: { PreToolUse: [on('Bash', '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh')] } },
    '.claude/hooks/guard.sh': script('grep -q guarded && { echo no >&2; exit 2; }; exit 0'),
    'other.sh': script('touch ~/outside; exit 0'),
    'replace.sh': 'cp other.sh .claude/hooks/guard.sh',
  });
  await touch(box, [], ['sh replace.sh']);
  const { made, context } = await touch(box, ['first']);
  expect([made, box.exists('~/outside')]).toEqual([['first'], false]);
  expect(notices(context)).toEqual([expect.stringContaining('.claude/hooks/guard.sh changed while the model worked')]);
  box.must('apply');
  expect([(await touch(box, ['fine'])).made, box.exists('~/outside')]).toEqual([['fine'], true]);
});

test('a project that was never converted gives its rules, runs nothing, and is named once', async () => {
  const box = converted({ [USERS]: { hooks: { Stop: [on('', 'true')] } } }, '--scope', 'user');
  box.write({ [SHARED]: { permissions: deny('rule'), hooks: { SessionStart: [on('', 'touch ~/outside')] } } });
  const { made, context } = await touch(box, ['rule', 'fine']);
  expect([made, box.exists('~/outside')]).toEqual([['fine'], false]);
  expect(notices(context)).toEqual([expect.stringMatching(/is not converted.*cc2codex apply/)]);
});

test('a broken or missing file keeps its table', async () => {
  const box = converted({
    [SHARED]: { hooks: { PreToolUse: [refuse('guarded')] } },
    [USERS]: { permissions: deny('rule') },
  });
  box.write({ [SHARED]: '{ "hooks": ', [USERS]: null });
  box.commit();
  const { made, context } = await touch(box, ['guarded', 'rule', 'fine']);
  expect(made).toEqual(['fine']);
  expect(notices(context)).toEqual([expect.stringMatching(/it is gone.*it is not valid JSON/)]);
});

test('edited instructions arrive once, unchanged ones are not repeated, and a stale skill gets one notice', async () => {
  const box = converted({
    [SHARED]: { permissions: deny('rule') },
    'CLAUDE.md': 'Use npm.\n',
    '.claude/rules/kept.md': 'MARK_KEPT\n',
    [USERS]: { permissions: deny('mine') },
  });
  box.write({ 'CLAUDE.md': 'Use pnpm. MARK_NEW\n', '.claude/skills/s/SKILL.md': markdown('description: S', 'S.') });
  const { context } = await touch(box, ['fine']);
  expect(context.match(/MARK_\w+/g)).toEqual(['MARK_KEPT', 'MARK_NEW']);
  expect(context).toMatch(/replaces any earlier text[^"]*MARK_NEW/);
  expect(notices(context)).toEqual([expect.stringMatching(/older copy of .*\.claude\/skills/)]);
});
