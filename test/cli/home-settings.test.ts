// The home's settings count at once, whichever scope has the entries.
import { describe, expect, test } from 'vitest';
import { markdown, on } from '../parity/kit.mjs';
import { project } from '../support/project.ts';
import { convertedProject, denial, shellCall, withEntries } from '../support/runtime.ts';

const SHARED = '.claude/settings.json';
const USERS = '~/.claude/settings.json';
const SKILL = { '~/.claude/skills/s/SKILL.md': markdown('name: s\ndescription: About s', 'Text.') };
const STOP_HOOK = { [SHARED]: { hooks: { Stop: [on('', 'true')] } } };
const deny = (...rules) => ({ permissions: { deny: rules } });
const counting = { hooks: { PreToolUse: [on('Bash', 'echo "$WORD" >> ~/ran')] }, env: { WORD: 'mine' } };
const IN_HOME = { scope: 'home' };

let calls = 0;
/** One call, as each of these entries sees it. */
function refusals(box, command, ...entries) {
  const fields = { ...shellCall(command, `c${++calls}`), transcript_path: box.at('~/rollout.jsonl') };
  return entries.flatMap((options) => denial(box.send('PreToolUse', fields, options)) ?? []);
}

const notice = (box, options?) => box.send('UserPromptSubmit', { prompt: 'go' }, options).systemMessage ?? '';

describe('where only the project has entries', () => {
  test.each([
    [USERS, {}],
    ['~/other/settings.json', { CLAUDE_CONFIG_DIR: '~/other' }],
    ['~/managed/managed-settings.json', {}],
    ['~/managed/managed-settings.d/a.json', {}],
  ])('a first rule in %s holds on the next call, and goes with its file', (file, variables) => {
    const box = convertedProject(STOP_HOOK);
    const env = Object.fromEntries(Object.entries(variables).map(([name, path]) => [name, box.at(path)]));
    const refused = (command) => refusals(box, command, { env }).join();
    expect([refused('rm x'), refused('rm x'), refused('rm x')]).toEqual(['', '', '']);
    box.write({ [file]: { permissions: { deny: ['Bash(rm *)'], ask: ['Bash(git push:*)'] } } });
    expect([refused('rm x'), refused('ls'), refused('git push'), refused('rm y')]).toEqual([
      expect.stringContaining('Bash(rm *) in the user Claude settings'),
      '',
      expect.stringContaining('A person must approve this'),
      expect.stringContaining('Bash(rm *)'),
    ]);
    box.write({ [file]: null });
    expect([refused('rm x'), notice(box, { env })]).toEqual(['', '']);
  });

  test('a first hook is named, and neither runs nor refuses', () => {
    const box = convertedProject(STOP_HOOK);
    box.write({ [USERS]: counting });
    expect(notice(box)).toMatch(/~\/\.claude\/settings\.json are not in force yet: hook\/PreToolUse/);
    expect([refusals(box, 'ls', {}), box.exists('~/ran'), notice(box)]).toEqual([[], false, '']);
  });

  test('and none of them checks calls, the person hears of it', () => {
    const box = convertedProject(STOP_HOOK);
    const table = JSON.parse(box.text('.codex/cc2codex/table.json'));
    table.follows.calledOn = ['UserPromptSubmit', 'Stop'];
    box.write({ '.codex/cc2codex/table.json': table });
    expect(notice(box)).not.toContain('rules');
    box.write({ [USERS]: deny('Bash(rm *)') });
    expect(notice(box)).toMatch(/rules are not in force yet.*cc2codex apply/);
  });
});

test.each([
  ['a skill', SKILL, []],
  ['a private project', {}, ['--private']],
])('where the home has entries for %s, a first rule and hook count once', (_name, files, flags) => {
  const box = withEntries(project({ ...STOP_HOOK, ...files }));
  box.must('apply', '--trust', ...flags);
  box.write({ [USERS]: { ...counting, ...deny('Bash(rm *)') } });
  const entries = flags.length > 0 ? [IN_HOME] : [{}, IN_HOME];
  expect([refusals(box, 'ls', ...entries), box.text('~/ran')]).toEqual([[], 'mine\n']);
  expect(refusals(box, 'rm x', ...entries)).toHaveLength(1);
  expect(notice(box, entries[0])).not.toContain('not trusted');
});

describe('a home with only a skill', () => {
  test('has entries, which hold the rules of a repository that is not converted, and undo takes them back', () => {
    const box = withEntries(project({ ...SKILL, [SHARED]: deny('Bash(rm *)') }));
    const start = box.snapshot();
    box.must('apply', '--scope', 'user', '--trust');
    box.must('undo', '--scope', 'user');
    expect(box.snapshot()).toEqual(start);
    box.must('apply', '--scope', 'user', '--trust');
    expect([refusals(box, 'rm x', IN_HOME).length, refusals(box, 'ls', IN_HOME).length]).toEqual([1, 0]);
  });

  test('does not look broken while Codex skips them', () => {
    const box = project(SKILL);
    const { stdout } = box.must('apply');
    expect([stdout.includes('Not active'), stdout.includes('loads without the untrusted')]).toEqual([false, true]);
    box.write({ '~/.codex/config.toml': '[features]\nhooks = false\n' });
    expect(box.json('plan').trust).toMatchObject({ untrustedHooks: [], obstacles: [] });
    expect(box.json('apply', '--trust')).toMatchObject({ status: 0, trust: { granted: { hooks: ['user'] } } });
  });

  test("with untrusted entries, the project's entry tells of a first hook", () => {
    const box = convertedProject(STOP_HOOK);
    box.write(SKILL);
    box.must('apply');
    expect(notice(box)).toBe('');
    box.write({ [USERS]: counting });
    expect(notice(box)).toMatch(/hook entries are not trusted.*--trust/);
  });

  test.each(['{ "hooks": ', '{ "other": 1 }'])('is still converted when its hooks.json is %s', (text) => {
    const box = project({ ...SKILL, '~/.codex/hooks.json': text });
    box.must('apply', '--trust');
    expect(box.text('~/.codex/hooks.json')).toBe(text);
  });

  test('keeps them when it is ejected, since they serve the skill, and one with only instructions does not', () => {
    const kept = [SKILL, { '~/.claude/CLAUDE.md': 'Mine.\n' }].map((files) => {
      const box = project(files);
      box.must('apply', '--trust');
      box.must('eject', '--scope', 'user');
      const left = ['~/.codex/hooks.json', '~/.codex/cc2codex/runtime.mjs'];
      return [...left.map(box.exists), box.text('~/.codex/config.toml').includes('trusted_hash')];
    });
    expect(kept).toEqual([
      [true, true, true],
      [false, false, false],
    ]);
  });
});
