import { describe, expect, test } from 'vitest';
import { holderOf } from '../../src/model/table/instructions.ts';
import { converted, entry } from '../support/convert.ts';

const file = (path, text, fields) => entry('instruction', path, path, { realPath: path, text, ...fields });
const ofSize = (bytes) => ({ instructions: [file('CLAUDE.md', 'x'.repeat(bytes))] });

describe('the size limit', () => {
  test.each([
    ['30 KB alone', 30_000, {}, undefined],
    ['40 KB alone', 40_000, {}, 2 ** 20],
    ['3 MB', 3_000_000, {}, 2 ** 22],
    ["with the user's own text", 20_000, { agentsMd: { text: 'é'.repeat(8000) } }, 2 ** 20],
    ['with a file above', 20_000, { otherAgentsMdSizes: { '../AGENTS.md': 15_000 } }, 2 ** 20],
    ['with a chain below', 20_000, { otherAgentsMdSizes: { 'a/AGENTS.md': 8000, 'a/b/c/AGENTS.md': 8000 } }, 2 ** 20],
    ['with siblings below', 20_000, { otherAgentsMdSizes: { 'a/AGENTS.md': 8000, 'b/AGENTS.md': 8000 } }, undefined],
    ["within the user's own limit", 40_000, { config: { project_doc_max_bytes: 50_000 } }, undefined],
  ])('%s', (_name, bytes, existing, limit) => {
    const { keys, block } = converted(ofSize(bytes), { existing });
    expect(keys.project_doc_max_bytes).toBe(limit);
    expect(block).toBeDefined();
  });

  test("a shared file that the user's own limit cuts gets a note, and the key stays", () => {
    const text = 'x'.repeat(5000);
    const existing = { agentsMd: { text }, config: { project_doc_max_bytes: 1000 } };
    expect(converted({ instructions: [file('AGENTS.md', text)] }, { existing })).toMatchObject({
      claims: ['partial instruction-cut'],
      outputs: [],
    });
  });
});

test('a CLAUDE.md that only imports AGENTS.md needs no output', () => {
  const instructions = [
    file('CLAUDE.md', '@AGENTS.md'),
    file('AGENTS.md', 'Shop.', { importedBy: 'instruction/CLAUDE.md' }),
  ];
  expect(converted({ instructions }, { existing: { agentsMd: { text: 'Shop.\n' } } })).toMatchObject({
    claims: ['native', 'native'],
    outputs: [],
  });
});

test('an empty CLAUDE.md is skipped', () => {
  expect(converted({ instructions: [file('CLAUDE.md', '')] })).toMatchObject({
    claims: ['skipped instruction-empty'],
    outputs: [],
  });
});

test('two files with one text give it once', () => {
  const { block } = converted({ instructions: [file('CLAUDE.md', 'Shop.'), file('.claude/CLAUDE.md', 'Shop.')] });
  expect(block).toBe('Contents of CLAUDE.md:\n\nShop.');
});

test('a personal import that is no prose is copied nowhere', () => {
  const instructions = [file('~/.claude/CLAUDE.md', 'See @~/.env'), file('~/.env', 'KEY=secret', { importedBy: 'x' })];
  const { outputs, items } = converted({ instructions }, { scope: 'user' });
  expect(JSON.stringify(outputs)).not.toContain('secret');
  expect(items[1]).toMatchObject({ outcome: 'wrapped', needs: ['~/.env'] });
});

test.each([
  ['a\r\n\r\n  b\r\n<!-- c -->\r\nd\r\n', 'b\n\nd', true],
  ['Never use npm.', 'use npm.', false],
  ['a\nx\nb', 'a\nb', false],
  ['<!-- Use npm. -->', 'Use npm.', false],
  ['a', '', false],
])('%j holds %j: %s', (whole, text, isHeld) => {
  expect(holderOf(whole)(text)).toBe(isHeld);
});
