import { expect, test } from 'vitest';
import { markdown, times } from '../../parity/kit.mjs';
import { applied } from './applied.ts';

const ROOT = { 'CLAUDE.md': 'Shop.\n' };

test('paths after the heading, which are text and scope nothing', () => {
  const text = '# API\n---\npaths:\n  - api/**\n---\nBe brief.';
  expect(applied({ ...ROOT, '.claude/rules/api.md': text }).text('AGENTS.md')).toContain(text);
});

test("another tool's key for scoping, which scopes nothing", () => {
  const box = applied({ ...ROOT, '.claude/rules/api.md': markdown('globs: api/**, web/**', 'Be brief.') });
  expect(box.item('rule/api')).toMatchObject({ outcome: 'native', notes: [{ code: 'rule-scoping-ignored' }] });
  expect(box.text('AGENTS.md')).toContain('Be brief.');
});

test('an import that is also a rule', () => {
  const box = applied({ '.claude/CLAUDE.md': '@rules/style.md', '.claude/rules/style.md': 'Be brief.' });
  expect([box.items.length, times(box.text('AGENTS.md'), 'Be brief.')]).toEqual([2, 1]);
});

test('an empty CLAUDE.md', () => {
  const box = applied({ 'CLAUDE.md': '' });
  expect([box.outcomes, box.exists('AGENTS.md')]).toEqual([{ 'instruction/CLAUDE.md': 'skipped' }, false]);
});

test('a CLAUDE.md that only imports AGENTS.md', () => {
  const box = applied({ 'CLAUDE.md': '@AGENTS.md\n', 'AGENTS.md': 'Shared.\n' });
  expect(box.outcomes['instruction/AGENTS.md']).toBe('native');
  expect([box.text('AGENTS.md'), box.exists('.codex/hooks.json')]).toEqual(['Shared.\n', false]);
});

test('names that differ from instructions only by case', () => {
  expect(applied({ 'docs/agents.md': 'About agents', 'api/CLAUDE.MD': 'Unread' }).items).toEqual([]);
});

test('a checkout under .claude', () => {
  const box = applied(ROOT);
  box.run('git', ['worktree', 'add', '-q', '.claude/worktrees/a']);
  box.write({ '.claude/worktrees/a/.claude/skills/s/SKILL.md': 'Not merged yet' });
  box.commit();
  expect(box.json('plan')).toMatchObject({ items: [{ id: 'instruction/CLAUDE.md' }], changes: [] });
});

test('CRLF in instructions and in a skill', () => {
  const box = applied({
    'CLAUDE.md': 'One\r\nTwo\r\n',
    '.claude/skills/s/SKILL.md': '---\r\ndescription: About\r\n---\r\nOne\r\nTwo\r\n',
  });
  expect(box.text('AGENTS.md')).toContain('One\nTwo\n');
  expect(box.skill('skill/s')).toMatch(/description: "?About"?\n[^\r]*One\nTwo\n$/);
});
