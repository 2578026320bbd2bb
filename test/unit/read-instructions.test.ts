import { expect, test } from 'vitest';
import { BLOCK_END, BLOCK_START } from '../../src/model/output.ts';
import { markdown } from '../parity/kit.mjs';
import { project } from '../support/project.ts';
import { ids, read, summary } from '../support/reading.ts';

const BLOCK = `${BLOCK_START}\n\nOurs @other.md\n\n${BLOCK_END}\n`;

test('imports stop after four hops, and a cycle loads once', () => {
  const chain = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`${n}.md`, `@${n + 1}.md @CLAUDE.md`]));
  const { instructions } = read(project({ 'CLAUDE.md': '@1.md', ...chain })).project;
  expect(instructions.map(({ source }) => source.path)).toEqual(['CLAUDE.md', '1.md', '2.md', '3.md', '4.md']);
  expect(instructions[2].importedBy).toBe('instruction/1.md');
});

test('block comments and frontmatter go, and all other text stays', () => {
  const text = '---\na: b\n---\nOne\n\n<!-- gone\n@a.md\n-->\n\nTwo <!-- stays -->\n```\n<!-- stays -->\n```';
  expect(read(project({ 'CLAUDE.md': text, 'a.md': 'A' })).project.instructions).toMatchObject([
    { text: 'One\n\nTwo <!-- stays -->\n```\n<!-- stays -->\n```' },
  ]);
});

test.each([
  ['paths: src/*.{ts,tsx}, docs', ['src/*.ts', 'src/*.tsx', 'docs']],
  ['paths: **/*.ts', ['**/*.ts']],
  ['paths:\n  - "src/**"\n  - "!src/a.ts"', ['src/**', '!src/a.ts']],
  ['paths: "**"', undefined],
  ['paths:\n  - **/*.ts', undefined],
])('a rule with %j has the paths %j', (block, paths) => {
  const [rule] = read(project({ '.claude/rules/a.md': markdown(block, 'Text') })).project.instructions;
  expect([rule.id, rule.text, rule.paths]).toEqual(['rule/a', 'Text', paths]);
});

test('nested files know the folder that brings them in, and our output is no source', () => {
  const box = project({
    'api/CLAUDE.md': '@notes.md',
    'api/notes.md': 'Notes',
    'api/.claude/rules/a.md': 'Rule',
    'api/.claude/skills/s/SKILL.md': 'Skill',
    '.agents/skills/s/CLAUDE.md': 'No',
    '.codex/cc2codex/plugins/p/CLAUDE.md': 'No',
  });
  const { instructions, skills } = read(box).project;
  expect(instructions.map(({ source, folder }) => [source.path, folder])).toEqual([
    ['api/CLAUDE.md', 'api'],
    ['api/notes.md', 'api'],
    ['api/.claude/rules/a.md', 'api'],
  ]);
  expect(skills).toMatchObject([{ id: 'skill/api/s', name: 's', nestedIn: 'api' }]);
});

test('claudeMdExcludes does not depend on where the checkout lies', () => {
  const files = {
    '.claude/settings.json': { claudeMdExcludes: ['**/vendor/**'] },
    'CLAUDE.md': 'Kept',
    'vendor/CLAUDE.md': 'Left out',
  };
  const setup = read(project(files, 'vendor')).project;
  expect(ids(setup.instructions)).toEqual(['instruction/CLAUDE.md']);
  expect(summary(setup)).toContain('instruction/vendor/CLAUDE.md (source-turned-off)');
});

test('AGENTS.md counts only where there is no CLAUDE.md', () => {
  const box = project({ 'AGENTS.md': 'Root', 'api/AGENTS.md': 'Nested' });
  expect(summary(read(box).project)).toEqual(['instruction/AGENTS.md', 'instruction/api/AGENTS.md']);
  box.write({ '.claude/CLAUDE.md': 'Claude' });
  expect(summary(read(box).project)).toEqual(['instruction/.claude/CLAUDE.md']);
});

test.each([
  ['its own text', 'Mine\n', `Mine\n\n${BLOCK}`],
  ['nothing else', null, BLOCK],
  ['what a merge left', 'Mine\n', `Mine\n\n<<<<<<< HEAD\n${BLOCK}=======\n${BLOCK}>>>>>>> other\n`],
])('an AGENTS.md with our block and %s reads as it did without the block', (_, before, after) => {
  const box = project({ 'AGENTS.md': before, 'other.md': 'Other' });
  const setup = read(box);
  box.write({ 'AGENTS.md': after });
  expect(read(box)).toEqual(setup);
});

test("an import from outside the project needs Claude's approval", () => {
  const box = project(({ repo }) => ({
    'CLAUDE.md': '@~/mine.md',
    '~/mine.md': 'Mine',
    '~/.claude.json': { projects: { [repo]: { hasClaudeMdExternalIncludesApproved: true } } },
  }));
  expect(read(box).local.instructions).toMatchObject([{ text: 'Mine', importedBy: 'instruction/CLAUDE.md' }]);
  box.write({ '~/.claude.json': {} });
  expect(summary(read(box).local)).toEqual(['instruction/~/mine.md (instruction-import-unapproved)']);
});
