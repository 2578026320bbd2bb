// The repository's own tools, as pinned in test/tools, run on the output.
import { describe, expect, test } from 'vitest';
import { TOOLS } from '../support/binaries.mjs';
import { SETUP, skill } from '../support/claude-files.ts';
import { project } from '../support/project.ts';

const UNTIDY = 'var  unused=1\n';
/** Each tool is told to skip these sources, so all that it finds is in the output. */
const SOURCES = {
  ...SETUP,
  'CLAUDE.md': 'Rules\n=====\n* one   \n* two\n#Odd\n',
  '.claude/skills/ship/SKILL.md': skill('ship', '* step   \n#Odd'),
  '.claude/skills/ship/go.js': UNTIDY,
  '.claude/skills/ship/data.json': '{"a":   1}',
  '.claude/agents/critic.md': '---\nname: critic\ndescription: Reviews\n---\nReview.\n',
  'src/a.js': 'export const a = 1;\n',
};
const OWN_SKILL = { '.agents/skills/mine/SKILL.md': skill('mine', '* one'), '.agents/skills/mine/own.js': UNTIDY };
const tool = (box, name, ...args) => {
  const { status, stdout, stderr } = box.run(`${TOOLS}/${name}`, args);
  return { status, said: stdout + stderr };
};

const PRETTIER = {
  files: { '.prettierrc': '{}\n', '.prettierignore': '.claude\nCLAUDE.md\n.mcp.json\n' },
  check: ['prettier', '--check', '.'],
  write: ['prettier', '--write', '.'],
};
const BIOME = {
  files: { 'biome.json': '{\n\t"files": { "includes": ["**", "!.claude", "!.mcp.json", "!CLAUDE.md"] }\n}\n' },
  check: ['biome', 'ci', '--colors=off', '--error-on-warnings'],
  write: ['biome', 'check', '--write', '--unsafe'],
};
const MARKDOWNLINT = {
  files: { '.markdownlint-cli2.jsonc': '{ "ignores": [".claude/**", "CLAUDE.md"] }\n' },
  check: ['markdownlint-cli2', '**/*.md'],
  write: ['markdownlint-cli2', '--fix', '**/*.md'],
};

describe.each(Object.entries({ PRETTIER, BIOME, MARKDOWNLINT }))('%s', (_, { files, check, write }) => {
  test('passes after apply, changes no output, and undo restores the start', () => {
    const box = project({ ...SOURCES, ...files });
    const start = box.snapshot('.');
    box.must('apply', '--exclude', 'mcp/db', '--report', 'docs/codex.md');
    const applied = box.snapshot('.');
    expect(tool(box, ...check)).toMatchObject({ status: 0 });
    tool(box, ...write);
    expect(box.snapshot('.')).toEqual(applied);
    expect(box.json('check')).toMatchObject({ status: 0, hints: [] });
    box.must('undo');
    expect(box.snapshot('.')).toEqual(start);
  });

  test("still checks a skill of the team's own", () => {
    const box = project({ ...SOURCES, ...files, ...OWN_SKILL });
    box.must('apply');
    const { said } = tool(box, ...check);
    expect(said).toContain('.agents/skills/mine/');
    expect(said).not.toMatch(/skills\/ship|\.codex\/|AGENTS\.md/);
  });
});

test("Prettier still formats the team's own part of AGENTS.md", () => {
  const box = project({ ...SOURCES, ...PRETTIER.files, 'AGENTS.md': '* ours\n' });
  box.must('apply');
  tool(box, ...PRETTIER.write);
  expect(box.text('AGENTS.md')).toMatch(/^- ours\n[^]*\* one/);
  box.must('check');
});

test('Biome checks no more than its own config says', () => {
  const box = project({ ...SOURCES, ...OWN_SKILL, 'biome.json': { files: { includes: ['src/**'] } } });
  box.must('apply');
  expect(tool(box, 'biome', 'ci').said).not.toMatch(/\.agents|\.codex/);
});

test('ESLint passes on the programs, and on copied scripts once it has the line that apply gives', () => {
  const config = (line = '') =>
    `export default [${line}{ ignores: ['.claude/'] }, { rules: { 'no-var': 'error', curly: 'error' } }];\n`;
  const box = project({ ...SOURCES, 'eslint.config.mjs': config() });
  const hint = box.json('apply').hints.find(({ message }) => message.includes('eslint.config.mjs'));
  expect(tool(box, 'eslint', '.').said.match(/\.(?:agents|codex)\/\S+/g)).toEqual(['.agents/skills/ship/go.js']);
  box.write({ 'eslint.config.mjs': config(hint.snippet) });
  expect(tool(box, 'eslint', '.')).toMatchObject({ status: 0 });
  expect(box.json('plan')).toMatchObject({ changes: [], hints: [] });
});

test.each([
  [
    'Biome 1',
    { 'biome.json': { $schema: 'https://biomejs.dev/schemas/1.9.4/schema.json' } },
    '"ignore": [".agents/skills/**"',
  ],
  [
    'a linked ignore file',
    { '.prettierrc': '{}', shared: '', '.prettierignore': { link: 'shared' } },
    '/.codex/cc2codex/',
  ],
  ["somebody's own config", { 'biome.json': {}, '.agents/biome.json': { root: false } }, '"!skills"'],
])('with %s, apply goes on and gives the lines', (_, files, line) => {
  const box = project({ ...SOURCES, ...files });
  const { status, hints } = box.json('apply');
  expect(status).toBe(0);
  expect(hints.map(({ snippet }) => snippet).join('\n')).toContain(line);
});

test("a project below the Prettier config gets the lines for the root's ignore file", () => {
  const below = Object.fromEntries(Object.entries(SOURCES).map(([path, text]) => [`apps/web/${path}`, text]));
  const box = project({ ...below, '.prettierrc': '{}\n' });
  const [{ message, snippet }] = box.json('apply', '-C', 'apps/web').hints;
  expect(message).toContain('`.prettierignore` above `apps/web/`');
  box.write({ '.prettierignore': `.claude\nCLAUDE.md\n.mcp.json\n${snippet}\n` });
  expect(tool(box, ...PRETTIER.check)).toMatchObject({ status: 0 });
});

test("in a monorepo, the root's ignore file names the packages' output", () => {
  const below = Object.fromEntries(Object.entries(SOURCES).map(([path, text]) => [`apps/web/${path}`, text]));
  const box = project({ ...below, 'CLAUDE.md': 'Root.\n', ...PRETTIER.files, '.markdownlint-cli2.jsonc': '{}\n' });
  expect(box.json('apply')).toMatchObject({ status: 0, hints: [] });
  expect(box.exists('apps/web/.agents/skills/ship/go.js')).toBe(true);
  expect(tool(box, ...PRETTIER.check)).toMatchObject({ status: 0 });
  box.must('check');
});

test('a config that git ignores changes no output', () => {
  const box = project({ ...SOURCES, '.gitignore': '.prettierrc\n', '.prettierrc': '{}\n' });
  box.must('apply');
  expect(box.exists('.prettierignore')).toBe(false);
});

test("a forge folds the generated files, and neither the report nor the team's own", () => {
  const box = project({ ...SOURCES, ...OWN_SKILL, '.codex/.gitattributes': '*.toml diff\n' });
  box.must('apply');
  box.commit();
  const files = box.git('ls-files', '.agents', '.codex', 'AGENTS.md').stdout.trim().split('\n');
  const open = files.filter((path) => box.git('check-attr', 'linguist-generated', path).stdout.includes('unspecified'));
  expect(open).toEqual([
    ...Object.keys(OWN_SKILL),
    '.codex/.gitattributes',
    '.codex/MIGRATION.md',
    '.codex/config.toml',
  ]);
  expect(box.git('grep', '-n', 'timeout').stdout.length).toBeLessThan(10_000);
  box.must('undo');
  expect(box.text('.codex/.gitattributes')).toBe('*.toml diff\n');
});
