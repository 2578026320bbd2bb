import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cluesIn, rulesOf } from '../../src/host/ignore-rules.ts';
import { textOf } from '../support/arbitraries.ts';

test('a folder that is ignored for its name holds a clue', () => {
  const patterns = textOf(
    ['a', 'b', '-', '*', '**', '?', '/', '[ab]', '\\', '!', '#', ' ', '\n', '\r\n', 'top/'],
    6,
    1,
  );
  let ignoredNames = 0;
  const holds = (text, name) => {
    const rules = rulesOf(text);
    if (rules.ignores('top/') || !rules.ignores(`top/${name}/`)) return true;
    ignoredNames++;
    return cluesIn(text).some((clue) => name.includes(clue));
  };
  fc.assert(fc.property(patterns, textOf(['a', 'b', '-'], 2, 1), holds), { numRuns: 5000 });
  expect(ignoredNames).toBeGreaterThan(50);
});

test('comments, blank lines and exceptions give no clue', () => {
  expect(cluesIn('# built\r\n\r\n/out/build/\r\n*.log\n!keep\n')).toEqual(['build', '.log']);
});
