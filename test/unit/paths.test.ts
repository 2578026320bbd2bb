import { expect, test } from 'vitest';
import { isWithin, pathWithin } from '../../src/base/paths.ts';

test.each([
  ['/shop', '/shop/src/a.ts', 'src/a.ts'],
  ['/shop/', '/shop//src/./a.ts', 'src/a.ts'],
  ['/shop', '/shop/..data', '..data'],
  ['/', '/etc', 'etc'],
  ['.', 'packages/api', 'packages/api'],
  ['packages', 'packages/api', 'api'],
  ['C:\\Shop', 'c:/shop\\src\\A.ts', 'src/A.ts'],
  ['/', 'D:\\keys\\a', 'keys/a'],
])('%s holds %s', (folder, path, inner) => {
  expect([isWithin(path, folder), pathWithin(folder, path)]).toEqual([true, inner]);
});

test.each([
  ['/shop', '/shop-old/a'],
  ['/shop', '/shop/../etc'],
  ['/shop', '/Shop/a'],
  ['/shop', 'shop/a'],
  ['.', '../other'],
  ['.', '/etc'],
  ['C:\\shop', 'D:\\shop\\a'],
])('%s does not hold %s', (folder, path) => {
  expect([isWithin(path, folder), pathWithin(folder, path)]).toEqual([false, undefined]);
});

test.each(['/', '/shop', '.', 'C:\\'])('%s is within itself, with no path from there', (folder) => {
  expect([isWithin(folder, folder), pathWithin(folder, folder)]).toEqual([true, undefined]);
});
