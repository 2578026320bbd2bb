import { describe, expect, test } from 'vitest';
import { matchesPaths } from '../../src/claude/rules/permissions/paths.ts';
import { parseRule } from '../../src/claude/rules/permissions/rule.ts';
import { inlineShellRefusal } from '../../src/runtime/approvals/decision.ts';
import { refusal } from '../../src/runtime/guards/refusal.ts';
import { conditionHolds } from '../../src/runtime/guards/rules.ts';
import { actionOf } from '../../src/runtime/tools/action.ts';
import { project } from '../support/project.ts';
import { CONDITION_CASES, CONDITIONS, DENY_CASES, READ_ONLY_CASES } from '../support/rule-cases.ts';
import { listed, patchCall, shellCall, toolEvent } from '../support/tool-event.ts';

function inCodex(call, box) {
  if (typeof call === 'string') return shellCall(call);
  const path = box.at(call[1]);
  return call[0] === 'Read' ? shellCall(`cat '${path}'`) : patchCall(`*** Add File: ${path}`, '+x');
}

test.each(Object.entries(DENY_CASES))('refuses what Claude denies: %s', (_, cases) => {
  const { deny, userDeny, files, refused, stricter = [], run } = cases;
  const box = project(files);
  const tables = { project: listed('deny', deny(box)), user: listed('deny', userDeny) };
  const isRefused = (call) => {
    const event = toolEvent(box, inCodex(call, box), tables);
    return refusal(event, actionOf(event)) !== undefined;
  };
  expect([...refused, ...stricter, ...run].filter(isRefused)).toEqual([...refused, ...stricter]);
});

test("a hook's `if` holds where it does in Claude", () => {
  const box = project();
  const holding = (call) => {
    const event = toolEvent(box, inCodex(call, box));
    return new Set(CONDITIONS.filter((condition) => conditionHolds(condition, actionOf(event).calls[0], event)));
  };
  expect(CONDITION_CASES.map(([call]) => [call, holding(call)])).toEqual(
    CONDITION_CASES.map(([call, conditions]) => [call, new Set(conditions)]),
  );
});

describe('inline shell', () => {
  const check = (box, command, allowedTools = [], tables = {}, more = {}) =>
    inlineShellRefusal({ ...toolEvent(box, {}, tables), ...more }, { command, cwd: box.repo, allowedTools });

  test('needs no rule for what Claude runs unasked', () => {
    const box = project({ 'a.txt': 'a\n' });
    const { run, refused } = READ_ONLY_CASES;
    expect([...run, ...refused].filter((command) => check(box, command) === undefined)).toEqual(run);
  });

  test.each([
    ['make test', true],
    ['timeout 5 make test | head -3', true],
    ['"/opt/my plugin/run.sh" \'a; b\'', true],
    ['make "on $(git rev-parse HEAD)"', true],
    ['make $(git rev-parse HEAD)', false],
    ['make test; touch f', false],
    ['make $(touch f)', false],
    ['make test > f', false],
    ['A=1 make test', false],
    ['sudo make test', false],
    ['./make test', false],
    ['make "', false],
  ])('with allowed-tools, %s runs: %s', (command, runs) => {
    expect(check(project(), command, ['Bash(make:*)', 'Bash(/opt/my plugin/run.sh:*)']) === undefined).toBe(runs);
  });

  test('takes the allow rules of the settings, but not those of an untrusted project', () => {
    const box = project();
    const tables = { project: listed('allow', ['Bash(make:*)']) };
    expect(check(box, 'make', [], tables)).toBeUndefined();
    expect(check(box, 'make', [], tables, { isProjectTrusted: false })).toContain('`make` is not plainly read-only');
  });

  test('reads outside the project only where a Read rule or an additional directory lets it', () => {
    const read = (tables) => check(project(), 'cat ../notes/a', ['Bash(cat:*)'], tables);
    expect(read({})).toContain('no rule covers reading ../notes/a');
    expect(read({ user: listed('allow', ['Read(~/work/notes/**)']) })).toBeUndefined();
    expect(read({ local: { additionalDirectories: ['../notes'] } })).toBeUndefined();
  });

  test('yields to deny and ask rules', () => {
    const tables = { user: listed('deny', ['Read(.env)']), local: listed('ask', ['Bash(make:*)']) };
    expect(check(project(), 'cat .env', ['Bash'], tables)).toContain('deny rule Read(.env) in the user');
    expect(check(project(), 'make', ['Bash'], tables)).toContain('ask rule Bash(make:*) in the local');
  });
});

test.each([
  ['Bash', { tool: 'Bash' }],
  ['Bash(*)', { tool: 'Bash' }],
  ['Task(Plan)', { tool: 'Agent', specifier: 'Plan' }],
  ['Bash(python -c "f\\(\\)")', { tool: 'Bash', specifier: 'python -c "f()"' }],
])('parses the rule %s', (text, rule) => expect(parseRule(text)).toEqual({ text, ...rule }));

test.each(['', 'Bash(', '(x)', 'Bash(x) y', 'run it'])('%j is no rule', (text) =>
  expect(parseRule(text)).toBeUndefined(),
);

test('path patterns work as in a gitignore file', () => {
  const paths = ['a.ts', 'src/a.ts', 'src/gen/a.ts', 'docs/x/y.md', 'a.js', '../a.ts', ''];
  expect(paths.filter((path) => matchesPaths(['*.ts', '!src/gen/a.ts', 'docs/**'], path))).toEqual([
    'a.ts',
    'src/a.ts',
    'docs/x/y.md',
  ]);
});
