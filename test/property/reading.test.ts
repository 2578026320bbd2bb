import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { rulePaths } from '../../src/claude/rules/instruction-text.ts';
import { scriptMentions, hookSlug } from '../../src/claude/rules/hooks/names.ts';
import { parseInstructionText } from '../../src/claude/rules/instruction-text.ts';
import { parseFrontmatter } from '../../src/claude/source/frontmatter.ts';
import { parseJsonObject } from '../../src/claude/source/json.ts';
import { sourceItemsOf } from '../../src/model/setup.ts';
import { textOf } from '../support/arbitraries.ts';
import { project } from '../support/project.ts';
import { read } from '../support/reading.ts';

const SIGNS = [
  ...'-?:,[]{}#&*!|>\'"%@`\\~.<_$/( \t\r'.split(''),
  ': ',
  ' #',
  ', ',
  '\\n',
  '\u00a0',
  '\u0085',
  '\u2028',
  'é',
  '😀',
];
const WORDS = [
  'a',
  'Use it',
  'true',
  'False',
  'null',
  'no',
  '12',
  '0x1f',
  '1e3',
  '.inf',
  '<<',
  '[a] [b]',
  'Bash(git:*)',
];

const word = fc.constantFrom(...WORDS);
const awkward = fc.tuple(word, textOf([...SIGNS, ...WORDS], 3)).map((parts) => parts.join(''));
const single = fc.oneof(word, awkward, textOf([...SIGNS, ...WORDS], 4));
const value = fc.oneof(
  { weight: 4, arbitrary: single },
  single.map((text) => JSON.stringify(text)),
  single.map((text) => `'${text}'`),
  fc.array(single, { maxLength: 3 }).map((items) => `[${items.join(', ')}]`),
);
const key = fc.constantFrom('name', 'allowed-tools', 'v2', 'true', 'constructor', '__proto__');
const line = fc.oneof(
  { weight: 6, arbitrary: fc.tuple(key, value).map(([name, text]) => `${name}: ${text}`) },
  fc
    .tuple(key, fc.array(fc.tuple(fc.constantFrom('', '  ', '  '), value), { maxLength: 2 }))
    .map(([name, items]) => [`${name}:`, ...items.map(([indent, text]) => `${indent}- ${text}`)].join('\n')),
  value,
);
const block = fc.array(line, { maxLength: 3 }).map((lines) => `${lines.join('\n')}\n`);

test('frontmatter that is valid YAML keeps its values', () => {
  const fields = fc.dictionary(fc.constantFrom('name', 'allowed-tools'), fc.oneof(single, fc.array(single)), {
    minKeys: 1,
    noNullPrototype: true,
  });
  fc.assert(
    fc.property(fields, (frontmatter) => {
      const text = stringify(frontmatter);
      fc.pre(!text.includes('---'));
      expect(parseFrontmatter(`---\n${text}---\nBody`)).toMatchObject({ frontmatter, body: 'Body' });
    }),
    { numRuns: 300 },
  );
});

test.each(['Use it: when asked', '[file] [line]', '*.ts files', '@me', `Long${': and more'.repeat(200)}`])(
  'a value that only Claude accepts unquoted is its own text (%#)',
  (description) => {
    const { frontmatter } = parseFrontmatter(`---\ndescription: ${description}\ntools: [Read, Bash]\n---\n`);
    expect(frontmatter).toEqual({ description, tools: ['Read', 'Bash'] });
  },
);

test('control characters stay in a value', () => {
  const { frontmatter } = parseFrontmatter('---\nname: a\x1bb\ndescription: |\n  \x80 \x9d\n---\n');
  expect(frontmatter).toEqual({ name: 'a\x1bb', description: '\x80 \x9d\n' });
});

test.each([
  ['a: 1\nb: "C:\\Users"', 3, 'backslash'],
  ['a:\n  - ok\n  - **/*.ts', 4, 'starts with *'],
  ['a:\n  b: c: d', 3, 'colon'],
  ['a: 1\nmore text\nb: 2', 3, 'neither'],
  ['a:\n    b: 1\n  c: 2', 4, 'wrong indentation'],
  ["a: 1\nb: 'it's'", 3, 'do not pair up'],
  ['a: 1\n...\nb: 2', 3, 'not "key: value"'],
  ['a: &a [*a]', 1, 'aliases'],
  [`a: &a ${'x'.repeat(9000)}\nb: &b [${'*a,'.repeat(9)}]\nc: [${'*b,'.repeat(9)}]`, 1, 'aliases'],
  [`a:\n  ${'['.repeat(9000)}`, 1, 'nests'],
])('a fault in frontmatter is named with its line (%#)', (fields, line, cause) => {
  expect(parseFrontmatter(`---\n${fields}\n---\n`).problem).toMatchObject({
    line,
    cause: expect.stringContaining(cause),
  });
});

test('a byte order mark and CRLF change nothing in a Markdown file', () => {
  fc.assert(
    fc.property(block, (text) => {
      const clean = `---\n${text.replaceAll('\r', '')}---\nBody\n`;
      expect(parseFrontmatter(`\uFEFF${clean.replaceAll('\n', '\r\n')}`)).toEqual(parseFrontmatter(clean));
    }),
  );
});

test('JSON is accepted exactly when JSON.parse makes an object of it, and otherwise a line is named', () => {
  const damage = fc.tuple(fc.nat(), fc.nat(2), textOf(['{', '}', ']', ',', '"', '\\', '//', '\n', 'x'], 2));
  fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })), damage, (object, [at, cut, added]) => {
      const whole = JSON.stringify(object, null, 1);
      const text = whole.slice(0, at % whole.length) + added + whole.slice((at % whole.length) + cut);
      fc.pre(text.trim() !== '');
      const parsed = parseJsonObject(text, 1000);
      if ('value' in parsed) expect(parsed.value).toEqual(JSON.parse(text));
      else {
        if (text.trimStart().startsWith('{')) expect(() => JSON.parse(text)).toThrow();
        expect(parsed.line).toBeLessThanOrEqual(text.split('\n').length);
      }
    }),
    { numRuns: 500 },
  );
});

test('instruction text without comments is kept whole', () => {
  const pieces = ['\n', '\n\n', '```', '~~~', '`', '    ', '- ', '@a.md', '@', ' ', 'word', '<div>', '**'];
  fc.assert(
    fc.property(textOf(pieces, 30), (body) => {
      expect(parseInstructionText(body).text).toBe(body.trim());
    }),
    { numRuns: 1000 },
  );
});

test('the imports are exactly the paths that stand in prose', () => {
  const prose = ['@PATH', 'See @PATH now', '- **Read** @PATH#part', '<!-- note --> @PATH'];
  const hidden = [
    '`@PATH`',
    '```\n@PATH\n```',
    '~~~sh\n\n@PATH\n~~~',
    '<!--\n@PATH\n-->',
    'me@PATH',
    'Code\n\n    @PATH',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...prose, ...hidden), { minLength: 1 }), (forms) => {
      const body = forms.map((form, index) => form.replace('PATH', `docs/${index}.md`)).join('\n\n');
      const expected = forms.flatMap((form, index) => (prose.includes(form) ? [`docs/${index}.md`] : []));
      expect(parseInstructionText(body).imports).toEqual(expected);
    }),
    { numRuns: 300 },
  );
});

test("a rule's paths are every choice from its braces", () => {
  const choices = fc.uniqueArray(fc.constantFrom('a', 'b', '*.ts'), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(choices, { minLength: 1, maxLength: 4 }), (groups) => {
      const written = `src${groups.map((group) => `/{${group.join(', ')}}`).join('')}, docs/**`;
      const expanded = groups.reduce(
        (paths, group) => paths.flatMap((path) => group.map((one) => `${path}/${one}`)),
        ['src'],
      );
      expect(rulePaths(written)).toEqual([...expanded, 'docs/**']);
    }),
  );
});

test('any command gives a short slug of letters, digits and dashes', () => {
  const pieces = [
    ...SIGNS,
    '\n',
    ';',
    '&&',
    '$(',
    ')',
    'bash ',
    './a.sh',
    'cd ',
    '$CLAUDE_PROJECT_DIR',
    'x'.repeat(30),
  ];
  fc.assert(
    fc.property(textOf(pieces, 20), (command) => {
      const handler = { type: 'command' as const, command };
      expect(hookSlug(handler, scriptMentions(handler))).toMatch(/^[\p{L}\p{N}][\p{L}\p{N}-]{0,99}$/u);
    }),
    { numRuns: 500 },
  );
});

test('JSON of any shape gives items with unique ids and one-line labels', () => {
  const names =
    `hooks Stop PreToolUse matcher type command args url permissions deny env mcpServers name commands skills
    agents source plugins enabledPlugins userConfig dependencies content projects installPath __proto__`.split(/\s+/);
  const { object } = fc.letrec((tie) => ({
    any: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, true, 5, '', 'command', './', './a', 'kit', 'a\nb', 'a\0b', './\0'),
      fc.array(tie('any'), { maxLength: 2 }),
      tie('object'),
    ),
    object: fc.dictionary(fc.constantFrom(...names), tie('any'), { maxKeys: 4 }),
  }));
  const box = project();
  fc.assert(
    fc.property(object, (json) => {
      const text = JSON.stringify(json);
      box.write({
        '.claude/settings.json': text,
        '.mcp.json': JSON.stringify({ mcpServers: { ...json, whole: json } }),
        '~/.claude.json': text,
        '~/.claude/settings.json': { enabledPlugins: { 'kit@hub': true }, hooks: { Stop: [json, { hooks: [json] }] } },
        '~/.claude/plugins/installed_plugins.json': { plugins: { 'kit@hub': json } },
        '~/.claude/skills/kit/.claude-plugin/plugin.json': { ...json, name: 'kit' },
        '~/.claude/skills/kit/hooks/hooks.json': text,
      });
      for (const items of Object.values(read(box)).map(sourceItemsOf)) {
        expect(new Set(items.map(({ id }) => id)).size).toBe(items.length);
        for (const { id, label } of items) expect(id + label).not.toMatch(/[\0\n]/);
      }
    }),
    { numRuns: 60 },
  );
});
