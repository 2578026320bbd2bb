import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cluesIn, rulesOf } from '../../src/host/ignore-rules.ts';

const textOf = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((parts) => parts.join(''));

test('a folder that is ignored for its name holds a clue', () => {
  const patterns = textOf(['a', 'b', '-', '*', '**', '?', '/', '[ab]', '\\', '!', '#', ' ', '\n', '\r\n', 'top/'], 6);
  let ignoredNames = 0;
  const holds = (text, name) => {
    const rules = rulesOf(text);
    if (rules.ignores('top/') || !rules.ignores(`top/${name}/`)) return true;
    ignoredNames++;
    return cluesIn(text).some((clue) => name.includes(clue));
  };
  fc.assert(fc.property(patterns, textOf(['a', 'b', '-'], 2), holds), { numRuns: 5000 });
  expect(ignoredNames).toBeGreaterThan(50);
});

test('comments, blank lines and exceptions give no clue', () => {
  expect(cluesIn('# built\r\n\r\n/out/build/\r\n*.log\n!keep\n')).toEqual(['build', '.log']);
});
