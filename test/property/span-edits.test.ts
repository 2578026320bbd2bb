import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { removeJson, setJson } from '../../src/codex/json.ts';
import { editToml, emptyHeaders } from '../../src/codex/toml-edit.ts';
import { asReadBack, parseToml, tomlFile, valueAt } from '../../src/codex/toml.ts';

const anyText = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom('"', "'", '\\', '\n', '\r', '\t', '\0', '\x7f', '\x1b', '#', ' ', 'é', '\ud800') }),
);
const scalar = fc.oneof(anyText, fc.integer(), fc.boolean(), fc.array(anyText, { maxLength: 3 }));

describe('TOML', () => {
  const ROOT_LINES = [
    '#:schema ./schema.json',
    '# a comment',
    '',
    'model = "m" # why',
    'text = """\n[a]\nnew = 1\n"""',
    'dotted.x = 1',
    'inline = { x = 1, deep = { y = 2 } }',
    'empty = {}',
    'spaced = { }',
    'folded = {\n  x = 1, # a, b\n  y = "\\e",\n}',
    'huge = 9007199254740993',
    'when = 07:32',
  ];
  const TABLES = [
    '[a]\nx = 1',
    '  [ b ] # header\n  c.x = [\n  1,\n]\n# trailing',
    '\n[blank]\n',
    '[a.sub]\nx = 1',
    '[[list]]\nx = 1\n[[list]]\nx = 2',
    '[implied.deep]\nx = 1',
    '["__proto__"]\nx = 1',
  ];
  const PARENTS = ['', 'dotted', 'inline', 'inline.deep', 'empty', 'spaced', 'folded', 'a', 'b.c', 'blank', 'implied'];
  const document = fc
    .tuple(fc.subarray(ROOT_LINES), fc.shuffledSubarray(TABLES), fc.constantFrom('', '\n', '\n\n'), fc.nat(3))
    .map(([root, tables, end, form]) => {
      const text = [...root, ...tables].join('\n') + end;
      return (form & 1 ? '\uFEFF' : '') + (form & 2 ? text.replaceAll('\n', '\r\n') : text);
    });
  const newKey = fc
    .tuple(
      fc.constantFrom(...PARENTS, '__proto__', 'fresh'),
      fc.constantFrom([], ['table']),
      fc.constantFrom('new', 'a b', 'x.y', 'constructor', ''),
    )
    .map(([parent, middle, name]) => [...parent.split('.').filter(Boolean), ...middle, name]);
  const leaves = fc.uniqueArray(
    fc.record({ key: newKey, value: scalar, reason: fc.option(anyText, { nil: undefined }) }),
    {
      selector: ({ key }) => key.join('\0'),
      minLength: 1,
      maxLength: 5,
    },
  );

  test('added keys read back, can be replaced, and leave no trace when removed in any order', () => {
    fc.assert(
      fc.property(document, leaves, fc.boolean(), (original, set, isOneByOne) => {
        const added = editToml(original, { set });
        for (const { key, value } of set) expect(valueAt(parseToml(added), key)).toEqual(asReadBack(value));
        let text = editToml(added, { set: set.map(({ key }) => ({ key, value: 'other' })) });
        const keys = set.map(({ key }) => key);
        for (const remove of isOneByOne ? keys.map((key) => [key]) : [keys]) {
          text = editToml(text, { remove, keptHeaders: emptyHeaders(original) });
        }
        expect(text).toBe(original);
      }),
      { numRuns: 600 },
    );
  });

  test('a removed key takes no comment with it', () => {
    const key = fc.constantFrom(
      'model',
      'inline.x',
      'inline.deep',
      'folded.x',
      'folded.y',
      'b',
      'a',
      'list',
      'implied',
    );
    fc.assert(
      fc.property(document, fc.uniqueArray(key), (original, names) => {
        const remove = names.map((name) => name.split('.'));
        const text = editToml(original, { remove });
        for (const gone of remove) expect(valueAt(parseToml(text), gone)).toBeUndefined();
        expect(text.match(/#.*/g)).toEqual(original.match(/#.*/g));
      }),
      { numRuns: 300 },
    );
  });

  test('a new root key goes above the first table', () => {
    expect(editToml('# mine\n[a]\nx = 1\n', { set: [{ key: ['k'], value: 1 }] })).toBe('k = 1\n\n# mine\n[a]\nx = 1\n');
  });

  test('a key below a value is refused', () => {
    expect(() => editToml('a = 1\n', { set: [{ key: ['a', 'b'], value: 1 }] })).toThrow(/line 3/);
  });

  test('a whole file reads back, whatever its texts hold', () => {
    fc.assert(
      fc.property(fc.record({ name: anyText, other: scalar }, { noNullPrototype: true }), (value) => {
        expect(parseToml(Buffer.from(tomlFile(value)).toString())).toEqual(asReadBack(value));
      }),
      { numRuns: 500 },
    );
  });
});

describe('JSON', () => {
  const value = fc.jsonValue({ maxDepth: 2 }).map((one) => JSON.parse(JSON.stringify(one)));
  const document = fc
    .tuple(fc.array(value, { maxLength: 3 }), fc.constantFrom('', '  ', '\t'), fc.constantFrom('\n', '\r\n'))
    .map(([list, indent, eol]) => JSON.stringify({ list, map: {} }, null, indent).replaceAll('\n', eol));

  test('an added value reads back, and leaves no trace when removed', () => {
    fc.assert(
      fc.property(document, value, fc.nat(2), (original, added, where) => {
        const path = [['list', JSON.parse(original).list.length], ['map', 'a"b'], ['new']][where];
        const text = setJson(setJson(original, path, 'first'), path, added);
        expect(path.reduce((node, step) => node[step], JSON.parse(text))).toEqual(added);
        expect(removeJson(text, path)).toBe(original);
      }),
      { numRuns: 300 },
    );
  });

  test('any element can be removed, and of two equal keys the last is edited', () => {
    expect([0, 1, 2].map((index) => removeJson('[1,2, 3]', [index]))).toEqual(['[2, 3]', '[1, 3]', '[1,2]']);
    expect(setJson('{"a":[1],"a":[2]}', ['a', 1], 3)).toBe('{"a":[1],"a":[2, 3]}');
  });
});
