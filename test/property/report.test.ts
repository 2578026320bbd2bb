import fc from 'fast-check';
import { expect, test } from 'vitest';
import { itemOf } from '../../src/model/item.ts';
import { note } from '../../src/model/notes/index.ts';
import { markdownReport } from '../../src/report/markdown.ts';
import { findingSections, itemLines } from '../../src/report/terminal/items.ts';
import { code } from '../../src/report/text.ts';

const text = fc.string({ unit: fc.constantFrom(...'a |`\n\r\\<>[]()*_#!\x1b\x07\u202e'.split('')), minLength: 1 });
const item = (words) =>
  itemOf(
    { id: 'hook/Stop/a', kind: 'hook', scope: 'project', source: { path: words }, label: words, notes: [] },
    { outcome: 'wrapped', needs: [words], notes: [note('excluded-guard', words)] },
  );
const report = (words) => markdownReport('project', [item(words)], { steps: [], remarks: [] });
/** What is left of each line that could be markup: its start, and its tags outside code spans. */
const shape = (markdown) =>
  markdown
    .split('\n')
    .map((line) => line.slice(0, 2) + line.replace(/\\.|(`+).*?(?<!`)\1(?!`)/g, '').replace(/[^<>]/g, ''));

test("a user's text adds no line and no tag to the report", () => {
  const expected = shape(report('x'));
  fc.assert(
    fc.property(text, (words) => {
      expect(shape(report(`x${words}`))).toEqual(expected);
    }),
  );
});

test("a user's text cannot close its code span", () => {
  fc.assert(
    fc.property(text, (words) => {
      const [, fence, inside] = /^(`+)([^`].*[^`]|[^`])\1$/s.exec(code(words));
      expect(inside).not.toContain(fence);
    }),
  );
});

test("a user's text sends no control character to the terminal", () => {
  const screen = { hasColour: false, width: 80, isVerbose: true };
  fc.assert(
    fc.property(text, (words) => {
      const lines = [...findingSections(screen, [item(words)]).flat(), ...itemLines(screen, [item(words)])];
      expect(lines.join('')).not.toMatch(/[\x00-\x1f\u202e]/);
    }),
  );
});
