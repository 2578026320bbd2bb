import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import widthOf from '../../src/report/terminal/width.ts';

test('the shortcut for plain text measures as the package does', () => {
  const piece = fc.constantFrom('a', ' ', '~', '…', '→', '\n', '\t', '\x1b[1m', '\x1b[39m', '漢', 'e\u0301', '👍');
  fc.assert(
    fc.property(fc.string({ unit: piece }), (text) => {
      expect(widthOf(text)).toBe(stringWidth(text));
    }),
  );
});
