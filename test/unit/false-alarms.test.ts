// What looks like a fault or a difference and is none, each beside a case that is one.
import { expect, test } from 'vitest';
import { converted, entry } from '../support/convert.ts';

const rules = (lists) =>
  Object.entries(lists).flatMap(([list, texts]) =>
    [texts]
      .flat()
      .map((rule) => entry('permission', `${list}/${String(rule)}`, '.claude/settings.json', { list, rule })),
  );

test.each([
  ['Write(.env)', { deny: 'Edit(.env)' }, 'covered'],
  ['Write(./.env)', { deny: 'Edit(**/.env*)' }, 'covered'],
  ['MultiEdit(keys/**/*.pem)', { deny: 'Edit(keys/**)' }, 'covered'],
  ['NotebookEdit(~/.ssh/**)', { deny: 'Edit(~/.ssh/**)' }, 'covered'],
  ['Write(//etc/*)', { deny: 'Edit' }, 'covered'],
  ['Glob(secrets/)', { deny: 'Read(secrets/**)' }, 'covered'],
  ['Grep(*.[kp]e[ym])', { deny: 'Read(*.[kp]e[ym])' }, 'covered'],
  ['Grep(*.[kp]ey)', { deny: 'Read(*.key)' }, 'inert'],
  ['Write(.env)', {}, 'inert'],
  ['Write(.env)', { deny: ['Read(.env)', 'Write(.env*)'] }, 'inert'],
  ['Write(.env*)', { deny: 'Edit(.env)' }, 'inert'],
  ['Write(.env)', { deny: 'Edit(/.env)' }, 'inert'],
  ['Write(keys/**/*.pem)', { deny: 'Edit(keys/*.pem)' }, 'inert'],
  ['Write(.env)', { deny: ['Edit(.env*)', 'Edit(!.env)'] }, 'inert'],
  ['Write(.env)', { ask: 'Edit(.env)', allow: 'Edit(.env)' }, 'inert'],
])('denying %s beside %j is %s', (idle, others, code) => {
  const { claims } = converted({ permissions: [...rules({ deny: idle }), ...rules(others)] });
  expect(claims[0]).toBe(`skipped permission-${code}`);
});

test("another scope's rule covers an idle one only where it always holds, and from its own folder", () => {
  const user = converted({ permissions: rules({ deny: ['Edit(.env)', 'Edit(/a)'] }) }, { scope: 'user' });
  const claimsIn = (scope) =>
    converted({ permissions: rules({ ask: ['Write(.env)', 'Write(/a)'] }) }, { scope, before: { user } }).claims;
  expect(claimsIn('local')).toEqual(['skipped permission-covered', 'skipped permission-inert']);
  expect(claimsIn('project')[0]).toBe('skipped permission-inert');
});

const outcomeOf = (allow, around?) => converted({ permissions: rules({ allow }) }, around).items[0].outcome;

test('an allow rule is a difference only where Codex is known to ask', () => {
  const unasked = [
    'Bash(npm test:*)',
    'Bash(git diff *)',
    'Bash(rmdir:*)',
    'Edit',
    'mcp__ide',
    'Edit(src/**)',
    'Edit(//tmp/**)',
  ];
  const asked = ['Bash', 'Bash(git:*)', 'Bash(rm:*)', 'Edit(~/notes/**)', 'Edit(.git/**)', 'Edit(../a)', 'mcp__db'];
  expect([...unasked, ...asked].filter((rule) => outcomeOf(rule) === 'partial')).toEqual(asked);
  expect(outcomeOf('Edit(/a)', { scope: 'user' })).toBe('partial');
  expect(outcomeOf('Edit', { existing: { config: { sandbox_mode: 'read-only' } } })).toBe('partial');
});

test('an AGENTS.md counts as a reworded copy by most of its lines, and not by its heading', () => {
  const text = '# CLAUDE.md\nUse tabs.\nRun the tests.\n';
  const instructions = [entry('instruction', 'CLAUDE.md', 'CLAUDE.md', { text, realPath: 'CLAUDE.md' })];
  const claimsWith = (own) => converted({ instructions }, { existing: { agentsMd: { text: own } } }).claims;
  expect(claimsWith('# AGENTS.md\nBe brief.\n')).toEqual(['native']);
  expect(claimsWith(text.replace('CLAUDE', 'AGENTS'))).toEqual(['native import-reworded-instructions']);
});

test("a hook of Codex's own doubles one of Claude's only if it does the same job", () => {
  const hooks = ['all.py lint', 'all.py format'].map((line) =>
    entry('hook', line, '.claude/settings.json', {
      event: 'Stop',
      handler: { type: 'command', command: `.claude/hooks/${line}` },
      scripts: [],
    }),
  );
  const own = [{ path: '.codex/hooks.json', event: 'Stop', command: `'.codex/hooks/all.py' lint --quiet` }];
  expect(converted({ hooks }, { existing: { hooks: own } }).items.map(({ outcome }) => outcome)).toEqual([
    'partial',
    'wrapped',
  ]);
});
