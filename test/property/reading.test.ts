import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseFrontmatter } from '../../src/claude/frontmatter.ts';
import { scriptMentions } from '../../src/claude/hooks/mentions.ts';
import { hookSlug } from '../../src/claude/hooks/naming.ts';
import { rulePaths } from '../../src/claude/instructions/paths.ts';
import { parseInstructionText } from '../../src/claude/instructions/text.ts';
import { parseJsonObject } from '../../src/claude/source/json.ts';
import { parseBlock, parseLooseYaml } from '../../src/claude/source/loose-yaml.ts';
import { parsePlainYaml } from '../../src/claude/source/plain-yaml.ts';
import { entriesOf } from '../../src/model/setup.ts';
import { project } from '../support/project.ts';
import { textOf } from '../support/arbitraries.ts';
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

test('the fast path for frontmatter gives what the YAML library gives', () => {
  let fast = 0;
  fc.assert(
    fc.property(block, (text) => {
      expect(parseBlock(text)).toEqual(parseLooseYaml(text));
      const plain = parsePlainYaml(text);
      if (!plain || text.trim() === '') return;
      fast++;
      expect(JSON.stringify(plain)).toBe(JSON.stringify(parse(text, { uniqueKeys: false })));
    }),
    { numRuns: 5000 },
  );
  expect(fast).toBeGreaterThan(300);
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

test('instruction text without comments is kept whole, and every import is in it', () => {
  const pieces = [
    '\n',
    '\n\n',
    '```',
    '~~~',
    '`',
    '    ',
    '- ',
    '@a.md',
    '@',
    ' ',
    'word',
    '<div>',
    '**',
    '<!--',
    '-->',
  ];
  fc.assert(
    fc.property(textOf(pieces, 30), (body) => {
      const { text, imports } = parseInstructionText(body);
      if (!body.includes('<!--')) expect(text).toBe(body.trim());
      for (const path of imports) expect(body).toContain(`@${path[0]}`);
    }),
    { numRuns: 1000 },
  );
});

test("a rule's paths have no braces left to expand", () => {
  fc.assert(
    fc.property(textOf(['{', '}', ',', 'a', '**', '/', ' '], 25), (paths) => {
      const patterns = rulePaths(paths);
      if (Array.isArray(patterns)) for (const pattern of patterns) expect(pattern).not.toMatch(/\{[^{}]+\}|^$/);
    }),
    { numRuns: 500 },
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
      expect(hookSlug(handler, scriptMentions(handler).at(-1))).toMatch(/^[\p{L}\p{N}][\p{L}\p{N}-]{0,99}$/u);
    }),
    { numRuns: 500 },
  );
});

test('JSON of any shape gives entries with unique ids and one-line labels', () => {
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
      for (const entries of Object.values(read(box)).map(entriesOf)) {
        expect(new Set(entries.map(({ id }) => id)).size).toBe(entries.length);
        for (const { id, label } of entries) expect(id + label).not.toMatch(/[\0\n]/);
      }
    }),
    { numRuns: 60 },
  );
});
