import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { commandMatcher, prefixOf } from '../../src/claude/rules/permissions/commands.ts';
import { pathMatcher } from '../../src/claude/rules/permissions/paths.ts';
import { parseRule } from '../../src/claude/rules/permissions/rule.ts';
import { parseShell } from '../../src/claude/rules/shell/bash.ts';
import { filesNamedBy } from '../../src/claude/rules/shell/files.ts';
import { quoteForShell } from '../../src/claude/rules/shell/words.ts';
import { matchesWildcard } from '../../src/claude/rules/wildcards.ts';
import { editsFor } from '../../src/runtime/tools/patch-calls.ts';
import { joinLines, patched, unpatched, parsePatch, patchOf } from '../../src/runtime/tools/patch.ts';
import { updateSection } from '../../src/runtime/tools/rewrite.ts';
import fc from 'fast-check';

const from = (...parts) => fc.string({ unit: fc.constantFrom(...parts), maxLength: 12 });
const word = fc.stringMatching(/^[a-z]{1,5}$/);
const line = from('a', ' ', '+', '-', '@@', '*** Add File: x', '*** End Patch', 'é');
const path = fc.stringMatching(/^[a-z .é/*-]{0,8}[a-z]$/);
const shellNoise = from(
  ...`'"\`$(){}[]<>|&;#=*~!\\ \na`.split(''),
  '<<E',
  '$(',
  '${',
  'if ',
  'cd ',
  'env ',
  'bash -c ',
  'sed -i ',
  'cp ',
);
const denies = (specifier, source) => commandMatcher(parseShell(source))(specifier);

test('a patch yields exactly its files, whatever their lines look like', () => {
  const file = fc.record({
    type: fc.constantFrom('add', 'delete', 'update'),
    path,
    movesTo: fc.option(path, { nil: undefined }),
    lines: fc.array(line),
    pad: from(' ', '\t', '\u0085'),
  });
  const written = ({ type, path, movesTo, lines, pad }) =>
    ({
      add: [`*** Add File: ${path}${pad}`, ...lines.map((text) => `+${text}`)],
      delete: [`*** Delete File: ${path}${pad}`],
      update: [
        `*** Update File: ${path}${pad}`,
        ...(movesTo ? [`*** Move to: ${movesTo}${pad}`] : []),
        '@@',
        ...lines.map((text) => ` ${text}`),
      ],
    })[type];
  fc.assert(
    fc.property(fc.array(file), fc.constantFrom('\n', '\r\n'), (files, lineEnd) => {
      const sections = parsePatch(patchOf(files.map(written)).replaceAll('\n', lineEnd));
      expect(sections.map(({ type, path, movesTo }) => [type, path, movesTo])).toEqual(
        files.map(({ type, path, movesTo }) => [type, path, type === 'update' ? movesTo : undefined]),
      );
    }),
  );
});

test('an indented header counts outside an update, as in Codex', () => {
  fc.assert(
    fc.property(from(' ', '\t', '\u0085', '\u00a0'), path, (indent, name) => {
      expect(parsePatch(`*** Begin Patch\n*** Delete File: a\n${indent}*** Add File: ${name}\n+x`)[1].path).toBe(name);
    }),
  );
});

test('the Edits for a patch are valid in Claude, and do to the file what the patch does', () => {
  const text = fc.constantFrom('', '}', 'a', 'a', 'call(a)', '  b 😀', '😀');
  const rows = fc.array(fc.tuple(fc.constantFrom(' ', ' ', '-', '+'), text), { minLength: 1, maxLength: 14 });
  const chunksOf = (lines) => parsePatch(patchOf([lines]))[0].chunks;
  fc.assert(
    fc.property(rows, (signed) => {
      const without = (sign) => joinLines(signed.filter((row) => row[0] !== sign).map((row) => row[1]));
      const [before, after] = [without('+'), without('-')];
      fc.pre(before !== after);
      const chunks = chunksOf(['*** Update File: a', '@@', ...signed.map((row) => row.join(''))]);
      let current = before;
      for (const { oldString, newString } of editsFor(before, chunks)) {
        expect(current.indexOf(oldString)).toBe(current.lastIndexOf(oldString));
        expect((oldString + newString).isWellFormed()).toBe(true);
        current = current.replace(oldString, () => newString);
      }
      expect([current, patched(before, chunks)]).toEqual([after, after]);
      if (after !== '') expect(unpatched(after, chunks)).toBe(before);
      expect(patched(before, chunksOf(updateSection('a', before, after)))).toBe(after);
    }),
    { numRuns: 500 },
  );
});

test('quoted words reach the parser and the real shell unchanged', () => {
  const words = fc.sample(fc.oneof(shellNoise, fc.string({ unit: 'grapheme' })), 300);
  const source = `printf '%s\\0' ${words.map(quoteForShell).join(' ')}`;
  expect(parseShell(source).commands.map((command) => command.words.slice(2).map(({ value }) => value))).toEqual([
    words,
  ]);
  expect(execFileSync('bash', ['-c', source], { encoding: 'utf8' }).split('\0').slice(0, -1)).toEqual(words);
});

test('any text can be parsed and matched', () => {
  fc.assert(
    fc.property(shellNoise, shellNoise, (source, specifier) => {
      for (const { path } of parseShell(source).commands.flatMap(filesNamedBy)) expect(path).toBeTypeOf('string');
      expect(denies(specifier, source)).toBeTypeOf('boolean');
      const covers = pathMatcher([{ tool: 'Read', specifier }], { cwd: '/p', source: '/p', home: '/h' });
      expect(covers(`/elsewhere/${source}`, false)).toBeUndefined();
    }),
    { numRuns: 2000 },
  );
});

const simpleForms = ['A=1 %', 'env -i %', 'sudo -u me %', 'timeout 5 %', '% > f', '% 2>&1'];
const compoundForms = [
  'true && %',
  '% | cat',
  'false || %',
  '( % )',
  '{ %; }',
  'echo "$( % )"',
  'cat <( % )',
  'if true; then %; fi',
  'while false; do %; done',
  'x=$( % )',
  'true\n%',
];
const nesting = fc.tuple(
  fc.constantFrom('%', ...simpleForms),
  fc.array(fc.constantFrom(...compoundForms, 'bash -c'), { maxLength: 5 }),
);
const nested = (command, [simple, compound]) =>
  [simple, ...compound].reduce(
    (inner, form) => (form === 'bash -c' ? `bash -c ${quoteForShell(inner)}` : form.replace('%', () => inner)),
    command,
  );

test('a denied command is found at any depth, and a mention of it is not', () => {
  fc.assert(
    fc.property(fc.array(word), nesting, (args, shape) => {
      const command = ['deploy', 'now', ...args].join(' ');
      expect(denies('deploy now:*', nested(command, shape))).toBe(true);
      expect(denies('deploy now:*', nested(`echo ${quoteForShell(nested(command, shape))}`, shape))).toBe(false);
    }),
    { numRuns: 300 },
  );
});

test("a rule's prefix never covers more than the rule", () => {
  fc.assert(
    fc.property(from('a', 'b', ' ', ' ', ':', '*', '\\', '='), fc.array(word), (start, args) => {
      for (const ending of ['', '*', ' *', ':*']) {
        const { specifier = '' } = parseRule(`Bash(${start}${ending})`);
        const prefix = prefixOf(specifier);
        if (prefix) expect(denies(specifier, [...prefix, ...args].join(' '))).toBe(true);
      }
    }),
    { numRuns: 1000 },
  );
});

test('wildcards match as a regular expression would', () => {
  fc.assert(
    fc.property(from('a', 'b', '*'), from('a', 'b'), (pattern, text) => {
      expect(matchesWildcard(pattern, text)).toBe(new RegExp(`^${pattern.replace(/\*+/g, '.*')}$`).test(text));
    }),
    { numRuns: 1000 },
  );
});
