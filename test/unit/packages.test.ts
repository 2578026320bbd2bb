import { expect, test } from 'vitest';
import { patternsInPackage } from '../../src/model/packages.ts';

test.each([
  ['skill/apps/web/ship', ['skill/ship']],
  ['*/apps/web/*', ['*/*']],
  ['hook/*', ['hook/*']],
  ['*Notification*', ['*Notification*']],
  ['skill/ship', []],
  ['skill/apps/web-old/ship', []],
])('--exclude %s at the root means %j in apps/web', (pattern, inPackage) => {
  expect(patternsInPackage([pattern], 'apps/web')).toEqual(inPackage);
});
