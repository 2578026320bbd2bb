import { expect, test } from 'vitest';
import { isTrusted } from '../../src/runtime/open/open.ts';
import { project } from '../support/project.ts';

test.each([
  ['[projects."/a"]\ntrust_level = "trusted"', true],
  ["[projects.'/a'] # mine\r\nother = 1\r\ntrust_level='trusted'", true],
  ['[projects]\n"/a" = { trust_level = "trusted" }', true],
  ['projects."/a".trust_level = "trusted"', true],
  ['[projects."/a"]\n[projects."/b"]\ntrust_level = "trusted"', false],
  ['[projects."/a"]\n# trust_level = "trusted"', false],
  ['[projects."/a"]\ntrust_level = "trusted"\n[projects."/a/web"]\ntrust_level = "untrusted"', false],
  ['roots = ["/a"]\n[projects."/b"]\ntrust_level = "trusted"', false],
  ['[projects."/a"] # see [1]\ntrust_level = "trusted"', true],
  ['[projects."/a"]\nroots = ["x"]\n"trust_level" = "trusted"', true],
  ['\uFEFF[projects."/a"]\ntrust_level = "trusted"', true],
  ['[projects."/a"] # was trust_level = "trusted"\ntrust_level = "untrusted"', false],
  ['[projects."/a"]\ntrust_level = "trusted"\nbroken =', false],
])('the trust of /a/web in %j is %s', (config, expected) => {
  const box = project({ '~/.codex/config.toml': config });
  expect(isTrusted(box.at('~/.codex'), ['/a/web', '/a'])).toBe(expected);
});
