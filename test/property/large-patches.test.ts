// The shortcuts that keep a large patch cheap change nothing that a guard could miss.
import { structuredPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editCall, editsFor } from '../../src/runtime/tools/patch-calls.ts';
import { changesTo, joinLines } from '../../src/runtime/tools/patch.ts';
import { toolResponse } from '../../src/runtime/tools/responses.ts';

const chunk = (...lines) => ({ lines, isAtEnd: false });

test('many runs become 100 Edits, which are valid and do what the patch does', () => {
  const run = fc.record({ gap: fc.integer({ min: 1, max: 4 }), signs: fc.constantFrom('-', '+', '-+', '-++') });
  fc.assert(
    fc.property(fc.array(run, { minLength: 101, maxLength: 250 }), (runs) => {
      const chunks = runs.map(({ gap, signs }, n) =>
        chunk(
          ...Array.from({ length: gap }, (_, at) => ` kept ${n} ${at}`),
          ...signs.split('').map((sign) => `${sign}is${sign}`),
        ),
      );
      const without = (sign) =>
        joinLines(chunks.flatMap(({ lines }) => lines.filter((line) => line[0] !== sign).map((line) => line.slice(1))));
      const edits = editsFor(without('+'), chunks);
      const after = edits.reduce((text, { oldString, newString }) => {
        expect(text.split(oldString)).toHaveLength(2);
        return text.replace(oldString, () => newString);
      }, without('+'));
      expect([edits.length, after]).toEqual([100, without('-')]);
    }),
    { numRuns: 20 },
  );
});

test('the closest runs are joined, so that a hook sees the fewest unchanged lines as new', () => {
  const between = (n) => (n === 50 ? ['near'] : ['far', 'far']);
  const numbers = Array.from({ length: 101 }, (_, n) => n);
  const text = joinLines(numbers.flatMap((n) => [`old ${n};`, ...between(n)]));
  const edits = editsFor(
    text,
    numbers.map((n) => chunk(`-old ${n};`, `+new ${n};`)),
  );
  expect(edits.map(({ newString }) => newString).filter((one) => one.includes('\n'))).toEqual([
    'new 50;\nnear\nnew 51;',
  ]);
});

test('a chunk is found at its first exact place, and else at its first loose one', () => {
  const lines = (maxLength) => fc.array(fc.constantFrom('a', 'a ', ' a', 'b', ''), { minLength: 1, maxLength });
  fc.assert(
    fc.property(lines(12), lines(3), (rest, wanted) => {
      const file = [...wanted, 'start', ...rest];
      const places = [(line) => line, (line) => line.trimEnd(), (line) => line.trim()].map((plain) =>
        rest.findIndex((_, at) =>
          wanted.every((line, n) => at + n < rest.length && plain(line) === plain(rest[at + n])),
        ),
      );
      const place = places.find((at) => at >= 0);
      const changes = changesTo(joinLines(file), [{ ...chunk(...wanted.map((line) => `-${line}`)), after: 'start' }]);
      expect(changes?.[0].at).toBe(place === undefined ? undefined : wanted.length + 1 + place);
    }),
    { numRuns: 500 },
  );
});

test("an Edit's structuredPatch is that of the whole file", () => {
  const count = fc.nat(8);
  fc.assert(
    fc.property(count, count, count, fc.constantFrom('', '\n'), (above, added, below, end) => {
      const lines = (name, length) => Array.from({ length }, (_, n) => `${name} ${n}`);
      const before = [...lines('above', above), 'old', ...lines('below', below)].join('\n') + end;
      const newString = lines('new', added).join('\n');
      const { structuredPatch: hunks } = toolResponse(
        { payload: {} },
        editCall('a', { oldString: 'old', newString, before }),
      );
      expect(hunks).toEqual(
        structuredPatch('', '', before, before.replace('old', newString), '', '', { context: 3 }).hunks,
      );
    }),
    { numRuns: 300 },
  );
});
